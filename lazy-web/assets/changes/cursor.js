// The hunk that the keys act on, and moving it. It follows the scroll, so it is always in view.

import { toast } from "../app.js";
import { goToItem } from "./address.js";
import { choose, lineOf } from "./comments.js";
import { compose } from "./composer.js";
import { findAll } from "./dom.js";
import { HEAD, ROW } from "./item.js";
import { files, isRead, items, plan, view } from "./model.js";
import { markHunk, undo } from "./reading.js";
import { state } from "./state.js";
import { noteSeen, sawSnippets, seenDownTo } from "./seen.js";
import { loaded } from "./sheets.js";
import { afterDraw, allSlots, ceiling, draw, redraw, scrollToSlot, topOf, visible } from "./viewport.js";

/** @typedef {import("./types.js").Item} Item */
/** @typedef {import("./types.js").Slot} Slot */

/** @param {Slot} slot */
const isHeading = (slot) => slot.stretch !== undefined && slot.stretch.rows === undefined;

/** @param {Slot} slot */
function isCursor({ item, stretch }) {
  return view.cursor?.item === item && (view.cursor.mark === undefined || view.cursor.mark === stretch?.mark);
}

/** The slots in view, except those under a file's sticky header. */
function inView() {
  return visible().filter((slot) => topOf(slot) + slot.height > ceiling() + (slot === slot.item.slots[0] ? 0 : HEAD));
}

function follow() {
  const seen = inView();
  const isOnHead = view.cursor?.mark === undefined;
  if (seen.some((slot) => isCursor(slot) && (!isOnHead || slot === slot.item.slots[0]))) return;
  const first = seen.find((slot) => slot.stretch?.mark !== undefined);
  const item = first?.item ?? seen.find((slot) => !slot.item.stays && !slot.waiting && slot.item.stretches)?.item;
  const mark = first?.stretch?.mark;
  if (item === view.cursor?.item && mark === view.cursor?.mark) return;
  view.cursor = item && { item, mark };
  redraw();
}

/** The item that the keys act on. */
export function currentItem() {
  return view.cursor?.item ?? visible()[0]?.item ?? items[0];
}

/** The headings of an item's hunks. @param {Item} item */
async function headings(item) {
  if (item.isOpen()) await loaded(item);
  allSlots();
  return item.slots.filter(isHeading);
}

/** The first of the headings, prose and snippets that lead up to `item`, if it is past the cursor. @param {Item} item */
function leadTo(item) {
  let lead = item;
  const passed = view.cursor?.item.index ?? 0;
  for (let at = item.index - 1; at > passed && (!items[at].file || items[at].step.quote); at--) lead = items[at];
  return lead;
}

/**
 * The first hunk of a file is shown with the agent's introduction. If that fills the screen, it is a separate stop.
 * @param {Slot} slot
 */
function goToHunk(slot) {
  const { item } = slot;
  const isFirst = item.slots.find(isHeading) === slot;
  const lead = isFirst ? leadTo(item) : item;
  view.selection = undefined;
  // Drawing the slot measures it.
  if (isFirst) scrollToSlot(lead.slots[0]);
  const depth = slot.top - lead.slots[0].top;
  const fits = isFirst && depth < (innerHeight - ceiling()) * 0.7;
  if (lead !== item && !fits) return goToItem(lead);
  view.cursor = { item, mark: slot.stretch?.mark };
  scrollToSlot(slot, fits ? depth : HEAD);
  slot.node?.focus({ preventScroll: true });
}

/** The nearest heading past the cursor that `wanted` accepts. @param {1 | -1} by @param {(item: Item, mark: number) => boolean} wanted */
async function seek(by, wanted, from = view.cursor ?? { item: currentItem(), mark: undefined }) {
  for (let index = from.item.index; items[index]; index += by) {
    const item = items[index];
    if (!item.file || item.file.read?.some((_, mark) => wanted(item, mark)) === false) continue;
    const fits = (/** @type {Slot} */ { stretch: { mark = 0 } = {} }) =>
      wanted(item, mark) && (item !== from.item || (mark - (from.mark ?? -0.5)) * by > 0);
    const found = (await headings(item)).filter(fits).at(by > 0 ? 0 : -1);
    if (found) return found;
  }
}

/** @param {1 | -1} by */
export async function moveByHunk(by) {
  const slot = await seek(by, () => true);
  if (slot) goToHunk(slot);
}

/** @param {1 | -1} by @param {(item: Item) => boolean} wanted */
export function moveByItem(by, wanted) {
  const { index } = currentItem();
  const item = by > 0 ? items.slice(index + 1).find(wanted) : items.slice(0, index).findLast(wanted);
  if (item) goToItem(item);
}

/** Searches from the cursor, and then from the top, since hunks may have been skipped. */
export async function goToUnread() {
  const unread = (/** @type {Item} */ item, /** @type {number} */ mark) => !item.file?.read?.[mark];
  const slot = (await seek(1, unread)) ?? (await seek(1, unread, { item: items[0], mark: undefined }));
  if (slot) return goToHunk(slot);
  goToItem(items[items.length - 1]);
  if (state?.withdrawn) return toast("Hunks that you had read were withdrawn. They are listed at the top.");
  toast(files.every(isRead) && !plan.pin.whole_head ? "You have read the whole change." : "Nothing here is unread.");
}

