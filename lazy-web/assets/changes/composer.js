// Comments that are still being written. Each is stored with the commits that its lines belong to.

import { post, request, startTyping, stopTyping, taskUrl } from "../app.js";
import { button, element } from "./dom.js";
import { addressOf, endpoint, files, plan, view } from "./model.js";
import { act } from "./reading.js";
import { refresh } from "./state.js";
import { draw } from "./viewport.js";

/** @typedef {{path: string, side: import("./types.js").Side, start: number, end: number, base: string, head: string}} Lines */

const { project, person, task } = document.body.dataset;
const PREFIX = `lazy:${project}:${person}:${task}:lines:`;

/** @type {Set<Draft>} */
export const drafts = new Set();
/** The draft that will move to the next lines selected. @type {Draft | undefined} */
let moving;
/** Puts each draft's form in its place. */
let place = () => {};

class Draft {
  field = Object.assign(element("textarea", ""), { rows: 3, required: true, placeholder: "What should the agent change, or explain?" });
  #about = element("span", "message");
  #quote = element("pre", "output");
  #submit = element("button", "button primary");
  #ask = button("Ask", () => void this.#askAgent(), "button ask");
  #move = button("Select other lines", () => this.#startMoving(), "button");
  #suggest = button("Suggest a change", () => void this.#addSuggestion(), "button suggest");
  form = element(
    "form",
    "insert composer",
    element("label", "", this.#about, this.#quote, this.field),
    element("div", "actions", this.#submit, this.#ask, this.#move, this.#suggest, button("Cancel", () => this.discard(), "button"), "Ctrl+Enter adds it"),
  );

  /**
   * @param {Lines | undefined} lines Without them, the comment is on the task.
   * @param {string} text
   * @param {string} key Each draft has its own, so two tabs never overwrite each other's.
   */
  constructor(lines, text = "", key = `${PREFIX}${Date.now()}:${Math.random()}`) {
    this.lines = lines;
    this.key = key;
    this.field.value = text;
    this.field.addEventListener("input", () => {
      this.save();
      // The browser would stop with the field under the page's header.
      this.field.scrollIntoView({ block: "nearest" });
    });
    this.field.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.form.requestSubmit();
      if (event.key !== "Escape") return;
      this.field.blur();
      if (!this.field.value) this.discard();
    });
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (!this.#submit.disabled) void this.#post("comment");
    });
    this.#describe();
    drafts.add(this);
  }

  /** Whether the draft's line numbers refer to a different commit from the displayed one. */
  get isOutdated() {
    return this.lines !== undefined && (this.lines.head !== plan.pin.head || this.lines.base !== plan.pin.base);
  }

  save() {
    if (this.field.value) localStorage.setItem(this.key, JSON.stringify({ ...this.lines, text: this.field.value }));
    else localStorage.removeItem(this.key);
  }

  discard() {
    localStorage.removeItem(this.key);
    stopTyping(this.field);
    drafts.delete(this);
    if (moving === this) moving = undefined;
    place();
  }

  /** @param {Lines} lines */
  moveTo(lines) {
    this.lines = lines;
    this.save();
    this.#describe();
    place();
  }

  /** Moves the draft to its lines in the displayed commit. If they have changed, it quotes them. */
  async follow() {
    if (!this.lines || !this.isOutdated) return;
    const { path, side, start, end, base, head } = this.lines;
    const query = { file: path, side, start: String(start), end: String(end), from_base: base, from_head: head };
    /** @type {{quote?: string, now?: {path: string, start: number, end: number}}} */
    const { quote, now } = await request(endpoint("follow", query)).then((answer) => answer.json(), () => ({}));
    if (!this.isOutdated || !drafts.has(this)) return;
    if (now) this.moveTo({ ...now, side, base: plan.pin.base, head: plan.pin.head });
    else this.#describe(quote);
  }

  /** @param {string} [quote] */
  #describe(quote) {
    const { lines, isOutdated } = this;
    let about = "Comment on the task.";
    if (lines) {
      const { path, side, start, end } = lines;
      const label = files.find((file) => file.path === path)?.label ?? path;
      const where = `${start === end ? `line ${start}` : `lines ${start}–${end}`}${side === "old" ? " of the old side" : ""} of ${label}`;
      about = isOutdated ? `You began this on ${where}, in an earlier commit.${quote ? " That code has changed since:" : ""}` : `Comment on ${where}.`;
    }
    this.#about.textContent = about;
    Object.assign(this.#quote, { textContent: quote, hidden: !quote });
    this.#submit.textContent = isOutdated ? "Comment on the earlier code" : "Comment";
    this.#move.hidden = !isOutdated;
    this.#suggest.hidden = isOutdated || lines?.side !== "new";
  }

  /** Adds the lines as a block to edit, with the cursor at their end. */
  async #addSuggestion() {
    const { path, ...lines } = { ...this.lines };
    /** @type {{message: string}} */
    const { message: block } = await post(taskUrl("draft-suggestion"), { file: path, ...lines });
    this.field.value = `${this.field.value.trimEnd()}\n\n${block}`.trimStart();
    this.field.style.fontFamily = "var(--mono)";
    const end = this.field.value.lastIndexOf("\n");
    this.field.setSelectionRange(end, end);
    this.save();
    startTyping(this.field);
  }

  #startMoving() {
    moving = this;
    this.#about.textContent = "Click the number of a line, or select lines and press c, to move this comment there.";
  }

  /** The agent answers in the thread at once, and changes nothing. */
  async #askAgent() {
    if (this.form.reportValidity() && !this.#submit.disabled) await this.#post("ask");
  }

  /** @param {"comment" | "ask"} route */
  async #post(route) {
    const [body, { path, ...lines }] = [this.field.value, { ...this.lines }];
    this.#submit.disabled = true;
    if (await act(route, { body, file: path, ...lines })) {
      // What was typed while the request was under way has not been sent.
      const rest = () => (this.field.value.startsWith(body) ? this.field.value.slice(body.length) : this.field.value);
      if (!rest().trim()) localStorage.removeItem(this.key);
      await refresh();
      this.field.value = rest().trimStart();
      if (view.selection?.end === lines.end) view.selection = undefined;
      if (this.field.value) this.save();
      else this.discard();
    }
    this.#submit.disabled = false;
  }
}

/** Opens a comment on the selected lines, or on the task if none are selected. Closes any other empty draft. */
export function compose(typed = "") {
  const { selection } = view;
  const lines = selection && {
    path: files[selection.file].path,
    side: selection.side,
    start: selection.start,
    end: selection.end,
    base: plan.pin.base,
    head: plan.pin.head,
  };
  const name = (/** @type {Lines | undefined} */ at) => at && [at.path, at.side, at.start, at.end, at.base, at.head].join();
  for (const draft of drafts) if (!draft.field.value && draft !== moving) drafts.delete(draft);
  if (lines) moving?.moveTo(lines);
  const draft = moving ?? [...drafts].find((draft) => name(draft.lines) === name(lines)) ?? new Draft(lines);
  moving = undefined;
  draft.field.value += typed;
  draft.save();
  place();
  draw();
  if (selection && !draft.form.isConnected) location.hash = addressOf(selection.file, selection.side, selection.end);
  draft.form.scrollIntoView({ block: "nearest" });
  startTyping(draft.field);
}

/** Restores the stored drafts. @param {() => void} placeAll */
export function start(placeAll) {
  place = placeAll;
  for (const key of Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) {
    const { text, ...lines } = JSON.parse(localStorage.getItem(key) ?? "");
    void new Draft(lines.path === undefined ? undefined : lines, text, key).follow();
  }
}
