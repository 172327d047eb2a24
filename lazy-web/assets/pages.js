// What only a task's tabs need.

import { bindKey } from "./app.js";
import { undoSignOff } from "./controls.js";
import { onClick } from "./dom.js";
import { followTurn } from "./turn.js";

followTurn();

/** Opens and focuses what the address names, so that the next key acts there. */
function arrive() {
  const place = document.getElementById(location.hash.slice(1));
  if (place instanceof HTMLDetailsElement) place.open = true;
  const first = place?.matches("textarea") ? place : place?.matches("details") && place.querySelector("summary");
  if (first instanceof HTMLElement) first.focus();
}
addEventListener("hashchange", arrive);
arrive();

// A commit message that was kept from an earlier visit must not be used unseen.
const message = document.querySelector("#accept-options textarea");
if (message instanceof HTMLTextAreaElement && message.value) message.closest("details")?.setAttribute("open", "");

// A field with no button of its own is sent when it is left.
document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.form?.matches(".owner")) target.form.requestSubmit();
});

// The key only focuses the button, so that pressing it twice merges nothing.
const accept = document.getElementById("accept");
if (accept) {
  bindKey("a", "Go to the Accept button", () => accept.focus());
  onClick("#task-actions a.primary", (_, event) => {
    event.preventDefault();
    accept.focus();
  });
}
if (document.getElementById("regions")) {
  bindKey("u", "Undo the last sign-off", undoSignOff);
  bindKey("s", "Sign off this region", () => {
    const button = document.activeElement?.closest(".region")?.querySelector(".sign");
    if (button instanceof HTMLElement) button.click();
  });
}
