// Takes a browser that has signed in from a plain address to the same page under its private path.
// The signed-out page holds this inline, so `BARE_POLICY` in guard.rs has the hash of this file.

const { root, base } = JSON.parse(localStorage.getItem("lazy:home") ?? "{}");
const { pathname, search, hash } = location;
const isUnder = (/** @type {string} */ path) => `${pathname}/`.startsWith(`${path}/`);
if (base && isUnder(root) && !isUnder(base) && !isUnder(`${root}/sign-in`)) {
  location.replace(base + pathname.slice(root.length) + search + hash);
}
