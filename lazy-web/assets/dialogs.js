// The forms that open over a page. It is loaded when the first one is asked for.

import { conclude, whileBusy } from "./controls.js";
import { find, make, onClick, parse, toast } from "./dom.js";
import { enhance } from "./live.js";
import { get, post } from "./server.js";

/** Opens the form at `path`. @param {string} path */
export async function openForm(path) {
  const dialog = make("dialog", { className: "form" }, parse(await get(path)));
  dialog.setAttribute("aria-labelledby", "dialog-title");
  dialog.onclose = () => dialog.remove();
  dialog.querySelector("form:has([type=file])")?.addEventListener("submit", upload);
  document.querySelector("dialog.form")?.remove();
  document.body.append(dialog);
  enhance(dialog);
  dialog.showModal();
}

/** Sends a form's file as the request's body. @param {Event} event */
function upload(event) {
  event.preventDefault();
  event.stopPropagation();
  const form = /** @type {HTMLFormElement} */ (event.target);
  const picker = find("[type=file]", HTMLInputElement, form);
  const file = picker.files?.[0];
  if (!file) return;
  if (file.size > Number(picker.dataset.maxBytes)) return toast(`${file.name} is over the limit. Attach a smaller file.`, "bad");
  const name = find("[name=name]", HTMLInputElement, form).value.trim() || file.name;
  whileBusy(form, async () => {
    const done = await post(`${form.dataset.post}?name=${encodeURIComponent(name)}`, file);
    form.closest("dialog")?.close();
    await conclude(done);
  });
}

onClick("[data-cancels]", (button) => button.closest("dialog")?.close());
