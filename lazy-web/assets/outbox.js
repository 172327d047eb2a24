// Writes that the page shows as done at once, such as read marks. Each stays in the browser's
// storage until the server has it, so a stopped server or a closed tab loses none.

import { banner, toast } from "./dom.js";
import { Refusal, write } from "./server.js";

const page = document.body.dataset;
const PREFIX = `lazy:${page.project}:${page.person}:unsent:`;

let added = 0;
let sending = Promise.resolve();

/** Oldest first. */
function unsent() {
  return Object.keys(localStorage)
    .filter((key) => key.startsWith(PREFIX))
    .sort();
}

/**
 * Stores a write for the next `sendOutbox`. Sending it twice must do no harm.
 * @param {string} path
 * @param {object} body
 */
export function addToOutbox(path, body) {
  localStorage.setItem(`${PREFIX}${Date.now()}:${String(added++).padStart(9, "0")}`, JSON.stringify({ path, body }));
}

async function sendAll() {
  for (const key of unsent()) {
    // Another tab may have sent it meanwhile.
    const stored = localStorage.getItem(key);
    if (!stored) continue;
    const { path, body } = JSON.parse(stored);
    try {
      await write(path, body);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.isTemporary) {
        const cause = error.code === "unreachable" ? "This browser sends them when the dashboard answers again." : error.message;
        const text = `Your latest read marks are not saved yet. ${cause}`;
        if (!document.getElementById("unsent")) banner("unsent", text, "warn");
        return;
      }
      toast(`A read mark was not saved. ${error.message}`, "bad");
    }
    localStorage.removeItem(key);
  }
  document.getElementById("unsent")?.remove();
}

/** Sends what is stored, in order. It stops at a write that has to be tried again later. */
export function sendOutbox() {
  return (sending = sending.then(sendAll).catch(reportError));
}
