// All that a person writes or chooses, saved in the browser and apart from any model.
// Fields go to localStorage, which writes at once; whole texts are too large, and go to IndexedDB.

import { notify } from "./notices.js";

const PREFIX = "nextgram ";
const fields = new Map();

function unsaved() {
  notify("unsaved", "This browser has no room to save all that you wrote. A reload would lose it.");
}

function read(key) {
  try {
    if (!fields.has(key)) fields.set(key, JSON.parse(localStorage.getItem(key)) ?? undefined);
  } catch {} // Storage may be switched off; the first write says so.
  return fields.get(key);
}

function write(key, value) {
  fields.set(key, value);
  try {
    localStorage.setItem(key, JSON.stringify(value ?? null));
  } catch {
    unsaved();
  }
  return true;
}

/** An object whose fields are saved as they are assigned. Each has its own key, so tabs can share. */
export const memoOf = (name, defaults = {}) =>
  new Proxy(defaults, {
    get: (_, field) => read(`${PREFIX}${name}.${field}`) ?? defaults[field],
    set: (_, field, value) => write(`${PREFIX}${name}.${field}`, value),
  });

/** `changed(name)` is called when another tab has written to that memo. */
export function watchOtherTabs(changed) {
  addEventListener("storage", ({ key }) => {
    if (!key?.startsWith(PREFIX)) return;
    fields.delete(key);
    changed(key.slice(PREFIX.length).split(".")[0]);
  });
}

let database = null;

async function inDatabase(mode, ask) {
  database ??= new Promise((resolve, reject) => {
    const opening = indexedDB.open("nextgram");
    opening.onupgradeneeded = () => opening.result.createObjectStore("texts");
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = reject;
  });
  const transaction = (await database).transaction("texts", mode);
  const request = ask(transaction.objectStore("texts"));
  transaction.commit();
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = reject;
  });
}

export const texts = {
  get: (key) => inDatabase("readonly", (all) => all.get(key)).catch(() => undefined),
  put: (key, value) => inDatabase("readwrite", (all) => all.put(value, key)).catch(unsaved),
  remove: (key) => inDatabase("readwrite", (all) => all.delete(key)).catch(() => {}),
};

export async function forgetEverything() {
  await inDatabase("readwrite", (all) => all.clear()).catch(() => {});
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(PREFIX)) localStorage.removeItem(key);
  }
}
