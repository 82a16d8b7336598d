// Generation one token at a time: the context, the candidates and the draw.

import { offer } from "../api.js";
import { h, put } from "../dom.js";
import { extent } from "../lists.js";
import { models } from "../models.js";
import { askModel, outlet } from "../outlet.js";
import { bars, button, card, empty, hint, token } from "../parts.js";
import { counted, percent, spelt } from "../text.js";

const SHOW_DRAW = 1400; // Milliseconds for the class to see where the draw fell.
const SHOWN_TOKENS = 60;
const FIRST_SHOWN = 8;

function showContext({ tokens, context, text }, order) {
  const recent = tokens.slice(-SHOWN_TOKENS);
  const chips = recent.map((one, at) => token(one, at >= recent.length - context ? "context" : ""));
  const wanted = Math.min(order - 1, tokens.length - Math.max(tokens.lastIndexOf("<s>"), 0));
  const sees = context
    ? `The model sees only the last ${context > 1 ? `${context} tokens` : "token"}.`
    : "The model sees no context.";
  return [
    h(".tokens.large", {}, chips, h("span.token.next", {}, "?")),
    hint(sees, context < wanted && " Its text never had the longer one, so it backs off."),
    text && h("p.prose.story", { dir: "auto", "aria-live": "polite" }, text),
  ];
}

/** The line from 0 to 1 that the candidates share out. */
function showLine({ candidates, others, others_probability }) {
  const part = ({ token: text, probability }) =>
    h("span", { "--share": probability }, probability > 0.07 && spelt(text));
  const rest =
    others > 0 &&
    h("span.rest", { "--share": others_probability }, others_probability > 0.15 && "the rest");
  return h(
    ".line",
    { "aria-hidden": true },
    h(".parts", {}, candidates.map(part), rest),
    h(".pointer"),
  );
}

export function steps({ memo, left }, options) {
  const [contextBox, verdict] = [h(".stack"), h("p.caption", { role: "status" })];
  let step = null; // What is on show; null while the next one is on its way.
  let landing = null; // The draw on show: its token, and the timer that adds it.
  let [isPlaying, owed, k] = [false, 0, FIRST_SHOWN]; // `owed` counts clicks on Draw that wait.

  const origin = () => JSON.stringify([options().prompt, models.card.tokenizer]);
  const chosen = () => (memo.path?.origin === origin() ? memo.path.tokens : []);

  function endDraw() {
    clearTimeout(landing?.timer);
    step = landing = null;
    put(verdict);
  }

  const candidates = outlet(async (ask, isLatest) => {
    endDraw();
    const request = { ...options(), tokens: chosen() };
    const found = await ask("step", { ...request, k });
    if (!isLatest()) return null;
    step = found;
    put(contextBox, showContext(found, models.card.order));
    if (!found.drawn) return empty("Nothing can follow", "Take a step back, or start again.");
    if (owed || isPlaying) setTimeout(() => step === found && drawOwed(), owed ? 0 : SHOW_DRAW / 3);
    const rows = found.candidates.map(({ token: text, probability }) => ({
      label: token(text),
      share: probability / found.candidates[0].probability,
      value: percent(probability),
      onclick: () => step && goTo([...chosen(), text]),
    }));
    const rest =
      found.others > 0 &&
      `${counted(found.others, "other candidate")} share ${percent(found.others_probability)}. `;
    const list = {
      noun: "candidate",
      shown: rows.length,
      total: rows.length + found.others,
      columns: ["token", "probability"],
      show(count) {
        k = count;
        candidates.update();
      },
      all: async () => (await askModel("step", { ...request, k: offer.limits.rows })).candidates,
    };
    return [
      bars(rows),
      extent(list),
      hint(rest, "Click one to choose it yourself."),
      showLine(found),
    ];
  });

  function goTo(tokens) {
    endDraw();
    [memo.path, k] = [{ origin: origin(), tokens }, FIRST_SHOWN];
    candidates.update();
  }

  const land = () => goTo([...chosen(), landing.text]);

  function drawOwed() {
    if (!step?.drawn || landing || left.aborted || !(owed || isPlaying)) return;
    const { token: text, rank, point, probability } = step.drawn;
    const line = candidates.querySelector(".line");
    const parts = line.querySelectorAll(".parts > span");
    line.style.setProperty("--point", point);
    line.classList.add("thrown");
    parts[Math.min(rank, parts.length - 1)].classList.add("drawn");
    candidates.querySelectorAll(".bar")[rank]?.classList.add("drawn");
    put(
      verdict,
      `The random number ${point.toFixed(2)} fell on “${spelt(text)}”, which had a chance of ${percent(probability)}.`,
    );
    if (text === "</s>") setPlaying(false);
    owed = Math.max(owed - 1, 0);
    landing = { text, timer: setTimeout(land, owed ? 0 : SHOW_DRAW) };
  }

  function draw() {
    if (step && !step.drawn) return;
    owed++;
    landing ? land() : drawOwed();
  }

  function setPlaying(value) {
    isPlaying = value;
    put(play, value ? "Pause" : "Play");
    if (value) drawOwed();
  }

  /** Back during a draw takes back that draw. */
  const rewind = (isRestart) => () => {
    owed = 0;
    setPlaying(false);
    goTo(isRestart ? [] : landing ? chosen() : chosen().slice(0, -1));
  };
  const play = button("Play", () => setPlaying(!isPlaying));
  const controls = h(
    ".row.steps",
    {},
    button("Draw", draw, "primary"),
    play,
    button("Back", rewind(false)),
    button("Restart", rewind(true)),
  );
  const element = h(
    ".columns.even",
    {},
    card("The context", controls, contextBox, verdict),
    card("What may come next", candidates),
  );
  const interrupt = () => {
    owed = 0;
    endDraw();
  };
  return { element, interrupt };
}
