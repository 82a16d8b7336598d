import { offer } from "../api.js";
import { h, put, settled } from "../dom.js";
import { listing } from "../lists.js";
import { models } from "../models.js";
import { outlet } from "../outlet.js";
import {
  bars,
  button,
  card,
  empty,
  field,
  hint,
  input,
  row,
  select,
  slider,
  toggle,
  token,
} from "../parts.js";
import { counted, number } from "../text.js";
import { exampleSentence, orExample } from "./examples.js";

const NAMES = [null, "unigram", "bigram", "trigram"];
const RANKS = [
  ["frequency", "How often"],
  ["likelihood", "How surely they go together"],
  ["pmi", "How rarely they part"],
];
const nameOf = (n) => NAMES[n] ?? `${n}-gram`;

/** The sentence with a window on it, the control that moves the window, and all that it sees. */
function slidingWindow({ tokens, ngrams }, n) {
  const chips = tokens.map((text) => token(text));
  const caption = h("p.caption", { "aria-live": "polite" });
  const place = h("input", {
    type: "range",
    min: 0,
    max: ngrams.length - 1,
    value: 0,
    "aria-label": "Window position",
  });
  const listed = ngrams.map((ngram, at) =>
    h(
      "button.ngram",
      { onclick: () => moveTo(at), tabIndex: -1 },
      ngram.tokens.map((text) => token(text)),
      ngram.count !== null && h("span.count", {}, number(ngram.count)),
    ),
  );
  function moveTo(at) {
    place.value = at;
    chips.forEach((chip, i) => chip.classList.toggle("context", at <= i && i < at + n));
    listed.forEach((item, i) => (item.ariaCurrent = i === at ? "true" : null));
    const { count } = ngrams[at];
    const seen =
      count === null
        ? ""
        : count
          ? `, seen ${counted(count, "time")} in the text`
          : ", never seen in the text";
    put(caption, h("strong", {}, `${nameOf(n)} ${at + 1} of ${ngrams.length}`), seen);
  }
  let timer = null;
  const stop = () => {
    timer = clearInterval(timer);
    put(play, "Slide");
  };
  const advance = () =>
    place.isConnected && place.valueAsNumber < ngrams.length - 1
      ? moveTo(place.valueAsNumber + 1)
      : stop();
  const play = button(
    "Slide",
    () => {
      if (timer) return stop();
      moveTo(place.valueAsNumber < ngrams.length - 1 ? place.valueAsNumber + 1 : 0);
      timer = setInterval(advance, 750);
      put(play, "Pause");
    },
    "primary",
  );
  place.oninput = () => moveTo(place.valueAsNumber);
  moveTo(0);
  return [
    h(".tokens.large.window", {}, chips),
    h(".player", {}, play, place),
    caption,
    h(".chips.all-ngrams", {}, listed),
  ];
}

export default {
  title: "N-grams",
  lead: "An n-gram is n tokens in a row. Slide a window along a text, count what it sees, and you have a language model.",
  icon: "M2 12h2m16 0h2M7 7h10a1 1 0 0 1 1 1v8a1 1 0 0 1-1 1H7a1 1 0 0 1-1-1V8a1 1 0 0 1 1-1zm5 3v4",
  memo: { rank: "frequency", meaningful: false, punctuation: false },

  show({ memo }) {
    /** The window is as wide as the order, until it is set by hand. */
    function width() {
      const { order } = models.card;
      if (memo.order !== order)
        Object.assign(memo, { order, n: Math.min(order, offer.limits.order) });
      size.refresh();
      return memo.n;
    }
    const sentence = outlet(async (ask) => {
      const [n, text] = [width(), await orExample(box, memo, "text", exampleSentence)];
      const found = await ask("ngrams", { text, n });
      if (found.ngrams.length) return slidingWindow(found, n);
      return empty(
        found.tokens.length ? `Too short for a ${nameOf(n)}` : "Type a sentence",
        `The window needs ${counted(n, "token")}.`,
      );
    });
    const label = (ngram) =>
      models.card.tokenizer === "chars" ? ngram.replaceAll(" ", "␣") : ngram;
    const top = listing({
      path: "top",
      key: "ngrams",
      noun: "n-gram",
      columns: ["ngram", "count", "score"],
      k: 13,
      request() {
        const n = width();
        options.hidden = !models.card.has_text;
        if (options.hidden)
          return empty(
            "No text to count",
            "A saved model does not hold its text. Add one to see its top n-grams.",
          );
        const { rank, meaningful, punctuation } = memo;
        return {
          n,
          rank: n > 1 ? rank : "frequency",
          stop_words: meaningful ? "en" : null,
          punctuation,
        };
      },
      draw: (ngrams, { rank, punctuation }) => [
        bars(
          ngrams.map((one) => ({
            label: label(one.ngram),
            share: one.score / ngrams[0].score,
            value: number(one.count),
          })),
        ),
        hint(
          !punctuation && "Those with punctuation are left out. ",
          rank === "pmi" && "So are those seen fewer than five times. ",
          rank !== "frequency" && "Bars show the strength of the tie, and numbers the count.",
        ),
      ],
      none: () => empty("Nothing to list", "The text has no such n-grams, or too few of them."),
    });
    const box = input(memo, "text", settled(sentence.update, 150), { className: "prose" });
    const resize = settled(() => [sentence, top].forEach((one) => one.update()), 100);
    const size = slider("Window", memo, "n", resize, {
      min: 1,
      max: offer.limits.order,
      show: (n) => `n = ${n}`,
    });
    const options = row(
      select("Rank by", memo, "rank", top.update, RANKS),
      toggle("Skip common English words", memo, "meaningful", top.update),
      toggle("Punctuation", memo, "punctuation", top.update),
    );
    return h(
      ".columns",
      {},
      card("A sentence", row(field("Sentence", box), size), sentence),
      card("Top n-grams of the text", options, top),
    );
  },
};
