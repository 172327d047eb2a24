// The Changes page: puts its parts together, and binds its keys.

import { bindKey, get, onChange, painted, startTyping } from "../app.js";
import * as address from "./address.js";
import * as comments from "./comments.js";
import * as cursor from "./cursor.js";
import { around, element, findAll, setMarkup } from "./dom.js";
import * as finder from "./finder.js";
import * as folds from "./folds.js";
import { Item } from "./item.js";
import { endpoint, items, mayAct, plan, view } from "./model.js";
import * as picker from "./picker.js";
import * as reading from "./reading.js";
import * as seen from "./seen.js";
import * as sheets from "./sheets.js";
import * as sidebar from "./sidebar.js";
import { refresh } from "./state.js";
import * as viewport from "./viewport.js";

function showColumns() {
  for (const choice of findAll("[data-split]")) choice.ariaPressed = String(choice.dataset.split === String(view.split));
  const place = address.here();
  if (sheets.changeColumns()) address.returnTo(place);
}

/** @param {boolean} split */
function chooseColumns(split) {
  view.split = split;
  showColumns();
}

async function linkIntro() {
  const sections = findAll("#intro .section > div");
  if (!sections.some((section) => section.querySelector("code"))) return;
  /** @type {string[]} */
  const linked = await get(endpoint("intro"));
  if (linked.length === sections.length) sections.forEach((section, n) => setMarkup(section, linked[n]));
}

/** Keys take turns, so one that waits for a file's rows does not lose the next. */
let turn = Promise.resolve();

/** @param {() => unknown} action */
function takeTurn(action) {
  turn = turn.then(action).then(() => undefined, reportError);
}

/** @param {string} key @param {string} description @param {() => unknown} action */
function bind(key, description, action) {
  bindKey(key, description, () => takeTurn(action));
}

/** The box opens only after the keys before this one are done. What is typed until then goes into it. */
function comment() {
  const early = element("textarea", "");
  startTyping(early);
  takeTurn(() => cursor.comment(early.value));
}

function bindKeys() {
  const isFile = (/** @type {Item} */ item) => item.step.key !== undefined;
  const isGroup = (/** @type {Item} */ item) => item.stays !== undefined && item.step.group !== undefined;
  bind("j", "Next hunk", () => cursor.moveByHunk(1));
  bind("k", "Previous hunk", () => cursor.moveByHunk(-1));
  bind("]", "Next file", () => cursor.moveByItem(1, isFile));
  bind("[", "Previous file", () => cursor.moveByItem(-1, isFile));
  bind("}", "Next group", () => cursor.moveByItem(1, isGroup));
  bind("{", "Previous group", () => cursor.moveByItem(-1, isGroup));
  if (mayAct) {
    bind(" ", "Page through the hunk, mark it read, and go to the next unread", cursor.markAndGoOn);
    bind("v", "Mark what is shown of the file read, or unread", () => reading.toggleItem(cursor.currentItem()));
    bind("u", "Undo the last mark or sign-off", cursor.undoMark);
    bind("s", "Sign off the group, or withdraw the sign-off", () => {
      const { group } = cursor.currentItem().step;
      return reading.toggleSignOff(group === undefined ? "" : plan.groups[group].id);
    });
    bindKey("c", "Comment on the selected lines", comment);
  }
  bind("n", "Select the next line", () => cursor.moveByLine(1));
  bind("p", "Select the previous line", () => cursor.moveByLine(-1));
  bind("N", "Extend the selection down", () => cursor.moveByLine(1, true));
  bind("P", "Extend the selection up", () => cursor.moveByLine(-1, true));
  bind("o", "Open or close the hunk", cursor.toggleOpen);
  bind("z", "Open or close the folds of the hunk", folds.toggleAtCursor);
  bind("%", "Go to the other end of a move", folds.goToOtherEnd);
  bind("e", "Show more lines around the hunk", cursor.showMore);
  bind("|", "Switch between unified and split view", () => chooseColumns(!view.split));
  bindKey("/", "Search the change", () => finder.open("text"));
  bindKey("t", "Go to a file", () => finder.open("file"));
}

plan.steps.forEach((step, index) => items.push(new Item(step, index)));
for (const part of [sheets, comments, reading, seen, cursor, sidebar, finder, picker, folds]) part.start();
viewport.start(items);
address.start();
bindKeys();
showColumns();
for (const choice of findAll("[data-split]")) choice.addEventListener("click", () => chooseColumns(choice.dataset.split === "true"));
view.roomForTwo.addEventListener("change", showColumns);
// A button that was clicked gives up the focus, or Space would press it again.
document.addEventListener("click", (event) => event.detail && around(event, ".changes :is(button, summary), .toolbar button")?.blur());
void painted.then(() => Promise.all([import("./tree.js"), import("./images.js")])).then((parts) => parts.forEach((part) => part.start()));
onChange(refresh);
await refresh();
await Promise.all([folds.load(), linkIntro()]);
