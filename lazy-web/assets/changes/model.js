// What the page knows of the change, and of what has been done to it.

import { find } from "./dom.js";

/** @typedef {import("./types.js").Item} Item */
/** @typedef {import("./types.js").Place} Place */
/** @typedef {import("./types.js").Spot} Spot */

/** @type {import("./types.js").Plan} */
export const plan = JSON.parse(find("#plan").dataset.plan ?? "");
find("#plan").remove();

export const mayAct = plan.acts;

/**
 * @typedef {object} File
 * @property {string} path
 * @property {string} label The path, with invisible characters spelled out.
 * @property {string} status
 * @property {Item[]} items Those that show some of it.
 * @property {boolean[]} [read] For each mark. Like the counts, it is not known at first.
 * @property {{added: number, removed: number, rows: number}} [size]
 * @property {[toRead: string, reasons: string]} [folds] Once they are found, if it has any.
 * @property {string} [guard] What to say of a protected file, as markup.
 */

/** @type {File[]} */
export const files = plan.files.map((file) => ({ label: file.path, ...file, items: [] }));

/** @type {Item[]} */
export const items = [];

/** Each repeated edit by `file:mark`, with the place at which it is shown. @type {Map<string, {places: Place[], shown: Place}>} */
export const repeats = new Map();

const roomForTwo = matchMedia("(min-width: 1000px)");

export const view = {
  /** Whether the diff has two columns. */
  get split() {
    return roomForTwo.matches && localStorage.getItem("lazy:split") === "1";
  },
  set split(split) {
    localStorage.setItem("lazy:split", split ? "1" : "0");
  },
  roomForTwo,
  /** The hunk that the keys act on, or with no mark a step. @type {{item: Item, mark?: number} | undefined} */
  cursor: undefined,
  /** The selected lines. `from` is the end that was selected first. @type {(Spot & {item: Item, from: number}) | undefined} */
  selection: undefined,
};

/** @param {File} file */
export function isRead(file) {
  return file.read?.every(Boolean) ?? false;
}

/** How many of their marks are read, as `3/9`, with `unread` more. Empty until that is known. @param {File[]} some */
export function tally(some, unread = 0) {
  let [read, all] = [0, unread];
  for (const file of some) {
    if (!file.read) return { text: "", done: false, share: 0 };
    all += file.read.length;
    for (const mark of file.read) read += Number(mark);
  }
  return { text: `${read}/${all}`, done: read === all, share: all && read / all };
}

/** The item that a line belongs in: a snippet that quotes it, else its file. @param {number} file @param {{side: import("./types.js").Side, end: number}} [at] */
export function home(file, at) {
  const own = files[file].items;
  const whole = own.find((item) => !item.step.quote);
  const quotes = own.filter((item) => {
    const { quote } = item.step;
    return at && quote && ((quote.side === at.side && holds(quote.lines, at.end)) || item.stretchAt(at.side, at.end));
  });
  return quotes.find((item) => item.step.group === whole?.step.group) ?? whole ?? quotes[0];
}

/** @param {import("./types.js").Reach | undefined} reach @param {number} line */
export function holds(reach, line) {
  return reach !== undefined && reach[0] <= line && line <= reach[1];
}

/** @param {number} file @param {string} [side] @param {number} [line] */
export function addressOf(file, side, line) {
  const at = line ? `&line=${line}${side === "old" ? "&side=old" : ""}` : "";
  return `#file=${encodeURIComponent(files[file].path).replaceAll("%2F", "/")}${at}`;
}

/** The URL of one of the page's own requests. @param {string} name @param {Record<string, string>} [query] */
export function endpoint(name, query) {
  return `${plan.url}/${name}?${new URLSearchParams({ ...plan.pin, ...query })}`;
}
