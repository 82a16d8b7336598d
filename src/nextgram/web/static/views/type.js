import { endSession, inSession } from "../api.js";
import { h, put, settled } from "../dom.js";
import { bars, button, card, empty, field, hint, input, outlet, problem } from "../parts.js";
import { percent } from "../text.js";
import { exampleSentence } from "./examples.js";

function keyboard({ ask, memo }) {
  let offered = null; // Null while the suggestions are for an earlier text.
  const status = h("div", { role: "status" });
  const setText = (text, rest = "") => {
    box.value = memo.typed = text + rest;
    box.focus();
    box.setSelectionRange(text.length, text.length);
    refresh();
  };
  const accept = (suggestion) => setText(suggestion.text, box.value.slice(box.selectionStart));
  const keys = outlet(async (isLatest) => {
    const text = box.value.slice(0, box.selectionStart);
    const { suggestions } = await inSession((session) => ask("suggest", { text, k: 4, session }));
    if (isLatest()) offered = suggestions;
    if (!suggestions.length) return hint("No word that the model knows begins like that.");
    const key = (one) =>
      h(
        "button.key",
        { onclick: () => offered && accept(one) },
        h("span", {}, one.token),
        h("small", {}, percent(one.probability)),
      );
    return h(".keys", {}, suggestions.map(key));
  });
  function refresh() {
    offered = null;
    keys.update();
  }
  // The right arrow does nothing else at the end of a text, and Tab stays free to move on.
  const onkeydown = (event) => {
    if (event.key !== "ArrowRight" || box.selectionStart < box.value.length || !offered?.length)
      return;
    event.preventDefault();
    accept(offered[0]);
  };
  const onkeyup = (event) =>
    /^(Arrow|Home|End)/.test(event.key) && box.selectionStart < box.value.length && refresh();
  const box = input(memo, "typed", refresh, {
    rows: 5,
    maxLength: 50_000,
    className: "prose",
    placeholder: "Start typing…",
    onkeydown,
    onkeyup,
    onclick: refresh,
  });
  const report = (action, done) => () =>
    action()
      .then(
        () => put(status, hint(done)),
        (error) => put(status, problem(error)),
      )
      .then(refresh);
  const learn = () => inSession((session) => ask("learn", { text: box.value, session }));
  return card(
    "Suggestions",
    field("Your text", box),
    keys,
    hint("Click a word, or press ", h("kbd", {}, "→"), " for the first one."),
    h(
      ".row.foot",
      {},
      button("Learn my words", report(learn, "Learned. Only you get these suggestions.")),
      button("Forget them", report(endSession, "Forgotten.")),
    ),
    status,
  );
}

function blanks(context) {
  const { ask, memo } = context;
  const fillings = outlet(async () => {
    if (memo.gappy === undefined) {
      const words = (await exampleSentence(context)).split(" ");
      box.value = memo.gappy ??= words.with(words.length >> 1, "___").join(" ");
    }
    if (!memo.gappy.includes("___"))
      return empty("No blank to fill", "Type three underscores, ___, where a word is missing.");
    const { suggestions } = await ask("fill", { text: memo.gappy, k: 6 });
    if (!suggestions.length) return empty("No word fits there");
    const result = h("p.prose.story", { dir: "auto" }, suggestions[0].text);
    const bar = (one) => ({
      label: one.token,
      share: one.probability / suggestions[0].probability,
      value: percent(one.probability),
      onclick: () => put(result, one.text),
    });
    return [bars(suggestions.map(bar)), result];
  });
  const box = input(memo, "gappy", settled(fillings.update), { rows: 2, className: "prose" });
  return card("Fill in the blank", field("A sentence with ___", box), fillings);
}

export default {
  title: "Type",
  lead: "This is how a phone's keyboard guesses your next word. A blank is guessed from the words on both sides.",
  icon: "M4 6h16a1 1 0 0 1 1 1v10a1 1 0 0 1-1 1H4a1 1 0 0 1-1-1V7a1 1 0 0 1 1-1zm3 4h.01M12 10h.01M17 10h.01M8 14h8",
  needs: "words",
  show: (context) => h(".columns", {}, keyboard(context), blanks(context)),
};
