// Finding, making and updating elements, and the messages in the page's corner.

/**
 * Resolves once the page has been painted with what its scripts drew at once. Requests wait for
 * it, since the server's work on them would take the cores from the browser.
 * @type {Promise<void>}
 */
export const painted = new Promise((resolve) => {
  const afterFrame = () => requestAnimationFrame(() => setTimeout(resolve));
  if (document.hidden) resolve();
  else addEventListener("DOMContentLoaded", afterFrame);
});

/**
 * An element that the page is known to have.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} root
 * @returns {T}
 */
export function find(selector, type, root = document) {
  const found = root.querySelector(selector);
  if (found instanceof type) return found;
  throw new Error(`The page has no ${selector}`);
}

/**
 * A string among `children` is always text.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/**
 * Handles the clicks on whatever matches `selector`, now or later.
 * @param {string} selector
 * @param {(element: HTMLElement, event: MouseEvent) => void} handler
 */
export function onClick(selector, handler) {
  document.addEventListener("click", (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element instanceof HTMLElement) handler(element, event);
  });
}

/** Markup from the server, as nodes. @param {string} html */
export function parse(html) {
  return make("template", { innerHTML: html }).content;
}

/** One of lazy's messages. What stands between backticks is set as code. @param {string} text */
export function sentence(text) {
  const words = text.split("`").map((part, at) => (at % 2 ? make("code", {}, part) : part));
  return make("p", { className: "message" }, ...words);
}

/**
 * Shows a message until it is dismissed, in place of any other with this `id`.
 * @param {string} id
 * @param {string | Node} content
 * @param {"note" | "warn" | "bad"} tone
 * @param {...HTMLElement} buttons
 */
export function banner(id, content, tone, ...buttons) {
  const close = make("button", { type: "button", className: "button quiet small", ariaLabel: "Dismiss", onclick: () => shown.remove() }, "×");
  const shown = make("div", { id, className: `toast ${tone}` }, typeof content === "string" ? sentence(content) : content, ...buttons, close);
  document.getElementById(id)?.remove();
  // Behind a dialog nothing can be clicked.
  const inDialog = id === "toast" && document.querySelector("dialog[open] .messages");
  (inDialog || find("#messages", HTMLElement)).append(shown);
  return shown;
}

/**
 * Tells the person something. An error, or a message of several lines, stays until it is dismissed.
 * @param {string | Node} content
 * @param {"note" | "bad"} tone
 */
export function toast(content, tone = "note") {
  const shown = banner("toast", content, tone);
  if (tone === "note" && typeof content === "string" && !content.includes("\n")) setTimeout(() => shown.remove(), 6000);
}

/**
 * Makes `old` the same as `fresh`, touching only what differs, so that focus, a selection, an open
 * fold and a half-written text all stay. An element with `data-keep` belongs to a script.
 * @param {Element} old
 * @param {Element} fresh
 */
export function morph(old, fresh) {
  if (old.hasAttribute("data-keep")) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (["open", "aria-busy", "style"].includes(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const unmatched = Map.groupBy(old.childNodes, identity);
  const wanted = [...fresh.childNodes].map((child) => {
    const match = unmatched.get(identity(child))?.shift();
    if (match instanceof Element && child instanceof Element) morph(match, child);
    else if (match && match.nodeValue !== child.nodeValue) match.nodeValue = child.nodeValue;
    return match ?? child;
  });
  for (const gone of [...unmatched.values()].flat()) gone.remove();
  let next = old.firstChild;
  for (const child of wanted) {
    if (child === next) next = child.nextSibling;
    else old.insertBefore(child, next);
  }
}

/**
 * What two nodes must share for one to be updated into the other.
 * @param {Node} node
 */
function identity(node) {
  if (!(node instanceof HTMLElement)) return node.nodeName;
  return [node.nodeName, node.id, node.dataset.draft, node.dataset.diagram].join();
}
