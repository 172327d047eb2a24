// Keeps code and paths in their written order when they hold Hebrew, Arabic or the like.
//
// A browser joins neighbouring right-to-left words, with the punctuation and numbers between them,
// and reverses the whole run: `f("א", "ב")` would show its arguments swapped. A left-to-right mark
// after each word ends the run there. The style sheet draws the mark, so it is never copied.

/** What is drawn in its written order. */
const ORDERED = "code, pre, .path, .directory, .entry:not(.group) > .name, .places, .route, .message, .remark";
/** Where words with only spaces between them are a sentence, which is read from the right. */
const SENTENCES = ".t-string, .t-comment, :is(.message, .remark):not(code, .path)";

const LETTER = String.raw`[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]`;
const ANY_LETTER = new RegExp(LETTER, "u");
const WORD = new RegExp(String.raw`${LETTER}(?:${LETTER}|[\p{M}\d_])*`, "gu");
const NEXT_WORD = new RegExp(` +${LETTER}`, "uy");

/** @param {string} text */
export function hasRightToLeft(text) {
  return ANY_LETTER.test(text);
}

/** A word may run over several nodes, as when a search matches part of it. @param {Element} element */
function markWords(element) {
  const whole = element.textContent ?? "";
  const ends = [...whole.matchAll(WORD)].map((word) => word.index + word[0].length);
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  /** @type {Text[]} */
  const nodes = [];
  while (walker.nextNode()) nodes.push(/** @type {Text} */ (walker.currentNode));
  let [start, next] = [0, 0];
  for (const node of nodes) {
    const stop = start + node.length;
    const inSentence = node.parentElement?.matches(SENTENCES);
    const isMarked = node.previousSibling instanceof Element && node.previousSibling.matches(".ltr");
    const parts = document.createDocumentFragment();
    let from = start;
    for (; ends[next] < stop; next++) {
      const end = (NEXT_WORD.lastIndex = ends[next]);
      if ((inSentence && NEXT_WORD.test(whole)) || (end === start && isMarked)) continue;
      parts.append(whole.slice(from, end), Object.assign(document.createElement("span"), { className: "ltr" }));
      from = end;
    }
    if (parts.firstChild) node.replaceWith(parts, whole.slice(from, stop));
    start = stop;
  }
}

/** @param {Node[]} changed */
function markAll(changed) {
  /** @type {Set<Element>} */
  const found = new Set();
  for (const node of changed) {
    const element = node instanceof Element ? node : node.parentElement;
    if (!element || !hasRightToLeft(node.textContent ?? "")) continue;
    const around = element.closest(ORDERED);
    for (const one of around ? [around] : element.querySelectorAll(ORDERED)) found.add(one);
  }
  for (const element of found) markWords(element);
  observer.takeRecords();
}

// The observer is called before the next paint, whichever script made the change.
const observer = new MutationObserver((records) =>
  markAll(records.flatMap(({ type, target, addedNodes }) => (type === "characterData" ? [target] : [...addedNodes]))),
);
observer.observe(document.body, { childList: true, characterData: true, subtree: true });
markAll([document.body]);
