// An accept or a check that is watched as it runs: on the Accept tab, or else in the page's corner.

import { conclude } from "./controls.js";
import { banner, make, parse, toast } from "./dom.js";
import { refresh } from "./live.js";
import { Refusal, write } from "./server.js";

/** How much of a command's output stays on the page. */
const KEPT_CHARS = 200_000;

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
 * @property {{title: string, html: string}} [refused]
 * @property {{code: string, message: string, html?: string}} [error]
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

/** The place for a run's progress and result. */
function place() {
  return document.getElementById("outcome") ?? inCorner(make("div", { className: "outcome" }));
}

/** @param {HTMLElement} outcome */
function inCorner(outcome) {
  banner("run", outcome, "note");
  return outcome;
}

/**
 * @param {HTMLElement} outcome
 * @param {string} title
 * @param {Node} reasons
 */
async function refuse(outcome, title, reasons) {
  outcome.replaceChildren(make("h3", { className: "refused" }, title), reasons);
  await refresh();
  // The person may have dismissed the progress, or the task may have ended.
  if (!outcome.isConnected) return void inCorner(outcome);
  for (const reason of outcome.querySelectorAll("[data-refused]")) {
    const code = reason.getAttribute("data-refused");
    if (document.querySelector(`[data-blocker="${code}"]`)) reason.remove();
  }
  if (outcome.children.length === 1) outcome.append(make("p", { className: "muted" }, "The reasons are listed above."));
  outcome.scrollIntoView({ block: "nearest" });
}

/**
 * This button rejects with one click and asks for no reason, since the check may pass while a reason is typed.
 * @param {string} path The route of the run.
 */
function rejectButton(path) {
  const button = make("button", { id: "reject-instead", className: "button danger small" }, "Stop and reject");
  button.dataset.post = path.replace(/[^/]+$/, "reject");
  return button;
}

/** The values of the fields in the element with this id. @param {string} id */
function chosen(id) {
  const inputs = [...(document.getElementById(id)?.querySelectorAll("input, textarea") ?? [])];
  return Object.fromEntries(
    inputs.flatMap((input) => {
      const { name, type, value, checked } = /** @type {HTMLInputElement} */ (input);
      return type === "radio" && !checked ? [] : [[name, type === "checkbox" ? checked : value]];
    }),
  );
}

/** @param {HTMLElement} button It names the route in `data-run`, and any fields in `data-fields`. */
export async function run({ dataset: { run: path = "", fields = "" } }) {
  const outcome = place();
  const status = make("h3", { className: "running" }, "Starting");
  const live = make("pre", { className: "output", hidden: true, tabIndex: 0, ariaLive: "off" });
  outcome.replaceChildren(status, ...(outcome.id ? [rejectButton(path)] : []), live);
  let title = "That did not work";
  let problem = new Refusal({ code: "lost", message: "The connection was lost. The operation may still be running; this page will show its result." });
  try {
    for await (const batch of events(await write(path, chosen(fields)))) {
      const printed = batch.map(({ output }) => output ?? "").join("");
      if (printed) append(live, printed);
      for (const { step, done, refused, error } of batch) {
        if (step) status.textContent = step.replaceAll("`", "");
        if (error) throw new Refusal(error);
        if (refused) return refuse(outcome, refused.title, parse(refused.html));
        if (!done) continue;
        outcome.closest(".toast")?.remove();
        outcome.replaceChildren(live);
        return conclude(done);
      }
    }
  } catch (error) {
    if (error instanceof Refusal) problem = error;
  }
  if (["interrupted", "not-allowed"].includes(problem.code)) title = `The ${path.split("/").at(-1)} was stopped`;
  if (problem.code !== "interrupted") return refuse(outcome, title, problem.content());
  // Whatever stopped it is about to change the page.
  outcome.closest(".toast")?.remove();
  outcome.replaceChildren();
  toast(`${title}. ${problem.message}`, "bad");
}
