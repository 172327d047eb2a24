// Keeps in the page only the slots that are near the viewport, and keeps what is being read still
// while everything around it changes size.

import { typingIn } from "../app.js";
import { arrange, find } from "./dom.js";

/** @typedef {import("./types.js").Slot} Slot */
/** @typedef {import("./types.js").Item} Item */

/** How far beyond the viewport slots are drawn, in pixels. */
const MARGIN = 500;

const list = find("#diff");
/** @type {Item[]} */
let items = [];
/** @type {Slot[]} */
let slots = [];
/** The slots that have a node. @type {Set<Slot>} */
let drawn = new Set();
/** Where the list began in the document, when it was last laid out. */
let origin = 0;
/** The slot that was last jumped to. While it is in view, it is the one to hold still. @type {Slot | undefined} */
let held;
let stale = true;
let due = false;
/** @type {(() => void)[]} */
const listeners = [];
const resizes = new ResizeObserver(() => redraw());

/** @param {Item[]} all */
export function start(all) {
  items = all;
  history.scrollRestoration = "manual";
  addEventListener("scroll", () => redraw(), { passive: true });
  addEventListener("resize", () => redraw());
  resizes.observe(document.body);
  list.classList.add("ready");
  draw();
}

/** @param {() => void} listener Called after each drawing. */
export function afterDraw(listener) {
  listeners.push(listener);
}

/** Draws in the next frame. @param {Item[]} changed The items whose slots are no longer the same. */
export function redraw(changed = []) {
  for (const item of changed) item.stale = stale = true;
  if (due) return;
  due = true;
  requestAnimationFrame(() => due && draw());
}

/** The height of what covers the top of the viewport: the page's header. */
export function ceiling() {
  return parseFloat(getComputedStyle(list).scrollMarginTop);
}

/** Where the top of `slot` is in the viewport. @param {Slot} slot */
export function topOf(slot) {
  return origin + slot.top - scrollY;
}

/** The slots that can be seen, in order. */
export function visible() {
  return between(scrollY - origin + ceiling(), scrollY - origin + innerHeight);
}

/** Every slot, as it is now. */
export function allSlots() {
  if (stale) draw();
  return slots;
}

/** Scrolls until the top of `slot` is `offset` below the page's header. @param {Slot} slot */
export function scrollToSlot(slot, offset = 0) {
  held = slot;
  draw({ slot, y: ceiling() + offset });
}

/** The slots that overlap a stretch of the list. @param {number} top @param {number} bottom */
function between(top, bottom) {
  let [low, high] = [0, slots.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (slots[middle].top + slots[middle].height <= top) low = middle + 1;
    else high = middle;
  }
  while (high < slots.length && slots[high].top < bottom) high++;
  return slots.slice(low, high);
}

/** Collects the slots again, and returns the one that must stay in place in the viewport. */
function gather() {
  const seen = visible();
  const known = seen.filter((slot) => slot.node && !slot.waiting);
  const heads = seen.map((slot) => slot.item.slots[0]);
  const candidates = [...known.filter((slot) => slot === held), ...known, ...seen];
  if (stale) {
    for (const item of items) if (item.stale) item.rebuild();
    slots = items.flatMap((item) => item.slots);
    stale = false;
  }
  const slot = candidates.find((slot) => slot.item.slots.includes(slot));
  if (slot) return { slot, y: topOf(slot) };
  return heads[0] && { slot: heads[0], y: ceiling() };
}

function stack() {
  let top = 0;
  for (const slot of slots) {
    slot.top = top;
    top += slot.height;
  }
  list.style.height = `${top}px`;
}

/** @param {{slot: Slot, y: number}} [target] A slot, and where in the viewport it is to be. */
export function draw(target) {
  due = false;
  const focused = document.activeElement;
  const [scrolled, atTop] = [scrollY, scrollY <= 0];
  const still = gather();
  const anchor = target ?? (atTop ? undefined : still);
  origin = list.getBoundingClientRect().top + scrollY;
  const edge = () => (anchor ? anchor.slot.top - anchor.y : scrolled - origin);
  // Drawing corrects the guessed heights, which may bring more slots near.
  for (let round = 0, settled = false; round < 8 && !settled; round++) {
    stack();
    mount(withTyping(between(edge() - MARGIN, edge() + innerHeight + MARGIN)));
    settled = measure();
  }
  stack();
  position();
  if (Math.abs(origin + edge() - scrollY) >= 1) scrollTo({ top: origin + edge(), behavior: "instant" });
  if (focused instanceof HTMLElement && focused.isConnected && document.activeElement !== focused) {
    focused.focus({ preventScroll: true });
  }
  for (const listener of listeners) listener();
}

/** Adds the slot that the person is writing in, so that its field keeps the focus however far they scroll. @param {Slot[]} near */
function withTyping(near) {
  const field = typingIn();
  const slot = field && [...drawn].find((slot) => slot.node?.contains(field) && slot.item.slots.includes(slot));
  return slot && !near.includes(slot) ? [...near, slot].sort((a, b) => a.top - b.top) : near;
}

/** An item's first slot is drawn with any other, since a file's header sticks. @param {Slot[]} near */
function mount(near) {
  /** @type {Map<Item, Set<Slot>>} */
  const byItem = new Map();
  for (const slot of near) byItem.set(slot.item, (byItem.get(slot.item) ?? new Set([slot.item.slots[0]])).add(slot));
  const shown = items.filter((item) => byItem.has(item) || item.stays);
  const before = drawn;
  drawn = new Set();
  for (const item of shown) {
    const own = [...(byItem.get(item) ?? item.slots)];
    const nodes = own.map((slot) => {
      drawn.add(slot);
      if (!slot.node) resizes.observe((slot.node = slot.draw()));
      slot.refresh?.(slot.node);
      return slot.node;
    });
    item.box ??= item.makeBox();
    arrange(item.box, nodes);
  }
  arrange(list, shown.flatMap((item) => item.box ?? []));
  for (const slot of before) {
    if (drawn.has(slot)) continue;
    if (slot.node) resizes.unobserve(slot.node);
    slot.node = undefined;
    if (!byItem.has(slot.item) && !slot.item.stays) slot.item.box = undefined;
  }
  position();
}

/** Puts each item's box in its place, and leaves room in it for the slots that are not drawn. */
function position() {
  /** @type {Slot | undefined} */
  let previous;
  for (const slot of drawn) {
    const { item, node } = slot;
    const above = previous?.item === item ? previous : undefined;
    if (node) node.style.marginTop = above ? `${Math.max(0, slot.top - above.top - above.height)}px` : "";
    if (!above && item.box) {
      const last = item.slots[item.slots.length - 1];
      item.box.style.top = `${slot.top}px`;
      item.box.style.height = `${last.top + last.height - slot.top}px`;
    }
    previous = slot;
  }
}

/** Whether every drawn slot had the height that it was thought to have. */
function measure() {
  let settled = true;
  for (const slot of drawn) {
    const height = slot.node?.offsetHeight ?? slot.height;
    settled &&= height === slot.height;
    slot.height = height;
  }
  return settled;
}

/** The slots that are in the page. */
export function drawnSlots() {
  return drawn;
}
