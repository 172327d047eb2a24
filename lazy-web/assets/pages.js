// What only a task's tabs need: an accept or a check that is watched as it runs, and the agent's log.

import { bindKey } from "./app.js";
import { conclude, undoSignOff, whileBusy } from "./controls.js";
import { find, make, onClick, toast } from "./dom.js";
import { refresh } from "./live.js";
import { Refusal, request, taskUrl, write } from "./server.js";

/** How much of a command's or an agent's output stays on the page. */
const KEPT_CHARS = 200_000;
const LOG_POLL_MS = 500;

/**
 * Adds to an output, and follows its end unless the person has scrolled up.
 * @param {HTMLElement} output
 * @param {string} text
 */
function append(output, text) {
  const following = output.scrollHeight - output.scrollTop - output.clientHeight < 24;
  output.hidden = false;
  output.textContent = (output.textContent + text).slice(-KEPT_CHARS);
  if (following) output.scrollTop = output.scrollHeight;
}

/**
 * @typedef {object} Progress
 * @property {string} [step]
 * @property {string} [output]
 * @property {import("./controls.js").Done} [done]
 * @property {{title: string, messages: string[]}} [refused]
 * @property {{code: string, message: string}} [error]
 */

/**
 * The server-sent events of a response, a batch at a time. `EventSource` cannot send a POST.
 * @param {Response} response
 * @returns {AsyncGenerator<Progress[]>}
 */
async function* events(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; (chunk = (await reader?.read())?.value) !== undefined; ) {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop() ?? "";
    yield lines.filter((line) => line.startsWith("data:")).map((line) => JSON.parse(line.slice("data:".length)));
  }
}

/**
 * @param {HTMLElement} outcome
 * @param {{title: string, messages: string[]}} refusal
 */
function refuse(outcome, { title, messages }) {
  const whole = messages.map((message) => make("pre", { className: "output", tabIndex: 0 }, message));
  outcome.replaceChildren(make("h3", { className: "refused" }, title), ...whole);
  outcome.scrollIntoView({ block: "nearest" });
  return refresh();
}

/** This button rejects with one click and asks for no reason, since the check may pass while a reason is typed. */
function rejectButton() {
  const button = make("button", { id: "reject-instead", className: "button danger small" }, "Stop and reject");
  button.dataset.post = taskUrl("reject");
  return button;
}

/**
 * @param {string} path
 * @param {HTMLElement} outcome
 */
async function run(path, outcome) {
  const status = make("h3", { className: "running" }, "Starting");
  const live = make("pre", { className: "output", hidden: true, tabIndex: 0, ariaLive: "off" });
  const reject = rejectButton();
  outcome.replaceChildren(status, reject, live);
  let title = "That did not work";
  let problem = "The connection was lost. The operation may still be running; this page will show its result.";
  try {
    for await (const batch of events(await write(path, {}))) {
      const printed = batch.map(({ output }) => output ?? "").join("");
      if (printed) append(live, printed);
      for (const { step, done, refused, error } of batch) {
        if (step) status.textContent = step;
        if (error) throw new Refusal(error);
        if (refused) return refuse(outcome, refused);
        if (!done) continue;
        status.remove();
        reject.remove();
        return conclude(done);
      }
    }
  } catch (error) {
    if (error instanceof Refusal) {
      problem = error.message;
      if (["interrupted", "not-allowed"].includes(error.code)) title = `The ${path.split("/").at(-1)} was stopped`;
      // A reject ends the task, whose page then has no place for an outcome.
      if (error.code === "interrupted") toast(`${title}. ${problem}`, "bad");
    }
  }
  return refuse(outcome, { title, messages: [problem] });
}

onClick("[data-run]", (button) => whileBusy(button.parentElement ?? button, () => run(button.dataset.run ?? "", find("#outcome", HTMLElement))));

/**
 * Adds what is new to the agent's log, and returns whether there was any.
 * @param {HTMLElement} log
 */
async function readOn(log) {
  /** @type {{text: string, next: number}} */
  const { text, next } = await (await request(taskUrl(`log?offset=${log.dataset.offset ?? 0}`))).json();
  log.dataset.offset = String(next);
  if (text) append(log, text);
  return text !== "";
}

async function followLog() {
  for (;;) {
    const log = document.querySelector("details[open] > #log");
    // The page's own poll reports when the server is gone.
    const more = log instanceof HTMLElement && !document.hidden && (await readOn(log).catch(() => false));
    if (!more) await new Promise((resolve) => setTimeout(resolve, LOG_POLL_MS));
  }
}

if (location.pathname.endsWith("/turns")) followLog();

// A field with no button of its own is sent when it is left.
document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.form?.matches(".owner")) target.form.requestSubmit();
});

// The key only focuses the button, so that pressing it twice merges nothing.
const accept = document.getElementById("accept");
if (accept) {
  bindKey("a", "Go to the Accept button", () => accept.focus());
  onClick("#task-actions .primary", (_, event) => {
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
