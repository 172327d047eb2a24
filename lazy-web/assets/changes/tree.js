// The tree of the change: its groups, directories and files, and how much of each is read. Only the rows in view are drawn.

import { bindKey, hasRightToLeft, stopTyping } from "../app.js";
import { visit } from "./address.js";
import { arrange, button, count, element, find, setText } from "./dom.js";
import { addressOf, files, plan, tally } from "./model.js";
import { showSidebar } from "./sidebar.js";
import { onCounts } from "./state.js";
import { afterDraw, ceiling, topOf, visible } from "./viewport.js";

/**
 * @typedef {object} Entry A group, a directory or a file.
 * @property {string} key Its group and path, which stay the same under any filter.
 * @property {string} name
 * @property {number} depth
 * @property {number[]} files All that it holds.
 * @property {number} [group]
 * @property {number} [file]
 * @property {number} [nameStart] Where the names below it start in their paths.
 * @property {Entry[]} [children] Made when it is first opened.
 */

const ENTRY = 28;
const NAME_END = 16;
/** With more files than this, only the group that is being read lists its own. */
const FEW_FILES = 40;
/** With more than this, the same goes for directories. */
const MANY_FILES = 300;

const [scroller, list, status] = [find("#map"), find("#map > div"), find("#filtered")];
const filter = /** @type {HTMLInputElement} */ (find("#filter"));
/** @type {Entry[]} */
let roots = [];
/** The entries that are not inside a closed one. @type {Entry[]} */
let rows = [];
/** @type {Map<Entry, HTMLElement>} */
let nodes = new Map();
/** @type {WeakMap<Entry, ReturnType<typeof tally>>} */
let tallies = new WeakMap();
/** What the person opened or closed, by key. A filter has its own. @type {Map<string, boolean>[]} */
const choices = [new Map(), new Map()];
let isFiltered = false;
/** @type {{group?: number, file?: number}} */
let current = {};

/** The directories and files just below `parent`, in the order of the page. A directory that holds only another is joined to it. @param {Omit<Entry, "name">} parent @returns {Entry[]} */
function childrenOf({ key, depth, files: own, nameStart = 0 }) {
  /** @type {(file: number, start: number) => string} */
  const partOf = (file, start) => files[file].label.slice(start, files[file].label.indexOf("/", start) + 1);
  return [...Map.groupBy(own, (file) => partOf(file, nameStart) || file)].map(([name, held]) => {
    if (typeof name === "number") return { key: "", name: files[name].label.slice(nameStart), depth: depth + 1, files: held, file: name };
    for (let next; (next = partOf(held[0], nameStart + name.length)); name += next) {
      const [start, part] = [nameStart + name.length, next];
      if (!held.every((file) => files[file].label.startsWith(part, start))) break;
    }
    return { key: key + name, name: name.slice(0, -1), depth: depth + 1, files: held, nameStart: nameStart + name.length };
  });
}

/** Keeps the files whose paths have every word of the filter. */
function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  const isKept = (/** @type {number} */ file) => words.every((word) => files[file].label.toLowerCase().includes(word));
  const all = plan.groups.length ? plan.groups.flatMap((group) => group.files) : plan.steps.flatMap(({ file }) => file ?? []);
  const groups = plan.groups.map(({ number, title, files: own }, group) => {
    return { key: `${group}:`, name: number ? `${number} ${title}` : title, depth: 0, files: own.filter(isKept), group };
  });
  const kept = all.filter(isKept);
  isFiltered = words.length > 0;
  choices[1].clear();
  roots = groups.length ? groups.filter((group) => group.files.length || !isFiltered) : childrenOf({ key: "", depth: -1, files: kept });
  setText(status, isFiltered ? `${kept.length.toLocaleString("en")} of ${count(all.length, "file")}` : "");
  scroller.scrollTop = 0;
  relist();
  if (!isFiltered) showCurrent();
}

/** @param {Entry} entry */
function holdsCurrent({ key, group, file, files: own }) {
  if (group !== undefined) return group === current.group;
  if (file !== undefined || current.file === undefined) return own[0] === current.file;
  return `${plan.groups.length ? `${current.group}:` : ""}${files[current.file].label}`.startsWith(key);
}

/** @param {Entry} entry */
function isOpen(entry) {
  const isSmall = files.length <= (entry.group === undefined ? MANY_FILES : FEW_FILES);
  return entry.file === undefined && (choices[Number(isFiltered)].get(entry.key) ?? (isFiltered || isSmall || holdsCurrent(entry)));
}

function relist() {
  rows = [];
  const add = (/** @type {Entry} */ entry) => {
    rows.push(entry);
    if (isOpen(entry)) (entry.children ??= childrenOf(entry)).forEach(add);
  };
  roots.forEach(add);
  list.style.height = `${rows.length * ENTRY}px`;
  draw();
}

