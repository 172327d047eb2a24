// Keeps a person's keys going to the field that they are writing in, until they leave it themselves.
// A redraw can take a field's focus away, or the field itself, and the letters would then be shortcuts.

import { toast } from "./dom.js";

/** @typedef {HTMLTextAreaElement | HTMLInputElement} Field */

/** @type {Field | undefined} */
let current;

/** @param {EventTarget | null} target */
function asField(target) {
  return target instanceof HTMLTextAreaElement || (target instanceof HTMLInputElement && target.type !== "checkbox" && !target.closest("dialog")) ? target : undefined;
}

/** The field that the person is writing in, whether or not it is in the page. */
export function typingIn() {
  return current;
}

/** Makes the keys shortcuts again, if they were going to `field`. @param {Field} field */
export function stopTyping(field) {
  if (current === field) current = undefined;
}

/** Sends the keys to `field`, even while it is not in the page. @param {Field} field */
export function startTyping(field) {
  current = field;
  field.focus({ preventScroll: true });
}

/** Sends a key that missed `field` to it. @param {KeyboardEvent} event @param {Field} field */
function redirect(event, field) {
  event.stopPropagation();
  field.focus();
  // The browser types the key into whatever has the focus once the listeners are done.
  if (document.activeElement === field) return;
  const letter = event.key === "Enter" ? "\n" : event.key;
  if (letter === "Backspace") field.value = field.value.replace(/.$/su, "");
  else if ([...letter].length === 1) field.value += letter;
  else return;
  event.preventDefault();
  field.dispatchEvent(new Event("input"));
  if (field.dataset.draft) toast("The box that you were writing in is gone, and your text is kept. Press Escape to use the keys again.");
}

/** Whether Ctrl, Alt or Command is part of a key. Many layouts need AltGr, or Option, for a bracket. @param {KeyboardEvent} event */
export function isChord(event) {
  return event.metaKey || ((event.ctrlKey || (event.altKey && /^\w$/.test(event.key))) && !event.getModifierState("AltGraph"));
}

addEventListener("focusin", ({ target }) => (current = asField(target) ?? current));
addEventListener("click", () => (current = asField(document.activeElement)), { capture: true });
addEventListener(
  "keydown",
  (event) => {
    const field = asField(event.target);
    if (event.key === "Escape" || event.key === "Tab") current = undefined;
    else if (field) current = field;
    else if (current && !isChord(event) && !document.querySelector("dialog[open]")) redirect(event, current);
  },
  { capture: true },
);
