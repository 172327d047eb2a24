// Threads at their lines, choosing lines, and comments that are still being written.

import { toast } from "../app.js";
import { around, arrange, button, element, find, setMarkup } from "./dom.js";
import { addressOf, files, home, items, mayAct, plan, view } from "./model.js";
import { act } from "./reading.js";
import { refresh } from "./state.js";
import { draw, redraw } from "./viewport.js";

/** @typedef {import("./types.js").Item} Item */
/** @typedef {import("./types.js").Side} Side */
/** @typedef {{path: string, side: Side, start: number, end: number, head: string, text: string}} Draft */

const { project, person, task } = document.body.dataset;
const DRAFTS = `lazy:${project}:${person}:${task}:lines:`;

/** @type {Map<string, {thread: import("./types.js").Thread, node: HTMLElement}>} */
export const threads = new Map();
/** @type {Map<Draft, HTMLElement>} */
const drafts = new Map();

/** @param {import("./types.js").Thread[]} all */
export function showThreads(all) {
  for (const thread of all) {
    const node = threads.get(thread.id)?.node ?? element("div", "insert");
    setMarkup(node, thread.html);
    threads.set(thread.id, { thread, node });
  }
  distribute();
}

/** Hands each thread and draft to its item. What has none here goes to the end of the page. */
function distribute() {
  const before = items.filter((item) => item.inserts.length);
  for (const item of before) item.inserts = [];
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
  for (const [draft, node] of drafts) {
    const file = files.findIndex((file) => file.path === draft.path);
    place(file < 0 ? undefined : file, { node, spot: { ...draft, file }, urgent: true });
  }
  arrange(find("#other-comments"), rest);
  redraw(before);
}

/** Each draft has a key of its own, so two tabs never overwrite each other's. @param {Draft} draft */
function keyOf({ path, side, start, end }) {
  return `${DRAFTS}${side}:${start}:${end}:${path}`;
}

/** @param {Draft} draft */
function discard(draft) {
  localStorage.removeItem(keyOf(draft));
  drafts.delete(draft);
  distribute();
}

/** @param {Draft} draft */
function addDraft(draft) {
  const { path, side, start, end } = draft;
  const lines = `${start === end ? `line ${start}` : `lines ${start}–${end}`}${side === "old" ? " of the old side" : ""}`;
  const placeholder = "What should the agent change, or explain?";
  const text = Object.assign(element("textarea", ""), { value: draft.text, rows: 3, required: true, placeholder });
  const moved = draft.head === plan.pin.head ? "" : " You began it on an earlier commit, so check the lines.";
  const label = element("label", "", element("span", "", `Comment on ${lines} of ${path}.${moved}`), text);
  const submit = element("button", "button primary", "Comment");
  const actions = element("div", "actions", submit, button("Cancel", () => discard(draft), "button"), "Ctrl+Enter adds it");
  const form = element("form", "insert composer", label, actions);
  text.addEventListener("input", () => {
    draft.text = text.value;
    if (draft.text) localStorage.setItem(keyOf(draft), JSON.stringify(draft));
    else localStorage.removeItem(keyOf(draft));
  });
  text.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
    if (event.key !== "Escape") return;
    text.blur();
    if (!draft.text) discard(draft);
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (submit.disabled) return;
    submit.disabled = true;
    if (await act("comment", { body: draft.text, file: path, side, start, end })) {
      localStorage.removeItem(keyOf(draft));
      await refresh();
      if (view.selection?.end === end) view.selection = undefined;
      discard(draft);
    }
    submit.disabled = false;
  });
  drafts.set(draft, form);
  return form;
}

/** Opens a comment on the chosen lines. Any other that is still empty closes. */
export function compose() {
  const { selection } = view;
  if (!selection) return;
  const { file, side, start, end } = selection;
  const wanted = { path: files[file].path, side, start, end, head: plan.pin.head, text: "" };
  for (const draft of drafts.keys()) if (!draft.text) drafts.delete(draft);
  const form = [...drafts].find(([draft]) => keyOf(draft) === keyOf(wanted))?.[1] ?? addDraft(wanted);
  distribute();
  draw();
  if (!form.isConnected) location.hash = addressOf(file, side, end);
  form.scrollIntoView({ block: "nearest" });
  find("textarea", form).focus({ preventScroll: true });
}

/** Chooses a line, or with `extend` all from the first that was chosen. @param {Item} item @param {Side} side @param {number} line */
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

/** A click on a line's number chooses it, and a drag or a click with Shift chooses a range. */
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
      if (mayAct) compose();
    }
    dragged = undefined;
  });
}

export function start() {
  followPointer();
  for (const key of Object.keys(localStorage)) {
    if (mayAct && key.startsWith(DRAFTS)) addDraft(JSON.parse(localStorage.getItem(key) ?? ""));
  }
  distribute();
}
