// This tab's session. The server holds only a copy of what is in the store, so it can be remade.

import { call, discard } from "./api.js";

let session = null;
let queue = Promise.resolve();

export function endSession() {
  if (session) discard(`sessions/${session.id}`);
  session = null;
}

addEventListener("pagehide", endSession);

async function upToDate(lessons, teach) {
  if (lessons && session?.lessons.some((text, at) => text !== lessons[at])) endSession();
  const own = (session ??= { id: (await call("sessions", {})).session, lessons: [] });
  for (const text of lessons?.slice(own.lessons.length) ?? []) {
    try {
      await teach(own.id, text);
    } catch (error) {
      if (!error.status) endSession(); // It may have been learned all the same.
      throw error;
    }
    own.lessons.push(text);
  }
  return own.id;
}

/** `request(id)`. With `lessons`, the session first learns exactly those, by `teach(id, text)`. */
export async function inSession(request, lessons, teach) {
  const attempt = () => {
    queue = queue.catch(() => {}).then(() => upToDate(lessons, teach));
    return queue.then(request);
  };
  try {
    return await attempt();
  } catch (error) {
    if (error.status !== 404) throw error;
    endSession();
    return attempt();
  }
}
