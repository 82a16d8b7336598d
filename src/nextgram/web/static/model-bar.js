// The strip above every view: which text, which tokens, which order.

import { openAddText, TOKENIZERS } from "./add-text.js";
import { send } from "./api.js";
import { h, icon, put } from "./dom.js";
import { models } from "./models.js";
import { button, notes, problem, segments, select } from "./parts.js";
import { counted, number } from "./text.js";

const MAX_ORDER = 12;
const bar = document.getElementById("model");
const status = h(".status", { role: "status" });

/** Do something slow to the model; if it fails, the controls go back to what holds. */
export async function attempt(doing, action) {
  put(status, h("span.working", {}, doing));
  bar.ariaBusy = true;
  const failure = await action().then(
    () => null,
    (error) => error,
  );
  bar.ariaBusy = false;
  showModelBar();
  if (failure) put(status, problem(failure));
}

export const retrain = (changes) => attempt("Training…", () => models.change(changes));

async function download() {
  const file = await (await send("download", models.choice)).blob();
  const link = h("a", { href: URL.createObjectURL(file), download: `${models.card.name}.ngram` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function orderControl({ order, has_text }) {
  const step = (by, label, sign) => {
    const isStuck = !has_text || order + by < 1 || (by > 0 && order >= MAX_ORDER);
    const onclick = () => isStuck || retrain({ order: Math.min(order + by, MAX_ORDER) });
    return h("button", { onclick, "aria-label": label, "aria-disabled": isStuck }, sign);
  };
  const value = h("output", { "aria-label": "Order" }, order);
  return h(
    ".stepper",
    {},
    step(-1, "Lower the order", "−"),
    value,
    step(1, "Raise the order", "+"),
  );
}

function tokenControl({ tokenizer, has_text }) {
  const first = models.original.tokenizer;
  const known = TOKENIZERS.find(([name]) => name === first);
  const options = has_text ? [...TOKENIZERS] : [];
  if (!has_text || !known) options.unshift(known ?? [first, first]);
  const memo = { tokenizer };
  const changed = () => retrain({ tokenizer: memo.tokenizer === first ? null : memo.tokenizer });
  return segments("Tokens", memo, "tokenizer", changed, options);
}

function facts(card) {
  const ngrams = card.ngrams.reduce((sum, count) => sum + count);
  const sizes = [
    card.tokens && counted(card.tokens, "token"),
    `${number(card.vocabulary)} distinct`,
    counted(ngrams, "n-gram"),
    !card.has_text && "a saved model, so its order and tokens are fixed",
  ];
  return [h("span", {}, sizes.filter(Boolean).join(" · ")), notes(models.original.notes)];
}

export function showModelBar() {
  const { card } = models;
  const controls = () => [...bar.querySelectorAll("button, select, input")];
  const focused = controls().indexOf(document.activeElement);
  const memo = { id: card.id };
  const choose = () => attempt("Loading…", () => models.choose({ model: memo.id }));
  const labelled = (label, control) => h(".field", {}, h("span", {}, label), control);
  const tool = (label, path, onclick) =>
    h("button.square", { onclick, title: label, "aria-label": label }, icon(path));
  put(
    bar,
    h(
      ".controls",
      {},
      h(
        ".source",
        {},
        select(
          "Text",
          memo,
          "id",
          choose,
          models.all.map(({ id, name }) => [id, name]),
        ),
        button([icon("M12 5v14M5 12h14"), "Add text"], () => openAddText()),
        card.has_text &&
          tool("Download the model", "M12 4v11m-5-4 5 5 5-5M5 20h14", () =>
            attempt("Saving…", download),
          ),
        models.own.includes(models.original) &&
          tool("Remove this text", "M4 7h16M10 4h4M6 7l1 13h10l1-13", () =>
            attempt("Removing…", () => models.remove()),
          ),
      ),
      labelled("Tokens", tokenControl(card)),
      labelled("Order", orderControl(card)),
    ),
    put(status, facts(card)),
  );
  controls()[focused]?.focus();
}
