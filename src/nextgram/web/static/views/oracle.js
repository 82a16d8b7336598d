import { call, offer } from "../api.js";
import { h, svg } from "../dom.js";
import { offerUndo } from "../notices.js";
import { outlet } from "../outlet.js";
import { button, card, empty, hint } from "../parts.js";
import { inSession } from "../session.js";
import { counted, percent } from "../text.js";

const KEYS = ["f", "d"];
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
  memo: { presses: [] },

  show({ memo, left }) {
    const score = outlet(async () => {
      const presses = memo.presses;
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
          presses.length < offer.limits.presses
            ? `Your latest ${Math.min(presses.length, RECENT)} of ${presses.length}. The filled ones were guessed.`
            : `The game ends after ${counted(offer.limits.presses, "round")}.`,
        ),
      ];
    });
    function press(key) {
      if (memo.presses.length >= offer.limits.presses) return;
      setPresses([...memo.presses, key]);
      pads[KEYS.indexOf(key)].animate({ translate: ["0 4px", "0 0"] }, 150);
    }
    // A second finger on the screen makes no click, so a press counts as it goes down.
    const pad = (key) => {
      const onpointerdown = (event) => event.button === 0 && press(key);
      const onclick = (event) => event.detail === 0 && press(key); // From the keyboard.
      return h("button.pad", { onpointerdown, onclick }, key.toUpperCase());
    };
    const pads = KEYS.map(pad);
    const onKey = (event) => {
      if (event.target.type === "password" || document.querySelector("dialog")) return;
      const key = event.key.toLowerCase();
      const isPlain = !(event.repeat || event.ctrlKey || event.metaKey || event.altKey);
      if (isPlain && KEYS.includes(key)) press(key);
    };
    addEventListener("keydown", onKey, { signal: left });
    const setPresses = (presses) => {
      memo.presses = presses;
      score.update();
    };
    const restart = () => {
      const { presses } = memo;
      setPresses([]);
      if (presses.length) offerUndo("A new game has begun.", () => setPresses(presses));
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
