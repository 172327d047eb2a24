// What lazy found, at its lines, and the lines that no test ran.

import { element, findAll, setMarkup } from "./dom.js";
import { holds, home } from "./model.js";

/** @type {Record<number, import("./types.js").Findings>} */
let byFile = {};
/** A node outlives a change of its markup, so that it keeps its place. @type {Map<string, HTMLElement>} */
const nodes = new Map();

/** @param {Record<number, import("./types.js").Findings>} all */
export function setFindings(all) {
  byFile = all;
}

/** Hands each finding to its item, if the page has that. An alert unfolds its lines. */
export function placeFindings() {
  const named = new Set();
  for (const [key, { placed }] of Object.entries(byFile)) {
    const file = Number(key);
    for (const { html, line, alert } of placed) {
      let name = `${file} ${line}`;
      while (named.has(name)) name += "+";
      named.add(name);
      const node = nodes.get(name) ?? element("div", "insert found");
      nodes.set(name, node);
      setMarkup(node, html);
      const spot = line ? { file, side: line[0], start: line[1], end: line[1] } : undefined;
      home(file, spot)?.inserts.push({ node, spot, urgent: alert });
    }
  }
}

/** Marks the rows in `node` that no test ran. @param {import("./types.js").Item} item @param {HTMLElement} node */
export function markUncovered({ step: { file } }, node) {
  const stretches = file === undefined ? [] : (byFile[file]?.uncovered ?? []);
  for (const row of findAll(stretches.length ? ".row[data-new]" : ".row.uncovered", node)) {
    row.classList.toggle("uncovered", stretches.some((reach) => holds(reach, Number(row.dataset.new))));
  }
}
