// Selecting rows of the inbox, and acting on them. The server says which actions each row offers.

import { bindKey, find, make, onClick, post, refresh, toast } from "../app.js";
import { whileBusy } from "../controls.js";
import { banner, parse, sentence } from "../dom.js";

/** These ask first. */
const CONFIRMED = ["accept", "close", "reject"];

/** A viewer has none. */
const bar = document.getElementById("bulk");

/** The codes of the selected tasks. @type {Set<string>} */
const selected = new Set();
/** Why the last action refused a task, and the version of the task after it. @type {Map<string, {markup: string, version?: string}>} */
const refusals = new Map();
/** The markup that each row's place for a refusal holds. @type {WeakMap<Element, string>} */
const drawn = new WeakMap();
/** Where a range that is selected with Shift starts. */
let anchor = "";

/** The rows that can be selected. @param {ParentNode} root */
function rows(root = document) {
  return [...root.querySelectorAll("li")].filter((row) => row.dataset.offers);
}

const codeOf = (/** @type {HTMLElement} */ row) => row.dataset.code ?? "";
const isSelected = (/** @type {HTMLElement} */ row) => selected.has(codeOf(row));
const focusedRows = () => rows().filter((row) => row.contains(document.activeElement));

/** @param {HTMLElement[]} among @param {string} action */
function offering(among, action) {
  return among.filter((row) => row.dataset.offers?.split(" ").includes(action));
}

/** A refusal is shown until its task changes or leaves the selection. @param {HTMLElement} row */
function drawRefusal(row) {
  const code = codeOf(row);
  const { version = row.dataset.version } = refusals.get(code) ?? {};
  if (!isSelected(row) || version !== row.dataset.version) refusals.delete(code);
  const [place, markup] = [find(".refusal", HTMLElement, row), refusals.get(code)?.markup ?? ""];
  if (markup !== (drawn.get(place) ?? "")) place.replaceChildren(parse(markup));
  drawn.set(place, markup);
}

/** Draws the selection. A task that is no longer listed leaves it, so that nothing unseen is acted on. */
export function restoreSelection() {
  if (!bar) return;
  const chosen = rows().filter(isSelected);
  selected.clear();
  for (const row of chosen) selected.add(codeOf(row));
  for (const row of rows()) find(".pick input", HTMLInputElement, row).checked = isSelected(row);
  for (const row of document.querySelectorAll("li")) if (row.dataset.code) drawRefusal(row);
  for (const box of document.querySelectorAll("input[data-all]")) {
    const all = rows(box.closest("section") ?? document);
    const count = all.filter(isSelected).length;
    Object.assign(box, { checked: count > 0 && count === all.length, indeterminate: count > 0 && count < all.length, disabled: !all.length });
  }
  bar.hidden = !chosen.length;
  find("#selected", HTMLElement).textContent = `${chosen.length} selected`;
  for (const button of bar.querySelectorAll("button")) {
    if (!button.dataset.action) continue;
    const count = offering(chosen, button.dataset.action).length;
    button.hidden = !count;
    find(".of", HTMLElement, button).textContent = count < chosen.length ? String(count) : "";
  }
}

/** @param {HTMLElement[]} some @param {boolean} on */
function select(some, on) {
  for (const row of some) selected[on ? "add" : "delete"](codeOf(row));
  restoreSelection();
}

/** @param {HTMLElement[]} some */
function toggle(some) {
  select(some, !some.every(isSelected));
}

/**
 * Lists the tasks, and resolves to the reason that was typed, or to nothing on Cancel.
 * @param {HTMLElement} button
 * @param {HTMLElement[]} chosen
 * @returns {Promise<{reason: string} | undefined>}
 */
function ask({ dataset: { action = "", label } }, chosen) {
  const dialog = find("#confirm", HTMLDialogElement);
  const [reason, yes] = [find("input", HTMLInputElement, dialog), find(".primary", HTMLElement, dialog)];
  yes.textContent = `${label} ${chosen.length} ${chosen.length === 1 ? "task" : "tasks"}`;
  find("h2", HTMLElement, dialog).textContent = `${yes.textContent}?`;
  /** @param {HTMLElement} row */
  const item = (row) => make("li", {}, find(".goal", HTMLElement, row).textContent ?? "", " ", make("span", { className: "path muted" }, codeOf(row)));
  find("ul", HTMLElement, dialog).replaceChildren(...chosen.map(item));
  for (const part of dialog.querySelectorAll("[data-for]")) part.toggleAttribute("hidden", !part.matches(`[data-for~=${action}]`));
  reason.value = dialog.returnValue = "";
  dialog.showModal();
  (reason.hidden ? yes : reason).focus();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue ? { reason: reason.value } : undefined)));
}

