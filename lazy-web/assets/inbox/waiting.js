// The count of waiting tasks in the tab's title, and the browser's notifications. Both go on in a hidden tab.

import { onClick, toast } from "../dom.js";
import { request } from "../server.js";

const POLL_MS = 3000;
/** More than this at once are told in one notification. */
const MOST_NOTIFICATIONS = 3;
const REMEMBERED = 1000;

const page = document.body.dataset;
const title = document.title;
/** All tabs share both, so that only one of them notifies. */
const [WANTED, TOLD] = ["notify", "told"].map((name) => `lazy:${page.project}:${page.person}:${name}`);

/** @typedef {{task: string, goal: string, news: {id: string, text: string} | null}} Waiting */

export const canNotify = "Notification" in window && isSecureContext && page.viewer === undefined;

function notifies() {
  return canNotify && Notification.permission === "granted" && localStorage.getItem(WANTED) !== null;
}

export function toggleLabel() {
  return `Turn notifications ${notifies() ? "off" : "on"}`;
}

function drawButton() {
  const button = document.getElementById("notify");
  if (button) Object.assign(button, { hidden: !canNotify, textContent: toggleLabel() });
}

export async function toggleNotifications() {
  if (notifies()) {
    localStorage.removeItem(WANTED);
    toast("Notifications are off.");
  } else if ((await Notification.requestPermission()) === "granted") {
    localStorage.setItem(WANTED, "");
    toast("While one of these pages is open, this browser tells you when a task parks or is refused.");
  } else {
    toast("The browser blocks notifications from this site. Allow them in its settings for the site.", "bad");
  }
  drawButton();
}

/** @param {string} text @param {NotificationOptions} options @param {string} path */
function notify(text, options, path) {
  const shown = new Notification(text, options);
  shown.onclick = () => {
    shown.close();
    focus();
    location.assign(page.base + path);
  };
}

/** @param {Waiting[]} waiting */
function tell(waiting) {
  const stored = localStorage.getItem(TOLD);
  /** @type {string[]} */
  const told = JSON.parse(stored ?? "[]");
  const all = waiting.flatMap(({ news, ...task }) => (news ? [{ ...news, ...task }] : []));
  const fresh = all.filter(({ id }) => !told.includes(id));
  if (stored && !fresh.length) return;
  const current = new Set(all.map(({ id }) => id));
  localStorage.setItem(TOLD, JSON.stringify([...told.filter((id) => !current.has(id)).slice(-REMEMBERED), ...current]));
  // What was waiting before the first visit is no news.
  if (!stored || !notifies()) return;
  if (fresh.length > MOST_NOTIFICATIONS) notify(`${fresh.length} more tasks need you`, { body: fresh.map(({ task }) => task).join(", "), tag: fresh[0].id }, "/");
  else for (const { id, text, task, goal } of fresh) notify(text, { body: goal, tag: id }, `/tasks/${task}`);
}

async function poll() {
  /** @type {Waiting[]} */
  const waiting = await (await request(`${page.base}/waiting`)).json();
  document.title = waiting.length ? `(${waiting.length}) ${title}` : title;
  tell(waiting);
}

export async function start() {
  onClick("#notify", toggleNotifications);
  drawButton();
  for (;;) {
    // The page's own poll says so when the server is gone.
    await poll().catch(() => {});
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}
