import { h, settled } from "../dom.js";
import {
  button,
  card,
  empty,
  field,
  hint,
  input,
  notes,
  outlet,
  row,
  slider,
  tabs,
} from "../parts.js";
import { counted, marked, percent } from "../text.js";
import { steps } from "./steps.js";

const NO_CUT = 51;
const ORDERS = { chars: [2, 4, 6, 9], phonemes: [2, 4, 6, 9] };

const optionsOf = ({ prompt, temperature, topK, topP }) => ({
  prompt,
  temperature,
  top_k: topK === NO_CUT ? null : topK,
  top_p: topP === 1 ? null : topP,
});

/** A text with its copied stretches marked, and how many there are. */
async function withCopies({ ask, asWords, card }, text) {
  if (!card.has_text || card.tokenizer === "phonemes") return { shown: text };
  const { overlaps } = await ask("overlaps", { ...asWords, text });
  const mark = (piece, { document, line }) =>
    h("mark.copied", { title: `From ${document}, line ${line}` }, piece);
  return { shown: marked(text, overlaps, mark), overlaps };
}

const legend = (card) =>
  card.has_text &&
  card.tokenizer !== "phonemes" &&
  hint(
    h("mark.copied", {}, "Marked"),
    " stretches of six tokens or more stand word for word in the text.",
  );

function write(context) {
  const { ask, memo } = context;
  const written = outlet(async () => {
    const found = await ask("generate", {
      ...optionsOf(memo),
      count: 3,
      sentences: memo.sentences,
    });
    const texts = await Promise.all(found.texts.map((text) => withCopies(context, text)));
    return [
      h(
        ".samples",
        {},
        texts.map(({ shown }) => h("p.prose", { dir: "auto" }, shown)),
      ),
      notes(found.notes),
      legend(context.card),
    ];
  });
  const length = slider("Sentences", memo, "sentences", settled(written.update), {
    min: 1,
    max: 10,
  });
  return {
    element: card(null, row(button("Write again", written.update, "primary"), length), written),
    update: written.update,
  };
}

function compare(context) {
  const { ask, memo, card: model } = context;
  if (!model.has_text) {
    return {
      element: card(
        null,
        empty(
          "Other orders need the text itself",
          "A saved model has only its own order. Add a text to compare them.",
        ),
      ),
    };
  }
  const columns = (ORDERS[model.tokenizer] ?? [1, 2, 3, 5]).map((order) => {
    const written = outlet(async () => {
      const { texts } = await ask("generate", {
        ...optionsOf(memo),
        order,
        words: 50,
        novel: false,
      });
      const { shown, overlaps } = await withCopies(context, texts[0]);
      const longest = overlaps?.length && Math.max(...overlaps.map((one) => one.tokens));
      const summary = longest ? `Longest copy: ${counted(longest, "token")}` : "Nothing copied";
      return [h("p.prose", { dir: "auto" }, shown), overlaps && h("p.hint.summary", {}, summary)];
    });
    const reach = order > 1 ? `looks back ${counted(order - 1, "token")}` : "looks back at nothing";
    return { written, element: card([`Order ${order} `, h("small", {}, reach)], written) };
  });
  const update = () => columns.forEach(({ written }) => written.update());
  const element = [
    h(
      ".orders",
      {},
      columns.map((column) => column.element),
    ),
    h(".row.middle", {}, button("Write again", update, "primary"), legend(model)),
  ];
  return { element, update };
}

export default {
  title: "Generate",
  lead: "The model looks at the last few tokens, lists what came next in its text, and draws one by chance.",
  icon: "M4 6h16M4 12h10M4 18h5m10-3v6m-3-3h6",
  memo: () => ({ prompt: "", temperature: 1, topK: NO_CUT, topP: 1, sentences: 2 }),

  show(context) {
    const { memo } = context;
    let mode;
    const open = (make) => () => (mode = make(context, () => optionsOf(memo))).element;
    const changed = settled(() => mode.update?.());
    const controls = card(
      null,
      h(
        ".row.settings",
        {},
        field(
          "Prompt",
          input(memo, "prompt", changed, {
            className: "prose",
            placeholder: "Begin a sentence, or leave it to the model",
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