/** Acts on the selection, or else on the row that has the focus. @param {string} action */
async function act(action) {
  const button = find(`[data-action=${action}]`, HTMLElement);
  const among = selected.size ? rows().filter(isSelected) : focusedRows();
  const chosen = offering(among, action);
  if (!chosen.length) return toast(among.length ? `${button.dataset.label} does not apply to that now.` : "Select a task first.");
  // Read now, since a redraw may change the rows while the dialog is open.
  const tasks = chosen.map(({ dataset: { code, head } }) => ({ code, head }));
  const fields = CONFIRMED.includes(action) ? await ask(button, chosen) : {};
  if (fields) await whileBusy(button, () => send(button, tasks, fields));
}

/**
 * @param {HTMLElement} button
 * @param {{code?: string, head?: string}[]} tasks
 * @param {object} fields
 */
async function send({ dataset: { action, doing } }, tasks, fields) {
  const waiting = banner("toast", `${doing} ${tasks.length === 1 ? tasks[0].code : `${tasks.length} tasks`}…`, "note");
  /** @type {{message: string, refused: Record<string, string>}} */
  const { message, refused } = await post(bar?.dataset.url ?? "", { action, tasks, ...fields }).finally(() => waiting.remove());
  for (const { code = "" } of tasks) selected.delete(code);
  for (const [code, markup] of Object.entries(refused)) {
    selected.add(code);
    refusals.set(code, { markup });
  }
  restoreSelection();
  toast(message, Object.keys(refused).length ? "bad" : "note");
  await refresh();
  for (const row of rows()) {
    const refusal = refusals.get(codeOf(row));
    if (refusal) refusal.version ??= row.dataset.version;
  }
  rows().find((row) => Object.hasOwn(refused, codeOf(row)))?.scrollIntoView({ block: "center" });
  // A refusal may take its task out of the filtered list.
  const unlisted = Object.keys(refused).filter((code) => !rows().some((row) => codeOf(row) === code));
  if (unlisted.length) toast(make("div", { className: "explanation" }, sentence(message), ...unlisted.map((code) => parse(refused[code]))), "bad");
}

if (bar) {
  onClick(".pick input", (box, event) => {
    const on = box instanceof HTMLInputElement && box.checked;
    if (box.matches("[data-all]")) return select(rows(box.closest("section") ?? document), on);
    const all = rows();
    const to = all.findIndex((row) => row.contains(box));
    const from = event.shiftKey ? all.findIndex((row) => codeOf(row) === anchor) : -1;
    anchor = codeOf(all[to]);
    select(from < 0 ? [all[to]] : all.slice(Math.min(from, to), Math.max(from, to) + 1), on);
  });
  onClick("#bulk [data-action]", (button) => act(button.dataset.action ?? ""));
  const start = find("[data-action=start]", HTMLElement);
  onClick("[data-start]", (button) => whileBusy(button, () => send(start, [{ code: button.closest("li")?.dataset.code }], {})));
  onClick("#unselect", () => select(rows(), false));
  bindKey("x", "Select the row", () => toggle(focusedRows()));
  bindKey("X", "Select the row's section", () => toggle(rows(document.activeElement?.closest(".bucket") ?? make("div"))));
  bindKey("Escape", "Clear the selection", () => select(rows(), false));
  bindKey("s", "Start the selection, or the row", () => act("start"));
  bindKey("a", "Accept the selection, or the row", () => act("accept"));
  bindKey("e", "Close the selection, or the row", () => act("close"));

  // New task leaves the start to this page, where a slow `setup` holds nothing up.
  /** @type {string[]} */
  const created = JSON.parse(sessionStorage.getItem("lazy:start") ?? "[]");
  sessionStorage.removeItem("lazy:start");
  if (created.length) void send(start, created.map((code) => ({ code })), {});
}
