// The box that searches the change's text, or goes to a file.

import { get } from "../app.js";
import { visit } from "./address.js";
import { around, count, element, find, findAll } from "./dom.js";
import { pathNodes } from "./draw.js";
import { matchPaths } from "./fuzzy.js";
import { addressOf, endpoint, files } from "./model.js";

/** @typedef {"text" | "file"} Mode */
/** @typedef {{file: number, side: string, line: number, parts: [before: string, match: string, after: string]}} Hit */
/** @typedef {{links: HTMLAnchorElement[], summary: string}} Found */

const MOST_FILES = 50;

const dialog = /** @type {HTMLDialogElement} */ (find("#finder"));
const input = /** @type {HTMLInputElement} */ (find("input", dialog));
const [results, summary] = [find("#found"), find("[role=status]", dialog)];
/** @type {Mode} */
let mode = "text";
/** The last search of the text, so that `/` continues to its next hit. */
const last = { query: "", chosen: 0 };
let chosen = 0;
/** @type {Promise<void> | undefined} */
let searching;

/** @param {string} href @param {(Node | string)[]} children */
function result(href, ...children) {
  return Object.assign(element("a", "", ...children), { href, role: "option", tabIndex: -1 });
}

/** A part of a path, with the letters that matched marked. @param {string} className @param {string} text @param {(at: number) => boolean} isMatched */
function marked(className, text, isMatched) {
  const node = element("span", className);
  for (let from = 0, to = 1; from < text.length; to++) {
    if (to < text.length && isMatched(to) === isMatched(from)) continue;
    node.append(isMatched(from) ? element("mark", "", text.slice(from, to)) : text.slice(from, to));
    from = to;
  }
  return node;
}

/** @param {string} query @returns {Found} */
function findFiles(query) {
  const found = matchPaths(query, files.map((file) => file.label), MOST_FILES);
  const links = found.best.map(({ index, matched }) => {
    const { label } = files[index];
    const cut = label.lastIndexOf("/") + 1;
    const directory = marked("directory", label.slice(0, cut), (at) => matched.has(at));
    return result(addressOf(index), element("span", "path", directory, marked("name", label.slice(cut), (at) => matched.has(cut + at))));
  });
  return { links, summary: count(found.count, "file") };
}

/** @param {string} query @returns {Promise<Found>} */
async function findText(query) {
  if (!query) return { links: [], summary: "Searches every hunk. A capital letter makes the search case-sensitive." };
  /** @type {{hits: Hit[], more: boolean}} */
  const { hits, more } = await get(endpoint("search", { q: query }));
  const links = hits.map(({ file, side, line, parts: [before, match, after] }) => {
    const place = element("span", "path", ...pathNodes(`${files[file].label}:${line}${side === "old" ? " (removed)" : ""}`));
    return result(addressOf(file, side, line), place, element("code", "", before, element("mark", "", match), after));
  });
  return { links, summary: more ? `The first ${hits.length} lines. Type more to narrow them.` : count(hits.length, "line") };
}

/** One search runs at a time, and the next begins from whatever has been typed by then. */
async function search(start = 0) {
  for (let asked; asked !== mode + input.value; ) {
    asked = mode + input.value;
    summary.textContent = "Searching…";
    const failed = () => ({ links: [], summary: "The search failed. Is the dashboard still running?" });
    const found = await (mode === "file" ? Promise.resolve(findFiles(input.value)) : findText(input.value).catch(failed));
    if (asked !== mode + input.value) continue;
    results.replaceChildren(...found.links);
    summary.textContent = found.summary;
    choose(start);
  }
  searching = undefined;
}

/** @param {number} index */
function choose(index) {
  const links = findAll("a", results);
  chosen = (index + links.length) % (links.length || 1);
  links.forEach((link, n) => Object.assign(link, { id: `found-${n}`, ariaSelected: String(n === chosen) }));
  input.setAttribute("aria-activedescendant", `found-${chosen}`);
  links[chosen]?.scrollIntoView({ block: "nearest" });
}

/** @param {HTMLElement | null | undefined} link */
function follow(link) {
  if (!(link instanceof HTMLAnchorElement)) return;
  if (mode === "text") Object.assign(last, { query: input.value, chosen: findAll("a", results).indexOf(link) });
  dialog.close();
  visit(link.hash);
}

/** @param {Mode} wanted */
export function open(wanted) {
  mode = wanted;
  input.placeholder = input.ariaLabel = mode === "text" ? "Search the change" : "Go to a file";
  input.value = mode === "text" ? last.query : "";
  dialog.showModal();
  input.select();
  searching ??= search(mode === "text" && last.query ? last.chosen + 1 : 0);
}

export function start() {
  input.addEventListener("input", () => (searching ??= search()));
  input.addEventListener("keydown", async (event) => {
    const by = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (by === undefined) return;
    event.preventDefault();
    await searching;
    if (by) choose(chosen + by);
    else follow(findAll("a", results)[chosen]);
  });
  dialog.addEventListener("click", (event) => {
    event.preventDefault();
    event.stopPropagation();
    if (event.target === dialog) dialog.close();
    else follow(around(event, "a"));
  });
  dialog.addEventListener("close", () => dialog.open || results.replaceChildren());
  for (const opener of findAll("[data-find]")) {
    opener.addEventListener("click", () => open(opener.dataset.find === "file" ? "file" : "text"));
  }
}
