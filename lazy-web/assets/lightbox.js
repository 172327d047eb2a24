// Opens an image over the page. The arrow keys walk the set that it belongs to, at the same zoom and place.

import { find, make, onClick } from "./dom.js";
import { Zoom } from "./zoom.js";

/**
 * @param {Element[]} shots
 * @param {number} at
 */
function open(shots, at) {
  const image = make("img");
  const pane = make("div", { className: "pane" }, image);
  const zoom = new Zoom([pane], true);
  const caption = make("p", { ariaLive: "polite" });
  /** @param {number} step */
  const move = (step) => {
    at = (at + step + shots.length) % shots.length;
    const { src, alt } = find("img", HTMLImageElement, shots[at]);
    Object.assign(image, { src, alt });
    caption.replaceChildren(make("span", { className: "muted" }, `${at + 1} / ${shots.length}`), " ", alt);
    const age = shots[at].closest("figure")?.querySelector(".outdated");
    if (age) caption.append(" ", age.cloneNode(true));
  };
  /** @type {(label: string, sign: string, onclick: () => void) => HTMLElement} */
  const button = (label, sign, onclick) => make("button", { className: "button", ariaLabel: label, onclick }, sign);
  const walk = shots.length > 1 ? [button("Previous", "←", () => move(-1)), button("Next", "→", () => move(1))] : [];
  const bar = make("footer", {}, caption, zoom.controls, ...walk, button("Close", "Close", () => dialog.close()));
  const dialog = make("dialog", { className: "lightbox", ariaLabel: "Image" }, pane, bar);
  dialog.onkeydown = ({ key, shiftKey, ctrlKey, metaKey }) => {
    const step = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
    if (step && !shiftKey && shots.length > 1) move(step);
    else if (!ctrlKey && !metaKey) zoom.press(key);
  };
  pane.addEventListener("click", (event) => (event.target === image ? zoom.toggle(Zoom.fromCentre(pane, event)) : dialog.close()));
  dialog.onclick = ({ target }) => target === dialog && dialog.close();
  dialog.onclose = () => dialog.remove();
  move(0);
  document.body.append(dialog);
  dialog.showModal();
}

onClick("a[data-lightbox]", (link, event) => {
  if (event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const shots = [...(link.closest("section") ?? document).querySelectorAll("a[data-lightbox]")];
  open(shots, shots.indexOf(link));
});
