// Fetches the rows that are near the viewport, and discards those that were fetched long ago.

import { get, painted } from "../app.js";
import { around, find } from "./dom.js";
import { endpoint, items, plan, view } from "./model.js";
import { afterDraw, drawnSlots, redraw, visible } from "./viewport.js";

/** @typedef {import("./types.js").Item} Item */
/** @typedef {import("./types.js").Stretch} Stretch */

const MOST_REQUESTS = 2;
const FILES_AT_ONCE = 6;
const MOST_STRETCHES = 3000;

/** @type {Map<Item, Promise<void>>} */
const loading = new Map();
/** The stretches that have their rows, oldest first. @type {Map<Stretch, Item>} */
const kept = new Map();
/** Whether what has been fetched has two columns. */
let split = view.split;

export function start() {
  for (const sheet of split ? [] : plan.sheets) {
    const item = items.find((item) => item.step.key === sheet.key);
    if (item) take(item, sheet, true, false);
  }
  afterDraw(loadNear);
  document.addEventListener("click", showWholeLine);
}

/** A very long line arrives shortened, with a button to load the rest. @param {Event} event */
async function showWholeLine(event) {
  const row = around(event, "[data-whole]") && around(event, ".row");
  const key = row && items.find((item) => item.box?.contains(row))?.step.key;
  if (!row || !key) return;
  const side = row.dataset.new ? "new" : "old";
  find("code", row).textContent = await get(endpoint("line", { key, side, line: row.dataset[side] ?? "" }));
}

/** Drops all rows if the number of columns has changed, and returns whether it has. */
export function changeColumns() {
  if (split === view.split) return false;
  split = view.split;
  kept.clear();
  for (const item of items.filter((item) => item.stretches)) {
    item.stretches = undefined;
    item.reset();
    redraw([item]);
  }
  return true;
}

/** Waits until `item` has its stretches, or has failed to get them. @param {Item} item */
export async function loaded(item) {
  if (item.step.key && !item.stretches) await (loading.get(item) ?? load([item], { plain: "true" }));
}

/**
 * What is in view comes first, and without colour, which takes most of the time. Then come its
 * colour, what is near, and the next few files.
 */
function loadNear() {
  const isFree = (/** @type {Item} */ item) => !item.failed && !loading.has(item);
  const seen = visible().filter((slot) => isFree(slot.item));
  const near = [...seen, ...drawnSlots()].filter((slot) => isFree(slot.item));
  const requests = new Set(loading.values()).size;
  const blank = seen.filter((slot) => slot.waiting && !slot.stretch).map((slot) => slot.item);
  if (blank.length && requests <= MOST_REQUESTS) return void load(blank.slice(0, FILES_AT_ONCE), { plain: "true" });
  if (requests >= MOST_REQUESTS) return;
  const { item, stretch } = near.find((slot) => slot.waiting && slot.stretch) ?? {};
  if (item && stretch) return void load([item], { at: String(item.stretches?.indexOf(stretch)) });
  const last = visible().at(-1)?.item.index ?? 0;
  const next = new Set([...near.map((slot) => slot.item), ...items.slice(last, last + 4).filter(isFree)]);
  const wanted = [...next].filter((item) => item.step.key && (item.plain || !item.stretches) && item.isOpen());
  if (wanted.length) void load(wanted.slice(0, FILES_AT_ONCE), {});
}

/** @param {Item[]} some @param {{at?: string, plain?: string}} how */
function load(some, how) {
  const [columns, areFound] = [split, "folded" in plan.pin];
  const query = { keys: some.map((item) => item.step.key).join(), split: String(split), unread: String(plan.unread), ...how };
  const request = async () => {
    if (!how.plain) await painted;
    try {
      /** @type {import("./types.js").Sheet[]} */
      const sheets = await get(endpoint("sheets", query));
      if (columns === split) sheets.forEach((sheet, n) => take(some[n], sheet, how.at === undefined, areFound));
    } catch {
      for (const item of some) item.failed = true;
    }
    for (const item of some) loading.delete(item);
    redraw(some);
  };
  const done = request();
  for (const item of some) loading.set(item, done);
  return done;
}

/**
 * @param {Item} item @param {import("./types.js").Sheet} sheet @param {boolean} fromStart Only those rows ever come plain.
 * @param {boolean} areFound Whether the folds had been found when it was asked for.
 */
function take(item, { stretches, plain, said, read, folded }, fromStart, areFound) {
  if (item.file) item.file.read ??= [...read].map((mark) => mark === "1");
  // A hunk that replaces a read one is cut differently once it is read itself.
  const cut = (/** @type {Stretch[]} */ all) => all.map((stretch) => `${stretch.rows} ${stretch.new} ${stretch.run}`).join();
  if (!item.stretches || cut(item.stretches) !== cut(stretches)) {
    item.stretches = stretches;
    item.reset();
  }
  Object.assign(item, { plain: fromStart ? plain : item.plain, said, failed: false, drawnWith: { folds: folded, areFound } });
  item.plain ||= "folded" in plan.pin && item.hasOldFolds();
  item.stretches.forEach((stretch, n) => {
    stretch.html = stretches[n].html ?? stretch.html;
    if (!stretch.rows || stretches[n].html === undefined) return;
    kept.delete(stretch);
    kept.set(stretch, item);
  });
  for (const [stretch, owner] of kept) {
    if (kept.size <= MOST_STRETCHES) break;
    kept.delete(stretch);
    stretch.html = undefined;
    redraw([owner]);
  }
}
