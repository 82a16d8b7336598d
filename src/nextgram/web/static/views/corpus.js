import { call } from "../api.js";
import { h, put, settled } from "../dom.js";
import { listing } from "../lists.js";
import { offerAgain } from "../model-bar.js";
import { keyOf, models } from "../models.js";
import {
  bars,
  card,
  empty,
  field,
  hint,
  input,
  row,
  select,
  slider,
  tabs,
  toggle,
} from "../parts.js";
import { opener, where } from "../passage.js";
import { marked, number } from "../text.js";
import { exampleWords, orExample } from "./examples.js";
import { asWritten, sentiment, trends } from "./trends.js";

const SORTS = [
  ["text", "Place in the text"],
  ["left", "Words before"],
  ["right", "Words after"],
];

/** A box that starts with `examples` words, and the list for what it holds. */
function query(memo, key, examples, { request, ...list }) {
  const example = async () => (await exampleWords(examples)).join(" ");
  const found = listing({
    ...list,
    async request() {
      const text = await orExample(box, memo, key, example);
      return text.trim() ? request(text) : empty("Type something to look for");
    },
  });
  const box = input(memo, key, settled(found.update), { className: "prose" });
  return [box, found];
}

const neverSaid = () =>
  empty("The text never says that", "A * stands for any word, as in “the * of”.");

function concordance({ memo }) {
  const line = (one) =>
    h(
      "li",
      opener(one, asWritten()),
      h("span.place", {}, number(one.line)),
      h("span.left", {}, h("span", {}, one.left)),
      h("mark", {}, one.match),
      h("span.right", {}, one.right),
    );
  const [box, found] = query(memo, "phrase", 1, {
    path: "concordance",
    key: "lines",
    noun: "occurrence",
    columns: ["document", "section", "line", "left", "match", "right"],
    k: 100,
    request: (phrase) => ({
      ...asWritten(),
      phrase,
      width: 90,
      ignore_case: memo.anyCase,
      sort: memo.sort,
    }),
    draw: (lines) => h("ol.concordance.prose", {}, lines.map(line)),
    none: neverSaid,
  });
  const controls = row(
    field("Phrase", box),
    select("Sort by", memo, "sort", found.update, SORTS),
    toggle("Ignore case", memo, "anyCase", found.update),
  );
  return card(
    null,
    controls,
    hint("A * stands for any word, and a|b for either. Click a line for its passage."),
    found,
  );
}

function search({ memo }) {
  const hit = (one) => {
    const spans = one.matches.map(([start, end]) => ({ start, end }));
    const snippet = marked(one.snippet, spans, (piece) => h("mark", {}, piece));
    return h(
      "li",
      opener(one, models.asWords),
      h("p.prose", { dir: "auto" }, snippet),
      hint(where(one)),
    );
  };
  const [box, found] = query(memo, "query", 2, {
    path: "search",
    key: "hits",
    noun: "passage",
    columns: ["document", "line", "score", "snippet"],
    k: 10,
    request: (words) => ({ ...models.asWords, query: words }),
    draw: (hits) => h("ol.samples", {}, hits.map(hit)),
    none: () => empty("No passage has any of those words"),
  });
  return card(null, field("Search for", box), found);
}

const scoreBars = (rows, label, value) =>
  bars(
    rows.map((one) => ({ label: one[label], share: one.score / rows[0].score, value: value(one) })),
  );

const wordsOf = (memo) => ({
  ...models.asWords,
  ignore_case: memo.anyCase,
  stop_words: memo.meaningful ? "en" : null,
});

const wordOptions = (memo, changed) => [
  toggle("Ignore case", memo, "anyCase", changed),
  toggle("Skip common English words", memo, "meaningful", changed),
];

function collocates({ memo }) {
  const [box, found] = query(memo, "phrase", 1, {
    path: "collocates",
    key: "collocates",
    noun: "collocate",
    columns: ["token", "count", "left", "right", "frequency", "score"],
    k: 20,
    request: (phrase) => ({ ...wordsOf(memo), phrase, window: memo.window }),
    draw: (rows) => [
      scoreBars(rows, "token", (one) => `${number(one.left)} before, ${number(one.right)} after`),
      hint(
        "Words that stand near the phrase more often than chance would have it. Bars show how surely.",
      ),
    ],
    none: () => empty("No word keeps it company", "The text says it too seldom, or never."),
  });
  const reach = slider("Window", memo, "window", settled(found.update), { min: 1, max: 10 });
  return card(null, row(field("Phrase", box), reach, wordOptions(memo, found.update)), found);
}

function keywords({ memo }) {
  const chooser = h(".field");
  const found = listing({
    path: "keywords",
    key: "keywords",
    noun: "keyword",
    columns: ["ngram", "count", "reference_count", "score", "log_ratio"],
    k: 20,
    async request() {
      const others = models.all.filter((one) => one.has_text && one.id !== models.card.id);
      const other = others.find((one) => keyOf(one) === memo.reference) ?? others[0];
      const names = others.map((one) => [keyOf(one), one.name]);
      if (other) memo.reference = keyOf(other);
      if (!chooser.contains(document.activeElement))
        put(chooser, other && select("Compared with", memo, "reference", found.update, names));
      if (!other)
        return empty(
          "Keywords need a second text",
          "Add one, to see which words set this one apart.",
        );
      try {
        await call("info", { model: other.id });
      } catch (error) {
        if (error.status !== 404) throw error;
        offerAgain(other);
        return empty("The server no longer has that text");
      }
      return { ...wordsOf(memo), reference: other.id };
    },
    draw: (rows) => [
      scoreBars(
        rows,
        "ngram",
        (one) => `${number(one.count)} here, ${number(one.reference_count)} there`,
      ),
      hint("Words that this text uses more than the other, for its length. Bars show how surely."),
    ],
    none: () => empty("No word sets this text apart"),
  });
  return card(null, row(chooser, wordOptions(memo, found.update)), found);
}

export default {
  title: "Corpus",
  lead: "Questions to the text itself: where it says something, how often, and in what mood.",
  icon: "M12 7c-2-2-6-2-9-2v13c3 0 7 0 9 2 2-2 6-2 9-2V5c-3 0-7 0-9 2zm0 0v13",
  needs: "text",
  memo: { anyCase: true, meaningful: false, sort: "text", window: 5, by: "", smooth: 0 },

  show: (context) =>
    tabs("Tool", context.memo, {
      concordance: ["Concordance", () => concordance(context)],
      search: ["Search", () => search(context)],
      collocates: ["Collocates", () => collocates(context)],
      keywords: ["Keywords", () => keywords(context)],
      trends: ["Trends", () => trends(context)],
      sentiment: ["Sentiment", () => sentiment(context)],
    }),
};
