// The boxes of a file: its header, its hunks' headings, its rows, and placeholders for folded rows.

import { button, count, element, find, findAll, markup, setMarkup, setText } from "./dom.js";
import { markUncovered } from "./findings.js";
import { addressOf, files, mayAct, tally, view } from "./model.js";
import { toggleHunk, toggleItem } from "./reading.js";
import { ceiling, redraw, scrollToSlot, topOf } from "./viewport.js";

/** @typedef {import("./types.js").Item} Item */
/** @typedef {import("./types.js").Stretch} Stretch */
/** @typedef {import("./item.js").Drawing} Drawing */

const MOST_PLACES = 300;

/** A path, with its file's name set off from its directory. @param {string} label */
export function pathNodes(label) {
  const cut = label.lastIndexOf("/") + 1;
  return [element("span", "directory", label.slice(0, cut)), element("span", "name", label.slice(cut))];
}

/** @param {HTMLElement} node @param {boolean} read @param {string} [offer] */
function showRead(node, read, offer = "Mark read") {
  node.setAttribute("aria-pressed", String(read));
  setText(node, read ? "Read" : offer);
}

/** @param {Item} item @returns {Drawing} */
export function drawHead(item) {
  const { file, step } = item;
  const toggle = () => {
    item.open = !item.isOpen();
    redraw([item]);
    if (topOf(item.slots[0]) < ceiling()) scrollToSlot(item.slots[0]);
  };
  return {
    draw() {
      const label = file?.label ?? step.quote?.label ?? "";
      const path = element("a", "path", ...pathNodes(label));
      path.title = label;
      if (step.file !== undefined) path.href = addressOf(step.file);
      const chevron = button("", toggle, "chevron");
      chevron.ariaLabel = `Show ${label}`;
      const size = element("span", "size", element("ins", ""), element("del", ""));
      const head = element("header", "head", chevron, path, element("span", "said"), element("span", "to-read"), size, element("span", "tally"));
      if (mayAct && file && !step.quote) head.append(button("", () => toggleItem(item), "mark"));
      head.tabIndex = -1;
      return head;
    },
    refresh(node) {
      const lines = step.quote && `lines ${step.quote.lines.join("–")}${step.quote.side === "old" ? " of the old side" : ""}`;
      find(".chevron", node).ariaExpanded = String(item.isOpen());
      node.classList.toggle("cursor", view.cursor?.item === item && view.cursor.mark === undefined);
      setText(find(".said", node), lines ?? item.said);
      if (!file || step.quote) return;
      setText(find(".to-read", node), file.folds?.[1] ? file.folds[0] : "");
      setText(find("ins", node), file.size?.added ? `+${file.size.added}` : "");
      setText(find("del", node), file.size?.removed ? `−${file.size.removed}` : "");
      setText(find(".tally", node), (file.read?.length ?? 0) > 1 ? tally([file]).text : "");
      const isPart = item.stretches?.some((stretch) => stretch.fold === "quoted" && !stretch.rows);
      if (mayAct) showRead(find(".mark", node), item.isRead(), isPart ? "Mark these hunks read" : "Mark file read");
    },
  };
}

/** @param {Item} item @returns {Drawing} */
export function drawGuard(item) {
  return { draw: () => element("div", "rows"), refresh: (node) => setMarkup(node, item.file?.guard ?? "") };
}

/** @param {Item} item @param {Stretch} stretch @param {number} mark @param {Stretch[]} above @returns {Drawing} */
export function drawHeading(item, stretch, mark, above) {
  const toggle = () => {
    item.opened.set(mark, !item.isHunkOpen(mark));
    redraw([item]);
  };
  const hasRows = item.stretches?.some((other) => other.mark === mark && other.rows);
  return {
    draw() {
      const chevron = button("", toggle, "chevron");
      chevron.ariaLabel = "Show this hunk";
      chevron.disabled = !hasRows;
      const node = element("div", "heading", chevron, markup("about", ""), element("a", "same"), ...unfolders(item, above));
      if (mayAct) node.append(button("", () => toggleHunk(item, mark), "mark"));
      node.tabIndex = -1;
      return node;
    },
    refresh(node) {
      const [read, repeat] = [item.file?.read?.[mark] ?? false, item.repeat(mark)];
      setMarkup(find(".about", node), stretch.html ?? "");
      find(".chevron", node).ariaExpanded = String(item.isHunkOpen(mark));
      node.classList.toggle("cursor", view.cursor?.item === item && view.cursor.mark === mark);
      node.classList.toggle("read", read);
      const [same, shown] = [find(".same", node), repeat && !repeat.leads && repeat.shown];
      setText(same, shown ? `Same edit as in ${files[shown[0]].label.split("/").at(-1)}:${shown[2]}` : "");
      if (shown) same.setAttribute("href", addressOf(shown[0], "new", shown[2]));
      same.hidden = !shown;
      if (mayAct) showRead(find(".mark", node), read, repeat?.leads ? `Mark all ${repeat.places.length} read` : undefined);
    },
  };
}

