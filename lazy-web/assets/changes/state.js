// Keeps the page up to date with counts, marks, sign-offs and comments, whoever made them.

import { painted, post, refresh as refreshHeader, request, sendOutbox, toast } from "../app.js";
import { showThreads } from "./comments.js";
import { find, findAll, setMarkup } from "./dom.js";
import { setFindings } from "./findings.js";
import { endpoint, files, items, repeats, view } from "./model.js";
import { redraw, visible } from "./viewport.js";

/** @type {import("./types.js").State | undefined} */
export let state;

/** Writes go one at a time, in order. An answer from before the last of them is out of date. */
let writes = painted.then(sendOutbox);
let written = 0;
/** @type {Promise<void> | undefined} */
let fetching;
let again = false;
/** @type {(() => void)[]} */
const listeners = [];

/** @param {() => void} listener Called when read marks or counts have changed. */
export function onCounts(listener) {
  listeners.push(listener);
}

export function tellCounts() {
  for (const listener of listeners) listener();
}

/** Posts, and then shows the result. Returns whether the write was accepted. @param {string} url @param {object} body */
export function write(url, body) {
  return afterWrites(() => post(url, body));
}

/** Sends the marks that are in the outbox, and then shows the result. */
export function sendMarks() {
  void afterWrites(sendOutbox);
}

/** Runs `send` after the earlier writes, and then shows the result. @param {() => Promise<unknown>} send */
export function afterWrites(send) {
  written++;
  const taken = writes.then(send).then(() => true, () => false);
  writes = taken.then(() => undefined);
  void refresh().then(refreshHeader);
  return taken;
}

/** Resolves once the page shows a state that is no older than this call. */
export function refresh() {
  again = true;
  return (fetching ??= fetchState());
}

async function fetchState() {
  while (again) {
    again = false;
    const before = written;
    await writes;
    // The page's own poll reports when the server is gone.
    const answer = await request(endpoint("state"))
      .then((response) => response.json())
      .catch((error) => void (error.code === "unreachable" || toast(error.message, "bad")));
    if (answer && before === written) apply(answer);
  }
  fetching = undefined;
}

/** @param {import("./types.js").State} next */
function apply(next) {
  holdWhatIsInView(next);
  state = next;
  next.files.forEach(([added, removed, rows, read], n) => {
    const marks = [...read].map((mark) => mark === "1");
    Object.assign(files[n], { size: { added, removed, rows }, read: marks, guard: next.guards[n] });
  });
  repeats.clear();
  for (const places of next.repeats) {
    const shown = places.find(([file, mark]) => !files[file].read?.[mark]) ?? places[0];
    for (const [file, mark] of places) repeats.set(`${file}:${mark}`, { places, shown });
  }
  for (const node of findAll("[data-sign-off]")) setMarkup(node, next.signOffs[node.dataset.signOff ?? ""]?.html ?? "");
  setMarkup(find("#notes"), next.notes);
  setFindings(next.findings);
  showThreads(next.threads);
  tellCounts();
  redraw(items);
}

/**
 * A hunk on the screen stays open when it is marked from elsewhere, and so does the one being read
 * when it first turns out to be a repeat.
 * @param {import("./types.js").State} next
 */
function holdWhatIsInView(next) {
  for (const { item, stretch } of visible()) {
    const [{ file }, mark] = [item.step, stretch?.mark];
    if (file === undefined || mark === undefined || !stretch?.rows) continue;
    const newlyRead = next.files[file][3][mark] === "1" && !item.file?.read?.[mark];
    if (newlyRead || (!state && view.cursor?.item === item && view.cursor.mark === mark)) item.opened.set(mark, true);
  }
}
