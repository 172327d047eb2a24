// The sidebar around the file tree, and the counts of the whole change and of its groups.

import { around, find, findAll, setText } from "./dom.js";
import { files, isRead, items, plan, tally } from "./model.js";
import { onCounts, state } from "./state.js";

const [sidebar, opener] = [find("#sidebar"), find("#show-map")];

function showCounts() {
  const all = tally(files, state?.withdrawn);
  setText(find("#read-count"), all.text && `${all.text} read`);
  find("#read-count").style.setProperty("--share", `${all.share * 100}%`);
  for (const node of findAll("[data-size]")) {
    const own = node.dataset.size ? plan.groups[Number(node.dataset.size)].files.map((file) => files[file]) : files;
    const sum = (/** @type {"added" | "removed"} */ what) => own.reduce((sum, file) => sum + (file.size?.[what] ?? 0), 0);
    if (!own[0]?.size) continue;
    setText(find("ins", node), `+${sum("added").toLocaleString("en")}`);
    setText(find("del", node), `−${sum("removed").toLocaleString("en")}`);
  }
  const left = items.filter(({ file, step }) => file && !step.quote && !isRead(file)).length;
  setText(find("#left"), left ? `${left.toLocaleString("en")} of these files still ${left === 1 ? "has" : "have"} unread hunks.` : state?.withdrawn ? "Withdrawn hunks are listed at the top." : "Nothing here is unread.");
}

/** Only a narrow page ever hides it. @param {boolean} shown */
export function showSidebar(shown) {
  sidebar.classList.toggle("shown", shown);
  opener.ariaExpanded = String(shown);
}

export function start() {
  opener.addEventListener("click", () => showSidebar(!sidebar.classList.contains("shown")));
  sidebar.addEventListener("click", (event) => around(event, "a, [data-find]") && showSidebar(false));
  onCounts(showCounts);
}
