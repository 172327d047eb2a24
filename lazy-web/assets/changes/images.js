// The two sides of a changed image: side by side, or one over the other with a line to swipe.

import { Zoom } from "../zoom.js";
import { around, element, find, findAll, setText } from "./dom.js";
import { afterDraw } from "./viewport.js";

const SWIPE_KEY = "lazy:swipe";

/** @type {WeakSet<HTMLElement>} */
const ready = new WeakSet();

/** @param {HTMLElement} box */
function setUp(box) {
  ready.add(box);
  const panes = findAll("a.pane", box);
  if (!panes.length) return;
  const zoom = new Zoom(panes, false);
  find(".tools", box).append(zoom.controls);
  zoom.images.forEach((image, n) => {
    const showSize = () => setText(find("figcaption > span", panes[n].parentElement ?? box), `, ${image.naturalWidth} × ${image.naturalHeight}`);
    if (image.naturalWidth) showSize();
    else image.addEventListener("load", showSize);
  });
  if (panes.length === 2) addLine(find(".sides", box));
  showChoice(box);
}

/** Left of the line is the old image, and right of it the new. @param {HTMLElement} sides */
function addLine(sides) {
  const line = Object.assign(element("div", "line"), { role: "slider", tabIndex: 0, ariaLabel: "Swipe between before and after" });
  const moveTo = (/** @type {number} */ percent) => {
    const at = Math.max(0, Math.min(100, percent));
    line.ariaValueNow = at.toFixed(1);
    sides.style.setProperty("--swipe", `${at}%`);
  };
  line.addEventListener("pointerdown", ({ pointerId }) => line.setPointerCapture(pointerId));
  line.addEventListener("pointermove", ({ pointerId, x }) => {
    const { left, width } = sides.getBoundingClientRect();
    if (line.hasPointerCapture(pointerId)) moveTo(((x - left) / width) * 100);
  });
  line.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -2, ArrowRight: 2, Home: -100, End: 100 }[event.key];
    if (!by) return;
    event.preventDefault();
    moveTo(Number(line.ariaValueNow) + by);
  });
  moveTo(50);
  sides.append(line);
}

/** @param {HTMLElement} box */
function showChoice(box) {
  const swipes = localStorage.getItem(SWIPE_KEY) === "true";
  box.classList.toggle("swipe", swipes && box.matches(".both"));
  for (const choice of findAll("[data-swipe]", box)) choice.ariaPressed = String(choice.dataset.swipe === String(swipes));
}

export function start() {
  const setUpNew = () => findAll(".images").filter((box) => !ready.has(box)).forEach(setUp);
  afterDraw(setUpNew);
  setUpNew();
  document.addEventListener("click", (event) => {
    const choice = around(event, "[data-swipe]")?.dataset.swipe;
    if (!choice) return;
    localStorage.setItem(SWIPE_KEY, choice);
    findAll(".images").forEach(showChoice);
  });
}
