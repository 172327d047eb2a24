// Keeps the write token that a link was traded for, and leaves the link's address behind.

import { find } from "./dom.js";
import { keepToken } from "./server.js";

keepToken(document.body.dataset.token ?? "");
location.replace(find("#next", HTMLAnchorElement).href);
