// Draws `mermaid` blocks. Each becomes an image, in which no script runs and nothing is loaded.

import { make } from "./dom.js";

const PATIENCE_MS = 30_000;
const dark = matchMedia("(prefers-color-scheme: dark)");

/** @type {Worker | undefined} */
let worker;
/** One diagram is drawn at a time. */
let queue = Promise.resolve();

/**
 * @param {string} source
 * @returns {Promise<{svg?: string, problem?: string}>}
 */
function render(source) {
  const running = (worker ??= new Worker(new URL("diagram-worker.js", import.meta.url)));
  return new Promise((resolve) => {
    /** @param {string} problem */
    const giveUp = (problem) => {
      clearTimeout(timer);
      running.terminate();
      worker = undefined;
      resolve({ problem });
    };
    const timer = setTimeout(giveUp, PATIENCE_MS, "it took too long");
    running.onerror = () => giveUp("mermaid did not load");
    running.onmessage = ({ data }) => {
      clearTimeout(timer);
      resolve(data);
    };
    running.postMessage({ source, dark: dark.matches });
  });
}

/** @param {HTMLElement} figure */
async function draw(figure) {
  const source = figure.dataset.diagram ?? "";
  const text = make("pre", {}, make("code", {}, source));
  const { svg, problem } = await render(source);
  if (!svg) {
    const [cause] = (problem ?? "").split("\n");
    return figure.replaceChildren(text, make("figcaption", {}, `This diagram cannot be drawn: ${cause}`));
  }
  const image = make("img", { alt: "Diagram. Its source follows.", src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  const width = Number(/viewBox="\S+ \S+ ([\d.]+)/.exec(svg)?.[1]);
  // The diagram shrinks to fit while it is still legible, and then scrolls.
  if (width) Object.assign(image.style, { width: `${width}px`, minWidth: `${width * 0.6}px` });
  figure.replaceChildren(image, make("details", {}, make("summary", {}, "Source"), text));
}

/**
 * @param {ParentNode} root
 * @param {string} selector
 */
export function drawDiagrams(root, selector = "[data-diagram]:not([data-keep])") {
  for (const figure of root.querySelectorAll(selector)) {
    figure.toggleAttribute("data-keep", true);
    if (figure instanceof HTMLElement) queue = queue.then(() => draw(figure));
  }
}

dark.addEventListener("change", () => drawDiagrams(document, "[data-diagram]"));
