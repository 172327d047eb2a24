// Going to a group, a file, a line or a comment, and coming back to where the reader was.

import { toast } from "../app.js";
import { choose, lineOf, threads } from "./comments.js";
import { around, findAll } from "./dom.js";
import { HEAD, ROW } from "./item.js";
import { addressOf, files, home, items, plan, view } from "./model.js";
import { loaded } from "./sheets.js";
import { refresh } from "./state.js";
import { afterDraw, allSlots, ceiling, draw, redraw, scrollToSlot, visible } from "./viewport.js";

/** @typedef {import("./types.js").Item} Item */
/** @typedef {import("./types.js").Side} Side */
/** @typedef {import("./types.js").Slot} Slot */

/** Counts jumps, so that a later jump cancels one that is still waiting for its rows. */
let jumps = 0;
/** Finishes a jump once the rows that it leads to are drawn. @type {(() => void) | undefined} */
let landing;

/** @param {Item} item */
export function goToItem(item) {
  jumps++;
  allSlots();
  view.cursor = { item };
  scrollToSlot(item.slots[0]);
  item.slots[0].node?.focus({ preventScroll: true });
}

/** Scrolls until something inside `slot` is `offset` below the header. @param {Slot} slot @param {(node: HTMLElement) => Element | null} inner @param {number} offset */
function goInside(slot, inner, offset) {
  const jump = jumps;
  scrollToSlot(slot, offset);
  landing = () => {
    if (slot.waiting && slot.node && jump === jumps) return;
    landing = undefined;
    const target = jump === jumps && slot.node && inner(slot.node);
    if (target && slot.node) scrollToSlot(slot, offset - (target.getBoundingClientRect().top - slot.node.getBoundingClientRect().top));
  };
  landing();
}

/** Returns whether the line is there. @param {Item} item @param {Side} side @param {number} line @param {number} offset */
export async function goToLine(item, side, line, offset = (innerHeight - ceiling()) / 4) {
  if (!item.stretches) goToItem(item);
  const jump = ++jumps;
  await loaded(item);
  const stretch = item.stretchAt(side, line);
  if (jump !== jumps || !stretch) return stretch !== undefined;
  item.reveal(stretch);
  redraw([item]);
  const slot = allSlots().find((slot) => slot.stretch === stretch);
  view.cursor = { item, mark: stretch.mark };
  if (slot) goInside(slot, (node) => node.querySelector(`[data-${side}="${line}"]`), offset);
  return true;
}

/** An item that is not on this page may be on the unfiltered page. @param {string} what @param {string} hash */
function missing(what, hash) {
  if (plan.scoped) location.replace(plan.url + hash);
  else toast(`This change has no ${what}.`);
}

/** @param {string} id */
async function goToComment(id) {
  if (!threads.has(id)) await refresh();
  const { thread, node } = threads.get(id) ?? {};
  if (!thread || !node) return toast(`This task has no comment ${id}.`);
  const item = items.find((item) => item.inserts.some((insert) => insert.node === node));
  for (const folded of node.querySelectorAll("details")) folded.open = true;
  if (item && thread.spot && (await goToLine(item, thread.spot.side, thread.spot.end))) return;
  if (item && !item.isOpen()) item.open = true;
  redraw(item ? [item] : []);
  const holder = item ?? items[items.length - 1];
  goToItem(holder);
  if (!item) goInside(holder.slots[0], () => node, ROW);
}

/** @param {string} hash @param {number} [offset] Given when the reader is put back where they were. */
async function go(hash, offset) {
  const asked = new URLSearchParams(hash.slice(1));
  const [name, path, line] = [[...asked.keys()][0] ?? "", asked.get("file"), Number(asked.get("line"))];
  if (name.startsWith("comment-")) return goToComment(name.slice("comment-".length));
  if (name.startsWith("group-")) {
    const item = items.find((item) => item.step.id === name);
    return item ? goToItem(item) : missing(`group ${name.slice("group-".length)}`, hash);
  }
  if (path === null) return;
  const file = files.findIndex((file) => file.path === path);
  if (file < 0) return offset === undefined && toast(`This change has no file ${path}.`);
  const side = asked.get("side") === "old" || files[file].status === "deleted" ? "old" : "new";
  const item = home(file, { side, end: line });
  if (!item) return offset === undefined && missing(`file ${path}`, hash);
  if (!line) return goToItem(files[file].items.find((first) => first.step.group === item.step.group) ?? item);
  if (offset === undefined) choose(item, side, line);
  if (await goToLine(item, side, line, offset)) return;
  goToItem(item);
  if (offset === undefined && !item.failed) toast(`${files[file].label} has no line ${line}.`);
}

/** The first line in view, and how far down it is. @returns {{hash: string, offset: number} | null} */
export function here() {
  const seen = scrollY > 0 ? visible() : [];
  for (const { item, node } of seen) {
    for (const row of node ? findAll(".row", node) : []) {
      const [line, offset] = [lineOf(row), row.getBoundingClientRect().top - ceiling()];
      if (line && offset >= HEAD && item.step.file !== undefined) return { hash: addressOf(item.step.file, ...line), offset };
    }
  }
  const file = seen.find((slot) => slot.item.file)?.item.step.file;
  return file === undefined ? null : { hash: addressOf(file), offset: 0 };
}

/** @param {{hash: string, offset: number} | null} place */
export function returnTo(place) {
  if (place) void go(place.hash, place.offset);
  else draw();
}

/** Goes to an address, as a link to it does. @param {string} hash */
export function visit(hash) {
  history.replaceState(here(), "");
  if (hash !== location.hash) history.pushState(null, "", hash);
  void go(hash);
}

export function start() {
  const arrive = () => (history.state ? returnTo(history.state) : void go(location.hash));
  addEventListener("popstate", arrive);
  // Safari has no event for the end of a scroll before 26.2, and limits how often the history is written.
  let resting = 0;
  addEventListener("scroll", () => {
    clearTimeout(resting);
    resting = setTimeout(() => landing || history.replaceState(here(), ""), 150);
  });
  addEventListener("beforeunload", () => landing || history.replaceState(here(), ""));
  document.addEventListener("click", (event) => {
    const link = around(event, "a[href*='#']");
    const plain = !(event.ctrlKey || event.metaKey || event.shiftKey);
    if (!(link instanceof HTMLAnchorElement) || link.pathname !== location.pathname || !plain) return;
    if (!/^#(file=|group-|comment-)/.test(link.hash)) return;
    event.preventDefault();
    visit(link.hash);
  });
  afterDraw(() => landing?.());
  arrive();
}
