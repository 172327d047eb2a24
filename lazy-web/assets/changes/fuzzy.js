// Matching a path by some of its letters, in order.

/** What a matched letter earns: after the letter before it, at the start of a path's part or of a word, and in the file's name. */
const [NEXT, PART, WORD, NAME] = [9, 7, 6, 3];
/** What it costs to skip letters: once, and for each. */
const [GAP, SKIPPED] = [2, 0.05];

/** @typedef {{at: number, length: number, score: number, before?: Step}} Step A matched letter, and the best way to it. */

/** @param {string} path @param {number} at */
function startBonus(path, at) {
  const [before, here] = [path[at - 1] ?? "/", path[at] ?? ""];
  if (before === "/") return PART;
  return "_-. ".includes(before) || (before >= "a" && before <= "z" && here >= "A" && here <= "Z") ? WORD : 0;
}

/** The last step of the best match of a word. It takes time for each place of each letter, and no more. @param {string[]} letters @param {string} path @param {string} lower */
function bestMatch(letters, path, lower) {
  let reached = -1;
  for (const letter of letters) if ((reached = lower.indexOf(letter, reached + 1)) < 0) return undefined;
  const name = lower.lastIndexOf("/");
  /** @type {Step[] | undefined} */
  let earlier;
  for (const letter of letters) {
    /** @type {Step[]} */
    const steps = [];
    /** @type {Step | undefined} */
    let best;
    const after = (/** @type {Step} */ step, /** @type {number} */ at) => step.score + (step.at + step.length === at ? NEXT : -GAP - (at - step.at) * SKIPPED);
    for (let at = lower.indexOf(letter, earlier ? earlier[0].at + 1 : 0), passed = 0; at >= 0; at = lower.indexOf(letter, at + 1)) {
      for (; earlier?.[passed] && earlier[passed].at < at; passed++) {
        if (!best || after(earlier[passed], lower.length) >= after(best, lower.length)) best = earlier[passed];
      }
      const last = earlier?.[passed - 1];
      const before = last && best && after(last, at) > after(best, at) ? last : best;
      const score = (before ? after(before, at) : 0) + startBonus(path, at) + (at > name ? NAME : 0);
      steps.push({ at, length: letter.length, score, before });
    }
    earlier = steps;
  }
  return earlier?.reduce((best, step) => (step.score > best.score ? step : best));
}

/**
 * The paths that have the letters of each word of `query`, best first.
 * @param {string} query @param {string[]} paths @param {number} most
 * @returns {{best: {index: number, matched: Set<number>}[], count: number}} `matched` has places in the path.
 */
export function matchPaths(query, paths, most) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean).map((word) => [...word]);
  const match = (/** @type {string} */ path) => words.map((letters) => bestMatch(letters, path, path.toLowerCase()));
  /** @type {{index: number, score: number}[]} */
  const found = [];
  paths.forEach((path, index) => {
    const score = match(path).reduce((sum, end) => sum + (end?.score ?? -Infinity), words.length && -path.length * SKIPPED);
    if (score > -Infinity) found.push({ index, score });
  });
  const best = found.sort((a, b) => b.score - a.score).slice(0, most).map(({ index }) => {
    /** @type {Set<number>} */
    const matched = new Set();
    for (let step of match(paths[index])) for (; step; step = step.before) matched.add(step.at).add(step.at + step.length - 1);
    return { index, matched };
  });
  return { best, count: found.length };
}