/** Scrolls to the first row of a hunk that has not been on the screen, and returns whether there is one. @param {Item} item @param {number} mark */
function pageThrough(item, mark) {
  allSlots();
  noteSeen();
  const known = sawSnippets(item) ? ["read", "quoted"] : ["read"];
  const stretch = item.stretches?.find((one) => one.mark === mark && one.rows && !known.includes(one.fold ?? "") && !item.isInClosedRun(one) && seenDownTo(one) < Infinity);
  if (!stretch) return false;
  item.reveal(stretch);
  redraw([item]);
  const slot = allSlots().find((slot) => slot.stretch === stretch);
  // Two rows of the last page stay in view.
  if (slot) scrollToSlot(slot, HEAD + 2 * ROW - seenDownTo(stretch));
  view.cursor = { item, mark };
  return true;
}

/** A hunk is marked only once all of its rows have been on the screen. Until then this scrolls to them. */
export async function markAndGoOn() {
  const { item, mark } = view.cursor ?? {};
  if (item && mark !== undefined && !item.file?.read?.[mark]) {
    const own = inView().filter(isCursor);
    if (own.some((slot) => slot.waiting)) return;
    if (!item.isHunkOpen(mark)) return toggleOpen();
    if (pageThrough(item, mark)) return;
    markHunk(item, mark, true);
  }
  await goToUnread();
}

export async function undoMark() {
  const [file, mark] = (await undo()) ?? [];
  if (file === undefined) return;
  for (const item of files[file].items) {
    const slot = (await headings(item)).find((slot) => slot.stretch?.mark === mark);
    if (slot) return goToHunk(slot);
  }
}

export function toggleOpen() {
  const [item, mark] = [currentItem(), view.cursor?.mark];
  if (mark === undefined || !item.isOpen()) item.open = !item.isOpen();
  else item.opened.set(mark, !item.isHunkOpen(mark));
  redraw([item]);
}

/** Shows more of the unchanged lines on both sides of the cursor's hunk. */
export function showMore() {
  const { item, mark } = view.cursor ?? {};
  const all = item?.stretches ?? [];
  const at = all.findIndex((stretch) => stretch.mark === mark);
  if (!item || at < 0) return;
  for (const side of [all.slice(0, at).reverse(), all.slice(at)]) {
    const next = side.find((stretch) => (stretch.fold ? !item.unfolded.has(stretch) : stretch.mark !== mark));
    if (next?.fold) item.reveal(next);
  }
  redraw([item]);
}

/** The first changed row of the cursor's hunk that is in view, or failing that any row. */
function firstRow() {
  const rows = inView().filter(isCursor).flatMap(({ node }) => (node ? findAll(".row[data-line]", node) : []));
  const seen = rows.filter((row) => lineOf(row) && row.getBoundingClientRect().top >= ceiling() + HEAD);
  return seen.find((row) => row.matches(".added, .removed")) ?? seen[0];
}

/** Moves the selected line by a row, or with `extend` makes a range of it. @param {1 | -1} by */
export function moveByLine(by, extend = false) {
  const [item, { selection }] = [currentItem(), view];
  const rows = item.box ? findAll(".row[data-line]", item.box) : [];
  const tip = selection?.item === item && (selection.from === selection.start ? selection.end : selection.start);
  const side = selection?.side ?? "new";
  const at = rows.findIndex((row) => Number(row.dataset[side]) === tip);
  const onward = by > 0 ? rows.slice(at + 1) : rows.slice(0, at).reverse();
  const row = at < 0 ? firstRow() : onward.find((row) => (extend ? row.dataset[side] : lineOf(row)));
  const line = row && lineOf(row, extend ? side : "new");
  if (!row || !line) return;
  choose(item, ...line, extend && at >= 0);
  const { top, bottom } = row.getBoundingClientRect();
  scrollBy(0, Math.min(0, top - ceiling() - HEAD - ROW) + Math.max(0, bottom + ROW - innerHeight));
}

/**
 * Comments on the selected lines if they are in view, else on the cursor's hunk, else on the task.
 * @param {string} typed The first letters of the comment.
 */
export function comment(typed) {
  // Keys that waited for their turn may have selected lines since the last frame.
  draw();
  const inSight = (/** @type {HTMLElement} */ row) => {
    const { top } = row.getBoundingClientRect();
    return top >= ceiling() && top < innerHeight;
  };
  if (!findAll(".row.chosen").some(inSight)) {
    // At a group's title the cursor is on no hunk yet.
    const row = firstRow() ?? findAll(".row.added, .row.removed").find(inSight);
    const [line, item] = [row && lineOf(row), items.find((item) => row && item.box?.contains(row))];
    view.selection = undefined;
    if (line && item) choose(item, ...line);
  }
  compose(typed);
}

export function start() {
  afterDraw(follow);
  document.addEventListener("mousedown", ({ target }) => {
    const slot = visible().find(({ node }) => target instanceof Node && node?.contains(target));
    if (!slot?.item.file) return;
    view.cursor = { item: slot.item, mark: slot.stretch?.mark };
    redraw();
  });
}
