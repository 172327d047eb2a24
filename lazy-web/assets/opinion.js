// Keeping or dismissing a suggested comment with one key, and an answer that streams into its thread.

import { conclude, whileBusy } from "./controls.js";
import { toast } from "./dom.js";
import { bindKey } from "./keys.js";
import { refresh } from "./live.js";
import { post, request, taskUrl } from "./server.js";

const ANSWER_POLL_MS = 250;

function suggested() {
  return [...document.querySelectorAll(".thread.suggested")].filter((thread) => thread instanceof HTMLElement);
}

/** Whether the person can see where the comment starts. @param {HTMLElement} thread */
function isInSight(thread) {
  const { top, height } = thread.getBoundingClientRect();
  const ceiling = document.querySelector(".top")?.getBoundingClientRect().bottom ?? 0;
  return height > 0 && top >= ceiling - 1 && top < innerHeight - 48;
}

/** Brings the next suggested comment into view, and returns whether there is one. */
function showNext() {
  const next = suggested().find(isInSight) ?? suggested().find((thread) => thread.offsetHeight > 0);
  // The Changes page draws only what is near the screen, and other tabs show no comments.
  const link = document.getElementById("suggested");
  if (!next) link?.click();
  else if (!isInSight(next)) next.scrollIntoView({ block: "center" });
  next?.focus({ preventScroll: true });
  return Boolean(next ?? link);
}

/** Acts on the comment that has the focus, else on the first in sight. None is acted on unseen. @param {string} route */
async function settle(route) {
  const inSight = suggested().filter(isInSight);
  const thread = inSight.find((thread) => thread.contains(document.activeElement)) ?? inSight[0];
  if (!thread) return void (showNext() || toast("No comment is suggested."));
  await whileBusy(thread, async () => {
    await conclude(await post(taskUrl(route), { id: thread.id.slice("comment-".length) }));
    showNext();
  });
}

/** @param {HTMLElement} place */
async function readOn(place) {
  /** @type {{text: string, running: boolean}} */
  const { text, running } = await (await request(taskUrl(`answer?number=${place.dataset.answer}`))).json();
  if (!running) return refresh();
  // Appending leaves a selection in the earlier words alone.
  const shown = place.textContent ?? "";
  if (!text.startsWith(shown)) place.textContent = text;
  else if (text !== shown) place.append(text.slice(shown.length));
}

async function followAnswers() {
  for (;;) {
    const places = document.hidden ? [] : [...document.querySelectorAll("[data-answer]")];
    // The page's own poll reports when the server is gone.
    await Promise.allSettled(places.filter((place) => place instanceof HTMLElement).map(readOn));
    await new Promise((resolve) => setTimeout(resolve, ANSWER_POLL_MS));
  }
}

if (document.body.dataset.viewer === undefined) {
  bindKey("y", "Keep the suggested comment", () => void settle("keep"));
  bindKey("x", "Dismiss the suggested comment", () => void settle("dismiss-comment"));
}
void followAnswers();
