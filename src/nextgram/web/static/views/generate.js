import { h, settled, updateOutlets } from "../dom.js";
import { models } from "../models.js";
import { outlet } from "../outlet.js";
import {
  button,
  card,
  copyButton,
  empty,
  field,
  hint,
  input,
  row,
  slider,
  tabs,
} from "../parts.js";
import { opener } from "../passage.js";
import { counted, listed, marked, percent } from "../text.js";
import { steps } from "./steps.js";

const NO_CUT = 51;
const ORDERS = { chars: [2, 4, 6, 9], phonemes: [2, 4, 6, 9] };

const newSeed = () => String(Math.floor(Math.random() * 1e6));

const optionsOf = ({ prompt, temperature, topK, topP }) => ({
  prompt,
  temperature,
  top_k: topK === NO_CUT ? null : topK,
  top_p: topP === 1 ? null : topP,
});

/** The seed is what keeps the texts the same until they are asked for anew. */
function seedControls(memo, changed) {
  memo.seed ??= newSeed();
  const box = input(memo, "seed", settled(changed), { inputMode: "numeric" });
  const again = () => {
    box.value = memo.seed = newSeed();
    changed();
  };
  return [button("Write again", again, "primary"), h(".seed", {}, field("Seed", box))];
}

const seedOf = (memo) => memo.seed.trim() || null;
const findsCopies = () => models.card.has_text && models.card.tokenizer !== "phonemes";

/** A text with the stretches marked that the model copied. The prompt is not its doing. */
async function withCopies(ask, text, prompt) {
  const squeezed = (one) => one.toLowerCase().replace(/\s/g, "");
  let cut = 0;
  while (cut < text.length && squeezed(text.slice(0, cut)).length < squeezed(prompt).length) cut++;
  const [given, written, reading] = [text.slice(0, cut), text.slice(cut), models.asWords];
  const overlaps = findsCopies()
    ? (await ask("overlaps", { ...reading, text: written })).overlaps
    : [];
  const mark = (piece, overlap) => {
    const kind = overlaps.indexOf(overlap) % 2 ? "mark.copied.other" : "mark.copied";
    return h(kind, opener(overlap, reading), piece);
  };
  const pieces = [given && h("span.given", {}, given), marked(written, overlaps, mark)];
  return { shown: h("p.prose", { dir: "auto" }, pieces), overlaps };
}

const legend = () =>
  findsCopies() &&
  hint(
    h("mark.copied", {}, "Marked"),
    " stretches of six tokens or more stand word for word in the text. Where the colour changes, another begins. Click one for its passage.",
  );

function write({ memo }) {
  const written = outlet(async (ask) => {
    const { count, sentences, prompt } = memo;
    const request = { count, sentences, seed: seedOf(memo), include: listed(memo.include) };
    const { texts } = await ask("generate", { ...optionsOf(memo), ...request });
    const samples = await Promise.all(texts.map((text) => withCopies(ask, text, prompt)));
    const sample = ({ shown }, at) =>
      h(
        ".sample",
        {},
        shown,
        copyButton("Copy", () => texts[at], "link"),
      );
    const copyAll = count > 1 && copyButton("Copy all", () => texts.join("\n\n"));
    return [h(".samples", {}, samples.map(sample)), h(".row.apart.middle", {}, legend(), copyAll)];
  });
  const changed = settled(written.update);
  const controls = row(
    seedControls(memo, written.update),
    field(
      "Words to include",
      input(memo, "include", changed, { placeholder: "With commas between" }),
    ),
    slider("Texts", memo, "count", changed, { min: 1, max: 20 }),
    slider("Sentences", memo, "sentences", changed, { min: 1, max: 10 }),
  );
  return { element: card(null, controls, written) };
}

function compare({ memo }) {
  const column = (order) => {
    const written = outlet(async (ask) => {
      const request = { ...optionsOf(memo), order, seed: seedOf(memo), words: 50, novel: false };
      const { texts } = await ask("generate", request);
      const { shown, overlaps } = await withCopies(ask, texts[0], request.prompt);
      const longest = Math.max(0, ...overlaps.map((one) => one.tokens));
      const summary = longest ? `Longest copy: ${counted(longest, "token")}` : "Nothing copied";
      const copy = copyButton("Copy", () => texts[0], "link");
      return [shown, h(".extent.summary", {}, findsCopies() && hint(summary), copy)];
    });
    const reach = order > 1 ? `looks back ${counted(order - 1, "token")}` : "looks back at nothing";
    return card([`Order ${order} `, h("small", {}, reach)], written);
  };
  const columns = outlet(async () => {
    const { has_text, tokenizer } = models.card;
    const advice = "A saved model has only its own order. Add a text to compare them.";
    if (!has_text) return card(null, empty("Other orders need the text itself", advice));
    return [h(".orders", {}, (ORDERS[tokenizer] ?? [1, 2, 3, 5]).map(column)), legend()];
  });
  return { element: [row(seedControls(memo, columns.update)), columns] };
}

export default {
  title: "Generate",
  lead: "The model looks at the last few tokens, lists what came next in its text, and draws one by chance.",
  icon: "M4 6h16M4 12h10M4 18h5m10-3v6m-3-3h6",
  memo: { prompt: "", temperature: 1, topK: NO_CUT, topP: 1, sentences: 2, count: 3, include: "" },

  show(context) {
    const { memo } = context;
    let mode;
    const open = (make) => () => {
      mode?.interrupt?.();
      return (mode = make(context, () => optionsOf(memo))).element;
    };
    const update = settled(() => updateOutlets(page));
    const changed = () => {
      mode.interrupt?.();
      update();
    };
    const controls = card(
      null,
      h(
        ".row.settings",
        {},
        field(
          "Prompt",
          input(memo, "prompt", changed, {
            className: "prose",
            placeholder: "Begin a sentence, if you like",
          }),
        ),
        slider("Temperature", memo, "temperature", changed, {
          min: 0,
          max: 2,
          step: 0.1,
          show: (value) => value.toFixed(1),
        }),
        slider("Top k", memo, "topK", changed, {
          min: 1,
          max: NO_CUT,
          show: (k) => (k === NO_CUT ? "all" : String(k)),
        }),
        slider("Top p", memo, "topP", changed, { min: 0.05, max: 1, step: 0.05, show: percent }),
      ),
    );
    const [modes, page] = tabs("Mode", memo, {
      steps: ["Step by step", open(steps)],
      write: ["Write", open(write)],
      compare: ["Compare orders", open(compare)],
    });
    return [modes, controls, page];
  },
};
