// Keeps a page up to date. It follows the store, but keeps displaying the same commit.

import { drawDiagrams } from "./diagrams.js";
import { banner, make, morph, painted } from "./dom.js";
import { restoreDrafts } from "./drafts.js";
import { sendOutbox } from "./outbox.js";
import { Refusal, pinned, request, span, taskUrl } from "./server.js";
import { typingIn } from "./typing.js";

const POLL_MS = 1500;
const page = document.body.dataset;
const dates = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

/**
 * Activates markup from the server: its diagrams, drafts and times.
 * @param {ParentNode} root
 */
export function enhance(root) {
  drawDiagrams(root);
  restoreDrafts(root);
  for (const time of root.querySelectorAll("time")) time.textContent = dates.format(new Date(time.dateTime));
}

/**
 * Updates the page's elements from those that match `selector` at `path`, by their ids.
 * @param {string} path
 * @param {string} selector
 */
async function update(path, selector) {
  const html = await (await request(pinned(path))).text();
  for (const fresh of new DOMParser().parseFromString(html, "text/html").querySelectorAll(selector)) {
    const old = document.getElementById(fresh.id);
    if (!old) continue;
    morph(old, fresh);
    enhance(old);
  }
}

/** @type {() => unknown} */
let ownUpdate = () => undefined;

/** Registers a listener for store changes, for a page that keeps itself up to date. @param {() => unknown} listener */
export function onChange(listener) {
  ownUpdate = listener;
}

/** The poll state that the page was last drawn for. */
let drawn = "";

async function poll() {
  /** @type {{revision: number, head: string | null}} */
  const pulse = await (await request(page.task ? taskUrl("pulse") : `${page.base}/pulse`)).json();
  document.getElementById("offline")?.remove();
  await sendOutbox();
  if (JSON.stringify(pulse) === drawn) return;
  // A reload would take the focus from someone who is writing, and lose the answer to the start that made the branch.
  if (pulse.head && !span) return typingIn()?.value || document.querySelector("[aria-busy], #toast.bad") ? undefined : location.reload();
  if (pulse.head && pulse.head !== span?.head && !drawn.includes(pulse.head)) {
    const reload = make("button", { className: "button primary small", onclick: () => location.reload() }, "Show the latest");
    banner("new-head", "The task has a new commit. This page still shows the one before it.", "warn", reload);
  }
  // On the first poll too: the store may have changed since the page was rendered. The page's own request goes first,
  // since it caches what the header needs.
  await ownUpdate();
  await Promise.all([
    page.task && update(taskUrl("header"), "body > [id]"),
    document.querySelector("main.page:not(:has(> [data-error]))") && update(location.href, "main"),
  ]);
  const first = !drawn;
  drawn = JSON.stringify(pulse);
  if (first && page.task) await update(taskUrl("position"), "#position");
}

let polling = painted;

/** Looks for changes now. Polls take turns, so that an older answer never overwrites a newer. */
export function refresh() {
  polling = polling.then(poll).catch((error) => {
    if (error instanceof Refusal && !document.getElementById("offline")) banner("offline", error.message, "bad");
  });
  return polling;
}

export async function follow() {
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  await refresh();
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (!document.hidden) await refresh();
  }
}
