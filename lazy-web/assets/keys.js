// Single-key shortcuts, and the list of them.

import { make, onClick } from "./dom.js";
import { isChord } from "./typing.js";

/** @type {Map<string, {description: string, handler: (event: KeyboardEvent) => void}>} */
export const bindings = new Map();

/**
 * Binds a key, except while the person types or a dialog is open. A later binding replaces an earlier.
 * @param {string} key As `KeyboardEvent.key` has it.
 * @param {string} description
 * @param {(event: KeyboardEvent) => void} handler
 */
export function bindKey(key, description, handler) {
  bindings.set(key, { description, handler });
}

function showKeys() {
  const rows = [...bindings].flatMap(([key, { description }]) => [
    make("dt", {}, make("kbd", {}, key === " " ? "Space" : key)),
    make("dd", {}, description),
  ]);
  rows.push(make("dt", {}, make("kbd", {}, "Ctrl K")), make("dd", {}, "Go to a task, or run a command. On a Mac, ⌘K"));
  const close = make("button", { className: "button quiet small", ariaLabel: "Close" }, "×");
  const dialog = make("dialog", { className: "help", ariaLabel: "Keys" }, make("header", {}, make("h2", {}, "Keys"), close), make("dl", {}, ...rows));
  dialog.onclose = () => dialog.remove();
  dialog.onclick = () => dialog.close();
  document.body.append(dialog);
  dialog.showModal();
}

document.addEventListener("keydown", (event) => {
  const taken = event.key === " " || event.key === "Enter" ? "input, textarea, select, button, summary" : "input:not([type=checkbox]), textarea, select";
  const binding = bindings.get(event.key);
  if (!binding || isChord(event) || event.defaultPrevented || document.querySelector("dialog[open]")) return;
  // A dialog that has just closed can keep the focus until the next frame.
  if (event.target instanceof Element && event.target.closest(taken) && !event.target.closest("dialog")) return;
  event.preventDefault();
  binding.handler(event);
});

bindKey("?", "Show the keys", showKeys);
onClick("[data-keys]", showKeys);
