// Zooms and pans images. Those of one Zoom share their scale and their top left corner, so they can be compared.

import { make } from "./dom.js";

const STEP = Math.SQRT2;
const MAX_SCALE = 32;
/** A pointer that moves further than this, in pixels, drags and does not click. */
const CLICK_SLACK = 4;

export class Zoom {
  /** Absent while the whole image is fitted to its pane. @type {number | undefined} */
  #chosen;
  /** The point of the image that is at the centre of the pane. */
  #centre = { x: 0, y: 0 };
  /** @type {Map<number, {x: number, y: number}>} */
  #pointers = new Map();
  #dragged = 0;
  #level = make("button", { className: "button small level", title: "Fit, or actual size", onclick: () => this.toggle() });
  #resizes = new ResizeObserver(() => this.draw());

  /**
   * @param {HTMLElement[]} panes Of one size, each with an `img`.
   * @param {boolean} ownsWheel Whether the wheel zooms without Ctrl, as it may where nothing else scrolls.
   */
  constructor(panes, ownsWheel) {
    this.panes = panes;
    this.images = panes.flatMap((pane) => pane.querySelector("img") ?? []);
    /** @type {(sign: string, label: string, by: number) => HTMLElement} */
    const button = (sign, label, by) => make("button", { className: "button small", ariaLabel: label, title: label, onclick: () => this.by(by) }, sign);
    this.controls = make("span", { className: "zoom" }, button("−", "Zoom out", 1 / STEP), this.#level, button("+", "Zoom in", STEP));
    for (const image of this.images) {
      image.draggable = false;
      for (const end of ["load", "error"]) image.addEventListener(end, () => this.draw());
    }
    for (const pane of panes) this.#listen(pane, ownsWheel);
    this.#resizes.observe(panes[0]);
  }

  /** The size that holds each image, the size of a pane, and the scale at which the one fits the other. */
  #measure() {
    const width = Math.max(1, ...this.images.map((image) => image.naturalWidth));
    const height = Math.max(1, ...this.images.map((image) => image.naturalHeight));
    const { clientWidth, clientHeight } = this.panes[0];
    const fit = Math.min(1, clientWidth / width, clientHeight / height) || 1;
    return { width, height, clientWidth, clientHeight, fit, scale: Math.max(fit, this.#chosen ?? fit) };
  }

  draw() {
    if (!this.panes[0].isConnected) return;
    // Between two images of the lightbox there is no size, and the place is kept.
    if (this.images.some((image) => !image.complete)) return;
    const { width, height, clientWidth, clientHeight, fit, scale } = this.#measure();
    /** @type {(at: number, length: number, room: number) => number} */
    const within = (at, length, room) => (length <= room ? length / 2 : Math.min(Math.max(at, room / 2), length - room / 2));
    const [x, y] = [within(this.#centre.x, width, clientWidth / scale), within(this.#centre.y, height, clientHeight / scale)];
    this.#centre = { x, y };
    const transform = `translate(${Math.round(clientWidth / 2 - x * scale)}px, ${Math.round(clientHeight / 2 - y * scale)}px) scale(${scale})`;
    for (const { style } of this.images) Object.assign(style, { transform, visibility: "visible", imageRendering: scale >= 2 ? "pixelated" : "" });
    for (const pane of this.panes) pane.classList.toggle("zoomed", scale > fit);
    this.#level.textContent = `${Math.round(scale * 100)}%`;
  }

  /** @param {number} factor @param {{x: number, y: number}} still The point that stays in place, from the pane's centre. */
  by(factor, still = { x: 0, y: 0 }) {
    const { fit, scale } = this.#measure();
    const next = Math.min(MAX_SCALE, Math.max(fit, scale * factor));
    this.#chosen = next > fit * 1.001 ? next : undefined;
    const shift = 1 / scale - 1 / next;
    this.#centre = { x: this.#centre.x + still.x * shift, y: this.#centre.y + still.y * shift };
    this.draw();
  }

  /** Goes to the actual size, or to twice that if it is shown already, and back. @param {{x: number, y: number}} [still] */
  toggle(still) {
    const { fit, scale } = this.#measure();
    this.by(scale > fit ? 0 : fit < 1 ? 1 / fit : 2, still);
  }

  /** Moves the image by some pixels of the screen. @param {number} x @param {number} y */
  pan(x, y) {
    const { scale } = this.#measure();
    this.#centre = { x: this.#centre.x - x / scale, y: this.#centre.y - y / scale };
    this.draw();
  }

  /** Zooms by `+`, `-` and `0`, and pans by the arrows. @param {string} key */
  press(key) {
    const factor = { "+": STEP, "=": STEP, "-": 1 / STEP, 0: 0 }[key];
    const [x, y] = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[key] ?? [0, 0];
    if (factor !== undefined) this.by(factor);
    else this.pan(x * 80, y * 80);
  }

  /** @param {HTMLElement} pane @param {{x: number, y: number}} point In the viewport. */
  static fromCentre(pane, { x, y }) {
    const { left, top, width, height } = pane.getBoundingClientRect();
    return { x: x - left - width / 2, y: y - top - height / 2 };
  }

  /** @param {HTMLElement} pane @param {boolean} ownsWheel */
  #listen(pane, ownsWheel) {
    pane.draggable = false;
    pane.addEventListener("wheel", (event) => {
      // A pinch on a trackpad arrives as the wheel with Ctrl.
      if (!ownsWheel && !event.ctrlKey) return;
      event.preventDefault();
      this.by(2 ** (-Math.max(-50, Math.min(50, event.deltaY)) / 100), Zoom.fromCentre(pane, event));
    });
    pane.addEventListener("pointerdown", ({ pointerId, x, y, button }) => {
      if (button) return;
      this.#pointers.set(pointerId, { x, y });
      this.#dragged = 0;
    });
    pane.addEventListener("pointermove", ({ pointerId, x, y, buttons }) => {
      const last = this.#pointers.get(pointerId);
      if (!last || !buttons) return;
      const other = [...this.#pointers].find(([id]) => id !== pointerId)?.[1];
      this.#pointers.set(pointerId, { x, y });
      this.#dragged += Math.hypot(x - last.x, y - last.y);
      if (this.#dragged > CLICK_SLACK) pane.setPointerCapture(pointerId);
      if (other) this.by(Math.hypot(x - other.x, y - other.y) / (Math.hypot(last.x - other.x, last.y - other.y) || 1), Zoom.fromCentre(pane, other));
      else this.pan(x - last.x, y - last.y);
    });
    for (const end of ["pointerup", "pointercancel", "pointerleave"]) {
      pane.addEventListener(end, (event) => this.#pointers.delete(/** @type {PointerEvent} */ (event).pointerId));
    }
    pane.addEventListener("click", (event) => {
      if (!event.detail || this.#dragged <= CLICK_SLACK) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    });
  }
}