/** Long names tend to differ at their ends, so they are shortened in the middle. @param {string} name */
function nameNode(name) {
  // A right-to-left word that was cut in two would be drawn with its halves swapped.
  const cut = hasRightToLeft(name) ? name.length : -NAME_END;
  return element("span", "name", ...[[...name].slice(0, cut), [...name].slice(cut)].map((part) => element("span", "", part.join(""))));
}

/** @param {Entry} entry */
function make(entry) {
  const { key, name, group, file, nameStart } = entry;
  const toggle = () => {
    choices[Number(isFiltered)].set(key, !isOpen(entry));
    relist();
  };
  if (file !== undefined) {
    const { label, status } = files[file];
    const link = element("a", `entry ${status}`, nameNode(name), element("span", "tally"));
    return Object.assign(link, { href: addressOf(file), title: `${label} (${status})` });
  }
  if (group === undefined) {
    const folder = button("", toggle, "entry folder");
    folder.append(element("span", "chevron"), nameNode(name), element("span", "tally"));
    return Object.assign(folder, { title: files[entry.files[0]].label.slice(0, nameStart) });
  }
  const { id, title } = plan.groups[group];
  const chevron = Object.assign(button("", toggle, "chevron"), { ariaLabel: `List the files of ${title}` });
  const link = Object.assign(element("a", "name", name), { href: `#group-${encodeURIComponent(id)}`, title });
  return element("div", "entry group", chevron, link, element("span", "tally"));
}

/** @param {Entry} entry @param {HTMLElement} node */
function refresh(entry, node) {
  const { file, group, depth } = entry;
  const counted = tallies.get(entry) ?? tally(entry.files.map((file) => files[file]));
  if (file === undefined) tallies.set(entry, counted);
  const done = counted.done && entry.files.length > 0;
  setText(find(".tally", node), done && group === undefined ? "✓" : counted.text);
  node.style.setProperty("--share", `${counted.share * 100}%`);
  node.style.setProperty("--depth", String(depth));
  node.classList.toggle("done", done);
  node.classList.toggle("guarded", file !== undefined && Boolean(files[file].guard));
  node.ariaCurrent = String(holdsCurrent(entry) && (group !== undefined || !isOpen(entry)));
  if (file === undefined) (group === undefined ? node : find(".chevron", node)).ariaExpanded = String(isOpen(entry));
}

function draw() {
  const first = Math.max(0, Math.floor(scroller.scrollTop / ENTRY) - 5);
  const shown = rows.slice(first, first + Math.ceil(innerHeight / ENTRY) + 10);
  nodes = new Map(shown.map((entry) => [entry, nodes.get(entry) ?? make(entry)]));
  for (const [entry, node] of nodes) refresh(entry, node);
  list.style.paddingTop = `${first * ENTRY}px`;
  arrange(list, [...nodes.values()]);
}

/** Keeps the file that is being read in the tree's view. */
function showCurrent() {
  const top = ENTRY * rows.findIndex((entry) => entry.file !== undefined && entry.file === current.file);
  const hidden = top < scroller.scrollTop || top + ENTRY > scroller.scrollTop + scroller.clientHeight;
  if (top >= 0 && hidden) scroller.scrollTop = top - scroller.clientHeight / 3;
}

/** Marks the file at the top of the page. */
function follow() {
  const seen = visible().filter((slot) => topOf(slot) + slot.height > ceiling() + ENTRY);
  const file = seen.find(({ item }) => item.file)?.item.step.file;
  const group = seen.find(({ item }) => item.step.group !== undefined)?.item.step.group;
  if (file === current.file && group === current.group) return;
  // Nothing closes or scrolls under the pointer.
  const isPointedAt = scroller.matches(":hover");
  if (isPointedAt) for (const entry of rows) if (isOpen(entry)) choices[Number(isFiltered)].set(entry.key, true);
  current = { group, file };
  relist();
  if (!isPointedAt) showCurrent();
}

/** Enter goes to the first file that is listed, and Escape clears the filter. @param {KeyboardEvent} event */
function leaveFilter(event) {
  if (event.key !== "Enter" && event.key !== "Escape") return;
  filter.blur();
  stopTyping(filter);
  const file = rows.find((entry) => entry.file !== undefined)?.file;
  if (event.key === "Escape") {
    filter.value = "";
    applyFilter();
  } else if (file !== undefined) {
    showSidebar(false);
    visit(addressOf(file));
  }
}

export function start() {
  filter.addEventListener("input", applyFilter);
  filter.addEventListener("keydown", leaveFilter);
  bindKey("T", "Filter the file tree", () => {
    if (!filter.checkVisibility()) showSidebar(true);
    filter.focus();
    filter.select();
  });
  scroller.addEventListener("scroll", draw, { passive: true });
  new ResizeObserver(draw).observe(scroller);
  onCounts(() => {
    tallies = new WeakMap();
    draw();
  });
  afterDraw(follow);
  applyFilter();
  follow();
}
