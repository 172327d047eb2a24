// Creating, finding and ordering elements.

import { enhance, find as findOfType } from "../app.js";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} className @param {string} html Markup from the server, which has escaped it. */
export function markup(className, html) {
  const made = element("div", className);
  setMarkup(made, html);
  return made;
}

/** @param {string} label @param {() => void} action @param {string} className */
export function button(label, action, className) {
  const made = element("button", className, label);
  made.type = "button";
  made.addEventListener("click", action);
  return made;
}

/** An element that the page is known to have. @param {string} selector @param {ParentNode} within */
export function find(selector, within = document) {
  return findOfType(selector, HTMLElement, within);
}

/** @param {string} selector @param {ParentNode} within */
export function findAll(selector, within = document) {
  return /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
}

/** The nearest `selector` around an event's target. @param {Event} event @param {string} selector */
export function around(event, selector) {
  const { target } = event;
  return target instanceof Element ? /** @type {HTMLElement | null} */ (target.closest(selector)) : null;
}

/**
 * Sets the children of `parent`. An existing child is not moved, so it keeps focus and selection.
 * @param {HTMLElement} parent @param {HTMLElement[]} children
 */
export function arrange(parent, children) {
  /** @type {Set<Element>} */
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/** @param {HTMLElement} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @type {WeakMap<HTMLElement, string>} */
const given = new WeakMap();

/** Replaces what `node` holds, unless it is the same. Focus stays within. @param {HTMLElement} node @param {string} html */
export function setMarkup(node, html) {
  if (given.get(node) === html) return;
  const focused = node.contains(document.activeElement);
  given.set(node, html);
  node.innerHTML = html;
  enhance(node);
  if (focused) node.querySelector("button")?.focus({ preventScroll: true });
}

/** `1 line`, `2,000 lines`. @param {number} n @param {string} noun */
export function count(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}
