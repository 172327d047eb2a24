// One step of the page, and which of its stretches are in view, folded or closed.

import { element, find, markup } from "./dom.js";
import { drawFold, drawGuard, drawHead, drawHeading, drawRepeat, drawRows, drawWaiting } from "./draw.js";
import { files, holds, isRead, repeats } from "./model.js";

/** @typedef {import("./types.js").Slot} Slot */
/** @typedef {import("./types.js").Stretch} Stretch */
/** @typedef {Pick<Slot, "draw" | "refresh">} Drawing */
/** @typedef {{node: HTMLElement, spot?: import("./types.js").Spot, urgent: boolean}} Insert A thread or a draft. An urgent one unfolds its lines. */

/** Guesses, in pixels. The page measures what it draws. */
export const ROW = 18;
export const HEAD = 34;
const HEADING = 26;

export class Item {
  /** @type {Slot[]} */
  slots = [];
  stale = true;
  /** @type {HTMLElement | undefined} */
  box;
  /** @type {Stretch[] | undefined} */
  stretches;
  said = "";
  plain = false;
  failed = false;
  /** Whether the file is open, once the person or the page has chosen. @type {boolean | undefined} */
  open;
  /** The same for its hunks, by mark. @type {Map<number, boolean>} */
  opened = new Map();
  /** @type {Set<Stretch>} */
  unfolded = new Set();
  /** The runs of folded stretches that are open. @type {Set<number>} */
  openRuns = new Set();
  /** Whether its stretches were drawn with any folds, and whether the folds had been found by then. */
  drawnWith = { folds: false, areFound: false };
  /** @type {Insert[]} */
  inserts = [];
  /** Slots outlive a rebuild, with their measured heights. @type {Map<unknown, Slot>} */
  #known = new Map();
  /** @type {Set<number | undefined>} */
  #urgentRuns = new Set();

  /** @param {import("./types.js").Step} step @param {number} index */
  constructor(step, index) {
    this.step = step;
    this.index = index;
    this.stays = step.id === undefined ? undefined : find(`#${CSS.escape(step.id)}`);
    this.file = step.file === undefined ? undefined : files[step.file];
    this.file?.items.push(this);
  }

  makeBox() {
    const box = element("section", this.step.key ? "file" : "");
    if (this.step.key) box.dataset.path = this.file?.path ?? this.step.quote?.path;
    return box;
  }

  /** The marks of the hunks that it shows, once its stretches have loaded. */
  marks() {
    return (this.stretches ?? []).flatMap(({ rows, mark, fold }) => (rows === undefined && mark !== undefined && fold !== "quoted" ? [mark] : []));
  }

  /** Whether all that it shows is read. */
  isRead() {
    const marks = this.marks();
    return marks.length ? marks.every((mark) => this.file?.read?.[mark]) : this.file !== undefined && isRead(this.file);
  }

  isOpen() {
    const isWanted = this.inserts.some((insert) => insert.urgent) || [...this.opened.values()].includes(true);
    return this.open ?? (!this.file || !isRead(this.file) || isWanted);
  }

  /** Whether it must be fetched again, now that the folds are found. */
  hasOldFolds() {
    return this.stretches !== undefined && !this.drawnWith.areFound && (this.drawnWith.folds || this.file?.folds !== undefined);
  }

  /** A hunk, and the wholly folded ones that share its row. @param {number} mark */
  foldedWith(mark) {
    const all = this.stretches ?? [];
    const run = all.find((stretch) => stretch.mark === mark && stretch.opens !== undefined)?.opens;
    const sharing = run === undefined || this.isRunOpen(run) ? [] : all.filter((stretch) => stretch.run === run);
    return [...new Set([mark, ...sharing.map((stretch) => stretch.mark ?? mark)])];
  }

  /** A comment or a draft keeps its run open. @param {number} run */
  isRunOpen(run) {
    return this.openRuns.has(run) || this.#urgentRuns.has(run);
  }

  /** @param {Stretch} stretch */
  isInClosedRun({ run }) {
    return run !== undefined && !this.isRunOpen(run);
  }

  /** @param {number} mark */
  repeat(mark) {
    const repeat = repeats.get(`${this.step.file}:${mark}`);
    return repeat && { ...repeat, leads: repeat.shown[0] === this.step.file && repeat.shown[1] === mark };
  }

  /** A hunk is closed once it is read, or while its edit is shown elsewhere. @param {number} mark */
  isHunkOpen(mark) {
    const wanted = !this.file?.read?.[mark] && (this.repeat(mark)?.leads ?? true);
    return this.opened.get(mark) ?? (wanted || this.open === true);
  }

  /** @param {import("./types.js").Side} side @param {number} line */
  stretchAt(side, line) {
    return this.stretches?.find((stretch) => holds(stretch[side], line));
  }

