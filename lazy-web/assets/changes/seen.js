// Which rows have been on the screen, so that Space never marks unseen rows read.

import { HEAD } from "./item.js";
import { afterDraw, ceiling, topOf, visible } from "./viewport.js";

/** @typedef {import("./types.js").Slot} Slot */
/** @typedef {import("./types.js").Stretch} Stretch */

/** Scrolling stops at fractions of a pixel. */
const SLACK = 2;

/**
 * The parts of each stretch that have been in view, in pixels from its top, sorted and disjoint. Rows cannot be the
 * unit, since one wrapped line can be taller than the window.
 * @type {WeakMap<Stretch, {height: number, parts: [from: number, to: number][]}>}
 */
const seen = new WeakMap();

/** How far down `stretch` has been seen without a gap. `Infinity` if all of it has. @param {Stretch} stretch */
export function seenDownTo(stretch) {
  const { height = 0, parts: [first] = [] } = seen.get(stretch) ?? {};
  if (!first || first[0] > SLACK) return 0;
  return first[1] + SLACK >= height ? Infinity : first[1];
}

/** Whether the rows that the snippets above `item` show of its hunks have all been on the screen. @param {import("./types.js").Item} item */
export function sawSnippets({ file, step, index }) {
  const above = (file?.items ?? []).filter((other) => other.index < index && other.step.group === step.group);
  return above.every(({ stretches }) => stretches?.every((one) => one.mark !== undefined || seenDownTo(one) === Infinity));
}

/** Records what is on the screen now, below the file's sticky header. */
export function noteSeen() {
  for (const slot of visible()) {
    const { stretch, height } = slot;
    if (!stretch?.rows || slot.waiting || !slot.node || seenDownTo(stretch) === Infinity) continue;
    /** @type {[number, number]} */
    const now = [Math.max(0, ceiling() + HEAD - topOf(slot)), Math.min(height, innerHeight - topOf(slot))];
    if (now[0] >= now[1]) continue;
    // At another height the rows are in other places.
    const before = seen.get(stretch);
    const all = [now, ...(before?.height === height ? before.parts : [])].sort((a, b) => a[0] - b[0]);
    const parts = all.slice(0, 1);
    for (const [from, to] of all) {
      const last = parts[parts.length - 1];
      if (from <= last[1] + SLACK) last[1] = Math.max(last[1], to);
      else parts.push([from, to]);
    }
    seen.set(stretch, { height, parts });
  }
}

export function start() {
  // A jump may draw several places within one frame, and only the last is painted.
  let due = 0;
  afterDraw(() => {
    due ||= requestAnimationFrame(() => {
      due = 0;
      noteSeen();
    });
  });
}
