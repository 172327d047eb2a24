// Fetches the rows that are near the viewport, and lets go of those that were fetched long ago.

import { get } from "../app.js";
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
    if (item) take(item, sheet);
  }
  afterDraw(loadNear);
}

/** Drops all rows if the number of columns has changed, and says whether it has. */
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
  await loading.get(item);
  if (item.step.key && !item.stretches) await load([item]);
}

/** What is in view comes first, then what is near it, then the next few files. */
function loadNear() {
  const seen = visible();
  const lacking = [...seen, ...drawnSlots()].filter(
    ({ item, waiting, stretch }) => (waiting || (item.plain && stretch)) && !item.failed && !loading.has(item),
  );
  const last = seen.at(-1)?.item.index ?? 0;
  const ahead = items.slice(last, last + 4).filter((item) => item.step.key && !item.stretches && item.isOpen());
  const wanted = new Set([...lacking.map((slot) => slot.item), ...ahead.filter((item) => !item.failed && !loading.has(item))]);
  if (!wanted.size || new Set(loading.values()).size >= MOST_REQUESTS) return;
  const { item, stretch } = lacking[0] ?? {};
  if (item && stretch) return void load([item], item.stretches?.indexOf(stretch));
  const inView = new Set(seen.map((slot) => slot.item));
  const fresh = [...wanted].filter((item) => !item.stretches);
  const first = fresh.filter((item) => inView.has(item));
  void load((first.length ? first : fresh).slice(0, FILES_AT_ONCE));
}

/** @param {Item[]} some @param {number} [at] The stretch to draw around. */
function load(some, at) {
  const columns = split;
  const query = { keys: some.map((item) => item.step.key).join(), split: String(split), unread: String(plan.unread) };
  const request = async () => {
    try {
      /** @type {import("./types.js").Sheet[]} */
      const sheets = await get(endpoint("sheets", at === undefined ? query : { ...query, at: String(at) }));
      if (columns === split) sheets.forEach((sheet, n) => take(some[n], sheet));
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

/** @param {Item} item @param {import("./types.js").Sheet} sheet */
function take(item, { stretches, plain, said, read }) {
  if (item.file) item.file.read ??= [...read].map((mark) => mark === "1");
  // A hunk that replaces a read one is cut differently once it is read itself.
  const cut = (/** @type {Stretch[]} */ all) => all.map((stretch) => `${stretch.rows} ${stretch.new}`).join();
  if (!item.stretches || cut(item.stretches) !== cut(stretches)) {
    item.stretches = stretches;
    item.reset();
  }
  Object.assign(item, { plain, said, failed: false });
  item.stretches.forEach((stretch, n) => {
    // Rows that came without colour are fetched again when they are needed.
    stretch.html = stretches[n].html ?? (kept.has(stretch) ? stretch.html : undefined);
    if (plain || !stretch.rows || stretches[n].html === undefined) return;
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
