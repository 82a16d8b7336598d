import { chart } from "../chart.js";
import { h, settled } from "../dom.js";
import { button, card, field, hint, input, outlet, slider } from "../parts.js";
import { percent } from "../text.js";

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
  memo: () => ({ state: "", k: 3, depth: 2 }),

  show({ ask, memo, card: model }) {
    if (memo.tokenizer !== model.tokenizer)
      Object.assign(memo, { tokenizer: model.tokenizer, state: "" });

    async function moveTo(state) {
      const hadFocus = graph.contains(document.activeElement);
      box.value = memo.state = state;
      await graph.update();
      if (hadFocus) graph.querySelector("button")?.focus({ preventScroll: true });
    }

    const graph = outlet(async () => {
      const { state, transitions, spec } = await ask("graph", {
        state: memo.state,
        k: memo.k,
        depth: memo.depth,
      });
      const drawing = await chart(spec, {
        pick: (datum) => "state" in datum && moveTo(datum.state),
      });
      requestAnimationFrame(() => bringIntoView(drawing, state));
      const neighbours = (title, own, other) => {
        const link = (step) =>
          button(
            [step[other].trim() || "␣", h("small", {}, percent(step.probability))],
            () => moveTo(step[other]),
            "chip",
          );
        const links = transitions.filter((step) => step[own] === state).map(link);
        return links.length > 0 && h(".field", {}, h("span", {}, title), h(".chips", {}, links));
      };
      return [
        drawing,
        h(
          ".row.top",
          {},
          neighbours("Leads to", "source", "target"),
          neighbours("Comes from", "target", "source"),
        ),
        hint("Click a state to move there. <s> is the start of a sentence, and </s> its end."),
      ];
    });
    const changed = settled(graph.update, 350);
    const box = input(memo, "state", changed, {
      className: "prose",
      placeholder: "The start of a sentence",
    });
    const controls = h(
      ".row.settings",
      {},
      field("State", box),
      slider("Branches", memo, "k", changed, { min: 1, max: 6 }),
      slider("Depth", memo, "depth", changed, { min: 1, max: 3 }),
    );
    return card(null, controls, graph);
  },
};
