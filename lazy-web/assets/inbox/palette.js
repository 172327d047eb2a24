// The command palette: the page's own controls, its keys, the other pages, and every task.

import { goToNext } from "../controls.js";
import { find, make } from "../dom.js";
import { bindings } from "../keys.js";
import { request } from "../server.js";
import { canNotify, toggleLabel, toggleNotifications } from "./waiting.js";

const TYPING_MS = 60;
const page = document.body.dataset;

/** @typedef {{group: string, label: string, hint?: string, key?: string, run: () => unknown}} Entry */

/** The controls that the page has now. One that many rows have, such as Resolve, would not say which it means. @returns {Entry[]} */
function controls() {
  const all = [...document.querySelectorAll("[data-command], button[data-post], button[data-run]")].flatMap((control) => {
    if (!(control instanceof HTMLElement) || control.matches(":disabled, #sign-out") || control.closest("[hidden], dialog, .thread")) return [];
    const label = (control.dataset.command ?? control.ariaLabel ?? control.textContent ?? "").trim();
    const target = [control.dataset.post, control.dataset.run, control.dataset.body].join();
    return [{ group: page.task ? "This task" : "This page", label, target, isRow: !!control.closest(".rows"), run: () => control.click() }];
  });
  const isClear = (/** @type {typeof all[0]} */ one) => all.every(({ label, target }) => label !== one.label || target === one.target);
  return all.filter((one, at) => one.label && all.findIndex(({ label }) => label === one.label) === at && (!one.isRow || isClear(one))).sort((one, other) => Number(one.isRow) - Number(other.isRow));
}

/** @returns {Entry[]} */
function places() {
  const go = (/** @type {string} */ label, /** @type {string} */ path) => ({ group: "Go to", label, run: () => location.assign(page.base + path) });
  const signOut = document.getElementById("sign-out");
  const writes = [go("New task", "/new"), go("New tasks from a list", "/new?from=list"), go("Link a branch", "/new?from=branch")];
  return [
    { group: "Go to", label: "Next task that needs you", key: ">", run: goToNext },
    go("Inbox", "/"),
    ...(page.viewer === undefined ? writes : []),
    go("Ended tasks", "/?show=ended"),
    ...(canNotify ? [{ group: "Settings", label: toggleLabel(), run: toggleNotifications }] : []),
    ...(signOut ? [{ group: "Settings", label: "Sign out", run: () => signOut.click() }] : []),
  ];
}

/** @returns {Entry[]} */
function keys() {
  return [...bindings].map(([key, { description, handler }]) => ({ group: "Keys", label: description, key: key === " " ? "Space" : key, run: () => handler(new KeyboardEvent("keydown", { key })) }));
}

/** @param {string} query @returns {Promise<Entry[]>} */
async function tasks(query) {
  /** @type {{code: string, goal: string, status: string, url: string}[]} */
  const found = await (await request(`${page.base}/palette?${new URLSearchParams({ q: query })}`)).json();
  return found.map(({ code, goal, status, url }) => ({ group: "Tasks", label: goal, hint: `${code} · ${status}`, run: () => location.assign(url) }));
}

/** @param {string} typed What was typed while this module loaded. */
export function open(typed) {
  if (document.querySelector("dialog[open]")) return;
  const labels = new Set();
  const commands = [...controls(), ...places(), ...keys()].filter(({ label, key }) => !labels.has(label) && !labels.has(key ?? label) && labels.add(label).add(key));
  const field = make("input", { type: "text", value: typed, role: "combobox", ariaExpanded: "true", ariaLabel: "Task or command", placeholder: "Go to a task, or run a command", autocomplete: "off", spellcheck: false });
  const list = make("div", { id: "palette-list", role: "listbox", ariaLabel: "Matches", tabIndex: -1 });
  const nothing = make("p", { className: "muted", role: "status" });
  const dialog = make("dialog", { id: "palette", ariaLabel: "Command palette" }, field, list, nothing);
  field.setAttribute("aria-controls", list.id);

  /** @type {Entry[]} */
  let entries = [];
  let at = 0;
  /** Settles once the list has the tasks for what is typed. */
  let complete = Promise.resolve();

  const choose = (/** @type {Entry | undefined} */ entry) => {
    if (!entry || !dialog.open) return;
    dialog.close();
    entry.run();
  };
  const point = (/** @type {number} */ index) => {
    const options = [...list.querySelectorAll("[role=option]")];
    at = options.length && (index + options.length) % options.length;
    options.forEach((option, other) => (option.ariaSelected = String(other === at)));
    field.setAttribute("aria-activedescendant", options[at]?.id ?? "");
    options[at]?.scrollIntoView({ block: "nearest" });
  };
  const draw = (/** @type {Entry[]} */ shown) => {
    entries = shown;
    const rows = entries.flatMap((entry, index) => {
      const aside = entry.key ? make("kbd", {}, entry.key) : make("small", {}, entry.hint ?? "");
      const option = make("div", { id: `palette-${index}`, role: "option", onclick: () => choose(entry), onpointermove: () => index === at || point(index) }, make("span", {}, entry.label), aside);
      return entry.group === entries[index - 1]?.group ? [option] : [make("div", { className: "group-name", ariaHidden: "true" }, entry.group), option];
    });
    list.replaceChildren(...rows);
    list.hidden = !entries.length;
    point(at);
  };
  const update = () => {
    const query = field.value;
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    const starts = (/** @type {Entry} */ { label }) => words.every((word) => ` ${label.toLowerCase()}`.includes(` ${word}`));
    const matching = commands.filter(starts);
    const isLast = (/** @type {Entry} */ { group }) => group === "Keys" && !words.length;
    at = 0;
    nothing.textContent = "";
    draw(matching);
    complete = (async () => {
      await new Promise((resolve) => setTimeout(resolve, query ? TYPING_MS : 0));
      if (query !== field.value) return;
      const found = await tasks(query).catch((error) => String(error.message));
      if (query !== field.value) return;
      // Tasks go below the commands, so that their arrival does not change what Enter does.
      if (typeof found !== "string") draw([...matching.filter((entry) => !isLast(entry)), ...found, ...matching.filter(isLast)]);
      nothing.textContent = typeof found === "string" ? found : entries.length ? "" : "No task or command matches.";
    })();
  };

  field.oninput = update;
  dialog.onkeydown = async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || (!step && event.key !== "Enter")) return;
    event.preventDefault();
    if (step) return point(at + step);
    if (!entries.length) await complete;
    choose(entries[at]);
  };
  dialog.onclick = ({ target }) => target === dialog && dialog.close();
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
  update();
}

export function start() {
  document.head.append(make("link", { rel: "stylesheet", href: new URL("palette.css", import.meta.url).href }));
  find("body", HTMLElement).dataset.palette = "ready";
}
