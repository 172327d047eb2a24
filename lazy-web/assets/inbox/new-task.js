// The New task page: pasted images, a list's preview, and sending the form.

import { draft, find, make, onClick, post, toast } from "../app.js";
import { conclude, whileBusy } from "../controls.js";
import { write } from "../server.js";

const TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
/** For all images together. In base64 they stay below the server's limit on a request. */
const MOST_MIB = 16;
const TYPING_MS = 200;

/** Each attached image as a `data:` URL, by the item that shows it. @type {Map<Element, {size: number, url: Promise<string>}>} */
const images = new Map();

/** @param {File} file @returns {Promise<string>} */
function read(file) {
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(String(reader.result)), onerror: reject });
    reader.readAsDataURL(file);
  });
}

/** @param {File} file */
async function attach(file) {
  const total = [...images.values()].reduce((sum, { size }) => sum + size, file.size);
  if (!TYPES.includes(file.type)) return toast(`${file.name} is not a PNG, JPEG, GIF or WebP, so it was not attached.`, "bad");
  if (total > MOST_MIB << 20) return toast(`${file.name} was not attached: a new task's images may have ${MOST_MIB} MiB together.`, "bad");
  const list = find("#images", HTMLElement);
  const remove = () => {
    images.delete(item);
    item.remove();
    list.hidden = !images.size;
    find("#attach", HTMLElement).focus();
  };
  const image = make("img", { alt: file.name });
  const item = make("li", {}, image, make("button", { type: "button", className: "button small", ariaLabel: `Remove ${file.name}`, onclick: remove }, "✕"));
  const url = read(file);
  images.set(item, { size: file.size, url });
  list.append(item);
  list.hidden = false;
  image.src = await url.catch(() => (remove(), toast(`${file.name} could not be read.`, "bad"), ""));
}

/** @param {HTMLInputElement} picker */
function takeImages(picker) {
  onClick("#attach", () => picker.click());
  picker.onchange = () => {
    [...(picker.files ?? [])].forEach(attach);
    picker.value = "";
  };
  /** @param {Event} event @param {DataTransfer | null} data */
  const take = (event, data) => {
    if (!data?.files.length) return;
    event.preventDefault();
    [...data.files].forEach(attach);
  };
  // A copy from a spreadsheet or a word processor has a picture of its text too.
  const isText = (/** @type {DataTransfer | null} */ data) => data?.types.includes("text/html") && data.getData("text/plain");
  document.addEventListener("paste", (event) => isText(event.clipboardData) || take(event, event.clipboardData));
  document.addEventListener("drop", (event) => take(event, event.dataTransfer));
  document.addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
}

/** @param {HTMLTextAreaElement} list @param {string} path */
function previewList(list, path) {
  const preview = find("#preview", HTMLElement);
  const update = async () => {
    const text = list.value;
    const html = text.trim() ? await (await write(path, { list: text })).text() : "";
    if (text === list.value) preview.replaceChildren(...new DOMParser().parseFromString(html, "text/html").body.childNodes);
  };
  let typing = setTimeout(update);
  list.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(update, TYPING_MS);
  });
}

/** @param {HTMLFormElement} form */
function start(form) {
  const fields = [...form.querySelectorAll("input"), ...form.querySelectorAll("textarea")];
  const drafts = fields.flatMap((field) => (field.dataset.draft ? [draft(field.dataset.draft, field)] : []));
  const [picker, list] = [document.getElementById("files"), form.elements.namedItem("list")];
  if (picker instanceof HTMLInputElement) takeImages(picker);
  if (list instanceof HTMLTextAreaElement) previewList(list, `${form.action}/preview`);

  form.addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (key === "Escape" && target instanceof HTMLElement) target.blur();
    if (key !== "Enter" || event.isComposing) return;
    if (event.ctrlKey || event.metaKey) {
      event.preventDefault();
      form.requestSubmit(find(".primary", HTMLElement, form));
    } else if (target instanceof HTMLInputElement && target.name === "goal" && picker) {
      // Enter after the goal is too easily pressed to start an agent.
      event.preventDefault();
      find("textarea", HTMLElement, form).focus();
    }
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const start = event.submitter?.id === "start";
    whileBusy(form, async () => {
      const urls = await Promise.all([...images.values()].map(({ url }) => url));
      const done = await post(form.action, { ...Object.fromEntries(new FormData(form)), images: urls.map((url) => url.split(",")[1]) });
      if (start) sessionStorage.setItem("lazy:start", JSON.stringify(done.tasks));
      for (const kept of drafts) kept.clear();
      await conclude(done);
    });
  });
}

const form = document.getElementById("create");
if (form instanceof HTMLFormElement) start(form);
