// The inbox page: its search, its keys, and keeping its rows up to date.

import { bindKey, enhance, find, morph, onChange, onClick, request, stopTyping } from "../app.js";
import { restoreSelection } from "./selection.js";

const TYPING_MS = 120;

const inbox = find("#inbox", HTMLElement);
const filters = find("#filters", HTMLFormElement);
const search = find("#search", HTMLInputElement);

/** The number of the last request that was sent, and of the last that was drawn. */
let [asked, drawn] = [0, 0];
/** Whether the server is finding folds, and whether it has since the page was loaded. */
let [folding, hasFolded] = [false, false];

/** @param {boolean} folded Whether to wait for the folds of every task. */
async function fetchInbox(folded) {
  const url = new URL(location.href);
  if (folded) url.searchParams.set("folded", "1");
  return (await request(url.href)).text();
}

async function redraw() {
  const number = ++asked;
  const html = await fetchInbox(false);
  if (number < drawn) return;
  drawn = number;
  const focused = document.activeElement?.closest(".rows > li");
  const place = goals().findIndex((goal) => focused?.contains(goal));
  morph(inbox, find("#inbox", HTMLElement, new DOMParser().parseFromString(html, "text/html")));
  enhance(inbox);
  restoreSelection();
  // A row that has moved to another section is a new element. The keys go on from its place.
  if (focused && document.activeElement === document.body) goals().at(Math.min(place, goals().length - 1))?.focus({ preventScroll: true });
}

/** Finding folds can take seconds, so no redraw waits for it. The server keeps what it finds. */
async function findFolds() {
  if (folding || (hasFolded && !inbox.querySelector("[data-unfolded]"))) return;
  folding = hasFolded = true;
  await fetchInbox(true).finally(() => (folding = false));
  await redraw();
}

/** @param {URLSearchParams} query */
function show(query) {
  history.replaceState(null, "", query.size ? `?${query}` : location.pathname);
  return redraw();
}

function applyFilters() {
  clearTimeout(typing);
  const query = new URLSearchParams(location.search);
  query.delete("most");
  for (const [name, value] of new FormData(filters)) {
    if (value) query.set(name, String(value));
    else query.delete(name);
  }
  return show(query);
}

function goals() {
  return [...inbox.querySelectorAll("a")].filter((link) => link.matches(".goal"));
}

/** @param {number} step */
function move(step) {
  const all = goals();
  const at = all.findIndex((goal) => goal.closest("li")?.contains(document.activeElement));
  stopTyping(search);
  all[Math.max(0, at + step)]?.focus();
}

let typing = 0;
filters.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(applyFilters, TYPING_MS);
});
search.addEventListener("keydown", async (event) => {
  if (event.key === "Escape") search.blur();
  if (event.isComposing || (event.key !== "Enter" && event.key !== "ArrowDown")) return;
  event.preventDefault();
  await applyFilters();
  move(1);
});
onClick("a[data-query]", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  show(new URLSearchParams(link.getAttribute("href") ?? ""));
});

bindKey("j", "Next row", () => move(1));
bindKey("k", "Previous row", () => move(-1));
bindKey("/", "Search the inbox", () => (search.focus(), search.select()));
if (document.getElementById("new-task")) bindKey("n", "New task", () => find("#new-task", HTMLElement).click());

onChange(async () => {
  await redraw();
  void findFolds();
});
