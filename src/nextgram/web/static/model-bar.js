// The strip above every view: which text, which tokens, which order.

import { openAddText, TOKENIZERS } from "./add-text.js";
import { offer, send } from "./api.js";
import { h, icon, put, saveAs } from "./dom.js";
import { keyOf, models } from "./models.js";
import { dismiss, notify, offerUndo } from "./notices.js";
import { button, notes, segments, select } from "./parts.js";
import { counted, number } from "./text.js";
import { sentence } from "./wording.js";

const bar = document.getElementById("model");
const status = h(".status", { role: "status" });
let attempts = 0;

/** Do something slow to the model; if it fails, the controls go back to what holds. */
async function attempt(doing, action) {
  dismiss("failure");
  put(status, h("span.working", {}, doing));
  bar.ariaBusy = ++attempts > 0;
  try {
    await action();
  } catch (error) {
    if (error.lost) offerAgain(error.lost);
    else if (!error.isOutage) notify("failure", sentence(error.message));
  }
  bar.ariaBusy = --attempts > 0;
  if (!attempts) showModelBar();
}

export const retrain = (changes) => attempt("Training…", () => models.change(changes));

/** The order and tokens stay as they are, unless this text is too much for them. */
function switchTo(key) {
  return attempt("Loading…", async () => {
    try {
      await models.change({ key });
    } catch (error) {
      if (![413, 422].includes(error.status)) throw error;
      await models.change({ key, order: null, tokenizer: null });
      notify("failure", `${sentence(error.message)} It is shown as it was first trained.`);
    }
  });
}

const remove = (text) =>
  attempt("Removing…", async () => {
    const undo = await models.remove(text);
    dismiss("lost");
    offerUndo(`Removed “${text.name}”.`, () => attempt("Training…", undo));
  });

/** A text is not sent unasked, since another server may be at this address now. */
export function offerAgain(text, cause = "The server was restarted, or had to make room") {
  const again = () => attempt("Training…", () => models.addAgain(text).then(() => dismiss("lost")));
  notify(
    "lost",
    `${cause}, so “${text.name}” is now only in this browser. Until you add it again, this is “${models.card.name}”.`,
    button("Add it again", again, "primary"),
    button("Remove it", () => remove(text)),
  );
}

async function download() {
  saveAs(`${models.card.name}.ngram`, await (await send("download", models.choice)).blob());
}

function orderControl({ order, has_text }) {
  const value = h("output", { "aria-label": "Order" }, order);
  const step = (by, label, sign) => {
    const isStuck = () => !has_text || order + by < 1 || (by > 0 && order >= offer.limits.order);
    const onclick = () => {
      if (isStuck()) return;
      put(value, (order = Math.min(order + by, offer.limits.order)));
      retrain({ order });
    };
    return h("button", { onclick, "aria-label": label, "aria-disabled": isStuck() }, sign);
  };
  const [lower, raise] = [step(-1, "Lower the order", "−"), step(1, "Raise the order", "+")];
  return h(".stepper", {}, lower, value, raise);
}

function tokenControl({ tokenizer, has_text }) {
  const first = models.original.tokenizer;
  const known = TOKENIZERS.find(([name]) => name === first);
  const options = has_text ? [...TOKENIZERS] : [];
  if (!has_text || !known) options.unshift(known ?? [first, first]);
  const memo = { tokenizer };
  const changed = () =>
    retrain({ tokenizer: !known && memo.tokenizer === first ? null : memo.tokenizer });
  return segments("Tokens", memo, "tokenizer", changed, options);
}

function facts(card) {
  const ngrams = card.ngrams.reduce((sum, count) => sum + count);
  const sizes = [
    card.tokens && counted(card.tokens, "token"),
    `${number(card.distinct)} distinct`,
    counted(ngrams, "n-gram"),
    !card.has_text && "a saved model, so its order and tokens are fixed",
  ];
  // One line of the notes shows, so that they leave room for the view.
  const preview = h("span", {}, `: ${sentence(card.notes[0] ?? "")}`);
  const summary = h("summary", {}, counted(card.notes.length, "note"), preview);
  const remarks = card.notes.length > 0 && h("details", {}, summary, notes(card.notes));
  return [h("span", {}, sizes.filter(Boolean).join(" · ")), remarks];
}

export function showModelBar() {
  const { card, original } = models;
  const controls = () => [...bar.querySelectorAll("button, select, input")];
  const focused = controls().indexOf(document.activeElement);
  const memo = { key: keyOf(original) };
  const names = models.all.map((one) => [keyOf(one), one.name]);
  const labelled = (label, control) => h(".field", {}, h("span", {}, label), control);
  const tool = (label, path, onclick) =>
    h("button.square", { onclick, title: label, "aria-label": label }, icon(path));
  const source = [
    select("Text", memo, "key", () => switchTo(memo.key), names),
    button([icon("M12 5v14M5 12h14"), "Add text"], () => openAddText()),
    card.has_text &&
      tool("Download the model", "M12 4v11m-5-4 5 5 5-5M5 20h14", () =>
        attempt("Saving…", download),
      ),
    original.key &&
      tool(
        "Remove this text",
        "M4 7h16M10 4h4M6 7l1 13h10l1-13",
        () => attempts || remove(original),
      ),
  ];
  put(
    bar,
    h(
      ".controls",
      {},
      h(".source", {}, source),
      labelled("Tokens", tokenControl(card)),
      labelled("Order", orderControl(card)),
    ),
    put(status, facts(card)),
  );
  controls()[focused]?.focus();
}
