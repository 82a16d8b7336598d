import { call, inSession } from "../api.js";
import { h, svg } from "../dom.js";
import { button, card, empty, hint, outlet } from "../parts.js";
import { counted, percent } from "../text.js";

const KEYS = ["f", "d"];
const MOST_PRESSES = 1000;
const RECENT = 20;

function curve(rounds) {
  const x = (at) => (100 * at) / Math.max(rounds.length - 1, 30);
  const points = rounds.map((round, at) => `${x(at)},${100 - 100 * round.hit_rate}`).join(" ");
  const frame = {
    viewBox: "0 0 100 100",
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": "The running hit rate",
  };
  const drawing = svg("svg", frame, svg("path", { d: "M0 50h100" }), svg("polyline", { points }));
  return h(
    ".curve",
    {},
    h(
      ".ticks",
      {},
      ["100%", "chance", "0%"].map((label) => h("span", {}, label)),
    ),
    drawing,
  );
}

export default {
  title: "Oracle",
  lead: "Press two keys as randomly as you can. The oracle guesses each press from those before it, and people have habits.",
  icon: "M2 12s4-7 10-7 10 7 10 7-4 7-10 7S2 12 2 12zm13 0a3 3 0 1 1-6 0 3 3 0 0 1 6 0z",
  needs: "nothing",
  memo: () => ({ presses: [] }),

  show({ memo, left }) {
    const score = outlet(async () => {
      const presses = [...memo.presses];
      if (!presses.length)
        return empty("No presses yet", "A coin would hold the oracle to 50%. Can you?");
      const { rounds } = await inSession((session) =>
        call("oracle", { presses, symbols: KEYS, session }),
      );
      const hits = rounds.filter((round) => round.hit).length;
      const tile = (round, at) =>
        h(
          round.hit ? "li.hit" : "li",
          { title: round.hit ? "Guessed" : "Missed" },
          presses.slice(-RECENT)[at],
        );
      return [
        h(
          "p.rate",
          { role: "status" },
          h("strong", {}, percent(rounds.at(-1).hit_rate)),
          ` guessed: ${hits} of ${rounds.length}`,
        ),
        curve(rounds),
        h("ol.presses", {}, rounds.slice(-RECENT).map(tile)),
        hint(
          presses.length < MOST_PRESSES
            ? "Your latest presses. The filled ones were guessed."
            : `The game ends after ${counted(MOST_PRESSES, "round")}.`,
        ),
      ];
    });
    function press(key) {
      if (memo.presses.length >= MOST_PRESSES) return;
      memo.presses.push(key);
      pads[KEYS.indexOf(key)].animate({ translate: ["0 4px", "0 0"] }, 150);
      score.update();
    }
    const pads = KEYS.map((key) => button(key.toUpperCase(), () => press(key), "pad"));
    const onKey = (event) => {
      const key = event.key.toLowerCase();
      const isPlain = !(event.repeat || event.ctrlKey || event.metaKey || event.altKey);
      if (isPlain && KEYS.includes(key) && !document.querySelector("dialog")) press(key);
    };
    addEventListener("keydown", onKey, { signal: left });
    const restart = () => {
      memo.presses = [];
      score.update();
    };
    return h(
      ".columns.game",
      {},
      card(
        "Your move",
        h(".pads", {}, pads.toReversed()),
        hint("Tap, or press ", h("kbd", {}, "D"), " and ", h("kbd", {}, "F"), " on your keyboard."),
        h(".row.foot", {}, button("New game", restart)),
      ),
      card("The oracle's hit rate", score),
    );
  },
};
