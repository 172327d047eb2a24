// Follows the agent's log from its end, and the change of a running turn.

import { find, make, morph, onClick, painted, parse } from "./dom.js";
import { get, request, taskUrl } from "./server.js";

const LOG_POLL_MS = 500;
const CHANGE_POLL_MS = 2000;
/** While the log is followed, no more than this stays on the page. */
const KEPT_BYTES = 256_000;

/** @typedef {{text: string, start: number, end: number}} Lines */

/** Lines that start with `==` are lazy's own. @param {Lines} lines */
function draw({ text, start }) {
  const parts = text.split(/^(== .*)$/m).map((part, at) => (at % 2 ? make("b", {}, part.slice(3)) : part));
  const chunk = make("span", {}, ...parts);
  chunk.dataset.start = String(start);
  return chunk;
}

/** The offset of the first line that `log` has. @param {HTMLElement} log */
function startOf(log) {
  return Number(log.querySelector("[data-start]")?.getAttribute("data-start") ?? 0);
}

/** Adds what is new, and follows the end unless the person has scrolled up. @param {HTMLElement} log */
async function readOn(log) {
  const from = Number(log.dataset.end ?? 0);
  /** @type {Lines} */
  const lines = await (await request(taskUrl(`log?from=${from}`))).json();
  if (lines.end === from) return;
  const all = find("pre", HTMLElement, log);
  const following = !from || log.scrollHeight - log.scrollTop - log.clientHeight < 24;
  // More was written than one answer holds, so the lines in between would be missing.
  const skips = lines.start !== from;
  if (skips && !following) return;
  if (skips) all.replaceChildren();
  all.append(draw(lines));
  log.dataset.end = String(lines.end);
  while (following && all.children.length > 1 && lines.end - startOf(log) > KEPT_BYTES) all.firstChild?.remove();
  find("button", HTMLElement, log).hidden = startOf(log) === 0;
  if (following) log.scrollTop = log.scrollHeight;
}

onClick("#log > button", async (button) => {
  const log = find("#log", HTMLElement);
  const before = startOf(log);
  /** @type {Lines} */
  const lines = await get(taskUrl(`log?before=${before}`));
  if (startOf(log) !== before) return;
  const below = log.scrollHeight - log.scrollTop;
  find("pre", HTMLElement, log).prepend(draw(lines));
  if (lines.start === 0) log.focus({ preventScroll: true });
  button.hidden = lines.start === 0;
  log.scrollTop = log.scrollHeight - below;
});

/** @param {HTMLElement} place */
async function readChange(place) {
  const old = find("div", HTMLElement, place);
  const known = old.dataset.version ? `?known=${old.dataset.version}` : "";
  const fresh = parse(await (await request(place.dataset.url + known)).text()).firstElementChild;
  if (fresh) morph(old, fresh);
}

/**
 * Calls `read` again and again while the element with this id is on show. A slow answer is asked for less often.
 * @param {string} id
 * @param {number} pause
 * @param {(element: HTMLElement) => Promise<void>} read
 */
async function follow(id, pause, read) {
  for (;;) {
    const [element, began] = [document.getElementById(id), performance.now()];
    const isShown = element && !element.closest("details:not([open])") && !document.hidden;
    // The page's own poll reports when the server is gone.
    if (isShown) await read(element).catch(() => {});
    await new Promise((resolve) => setTimeout(resolve, isShown ? Math.max(pause, 4 * (performance.now() - began)) : 150));
  }
}

export async function followTurn() {
  follow("log", LOG_POLL_MS, readOn);
  await painted;
  follow("so-far", CHANGE_POLL_MS, readChange);
}
