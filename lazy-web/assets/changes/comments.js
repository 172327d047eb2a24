// Threads and drafts at their lines, and selecting lines.

import { enhance, morph, toast } from "../app.js";
import * as composer from "./composer.js";
import { around, arrange, element, find, markup } from "./dom.js";
import { placeFindings } from "./findings.js";
import { addressOf, files, home, items, mayAct, view } from "./model.js";
import { redraw } from "./viewport.js";

/** @typedef {import("./types.js").Item} Item */
/** @typedef {import("./types.js").Side} Side */

/** @type {Map<string, {thread: import("./types.js").Thread, node: HTMLElement}>} */
export const threads = new Map();
/** Holds a draft that is on no lines, over the page. */
const taskDrafts = Object.assign(element("div", ""), { id: "task-drafts" });

/** @param {import("./types.js").Thread[]} all */
export function showThreads(all) {
  const before = new Map(threads);
  threads.clear();
  for (const thread of all) {
    const old = before.get(thread.id);
    const node = old?.node ?? markup("insert", thread.html);
    // A reply may be half written in it.
    if (old && old.thread.html !== thread.html) {
      morph(node, Object.assign(element("div", "insert"), { innerHTML: thread.html }));
      enhance(node);
    }
    threads.set(thread.id, { thread, node });
  }
  distribute();
}

/** Hands each thread and draft to its item. Those with no item on this page go to the end of the page. */
function distribute() {
  const before = items.filter((item) => item.inserts.length);
  for (const item of before) item.inserts = [];
  placeFindings();
  /** @type {HTMLElement[]} */
  const rest = [];
  /** @param {number | undefined} file @param {import("./item.js").Insert} insert */
  const place = (file, insert) => {
    const item = file === undefined ? undefined : home(file, insert.spot);
    if (item) item.inserts.push(insert);
    else rest.push(insert.node);
    if (item) redraw([item]);
  };
  for (const { thread, node } of threads.values()) place(thread.file, { node, spot: thread.spot, urgent: !thread.resolved });
  /** @type {HTMLElement[]} */
  const onTask = [];
  for (const { lines, isOutdated, form: node } of composer.drafts) {
    const file = files.findIndex((file) => file.path === lines?.path);
    if (!lines) onTask.push(node);
    else place(file < 0 ? undefined : file, { node, spot: isOutdated ? undefined : { ...lines, file }, urgent: true });
  }
  arrange(taskDrafts, onTask);
  arrange(find("#other-comments"), rest);
  redraw(before);
}

/** Selects a line or, with `extend`, every line from the first one selected. @param {Item} item @param {Side} side @param {number} line */
export function choose(item, side, line, extend = false) {
  const [{ file }, { selection }] = [item.step, view];
  if (file === undefined) return toast("This snippet is not part of the change. Comment on the task instead.");
  const from = extend && selection?.item === item && selection.side === side ? selection.from : line;
  view.selection = { item, file, side, from, start: Math.min(from, line), end: Math.max(from, line) };
  redraw();
}

/** The line of a row: on the `wanted` side if it has one there. @param {HTMLElement} row @param {Side} wanted @returns {[Side, number] | undefined} */
export function lineOf(row, wanted = "new") {
  const side = row.dataset[wanted] ? wanted : wanted === "new" ? "old" : "new";
  return row.dataset[side] ? [side, Number(row.dataset[side])] : undefined;
}

/** A click on a line number selects the line. A drag or a Shift-click selects a range. */
function followPointer() {
  /** @type {Item | undefined} */
  let dragged;
  const list = find("#diff");
  list.addEventListener("mousedown", (event) => {
    const [number, row] = [around(event, ".row > i"), around(event, ".row")];
    list.dataset.selecting = row?.matches(".pair > :first-child") ? "old" : "new";
    const item = number && items.find((item) => item.box?.contains(number));
    const line = row && lineOf(row, number?.matches(".old") ? "old" : "new");
    if (!item || !line || event.button !== 0) return;
    event.preventDefault();
    choose(item, ...line, event.shiftKey);
    dragged = item;
  });
  list.addEventListener("mouseover", (event) => {
    const [row, side] = [around(event, ".row"), view.selection?.side];
    if (side && row?.dataset[side] && dragged?.box?.contains(row)) choose(dragged, side, Number(row.dataset[side]), true);
  });
  addEventListener("mouseup", () => {
    const { selection } = view;
    if (selection && selection.item === dragged) {
      history.replaceState(null, "", addressOf(selection.file, selection.side, selection.start));
      if (mayAct) composer.compose();
    }
    dragged = undefined;
  });
}

export function start() {
  followPointer();
  find("#messages").append(taskDrafts);
  if (mayAct) composer.start(distribute);
  distribute();
}
