import { chart } from "../chart.js";
import { h, settled } from "../dom.js";
import { listing } from "../lists.js";
import { models } from "../models.js";
import { outlet } from "../outlet.js";
import { bars, button, card, empty, field, hint, input, row, slider, token } from "../parts.js";
import { counted, number, percent } from "../text.js";

const isChars = () => models.card.tokenizer === "chars";
const written = (tokens) => tokens.join(isChars() ? "" : " ");

/** A state that was typed. Among characters, a space is a token like any other. */
function typed(text) {
  if (!isChars()) return text;
  const letters = (part) => Array.from(new Intl.Segmenter().segment(part), (one) => one.segment);
  return text.split(/(<\/?s>)/).flatMap((part, at) => (at % 2 ? part : letters(part)));
}

const odds = ({ probability, count }) =>
  percent(probability) + (count === null ? "" : ` · ${number(count)}×`);

/** On a narrow screen the drawing scrolls sideways; it starts with the state near the left. */
function bringIntoView(drawing, state) {
  const dot = [...drawing.querySelectorAll("path")].find(
    (mark) => mark.__data__?.datum?.state === state,
  );
  if (dot) drawing.scrollLeft = dot.getBoundingClientRect().left - drawing.offsetLeft - 60;
}

export default {
  title: "Chain",
  lead: "The model as a map. Each state leads on to others, and a thicker arrow is a likelier step.",
  icon: "M7 12a2 2 0 1 1-4 0 2 2 0 0 1 4 0zm14-6a2 2 0 1 1-4 0 2 2 0 0 1 4 0zm0 12a2 2 0 1 1-4 0 2 2 0 0 1 4 0zM7 11l10-4M7 13l10 4",
  memo: { state: "", trail: [], k: 3, depth: 2 },

  show({ memo }) {
    let centre = null; // The tokens of the state on show.

    function setState(state, trail) {
      Object.assign(memo, { state, trail });
      box.value = state;
      graph.update();
    }
    const moveTo = (tokens) => setState(written(tokens), [...memo.trail, memo.state]);
    const back = button("Back", () => setState(memo.trail.at(-1), memo.trail.slice(0, -1)));

    const graph = outlet(async (ask) => {
      const { k, depth } = memo;
      back.disabled = !memo.trail.length;
      centre = null;
      const found = await ask("graph", { state: typed(memo.state), k, depth, before: k }).finally(
        () => setTimeout(followers.update),
      );
      const { state, transitions, tokens } = found;
      centre = tokens[state];
      const [drawing, { total }] = await Promise.all([
        chart(found.spec, { pick: (datum) => "state" in datum && moveTo(tokens[datum.state]) }),
        ask("followers", { tokens: centre, k: 1 }),
      ]);
      requestAnimationFrame(() => bringIntoView(drawing, state));
      const [out, into] = ["source", "target"].map((end) =>
        transitions.filter((step) => step[end] === state),
      );
      const rest = Math.max(1 - out.reduce((sum, step) => sum + step.probability, 0), 0);
      const link = (end) => (step) =>
        button(
          [tokens[step[end]].map((one) => token(one)), h("small", {}, odds(step))],
          () => moveTo(tokens[step[end]]),
          "chip",
        );
      const group = (title, ...chips) =>
        h(".field", {}, h("span", {}, title), h(".chips", {}, chips));
      const others =
        total > out.length &&
        h(
          "span.remainder.hint",
          {},
          `and ${counted(total - out.length, "other")}, with ${percent(rest)}`,
        );
      return [
        drawing,
        h(
          ".row.top",
          {},
          out.length > 0 && group("Leads to", out.map(link("target")), others),
          into.length > 0 && group("Comes most often from", into.map(link("source"))),
        ),
        hint(
          `Only the likeliest ${k > 1 ? `${k} steps` : "step"} from each state ${k > 1 ? "are" : "is"} drawn. `,
          "Click a state to move there. <s> is the start of a sentence, and </s> its end.",
        ),
      ];
    });
    const followers = listing({
      path: "followers",
      key: "followers",
      noun: "follower",
      columns: ["token", "count", "probability"],
      k: 10,
      request: () => (centre ? { tokens: centre } : h("div")),
      draw: (rows, { tokens }) =>
        bars(
          rows.map((one) => ({
            label: token(one.token),
            share: one.probability / rows[0].probability,
            value: odds(one),
            onclick: () => moveTo([...tokens.slice(1), one.token]),
          })),
        ),
      none: () => empty("Nothing follows it"),
    });
    const changed = settled(graph.update, 350);
    const box = input(memo, "state", changed, {
      className: "prose",
      placeholder: "The start of a sentence",
    });
    const controls = row(
      back,
      field("State", box),
      slider("Branches", memo, "k", changed, { min: 1, max: 6 }),
      slider("Depth", memo, "depth", changed, { min: 1, max: 3 }),
    );
    return [card(null, controls, graph), card("All that follows it", followers)];
  },
};
