// Calls to the server. The token and the session's id live as long as the tab, and no longer.

export async function send(path, body, method = body ? "POST" : "GET") {
  const token = sessionStorage.getItem("token");
  const headers = { "content-type": "application/json" };
  if (token) headers.authorization = `Bearer ${token}`;
  const response = await fetch(`api/${path}`, {
    method,
    headers,
    body: JSON.stringify(body),
  }).catch(() => Promise.reject(new Error("the server does not answer. Is it still running?")));
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  const error = new Error(detail ?? `the server failed (${response.status})`);
  throw Object.assign(error, { status: response.status });
}

export async function call(...request) {
  const response = await send(...request);
  return response.status === 204 ? null : response.json();
}

export function keepToken(token) {
  sessionStorage.setItem("token", encodeURI(token.trim()));
}

let session = null;

/** `request(id)` in this tab's session, which starts anew if the server has let it go. */
export async function inSession(request) {
  try {
    return await request(await (session ??= openSession()));
  } catch (error) {
    if (error.status !== 404) throw error;
    session = null;
    sessionStorage.removeItem("session");
    return request(await (session = openSession()));
  }
}

export async function endSession() {
  await inSession((id) => call(`sessions/${id}`, undefined, "DELETE"));
  session = null;
  sessionStorage.removeItem("session");
}

async function openSession() {
  try {
    const id = sessionStorage.getItem("session") ?? (await call("sessions", {})).session;
    sessionStorage.setItem("session", id);
    return id;
  } catch (error) {
    session = null;
    throw error;
  }
}
