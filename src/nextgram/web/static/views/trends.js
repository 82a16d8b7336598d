// The Corpus view's charts, which run along the text.

import { chart } from "../chart.js";
import { h, put, settled } from "../dom.js";
import { extent } from "../lists.js";
import { models } from "../models.js";
import { outlet } from "../outlet.js";
import { card, empty, field, input, select, slider } from "../parts.js";
import { listed } from "../text.js";
import { exampleWords, orExample } from "./examples.js";

const named = (names) => names.map((name) => [name, name]);
const PERIODS = ["decade", "year", "month", "day"];
const DIVISIONS = [
  ["", "Automatic"],
  ["chapter", "Chapter"],
  ["document", "Document"],
  ["window", "Window (equal parts)"],
  ["decade", "Decade"],
  ["year", "Year"],
  ["month", "Month"],
  ["day", "Day"],
];

/** With characters as the tokens, parts of words can be looked for too. */
export const asWritten = () => (models.card.tokenizer === "chars" ? {} : models.asWords);

/** The choice of sections, among the columns of the text in use. `request()` keeps it current. */
function division(memo, changed) {
  const holder = h(".contents");
  const dates = h(".contents");
  let shownFor = null;
  holder.request = () => {
    const { id, columns } = models.card;
    const ways = [
      ...DIVISIONS,
      ...named(columns.filter((name) => !DIVISIONS.some(([way]) => way === name))),
    ];
    if (!ways.some(([way]) => way === memo.by)) memo.by = "";
    if (!columns.includes(memo.date)) memo.date = "";
    if (shownFor !== id) {
      const format = input(memo, "dateFormat", settled(changed), {
        placeholder: "Automatic, or %d/%m/%Y",
      });
      put(
        dates,
        select("Date column", memo, "date", changed, [DIVISIONS[0], ...named(columns)]),
        field("Date format", format),
      );
      put(holder, select("Divide by", memo, "by", changed, ways), dates);
    }
    shownFor = id;
    const isDated = memo.by ? PERIODS.includes(memo.by) : columns.length > 0;
    dates.hidden = !isDated;
    return {
      by: memo.by || null,
      ...(isDated && { date: memo.date || null, date_format: memo.dateFormat || null }),
    };
  };
  return holder;
}

const whole = (points) =>
  extent({
    noun: "point",
    shown: points.length,
    total: points.length,
    columns: Object.keys(points[0]),
    all: () => points,
  });

export function trends({ memo }) {
  const found = outlet(async (ask) => {
    const sections = by.request();
    const phrases = listed(
      await orExample(box, memo, "phrases", async () => (await exampleWords(3)).join(", ")),
    );
    if (!phrases.length) return empty("Type something to look for");
    const request = {
      ...asWritten(),
      ...sections,
      phrases,
      smooth: memo.smooth,
      ignore_case: memo.anyCase,
    };
    const { spec, points } = await ask("trends", request);
    if (!points.some((point) => point.count)) return empty("The text never says that");
    return [await chart(spec, { fit: found }), whole(points)];
  });
  const box = input(memo, "phrases", settled(found.update), { className: "prose" });
  const by = division(memo, found.update);
  const smoothing = slider("Smoothing", memo, "smooth", settled(found.update), { min: 0, max: 5 });
  return card(
    null,
    h(".row", {}, field("Phrases, with commas between", box), by, smoothing),
    found,
  );
}

export function sentiment({ memo }) {
  const arc = outlet(async (ask) => {
    const {
      spec,
      points,
      by: unit,
    } = await ask("sentiment", { ...models.asWords, ...by.request() });
    if (!points.some((point) => point.score))
      return empty("No feeling found", "The word list behind this chart is English.");
    const ranked = points.toSorted((a, b) => b.score - a.score);
    const extreme = (title, { section }, words) => {
      const name = Number.isInteger(section) ? `${unit} ${section}` : section;
      return h(".field", {}, h("span", {}, `${title}: ${name}`), h("p.prose", {}, words));
    };
    const [brightest, darkest] = [ranked[0], ranked.at(-1)];
    return [
      await chart(spec, { fit: arc }),
      whole(points),
      h(
        ".row.top",
        {},
        extreme("Brightest", brightest, brightest.lifted_by),
        extreme("Darkest", darkest, darkest.lowered_by),
      ),
    ];
  });
  const by = division(memo, arc.update);
  return card(null, h(".row.narrow", {}, by), arc);
}
