// The map of the change: its groups and their files, of which only those in view are drawn.

import { hasRightToLeft } from "../app.js";
import { around, arrange, button, element, find, findAll, setText } from "./dom.js";
import { addressOf, files, isRead, items, plan, tally } from "./model.js";
import { onCounts, state } from "./state.js";
import { afterDraw, ceiling, topOf, visible } from "./viewport.js";

/** @typedef {{group?: number, file?: number, node?: HTMLElement}} Entry */

const ENTRY = 28;
const NAME_END = 16;
/** With more files than this, only the group that is being read lists its own. */
const FEW_FILES = 40;

const [scroller, list] = [find("#map"), find("#map > div")];
/** @type {Entry[]} */
let entries = [];
/** The groups that the person opened or closed. @type {Map<number, boolean>} */
const opened = new Map();
/** @type {{group?: number, file?: number}} */
let current = {};

/** @type {{head?: Entry, members: Entry[]}[]} */
const sections = plan.groups.length
  ? plan.groups.map(({ files }, group) => ({ head: { group }, members: files.map((file) => ({ group, file })) }))
  : [{ members: plan.steps.flatMap(({ file }) => (file === undefined ? [] : [{ file }])) }];

/** @param {number} group */
function isOpen(group) {
  return opened.get(group) ?? (files.length <= FEW_FILES || group === current.group);
}

function relist() {
  entries = sections.flatMap(({ head, members }, group) => (head ? [head, ...(isOpen(group) ? members : [])] : members));
  list.style.height = `${entries.length * ENTRY}px`;
  draw();
}

/** @param {Entry} entry */
function make({ group = 0, file }) {
  if (file !== undefined) {
    const { label, status } = files[file];
    const [name = "", directory = ""] = label.split("/").reverse();
    // Long names tend to differ at their ends, so they are shortened in the middle. A right-to-left word that was cut
    // in two would be drawn with its halves swapped.
    const cut = hasRightToLeft(name) ? name.length : -NAME_END;
    const [start, end] = [[...name].slice(0, cut), [...name].slice(cut)].map((part) => element("span", "", part.join("")));
    const parts = [element("span", "name", start, end), element("span", "directory", directory), element("span", "tally")];
    const link = element("a", `entry ${status}`, ...parts);
    return Object.assign(link, { href: addressOf(file), title: `${label} (${status})` });
  }
  const { id, number, title } = plan.groups[group];
  const toggle = () => {
    opened.set(group, !isOpen(group));
    relist();
  };
  const chevron = Object.assign(button("", toggle, "chevron"), { ariaLabel: `List the files of ${title}` });
  const link = Object.assign(element("a", "name", number ? `${number} ${title}` : title), { href: `#group-${encodeURIComponent(id)}`, title });
  return element("div", "entry group", chevron, link, element("span", "tally"));
}

function draw() {
  const first = Math.max(0, Math.floor(scroller.scrollTop / ENTRY) - 5);
  const shown = entries.slice(first, first + Math.ceil(innerHeight / ENTRY) + 10);
  for (const entry of entries) if (entry.node && !shown.includes(entry)) entry.node = undefined;
  const nodes = shown.map((entry) => {
    const { group = 0, file } = entry;
    const node = (entry.node ??= make(entry));
    const { text, done } = tally((file === undefined ? plan.groups[group].files : [file]).map((file) => files[file]));
    const guarded = file !== undefined && files[file].guard;
    setText(find(".tally", node), file !== undefined && done ? "✓" : text);
    node.classList.toggle("done", done);
    node.classList.toggle("guarded", Boolean(guarded));
    node.ariaCurrent = String(file === undefined ? group === current.group : file === current.file);
    if (file === undefined) find(".chevron", node).ariaExpanded = String(isOpen(group));
    return node;
  });
  list.style.paddingTop = `${first * ENTRY}px`;
  arrange(list, nodes);
}

/** Marks the file at the top of the page, and keeps it in the list's view. */
function follow() {
  const seen = visible().filter((slot) => topOf(slot) + slot.height > ceiling() + ENTRY);
  const file = seen.find(({ item }) => item.file)?.item.step.file;
  const group = seen.find(({ item }) => item.step.group !== undefined)?.item.step.group;
  if (file === current.file && group === current.group) return;
  current = { group, file };
  relist();
  const top = ENTRY * entries.findIndex((entry) => entry.file === file);
  if (top < 0 || scroller.matches(":hover")) return;
  const hidden = top < scroller.scrollTop || top + ENTRY > scroller.scrollTop + scroller.clientHeight;
  if (hidden) scroller.scrollTop = top - scroller.clientHeight / 3;
}

function showCounts() {
  const all = tally(files, state?.withdrawn);
  setText(find("#read-count"), all.text && `${all.text} read`);
  find("#read-count").style.setProperty("--share", `${all.share * 100}%`);
  for (const node of findAll("[data-size]")) {
    const own = node.dataset.size ? plan.groups[Number(node.dataset.size)].files.map((file) => files[file]) : files;
    const sum = (/** @type {"added" | "removed"} */ what) => own.reduce((sum, file) => sum + (file.size?.[what] ?? 0), 0);
    if (!own[0]?.size) continue;
    setText(find("ins", node), `+${sum("added").toLocaleString("en")}`);
    setText(find("del", node), `−${sum("removed").toLocaleString("en")}`);
  }
  const left = items.filter(({ file, step }) => file && !step.quote && !isRead(file)).length;
  setText(find("#left"), left ? `${left.toLocaleString("en")} of these files still ${left === 1 ? "has" : "have"} unread hunks.` : state?.withdrawn ? "Withdrawn hunks are listed at the top." : "Nothing here is unread.");
  draw();
}

export function start() {
  const [sidebar, opener] = [find("#sidebar"), find("#show-map")];
  const show = (/** @type {boolean} */ shown) => {
    sidebar.classList.toggle("shown", shown);
    opener.ariaExpanded = String(shown);
  };
  opener.addEventListener("click", () => show(!sidebar.classList.contains("shown")));
  sidebar.addEventListener("click", (event) => around(event, "a, [data-find]") && show(false));
  scroller.addEventListener("scroll", draw, { passive: true });
  addEventListener("resize", draw);
  onCounts(showCounts);
  afterDraw(follow);
  relist();
}
