// The keys of the header's menu, and signing out. It is loaded when either is first used.

import { find } from "./dom.js";
import { sendOutbox } from "./outbox.js";
import { forgetToken, post } from "./server.js";

/** Moves the focus through the menu's items, which wrap around. @param {number} step */
export function move(step) {
  const items = [...document.querySelectorAll("#menu .items :is(a, button)")];
  const at = items.findIndex((item) => item === document.activeElement);
  const next = items.at(at < 0 ? Math.min(step, 0) : (at + step) % items.length);
  if (next instanceof HTMLElement) next.focus();
}

/** Drafts stay in the browser, for when their author signs in again. @param {string} path */
export async function signOut(path) {
  await sendOutbox().catch(() => {});
  const inbox = await post(path);
  forgetToken();
  localStorage.removeItem("lazy:home");
  location.assign(inbox);
}

const menu = find("#menu", HTMLDetailsElement);
// While the menu is open, no key acts on the page behind it.
addEventListener(
  "keydown",
  (event) => {
    if (!menu.open || event.ctrlKey || event.metaKey) return;
    event.stopPropagation();
    const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[event.key];
    if (step) {
      event.preventDefault();
      move(step);
    } else if (event.key === "Escape" || event.key === ".") {
      menu.open = false;
      find("summary", HTMLElement, menu).focus();
    }
  },
  { capture: true },
);
addEventListener("focusin", ({ target }) => {
  if (target instanceof Node && !menu.contains(target)) menu.open = false;
});
