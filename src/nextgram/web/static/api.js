// Calls to the server. The token lives as long as the tab, and no longer.

import { memoOf } from "./store.js";

/** Gets "trouble" when the server is not as the page knew it: away, restarted or locked. */
export const connection = new EventTarget();
/** What the server takes, from its own list. */
export const offer = { encodings: [], formats: [], limits: {} };
export const server = memoOf("server");

const report = () => connection.dispatchEvent(new Event("trouble"));
const failure = (message, details) => Object.assign(new Error(message), details);

/** An error's `status` is 0 if there was no answer. With `isOutage`, a notice deals with it. */
export async function send(path, body, { method = body ? "POST" : "GET", signal } = {}) {
  const token = sessionStorage.getItem("token");
  const headers = { "content-type": "application/json", "nextgram-options": "marked" };
  if (token) headers.authorization = `Bearer ${token}`;
  const request = {
    method,
    headers,
    signal,
    keepalive: method === "DELETE",
    body: JSON.stringify(body),
  };
  const response = await fetch(`api/${path}`, request).catch(() => signal?.throwIfAborted());
  if (!response || [502, 503, 504].includes(response.status)) {
    report();
    throw failure("the server does not answer", { status: 0, isOutage: true });
  }
  const [{ status }, run] = [response, response.headers.get("nextgram-run")];
  if (run && run !== connection.run) {
    connection.run = run;
    report();
  }
  if (response.ok) return response;
  if (status === 401) {
    report();
    throw failure("the server needs its token", { status, isOutage: true });
  }
  const { detail, options = [] } = await response.json().catch(() => ({}));
  throw failure(detail ?? `the server failed (${status})`, { status, options });
}

export async function call(...request) {
  const response = await send(...request);
  return response.status === 204 ? null : response.json();
}

/** Make the server forget something, if it has not already. */
export const discard = (path) => call(path, undefined, { method: "DELETE" }).catch(() => {});

/** The server prints its token only as part of a link, so that may be given instead. */
export function keepToken(given) {
  const token = new URLSearchParams(given.split("#")[1]).get("token") ?? given;
  sessionStorage.setItem("token", encodeURI(token.trim()));
}
