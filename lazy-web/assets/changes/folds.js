// The lines that need no reading: asks for them after the first paint, and opens and closes them.

import { get, painted, toast } from "../app.js";
import { visit } from "./address.js";
import { around, find, setText } from "./dom.js";
import { endpoint, files, items, plan, view } from "./model.js";
import { refresh } from "./state.js";
import { redraw, visible } from "./viewport.js";

/** @typedef {import("./types.js").Item} Item */

/** @param {Item} item @param {number} run */
function toggle(item, run) {
  if (!item.openRuns.delete(run)) item.openRuns.add(run);
  redraw([item]);
}

/** Opens the folds of the cursor's hunk, or closes them if all are open. On a file's header, those of the file. */
export function toggleAtCursor() {
  const { item, mark } = view.cursor ?? { item: visible().find((slot) => slot.item.file)?.item };
  const own = (item?.stretches ?? []).filter((stretch) => mark === undefined || stretch.mark === mark);
  const runs = own.flatMap(({ run }) => (run === undefined ? [] : [run]));
  if (!item || !runs.length) return toast("Nothing is folded here.");
  if (runs.every((run) => item.openRuns.has(run))) for (const run of runs) item.openRuns.delete(run);
  else for (const stretch of own) if (stretch.run !== undefined && !stretch.fold) item.reveal(stretch);
  redraw([item]);
}

/** Follows the link of the first move in view, in the cursor's hunk. On a file's header, in the file. */
export function goToOtherEnd() {
  const { item, mark } = view.cursor ?? { item: visible().find((slot) => slot.item.file)?.item };
  const own = visible().filter((slot) => slot.item === item && (mark === undefined || slot.stretch?.mark === mark));
  const link = own.map(({ node }) => node?.querySelector(".folded > a")).find(Boolean);
  if (link instanceof HTMLAnchorElement) visit(link.hash);
  else toast(`This ${mark === undefined ? "file" : "hunk"} has no moved code in view.`);
}

/** Until this is done, the rows have the folds that were last found for this change, if any. */
export async function load() {
  await painted;
  /** @type {{total: [string, string], files: Record<number, [string, string]>} | undefined} */
  const found = await get(endpoint("folds")).catch(() => undefined);
  if (!found) return;
  const [count, reasons] = found.total;
  setText(find("#to-read"), files.length ? count : "");
  setText(find("#folded"), reasons && `Folded: ${reasons}`);
  files.forEach((file, n) => (file.folds = found.files[n]));
  plan.pin.folded = "true";
  const changed = items.filter((item) => item.hasOldFolds());
  for (const item of changed) item.plain = true;
  redraw(changed);
  // A hunk with a fold is not a repeated edit.
  if (files.some((file) => file.folds) || changed.length) await refresh();
}

export function start() {
  document.addEventListener("click", (event) => {
    const button = around(event, "[data-fold]");
    const item = button && items.find((item) => item.box?.contains(button));
    if (item) toggle(item, Number(button.dataset.fold));
  });
}
