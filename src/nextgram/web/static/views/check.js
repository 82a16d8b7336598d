import { h, settled } from "../dom.js";
import { isWords } from "../models.js";
import { button, card, empty, field, hint, input, outlet, token } from "../parts.js";
import { counted, marked, number, percent, replaced, spelt } from "../text.js";
import { hideTip, showTip } from "../tip.js";
import { exampleSentence } from "./examples.js";

const MOST_BITS = { chars: 10, phonemes: 10 }; // Where the colour is at its strongest.
const MOST_FINDINGS = 50;

/** Text for the model to find fault with: its own, and then its own with two letters swapped. */
async function example(context) {
  const [first, second] = await Promise.all([3, 5].map((seed) => exampleSentence(context, seed)));
  return `${first} ${second.replace(/(?<= [a-z]{2})([a-z])(?!\1)([a-z])(?=[a-z])/, "$2$1")}`;
}

function describe({ ngram, probability, bits, unknown }) {
  const kind = unknown ? "Not in the model's vocabulary" : `From a ${ngram.length}-gram`;
  return [
    h(
      ".tokens",
      {},
      ngram.map((text, at) => token(text, at < ngram.length - 1 ? "context" : "")),
    ),
    h("p", {}, h("strong", {}, percent(probability)), ` · ${number(bits, 1)} bits of surprise`),
    hint(kind),
  ];
}

function coloured(text, { tokens, total }, tokenizer) {
  const cells = [];
  const cell = (piece, one) => {
    const show = () => showTip(element, describe(one));
    const element = h(
      one.token === "</s>" ? "span.heat.end" : "span.heat",
      {
        "--heat": Math.min((one.bits ?? Infinity) / (MOST_BITS[tokenizer] ?? 18), 1) ** 2,
        tabIndex: cells.length ? -1 : 0,
        "aria-describedby": "tip",
        onpointerenter: show,
        onfocus: show,
        onmouseleave: hideTip,
        onblur: hideTip,
      },
      one.token === "</s>" ? "¶" : piece,
    );
    cells.push(element);
    return element;
  };
  // Sounds have no letters of their own in the text, so they stand in its place.
  const pieces =
    tokenizer === "phonemes"
      ? tokens.map((one) => [cell(spelt(one.token), one), " "])
      : marked(text, tokens, cell);
  const onkeydown = (event) => {
    const by = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (by) cells[cells.indexOf(event.target) + by]?.focus();
  };
  const figure = (label, value) => h("div", {}, h("dt", {}, label), h("dd", {}, value));
  return [
    h("p.prose.coloured", { dir: "auto", onkeydown }, pieces),
    h(".scale", {}, "expected", h("span"), "surprising"),
    hint("Point at a token, or use the arrow keys, for the n-gram behind it."),
    h(
      "dl.figures",
      {},
      figure("Perplexity", number(total.perplexity, 1)),
      figure("Tokens", number(total.tokens)),
      figure("Unknown", number(total.unknown)),
    ),
  ];
}

export default {
  title: "Check",
  lead: "What surprises the model is either a mistake or something that it has never read.",
  icon: "m4 13 5 5L20 6",

  show(context) {
    const { ask, memo, card: model } = context;
    const ready =
      memo.text === undefined && example(context).then((text) => (box.value = memo.text ??= text));

    const surprise = outlet(async () => {
      await ready;
      const { text } = memo;
      const found = await ask("explain", { text });
      hideTip();
      return found.tokens.length
        ? coloured(text, found, model.tokenizer)
        : empty("Nothing to score", "Type or paste some text above.");
    });
    const findings = outlet(async () => {
      if (!isWords(model.tokenizer))
        return empty("Proofreading works with whole words", "Choose words as the tokens.");
      await ready;
      const { text } = memo;
      const found = (await ask("check", { text })).findings;
      if (!found.length)
        return empty(
          "Nothing looks wrong",
          text.trim() && "At least to a model that has read only this much.",
        );
      const accept = (finding, word) => async () => {
        if (memo.text !== text) return;
        box.value = memo.text = replaced(text, finding, word);
        await update();
        (findings.querySelector("button") ?? box).focus({ preventScroll: true });
      };
      const item = (finding) =>
        h(
          "li",
          {},
          h("p", {}, h("span.prose.wrong", {}, finding.text), h("span.hint", {}, finding.message)),
          h(
            ".chips",
            {},
            finding.suggestions
              .slice(0, 3)
              .map((word, at) => button(word, accept(finding, word), at ? "chip" : "chip.best")),
          ),
        );
      const more = found.length - MOST_FINDINGS;
      return [
        h("ul.findings", {}, found.slice(0, MOST_FINDINGS).map(item)),
        hint(more > 0 && `And ${counted(more, "more finding")}. `, "Click a word to accept it."),
      ];
    });
    const update = () => Promise.all([surprise.update(), findings.update()]);
    const box = input(memo, "text", settled(update, 350), {
      rows: 3,
      maxLength: 100_000,
      className: "prose",
    });
    return [
      card(null, field("Text to check", box)),
      h(".columns", {}, card("Surprise", surprise), card("Proofreading", findings)),
    ];
  },
};
