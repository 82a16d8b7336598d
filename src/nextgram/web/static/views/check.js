import { offer } from "../api.js";
import { h, put, settled } from "../dom.js";
import { isWords, keyOf, models } from "../models.js";
import { outlet } from "../outlet.js";
import { card, copyButton, empty, hint, input, notes, token } from "../parts.js";
import { marked, number, percent, spelt } from "../text.js";
import { hideTip, showTip } from "../tip.js";
import { exampleSentence, orExample } from "./examples.js";
import { Review } from "./findings.js";

const MOST_BITS = { chars: 10, phonemes: 10 }; // Where the colour is at its strongest.

/** Text for the model to find fault with: its own, and then its own with two letters swapped. */
async function example() {
  const [first, second] = await Promise.all([3, 5].map((seed) => exampleSentence(seed)));
  return `${first} ${second.replace(/(?<= [a-z]{2})([a-z])(?!\1)([a-z])(?=[a-z])/, "$2$1")}`;
}

/** As much of a text as the server takes, in whole words, and a note if that is not all. */
function withinLimit(text) {
  const [points, most] = [Array.from(text), offer.limits.text];
  if (points.length <= most) return [text, []];
  const part = points.slice(0, most).join("");
  const remark = `the limit is ${number(most)} characters. All ${number(points.length)} are kept here, but those after the limit are not checked`;
  return [part.slice(0, part.lastIndexOf(" ") + 1 || undefined), [remark]];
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
    const element = h(
      one.token === "</s>" ? "span.heat.end" : "span.heat",
      {
        "--heat": Math.min((one.bits ?? Infinity) / (MOST_BITS[tokenizer] ?? 18), 1) ** 2,
        tabIndex: cells.length ? -1 : 0,
        "aria-describedby": "tip",
        score: one,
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
  // One handler for the whole text: a token's "leave" can come after the next one's "enter".
  const follow = ({ target }) => target.score && showTip(target, describe(target.score));
  const onpointerleave = (event) => event.pointerType === "mouse" && hideTip();
  const passage = h(
    "p.prose.coloured",
    { dir: "auto", onkeydown, onpointerover: follow, onpointerleave },
    pieces,
  );
  passage.addEventListener("focusin", follow);
  passage.addEventListener("focusout", hideTip);
  const figure = (label, value) => h("div", {}, h("dt", {}, label), h("dd", {}, value));
  return [
    passage,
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

  show({ memo }) {
    const limit = h(".stack");
    async function textToCheck() {
      const [text, remarks] = withinLimit(await orExample(box, memo, "text", example));
      put(limit, notes(remarks));
      if (review.text !== box.value) review.follow();
      return text.toWellFormed();
    }
    const surprise = outlet(async (ask) => {
      const text = await textToCheck();
      const found = await ask("explain", { text });
      hideTip();
      return found.tokens.length
        ? coloured(text, found, models.card.tokenizer)
        : empty("Nothing to score", "Type or paste some text above.");
    });
    const proofreading = outlet(async (ask) => {
      const [text, whole] = [await textToCheck(), box.value];
      const { order, tokenizer } = models.card;
      const model = JSON.stringify([keyOf(models.original), order, tokenizer]);
      review.list.hidden = !isWords(tokenizer);
      const found = isWords(tokenizer) ? (await ask("check", { text })).findings : [];
      if (box.value === whole) review.merge(found, model);
      return (
        !isWords(tokenizer) &&
        empty("Proofreading works with whole words", "Choose words as the tokens.")
      );
    });
    const update = settled(() => [surprise, proofreading].forEach((one) => one.update()), 350);
    const changed = () => {
      review.follow();
      update();
    };
    const box = input(memo, "text", changed, { rows: 4, className: "prose", id: "draft" });
    const review = new Review(box, memo);
    const draft = card(
      null,
      h(
        ".extent",
        {},
        h("label.hint", { htmlFor: "draft" }, "Text to check"),
        copyButton("Copy", () => box.value, "link"),
      ),
      limit,
      h(".editor", {}, h("div", {}, review.backdrop, box)),
    );
    return h(
      ".columns.check",
      {},
      draft,
      card("Proofreading", proofreading, review.list),
      card("Surprise", surprise),
    );
  },
};