  /** Brings a stretch into view, whatever hides it. @param {Stretch} stretch */
  reveal(stretch) {
    if (!this.isOpen()) this.open = true;
    if (stretch.fold) this.unfolded.add(stretch);
    if (stretch.run !== undefined) this.openRuns.add(stretch.run);
    if (stretch.mark !== undefined) this.opened.set(stretch.mark, true);
  }

  rebuild() {
    const { stays, step } = this;
    const before = this.#known;
    [this.#known, this.slots, this.stale] = [new Map(), [], false];
    /** @type {(name: unknown, height: number, drawing: () => Drawing) => Slot} */
    const add = (name, height, drawing) => {
      const slot = before.get(name) ?? { item: this, height, top: 0, ...drawing() };
      this.#known.set(name, slot);
      this.slots.push(slot);
      return slot;
    };
    const note = () => step.note && add("note", 44, () => ({ draw: () => markup("note", step.note ?? "") }));
    if (stays) return void add("self", 80, () => ({ draw: () => stays }));
    if (!step.key) return void note();

    add("head", HEAD, () => drawHead(this));
    if (this.file?.guard && !step.quote) add("guard", 44, () => drawGuard(this));
    if (this.isOpen()) {
      note();
      for (const { node, spot } of this.inserts) {
        const placed = spot && (!this.stretches || this.stretchAt(spot.side, spot.end));
        if (!placed) add(node, 120, () => ({ draw: () => element("div", "rows", node) }));
      }
      if (this.stretches) this.#addStretches(this.stretches, add);
      else {
        const slot = add("waiting", 0, () => drawWaiting(this));
        Object.assign(slot, { waiting: true, height: this.#guess() });
      }
    }
    add("foot", 13, () => ({ draw: () => element("div", "foot") }));
  }

  #guess() {
    const { file, step } = this;
    if (step.quote) return (step.quote.lines[1] - step.quote.lines[0] + 1) * ROW;
    return file?.size ? file.size.rows * ROW + (file.read?.length ?? 1) * HEADING : 12 * ROW;
  }

  /** @param {Stretch[]} stretches @param {(name: unknown, height: number, drawing: () => Drawing) => Slot} add */
  #addStretches(stretches, add) {
    const urgent = new Set(this.inserts.map(({ spot, urgent }) => urgent && spot && this.stretchAt(spot.side, spot.end)));
    this.#urgentRuns = new Set([...urgent].map((stretch) => (stretch ? stretch.run : undefined)));
    /** @type {Stretch[]} */
    const folded = [];
    const nameOf = (/** @type {Stretch[]} */ run) => `${run[0]?.old}:${run[0]?.new}:${run.length}`;
    let afterClosed = true;
    /** Unchanged lines are not offered between closed hunks. @param {boolean} beforeClosed */
    const takeRun = (beforeClosed) => {
      const run = folded.splice(0);
      return afterClosed && beforeClosed && run.every(({ fold }) => fold === "unchanged") ? [] : run;
    };
    const addFold = (/** @type {Stretch[]} */ run) => {
      if (run.length) add(`fold ${nameOf(run)}`, HEADING, () => drawFold(this, run));
    };
    for (const stretch of stretches) {
      if (this.isInClosedRun(stretch)) continue;
      const { mark, rows, fold } = stretch;
      const asked = urgent.has(stretch) || this.unfolded.has(stretch);
      const closed = mark !== undefined && !this.isHunkOpen(mark);
      if (fold && !asked && (!closed || rows === undefined || folded.at(-1)?.mark === mark)) {
        folded.push(stretch);
      } else if (rows === undefined && mark !== undefined) {
        // What is folded just above a hunk is offered in its heading, to save a line.
        const run = takeRun(closed);
        afterClosed = closed;
        add(`heading ${mark} ${nameOf(run)}`, HEADING, () => drawHeading(this, stretch, mark, run)).stretch = stretch;
        const repeat = this.repeat(mark);
        if (repeat?.leads && !closed) add(`repeat ${mark} ${repeat.places.length}`, 30, () => drawRepeat(repeat.places));
      } else if (asked || !closed) {
        addFold(takeRun(false));
        afterClosed = false;
        const slot = add(stretch, (rows ?? 0) * ROW, () => drawRows(this, stretch));
        Object.assign(slot, { stretch, waiting: stretch.html === undefined });
      }
    }
    addFold(takeRun(true));
  }

  /** Forgets its slots, all but the header, since their stretches are gone. */
  reset() {
    for (const name of this.#known.keys()) if (name !== "head") this.#known.delete(name);
    this.unfolded.clear();
    this.openRuns.clear();
  }
}
