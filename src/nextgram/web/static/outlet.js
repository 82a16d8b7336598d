// A place for what comes from the server, with its loading state, its notes and its errors.

import { call, connection } from "./api.js";
import { h, put } from "./dom.js";
import { models } from "./models.js";
import { hint, notes, problem } from "./parts.js";

const PATIENCE = 1000; // Milliseconds. After that, work on an answer that is out of date stops.
const running = new Set();

/** Ask about the model in use. */
export async function askModel(path, body, options) {
  const { choice } = models;
  try {
    return await call(path, { ...choice, ...body }, options);
  } catch (error) {
    const isGone = error.status === 404 && error.message.includes("no such model");
    if (isGone && !body.reference) {
      error.isOutage = true;
      connection.dispatchEvent(new Event("trouble"));
    }
    throw error;
  }
}

const controlsOf = (element) => [...element.querySelectorAll("button, input, [tabindex]")];

/**
 * Shows what `render(ask, isLatest)` returns, again at each `update` and each change of model.
 * One runs at a time, so fast typing cannot pile up requests.
 */
export function outlet(render) {
  const element = h(".outlet");
  let [work, stopper, isStale] = [null, null, false];

  async function attempt() {
    const [remarks, { signal }] = [new Set(), (stopper = new AbortController())];
    const ask = async (path, body) => {
      const answer = await askModel(path, body, { signal });
      answer?.notes?.forEach((note) => remarks.add(note));
      return answer;
    };
    const watch = setInterval(() => isStale && stopper.abort(), PATIENCE);
    running.add(stopper);
    try {
      const shown = await render(ask, () => !isStale);
      return [notes([...remarks]), shown];
    } catch (error) {
      if (error.isOutage) return hint("Waiting for the server…");
      return signal.aborted ? null : problem(error, element.update);
    } finally {
      clearInterval(watch);
      running.delete(stopper);
    }
  }

  async function run() {
    let shown;
    while (isStale) {
      isStale = false;
      shown = await attempt();
    }
    work = null;
    const focused = controlsOf(element).indexOf(document.activeElement);
    put(element, shown).ariaBusy = false;
    if (focused >= 0) (controlsOf(element)[focused] ?? controlsOf(element)[0])?.focus(STILL);
  }

  element.update = () => {
    isStale = element.ariaBusy = true;
    return (work ??= Promise.resolve().then(run));
  };
  element.update();
  return element;
}

export const STILL = { preventScroll: true };

/** Stop the work for a view that is being left. */
export const stopOutlets = () => running.forEach((stopper) => stopper.abort());
