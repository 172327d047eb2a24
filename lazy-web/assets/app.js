// What every page runs, and what a page's own script may use.

import "./bidi.js";
import "./lightbox.js";
import { goToNext } from "./controls.js";
import { find, onClick, painted } from "./dom.js";
import { bindKey } from "./keys.js";
import { enhance, follow } from "./live.js";
import { followQueue } from "./queue.js";
import { isChord } from "./typing.js";

export { hasRightToLeft } from "./bidi.js";
export { find, make, morph, onClick, painted, toast } from "./dom.js";
export { draft, draftKeys } from "./drafts.js";
export { bindKey } from "./keys.js";
export { enhance, onChange, refresh } from "./live.js";
export { addToOutbox, sendOutbox } from "./outbox.js";
export { get, pinned, post, request, span, taskUrl } from "./server.js";
export { startTyping, stopTyping, typingIn } from "./typing.js";

/** @param {number} step */
function focusStop(step) {
  const stops = [...document.querySelectorAll("[data-stop]")];
  const at = stops.findIndex((stop) => stop.contains(document.activeElement));
  const next = stops[Math.max(0, at + step)];
  if (next instanceof HTMLElement) next.focus();
}

/** The palette loads after the first paint. Until it has, what is typed is kept for it, and is no shortcut. */
async function openPalette() {
  let typed = "";
  /** @param {KeyboardEvent} event */
  const keep = (event) => {
    if (isChord(event)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Backspace") typed = typed.replace(/.$/su, "");
    else if ([...event.key].length === 1) typed += event.key;
  };
  addEventListener("keydown", keep, { capture: true });
  const { open } = await import("./inbox/palette.js").finally(() => removeEventListener("keydown", keep, { capture: true }));
  open(typed);
}

onClick("#open-palette", openPalette);
document.addEventListener("keydown", (event) => {
  // On a Mac, Ctrl+K deletes the rest of a line.
  if (event.key !== "k" || !(/Mac|iPhone|iPad/.test(navigator.platform) ? event.metaKey : event.ctrlKey)) return;
  event.preventDefault();
  void openPalette();
});

if (document.body.dataset.task) {
  void painted.then(() => import("./opinion.js"));
  bindKey("i", "Go to the inbox", () => find(".back", HTMLElement).click());
  document.querySelectorAll(".tabs a").forEach((tab, at, { length }) => {
    const key = at === length - 1 ? "a" : String(at + 1);
    if (tab instanceof HTMLElement) bindKey(key, `Go to ${tab.textContent}`, () => tab.click());
  });
}
bindKey(">", "Go to the next task that needs you", goToNext);
bindKey(".", "Open the menu of actions", async () => {
  const { move } = await import("./menu.js");
  find("#menu", HTMLDetailsElement).open = true;
  move(1);
});
if (document.querySelector("[data-stop]")) {
  bindKey("j", "Next row", () => focusStop(1));
  bindKey("k", "Previous row", () => focusStop(-1));
}
if (document.querySelector("#write")) {
  bindKey("c", "Comment on the task", () => document.getElementById("write")?.focus());
}

const header = find(".top", HTMLElement);
new ResizeObserver(() => document.documentElement.style.setProperty("--header-height", `${header.offsetHeight}px`)).observe(header);

enhance(document);
follow();
followQueue();
void painted.then(() => Promise.all([import("./inbox/palette.js"), import("./inbox/waiting.js")])).then((parts) => parts.forEach((part) => part.start()));
