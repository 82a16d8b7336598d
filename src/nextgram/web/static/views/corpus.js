import { chart } from "../chart.js";
import { h, put, settled } from "../dom.js";
import {
  card,
  empty,
  field,
  hint,
  input,
  outlet,
  row,
  select,
  slider,
  tabs,
  toggle,
} from "../parts.js";
import { counted, marked, number } from "../text.js";
import { exampleWords } from "./examples.js";

const DIVISIONS = [
  ["", "Automatic"],
  ["chapter", "Chapter"],
  ["document", "Document"],
  ["window", "Equal parts"],
  ["year", "Year"],
];

const where = ({ document, line }) => `${document.split(/[\\/]/).pop()}, line ${number(line)}`;

/** A box that starts with `k` example words, and the results for what it holds. */
function query(context, key, k, results) {
  const { memo } = context;
  const found = outlet(async () => {
    if (memo[key] === undefined) {
      const words = await exampleWords(context, k);
      box.value = memo[key] ??= words.join(key === "phrases" ? ", " : " ");
    }
    return memo[key].trim() ? results(memo[key], found) : empty("Type something to look for");
  });
  const box = input(memo, key, settled(found.update), { className: "prose" });
  return [box, found];
}

/** The choice of sections, which gains a table's columns once an answer has named them. */
function division(memo, changed) {
  const holder = h(".field");
  holder.offer = (columns) => {
    if (holder.querySelectorAll("option").length >= DIVISIONS.length + columns.length) return;
    memo.columns = columns;
    put(
      holder,
      select("Divide by", memo, "by", changed, [
        ...DIVISIONS,
        ...columns.map((name) => [name, name]),
      ]),
    );
  };
  holder.offer(memo.columns);
  return holder;
}

/** With characters as the tokens, parts of words can be looked for too. */
const asWritten = ({ card, asWords }) => (card.tokenizer === "chars" ? {} : asWords);

function concordance(context) {
  const { ask, memo } = context;
  const [box, found] = query(context, "phrase", 1, async (phrase) => {
    const { lines, occurrences } = await ask("concordance", {
      ...asWritten(context),
      phrase,
      k: 100,
      width: 90,
      ignore_case: memo.anyCase,
    });
    if (!lines.length)
      return empty("The text never says that", "A * stands for any word, as in “the * of”.");
    const line = (one) =>
      h(
        "li",
        { title: where(one) },
        h("span.place", {}, number(one.line)),
        h("span.left", {}, h("span", {}, one.left)),
        h("mark", {}, one.match),
        h("span.right", {}, one.right),
      );
    return [
      hint(
        counted(occurrences, "occurrence"),
        occurrences > lines.length && `; here are the first ${lines.length}`,
        ". A * stands for any word.",
      ),
      h("ol.concordance.prose", {}, lines.map(line)),
    ];
  });
  return card(
    null,
    row(field("Phrase", box), toggle("Ignore case", memo, "anyCase", found.update)),
    found,
  );
}

function search(context) {
  const [box, found] = query(context, "query", 2, async (words) => {
    const { hits } = await context.ask("search", { ...context.asWords, query: words });
    if (!hits.length) return empty("No passage has any of those words");
    const hit = (one) => {
      const spans = one.matches.map(([start, end]) => ({ start, end }));
      return h(
        "li",
        {},
        h(
          "p.prose",
          { dir: "auto" },
          marked(one.snippet, spans, (piece) => h("mark", {}, piece)),
        ),
        hint(where(one)),
      );
    };
    return h("ol.samples", {}, hits.map(hit));
  });
  return card(null, field("Search for", box), found);
}

function trends(context) {
  const { ask, memo } = context;
  const [box, found] = query(context, "phrases", 3, async (listed, fit) => {
    const phrases = listed
      .split(",")
      .map((one) => one.trim())
      .filter(Boolean);
    const request = {
      phrases,
      by: memo.by || null,
      smooth: memo.smooth,
      ignore_case: memo.anyCase,
    };
    const { spec, columns, points } = await ask("trends", { ...asWritten(context), ...request });
    by.offer(columns);
    return points.some((point) => point.count)
      ? chart(spec, { fit })
      : empty("The text never says that");
  });
  const by = division(memo, found.update);
  const smoothing = slider("Smoothing", memo, "smooth", settled(found.update), { min: 0, max: 5 });
  return card(
    null,
    h(".row.settings", {}, field("Phrases, with commas between", box), by, smoothing),
    found,
  );
}

function sentiment({ ask, asWords, memo }) {
  const arc = outlet(async () => {
    const {
      spec,
      columns,
      points,
      by: unit,
    } = await ask("sentiment", { ...asWords, by: memo.by || null });
    by.offer(columns);
    if (!points.some((point) => point.score))
      return empty("No feeling found", "The word list behind this chart is English.");
    const ranked = points.toSorted((a, b) => b.score - a.score);
    const extreme = (title, point, words) =>
      h(
        ".field",
        {},
        h(
          "span",
          {},
          `${title}: ${Number.isInteger(point.section) ? `${unit} ` : ""}${point.section}`,
        ),
        h("p.prose", {}, words),
      );
    return [
      await chart(spec, { fit: arc }),
      h(
        ".row.top",
        {},
        extreme("Brightest", ranked[0], ranked[0].lifted_by),
        extreme("Darkest", ranked.at(-1), ranked.at(-1).lowered_by),
      ),
    ];
  });
  const by = division(memo, arc.update);
  return card(null, h(".row.narrow", {}, by), arc);
}

export default {
  title: "Corpus",
  lead: "Questions to the text itself: where it says something, how often, and in what mood.",
  icon: "M12 7c-2-2-6-2-9-2v13c3 0 7 0 9 2 2-2 6-2 9-2V5c-3 0-7 0-9 2zm0 0v13",
  needs: "text",
  memo: () => ({ anyCase: true, by: "", columns: [], smooth: 0 }),

  show: (context) =>
    tabs("Tool", context.memo, {
      concordance: ["Concordance", () => concordance(context)],
      search: ["Search", () => search(context)],
      trends: ["Trends", () => trends(context)],
      sentiment: ["Sentiment", () => sentiment(context)],
    }),
};
