// Requests to the server. A `path` is a whole one, as `taskUrl` and the page's attributes give it.

import { banner, parse, sentence, toast } from "./dom.js";

const page = document.body.dataset;
const TOKEN = `lazy:${page.project}:token`;

/** The base and head commits of the displayed change. A task with no branch has none. */
export const span = page.spanBase && page.spanHead ? { base: page.spanBase, head: page.spanHead } : undefined;

/** @param {string} route A route of the page's task, such as `comment`. */
export function taskUrl(route) {
  return `${page.base}/tasks/${page.task}/${route}`;
}

/**
 * `path`, requesting the displayed change rather than the latest.
 * @param {string} path
 */
export function pinned(path) {
  const url = new URL(path, location.href);
  for (const [name, commit] of Object.entries(span ?? {})) url.searchParams.set(name, commit);
  return url.pathname + url.search;
}

/** @param {string} token */
export function keepToken(token) {
  localStorage.setItem(TOKEN, token);
}

export function forgetToken() {
  localStorage.removeItem(TOKEN);
}

/** A request that the server refused, or that did not reach it. */
export class Refusal extends Error {
  /** @param {{code: string, message: string, html?: string}} error @param {number} [status] Absent if there was no answer. */
  constructor({ code, message, html }, status = 503) {
    super(message);
    this.code = code;
    /** Whether the same request may succeed once the server is back, or the person has signed in again. */
    this.isTemporary = status >= 500 || ["signed-out", "no-token", "unreachable"].includes(code);
    this.html = html;
  }

  /** The message, with a control for each of its remedies. */
  content() {
    return this.html ? parse(this.html) : sentence(this.message);
  }
}

/**
 * @param {string} path
 * @param {RequestInit} options
 */
export async function request(path, options = {}) {
  const unreachable = { code: "unreachable", message: "The dashboard does not answer. Is `lazy dashboard` still running? What you wrote is kept." };
  const response = await fetch(path, options).catch((error) => {
    throw options.signal?.aborted ? error : new Refusal(unreachable);
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Refusal(body.error ?? unreachable, response.status);
}

/**
 * Sends a write with the token: a file as it is, or else fields with the displayed commit range.
 * @param {string} path
 * @param {object} body
 */
export function write(path, body) {
  const isFile = body instanceof Blob;
  const headers = { "content-type": isFile ? "application/octet-stream" : "application/json", "x-lazy-token": localStorage.getItem(TOKEN) ?? "none" };
  return request(path, { method: "POST", headers, body: isFile ? body : JSON.stringify({ ...span, ...body }) });
}

/**
 * Returns JSON if the response is JSON, or else text. A refusal is shown to the user, and rejects the promise.
 * @param {Promise<Response>} sent
 * @param {boolean} isWrite
 * @returns {Promise<any>}
 */
async function answer(sent, isWrite) {
  try {
    const response = await sent;
    return await (response.headers.get("content-type")?.includes("json") ? response.json() : response.text());
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.code !== "unreachable") toast(error.content(), "bad");
    else if (isWrite) toast("That was not saved, since the dashboard does not answer. What you wrote is kept, to be sent again.", "bad");
    // The page's poll removes this banner once the server is back.
    else banner("offline", error.message, "bad");
    throw error;
  }
}

/**
 * @param {string} path
 * @param {RequestInit} options
 */
export function get(path, options = {}) {
  return answer(request(path, options), false);
}

/**
 * @param {string} path
 * @param {object} body
 */
export function post(path, body = {}) {
  return answer(write(path, body), true);
}

// The person has been told of a refusal already.
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Refusal) event.preventDefault();
});
