// The buttons and forms that act: `data-post` names the route, and `data-body` holds fixed fields.

import { banner, find, onClick, toast } from "./dom.js";
import { draft } from "./drafts.js";
import { refresh } from "./live.js";
import { post, taskUrl } from "./server.js";
import { startTyping, stopTyping } from "./typing.js";

/** A message that is to be shown on the next page. */
const CARRIED = "lazy:message";

/** The tasks that were skipped since the inbox was last open, each followed by a comma. */
const SKIPPED = `lazy:${document.body.dataset.project}:skipped`;

/** Opens `url`. Next is told which tasks were skipped, so that it leaves them until the end. @param {string} url */
function visit(url) {
  location.assign(url.replace("/next?after=", `$&${sessionStorage.getItem(SKIPPED) ?? ""}`));
}

/** Skips the page's task, if it has one. */
export function goToNext() {
  const { base, task = "" } = document.body.dataset;
  const earlier = (sessionStorage.getItem(SKIPPED) ?? "").split(",").filter((code) => code && code !== task);
  if (task) sessionStorage.setItem(SKIPPED, `${[...earlier, task]},`);
  visit(`${base}/next?after=${task}`);
}

if (document.getElementById("inbox")) sessionStorage.removeItem(SKIPPED);
onClick("#next", (_, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  goToNext();
});

/** @typedef {{message?: string, go?: string, reload?: boolean, undo?: object}} Done */

/** How to undo each sign-off that this page has given or withdrawn. @type {object[]} */
const undoable = [];

export async function undoSignOff() {
  const last = undoable.pop();
  if (last) await conclude(await post(taskUrl("undo-sign-off"), last));
  else toast("There is no sign-off to undo.");
}

/**
 * Does what the server asks for after an action.
 * @param {Done} done
 */
export async function conclude({ message, go, reload, undo }) {
  if (undo) undoable.push(undo);
  // The inbox stays as it is, with its selection and the refusals in its rows.
  if ((!go && !reload) || document.getElementById("inbox")) {
    if (message) toast(message);
    return refresh();
  }
  if (message) sessionStorage.setItem(CARRIED, message);
  if (go) visit(go);
  else location.reload();
}

/**
 * Runs `work` unless `control` is already busy. It stays enabled, so that it keeps the focus.
 * @param {HTMLElement} control
 * @param {() => Promise<void>} work
 */
export async function whileBusy(control, work) {
  if (control.hasAttribute("aria-busy")) return;
  control.setAttribute("aria-busy", "true");
  await work().finally(() => control.removeAttribute("aria-busy"));
}

/** @param {HTMLElement | null} control */
function fixedFields(control) {
  return JSON.parse(control?.dataset.body ?? "{}");
}

// First, so that a dialog returns the focus to the menu's button.
document.addEventListener("click", ({ target }) => {
  const menu = document.querySelector("#menu[open]");
  if (!menu || !(target instanceof Element)) return;
  const isItem = target.closest("#menu :is(a, button)");
  if (isItem) find("summary", HTMLElement, menu).focus();
  if (isItem || !menu.contains(target)) menu.removeAttribute("open");
});

onClick("button[data-post]:not([type=submit])", (button) =>
  whileBusy(button, async () => {
    const { post: path = "", doing, confirm: question } = button.dataset;
    if (question && !confirm(question)) return;
    const waiting = doing ? banner("toast", doing, "note") : undefined;
    const done = await post(path, fixedFields(button)).finally(() => waiting?.remove());
    // A remedy has dealt with the message that offered it.
    button.closest(".toast")?.remove();
    button.closest(".refusal")?.replaceChildren();
    await conclude(done);
  }),
);

// These load when they are used, so that they cost the first paint nothing.
onClick("[data-run]", (button) => whileBusy(button.closest(".buttons") ?? button, async () => (await import("./run.js")).run(button)));
onClick("[data-dialog]", (button) => whileBusy(button, async () => (await import("./dialogs.js")).openForm(button.dataset.dialog ?? "")));
onClick("[data-sign-out]", async (button) => (await import("./menu.js")).signOut(button.dataset.signOut ?? ""));
onClick("#menu > summary", () => void import("./menu.js"));

/** Drops the text of a form, and hides it if it is one of a thread's. @param {HTMLFormElement} form */
function close(form) {
  const field = form.querySelector("textarea");
  form.removeAttribute("open");
  if (!field) return;
  draft(field.dataset.draft ?? "", field).clear();
  stopTyping(field);
}

onClick("[data-opens]", (button) => {
  const { opens } = button.dataset;
  const form = find(`[data-form=${opens}]`, HTMLFormElement, button.closest(opens === "reply" ? ".thread" : ".said") ?? document);
  form.setAttribute("open", "");
  const field = form.querySelector("textarea");
  form.scrollIntoView({ block: "nearest" });
  if (!field) return find("[data-closes]", HTMLElement, form).focus();
  field.selectionStart = field.value.length;
  startTyping(field);
});
onClick("[data-closes]", (button) => button instanceof HTMLButtonElement && button.form && close(button.form));

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (!(form instanceof HTMLFormElement) || !form.dataset.post) return;
  event.preventDefault();
  const path = submitter?.dataset.post ?? form.dataset.post;
  const ticked = [...form.querySelectorAll("input")].flatMap(({ type, name, checked }) => (type === "checkbox" && name ? [[name, checked]] : []));
  const body = { ...fixedFields(form), ...Object.fromEntries([...new FormData(form), ...ticked]), ...fixedFields(submitter) };
  whileBusy(form, async () => {
    const done = await post(path, body);
    const field = form.querySelector("textarea");
    // What was typed while the request was under way has not been sent.
    if (!field || field.value === body[field.name]) close(form);
    form.closest("dialog")?.close();
    await conclude(done);
    // A field that shows a stored value follows the server again.
    if (!field) form.reset();
  });
});

document.addEventListener("keydown", (event) => {
  const { target: field, key } = event;
  if (!(field instanceof HTMLTextAreaElement) || !field.form?.dataset.post) return;
  if (key === "Escape") field.blur();
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) field.form.requestSubmit(find("[type=submit]", HTMLElement, field.form));
});

onClick("[data-copy]", async (button) => {
  const code = find("code", HTMLElement, button.parentElement ?? document);
  try {
    await navigator.clipboard.writeText(code.textContent ?? "");
  } catch {
    // Over plain HTTP a browser offers no clipboard.
    getSelection()?.selectAllChildren(code);
    if (!document.execCommand("copy")) return toast("The browser refused to copy. The text is selected.", "bad");
  }
  // An update of the page would put the old label back at once.
  button.toggleAttribute("data-keep", true);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 3000);
});

// Safari before 26.2 does not grow a field with its text.
if (!CSS.supports("field-sizing", "content")) {
  for (const name of ["input", "focusin"]) {
    document.addEventListener(name, ({ target }) => {
      if (target instanceof HTMLTextAreaElement && target.scrollHeight > target.clientHeight) target.style.height = `${target.scrollHeight + 2}px`;
    });
  }
}

const carried = sessionStorage.getItem(CARRIED);
sessionStorage.removeItem(CARRIED);
if (carried) toast(carried);