/** @param {import("./types.js").Place[]} places @returns {Drawing} */
export function drawRepeat(places) {
  const link = (/** @type {import("./types.js").Place} */ [file, , line]) =>
    Object.assign(element("a", "", `${files[file].label}:${line}`), { href: addressOf(file, "new", line) });
  return {
    draw() {
      const list = element("div", "places");
      const node = element("details", "repeat", element("summary", "", `The same edit in ${count(places.length, "place")}`), list);
      const more = places.length > MOST_PLACES ? [`and ${places.length - MOST_PLACES} more`] : [];
      node.addEventListener("toggle", () => list.replaceChildren(...places.slice(0, MOST_PLACES).map(link), ...more));
      return node;
    },
  };
}

/** @param {Item} item @param {Stretch[]} run @returns {Drawing} */
export function drawFold(item, run) {
  return { draw: () => element("div", "fold", ...unfolders(item, run)) };
}

/** Buttons that show all of a folded run, or one end of it. @param {Item} item @param {Stretch[]} run */
function unfolders(item, run) {
  if (!run.length) return [];
  const unfold = (/** @type {Stretch[]} */ some) => () => {
    for (const stretch of some) item.reveal(stretch);
    redraw([item]);
  };
  const rows = run.reduce((sum, stretch) => sum + (stretch.rows ?? 0), 0);
  const folds = new Set(run.map((stretch) => stretch.fold));
  const label = folds.has("quoted")
    ? `${count(rows, "line")}, with changes shown in a snippet above`
    : folds.has("read")
      ? `${count(rows, "line")}, already read`
      : count(rows, "unchanged line");
  const buttons = [button(label, unfold(run), "unfold")];
  const end = (/** @type {string} */ arrow, /** @type {string} */ title, /** @type {Stretch[]} */ some) =>
    buttons.push(Object.assign(button(arrow, unfold(some), "unfold"), { title, ariaLabel: title }));
  if (run.length > 1 && run[0] !== item.stretches?.[0]) end("↓", "Show the first of these lines", run.slice(0, 1));
  if (run.length > 1 && run.at(-1) !== item.stretches?.at(-1)) end("↑", "Show the last of these lines", run.slice(-1));
  return [element("span", "unfolders", ...buttons)];
}

/** Keeps a slot's height while it loads, and offers another try if that fails. @param {Item} item @param {HTMLElement} node @param {number} height */
function showWaiting(item, node, height) {
  const retry = () => {
    item.failed = false;
    redraw();
  };
  node.style.height = `${height}px`;
  if (!item.failed) node.replaceChildren();
  else if (!node.firstChild) node.append(button("These lines did not load. Try again", retry, "unfold"));
}

/** @param {Item} item @returns {Drawing} */
export function drawWaiting(item) {
  return {
    draw: () => element("div", "rows waiting"),
    /** @this {import("./types.js").Slot} */
    refresh(node) {
      showWaiting(item, node, this.height);
    },
  };
}

/** @param {Item} item @param {Stretch} stretch @returns {Drawing} */
export function drawRows(item, stretch) {
  return {
    draw: () => element("div", "rows"),
    /** @this {import("./types.js").Slot} */
    refresh(node) {
      const { cursor, selection } = view;
      node.classList.toggle("waiting", stretch.html === undefined);
      node.classList.toggle("cursor", cursor?.item === item && cursor.mark !== undefined && cursor.mark === stretch.mark);
      if (stretch.html === undefined) return showWaiting(item, node, this.height);
      node.style.height = "";
      setMarkup(node, stretch.html);
      if (stretch.opens !== undefined) find("[data-fold]", node).ariaExpanded = String(item.isRunOpen(stretch.opens));
      for (const row of findAll(".row", node)) {
        const line = selection?.item === item ? Number(row.dataset[selection.side]) : NaN;
        row.classList.toggle("chosen", selection !== undefined && selection.start <= line && line <= selection.end);
      }
      markUncovered(item, node);
      placeInserts(item, node);
    },
  };
}

/** Puts threads and drafts under their last lines. @param {Item} item @param {HTMLElement} node */
function placeInserts(item, node) {
  for (const old of findAll(":scope > .insert", node)) {
    if (!item.inserts.some((insert) => insert.node === old)) old.remove();
  }
  for (const { spot, node: insert } of item.inserts) {
    const row = spot && node.querySelector(`[data-${spot.side}="${spot.end}"]`);
    let last = row?.closest(".pair") ?? row;
    if (!last || insert.parentNode === node) continue;
    while (last.nextElementSibling?.matches(".insert")) last = last.nextElementSibling;
    last.after(insert);
  }
}
