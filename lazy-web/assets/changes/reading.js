// What a person decides while reading: marks, sign-offs and approvals.

import { addToOutbox, post, taskUrl, toast } from "../app.js";
import { around } from "./dom.js";
import { endpoint, files, isRead, plan } from "./model.js";
import { loaded } from "./sheets.js";
import { afterWrites, refresh, sendMarks, state, tellCounts, write } from "./state.js";
import { ceiling, redraw, scrollToSlot, topOf } from "./viewport.js";

/** @typedef {import("./types.js").Item} Item */
/** @typedef {[file: number, mark: number]} Mark */

/** What can be undone, oldest first. @type {({marks: Mark[], read: boolean} | {signOff: object})[]} */
const done = [];
let signing = Promise.resolve(true);

/** @param {string} action @param {object} body */
export function act(action, body) {
  return write(taskUrl(action), body);
}

/** Shows the marks at once. If the server is down they are sent later, and its next state reverts any that it refuses. @param {Mark[]} marks @param {boolean} read */
function store(marks, read) {
  for (const [index, mark] of marks) {
    const file = files[index];
    if (file.read) file.read[mark] = read;
    for (const item of file.items) {
      item.opened.delete(mark);
      if (item.opened.size && isRead(file)) item.opened.clear();
      item.open = undefined;
      for (const stretch of item.unfolded) if (stretch.mark === mark) item.unfolded.delete(stretch);
    }
    redraw(file.items);
  }
  tellCounts();
  addToOutbox(endpoint("read"), { marks, read });
  sendMarks();
}

/** @param {Mark[]} marks @param {boolean} read */
function change(marks, read) {
  const changed = marks.filter(([file, mark]) => files[file].read?.[mark] !== read);
  if (!changed.length) return;
  done.push({ marks: changed, read });
  store(changed, read);
}

/** Undoes the last marking or sign-off, and returns where a marking began. */
export async function undo() {
  // A sign-off that is still under way is the last.
  await signing;
  const last = done.pop();
  if (!last) return void toast("There is no mark or sign-off to undo.");
  if ("signOff" in last) return void ((await act("undo-sign-off", last.signOff)) && toast("Your sign-off is as it was before."));
  store(last.marks, !last.read);
  return last.marks[0];
}

/** Marks a hunk, and with a repeated edit all its places. @param {Item} item @param {number} mark @param {boolean} read */
export function markHunk(item, mark, read) {
  const [repeat, { file }] = [item.repeat(mark), item.step];
  if (file !== undefined) change(repeat?.leads ? repeat.places.map(([file, mark]) => [file, mark]) : item.foldedWith(mark).map((mark) => [file, mark]), read);
}

/** @param {Item} item @param {number} mark */
export function toggleHunk(item, mark) {
  markHunk(item, mark, !item.file?.read?.[mark]);
}

/** Marks the hunks that `item` shows. The file's others are shown elsewhere, and are left alone. @param {Item} item */
export async function toggleItem(item) {
  await loaded(item);
  const index = item.step.file;
  if (index === undefined || !item.stretches) return;
  if (!item.marks().length) return toast("No whole hunk is shown here, so there is nothing to mark.");
  change(item.marks().map((mark) => [index, mark]), !item.isRead());
  if (topOf(item.slots[0]) < ceiling()) scrollToSlot(item.slots[0]);
}

/** Signs a group off, or withdraws the sign-off. @param {string} id Empty for the whole change. */
export async function toggleSignOff(id) {
  if (!state) await refresh();
  const standing = state?.signOffs[id];
  if (state?.superseded) return toast("The agent has filed a new walkthrough. Reload, and sign that one off.");
  if (plan.pin.whole_head) return toast("This view leaves part of the change out. Show the whole change to sign off.");
  if (!standing) return toast("There is nothing to sign off here. Each group of the walkthrough is signed off by itself.");
  const body = { region: id || undefined, signed: !standing.mine, digest: standing.digest, with_code: true };
  await (signing = afterWrites(async () => done.push({ signOff: (await post(taskUrl("sign-off"), body)).undo })));
}

export function start() {
  document.addEventListener("click", (event) => {
    const signOff = around(event, "[data-sign-off] button")?.closest("[data-sign-off]");
    if (signOff instanceof HTMLElement) void toggleSignOff(signOff.dataset.signOff ?? "");
    const approval = around(event, "[data-approve]")?.dataset;
    if (approval) void act("approve", { path: approval.approve, approved: approval.approved === "true" });
  });
}
