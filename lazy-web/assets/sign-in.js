// Keeps the write token that a link was traded for, and leaves the link's address behind.

import { find } from "./dom.js";
import { keepToken } from "./server.js";

const { token = "", root, base } = document.body.dataset;
keepToken(token);
// For forward.js.
if (base === root) localStorage.removeItem("lazy:home");
else localStorage.setItem("lazy:home", JSON.stringify({ root, base }));
location.replace(find("#next", HTMLAnchorElement).href);
