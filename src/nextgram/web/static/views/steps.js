// Generation one token at a time: the context, the candidates and the draw.

import { h, put } from "../dom.js";
import { bars, button, card, empty, hint, outlet, row, token } from "../parts.js";
import { counted, percent, spelt } from "../text.js";

const SHOW_DRAW = 900; // Milliseconds for the class to see where the draw fell.
const SHOWN_TOKENS = 60;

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

export function steps({ ask, card: model, memo }, options) {
  const [contextBox, verdict] = [h(".stack"), h("p.caption", { role: "status" })];
  let step = null; // What is on show; null while the next one is on its way.
  let isPlaying = false;

  const candidates = outlet(async (isLatest) => {
    step = null;
    const origin = JSON.stringify([options().prompt, model.tokenizer]);
    if (memo.origin !== origin) Object.assign(memo, { origin, chosen: [] });
    const found = await ask("step", { ...options(), tokens: memo.chosen });
    if (!isLatest()) return null;
    step = found;
    put(contextBox, showContext(found, model.order));
    if (!found.drawn) return empty("Nothing can follow", "Take a step back, or start again.");
    if (isPlaying) setTimeout(() => isPlaying && draw(), SHOW_DRAW / 2);
    const rows = found.candidates.map(({ token: text, probability }) => ({
      label: token(text),
      share: probability / found.candidates[0].probability,
      value: percent(probability),
      onclick: () => step && choose(text, `You chose “${spelt(text)}”.`),
    }));
    const rest =
      found.others > 0 &&
      `${counted(found.others, "other candidate")} share ${percent(found.others_probability)}. `;
    return [bars(rows), hint(rest, "Click one to choose it yourself."), showLine(found)];
  });

  async function goTo(chosen, message = "") {
    const hadFocus = candidates.contains(document.activeElement);
    memo.chosen = chosen;
    put(verdict, message);
    await candidates.update();
    if (hadFocus) candidates.querySelector("button")?.focus({ preventScroll: true });
  }

  const choose = (text, message) => goTo([...memo.chosen, text], message);

  function draw() {
    if (!step?.drawn || !candidates.isConnected) return;
    const [{ token: text, rank, point, probability }, line] = [
      step.drawn,
      candidates.querySelector(".line"),
    ];
    const parts = line.querySelectorAll(".parts > span");
    step = null;
    line.style.setProperty("--point", point);
    line.classList.add("thrown");
    parts[Math.min(rank, parts.length - 1)].classList.add("drawn");
    candidates.querySelectorAll(".bar")[rank]?.classList.add("drawn");
    const message = `The random number ${point.toFixed(2)} fell on “${spelt(text)}”, which had a chance of ${percent(probability)}.`;
    put(verdict, message);
    if (text === "</s>") setPlaying(false);
    const before = memo.chosen;
    setTimeout(
      () => line.isConnected && memo.chosen === before && choose(text, message),
      SHOW_DRAW,
    );
  }

  function setPlaying(value) {
    isPlaying = value;
    put(play, value ? "Pause" : "Play");
    if (value) draw();
  }

  const rewind = (end) => () => {
    setPlaying(false);
    goTo(memo.chosen.slice(0, end));
  };
  const play = button("Play", () => setPlaying(!isPlaying));
  const controls = row(
    button("Draw", draw, "primary"),
    play,
    button("Back", rewind(-1)),
    button("Restart", rewind(0)),
  );
  const element = h(
    ".columns.even",
    {},
    card("The context", contextBox, h(".foot.stack", {}, verdict, controls)),
    card("What may come next", candidates),
  );
  return { element, update: candidates.update };
}
