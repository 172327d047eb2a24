// Shows what the queue's worker is doing, on any page that has a place for it.

import { find } from "./dom.js";
import { request } from "./server.js";

const POLL_MS = 500;

/** @param {HTMLElement} place */
async function update(place) {
  /** @type {{step: string, output: string}} */
  const { step, output } = await (await request(`${document.body.dataset.base}/queue/progress`)).json();
  const title = find("h3", HTMLElement, place);
  const printed = find("pre", HTMLElement, place);
  // It follows the end of the output, unless the person has scrolled up.
  const following = !printed.scrollTop || printed.scrollHeight - printed.scrollTop - printed.clientHeight < 24;
  title.hidden = !step;
  printed.hidden = !output;
  if (title.textContent !== step) title.textContent = step;
  if (printed.textContent === output && printed.dataset.followed) return;
  printed.textContent = output;
  printed.dataset.followed = "true";
  if (following) printed.scrollTop = printed.scrollHeight;
}

export async function followQueue() {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const place = document.getElementById("queue-progress");
    // The page's own poll says so when the server is gone.
    if (place && !document.hidden) await update(place).catch(() => {});
  }
}
