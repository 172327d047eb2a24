// Half-written texts, which outlive a reload. Each person has their own, for each task.

const page = document.body.dataset;

/** @param {string} key */
function stored(key) {
  return `lazy:${page.project}:${page.person}:${page.task}:draft:${key}`;
}

/**
 * Fills `field` with what was last typed under `key`, and keeps what is typed from now on.
 * @param {string} key
 * @param {HTMLTextAreaElement | HTMLInputElement} field
 * @returns {{clear: () => void}} To be cleared once the text has been sent.
 */
export function draft(key, field) {
  field.dataset.draft = key;
  const kept = localStorage.getItem(stored(key));
  if (kept && field.value === field.defaultValue) {
    field.value = kept;
    field.form?.setAttribute("open", "");
  }
  // On the field itself, which is still written to after a redraw has taken it out of the page.
  field.oninput = () => (field.value ? localStorage.setItem(stored(key), field.value) : localStorage.removeItem(stored(key)));
  return {
    clear() {
      field.value = field.defaultValue;
      localStorage.removeItem(stored(key));
    },
  };
}

/** The keys under which something is written. */
export function draftKeys() {
  const prefix = stored("");
  return Object.keys(localStorage).flatMap((key) => (key.startsWith(prefix) ? [key.slice(prefix.length)] : []));
}

/**
 * Attaches each field in `root` that names a draft.
 * @param {ParentNode} root
 */
export function restoreDrafts(root) {
  for (const field of root.querySelectorAll("textarea")) if (field.dataset.draft) draft(field.dataset.draft, field);
}
