// The list from which a person picks which changes to show.

import { bindKey, get } from "../app.js";
import { around, find, findAll, setMarkup } from "./dom.js";
import { endpoint } from "./model.js";

export function start() {
  const picker = document.querySelector("#picker");
  if (!(picker instanceof HTMLDetailsElement)) return;
  const list = find("nav", picker);
  picker.addEventListener("toggle", async () => {
    if (!picker.open) return;
    setMarkup(list, await get(`${endpoint("choices")}&${list.dataset.picked}`));
    (findAll("[aria-current=true]", list)[0] ?? find("a", list)).focus();
  });
  // While the list has the focus, no key acts on the code behind it.
  list.addEventListener("keydown", (event) => {
    // A list that has just closed keeps the focus until the next frame.
    if (!picker.open) return;
    event.stopPropagation();
    if (event.key === "Escape" || event.key === "V") picker.open = false;
    const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const links = findAll("a", list);
    links.at((links.findIndex((link) => link === document.activeElement) + step) % links.length)?.focus();
  });
  document.addEventListener("click", (event) => {
    if (!around(event, "#picker")) picker.open = false;
  });
  bindKey("V", "Choose which changes to show", () => (picker.open = !picker.open));
}
