// The dialog that takes pasted text and files. Files may be dropped anywhere on the page.

import { offer } from "./api.js";
import { h, put } from "./dom.js";
import { models } from "./models.js";
import {
  button,
  field,
  hint,
  input,
  notes,
  problem,
  row,
  segments,
  select,
  slider,
  toggle,
} from "./parts.js";
import { texts } from "./store.js";

export const TOKENIZERS = [
  ["words", "Words"],
  ["chars", "Characters"],
  ["phonemes", "Phonemes"],
];
const HEADERS = [
  ["", "Automatic"],
  ["true", "Column names"],
  ["false", "Data"],
];
const BLANK = {
  name: "",
  text: "",
  files: [],
  column: "",
  date: "",
  where: "",
  header: "",
  read_as: "",
};

/** What the dialog holds. It stays, through Esc, Cancel and reloads, until it is trained on. */
let draft = { ...BLANK, ...(await texts.get("draft")) };
let addFiles = null; // Set while the dialog is open.

const keep = () => texts.put("draft", draft);

function checkSize(size) {
  const most = offer.limits.corpus_bytes;
  if (size > most) throw new Error(`there is more text than the limit, ${most / 1e6} MB`);
}

function read(file) {
  checkSize(file.size);
  return new Promise((resolve, reject) => {
    const [reader, { name, size }] = [new FileReader(), file];
    reader.onload = () =>
      resolve({ name, size, base64: reader.result.split(",")[1] ?? "", encoding: "" });
    reader.onerror = () =>
      reject(new Error(`cannot read ${name}; if it is a folder, drop the files in it`));
    reader.readAsDataURL(file);
  });
}

function conditionOf(where) {
  const [, column, value] = where.match(/^([^=]+)=(.*)$/) ?? [];
  if (!column) throw new Error("“Only rows where” takes a column and a value, as in author=Ann");
  return { [column.trim()]: [value.trim()] };
}

function requestOf({ text, files, name, column, date, where, header, ...rest }) {
  if (!text.trim() && !files.length) throw new Error("paste some text or choose a file first");
  checkSize(files.reduce((sum, file) => sum + file.size, new Blob([text]).size));
  const firstWords = Array.from(text.trim().slice(0, 60).split("\n")[0]).slice(0, 24).join("");
  const stem = files[0]?.name.replace(/(?!^)(\.\w+){1,2}$/, "") ?? firstWords;
  return {
    name: name.trim() || (files.length > 1 ? `${stem} and ${files.length - 1} more` : stem),
    text: text.trim() && text,
    files: files.map(({ name, base64, encoding }) => ({
      name,
      base64,
      encoding: encoding || null,
    })),
    column: column.trim() || null,
    date: date.trim() || null,
    where: where.trim() ? conditionOf(where) : null,
    header: header ? header === "true" : null,
    read_as: rest.read_as || null,
    split: rest.isList ? "lines" : undefined,
    lowercase: rest.lowercase,
    keep_licence: rest.keep_licence,
  };
}

const automatic = (names) => [["", "Automatic"], ...names.map((name) => [name, name])];

/** The list of chosen files, each with its own encoding. */
function fileList(status) {
  const list = h("ul.files");
  const show = (files) => {
    draft.files = files;
    put(list, files.map(item));
  };
  const change = (files) => {
    show(files);
    keep();
  };
  const item = (file) => {
    const onclick = () => change(draft.files.filter((other) => other !== file));
    const encoding = select("Encoding", file, "encoding", keep, automatic(offer.encodings));
    encoding.lastChild.ariaLabel = `Encoding of ${file.name}`;
    const remove = { type: "button", onclick, "aria-label": `Remove ${file.name}` };
    return h("li", {}, h("span", {}, file.name), encoding, h("button.quiet.square", remove, "×"));
  };
  list.add = async (chosen) => {
    const results = await Promise.allSettled(chosen.map(async (file) => read(file)));
    const files = results.filter((one) => one.value).map((one) => one.value);
    const [names, before] = [new Set(files.map((file) => file.name)), draft.files];
    const isNew = (file) => !files.some((one) => one.base64 === file.base64);
    const replaced = before.filter((file) => names.has(file.name) && isNew(file));
    change([...before.filter((file) => !names.has(file.name)), ...files]);
    put(
      status,
      results.map(
        (one, at) => one.reason && problem(new Error(`${chosen[at].name}: ${one.reason.message}`)),
      ),
      notes(replaced.map(({ name }) => `${name} takes the place of the earlier file of that name`)),
    );
  };
  show(draft.files);
  return list;
}

function moreOptions() {
  const text = (label, key, placeholder) => field(label, input(draft, key, keep, { placeholder }));
  return h(
    "details",
    {},
    h("summary", {}, "Name, tables and formats"),
    row(text("Name", "name"), select("Read as", draft, "read_as", keep, automatic(offer.formats))),
    row(text("Text column", "column", "Automatic"), text("Date column", "date", "Automatic")),
    row(
      select("First row", draft, "header", keep, HEADERS),
      text("Only rows where", "where", "author=Ann"),
    ),
    row(
      toggle("Ignore letter case", draft, "lowercase", keep),
      toggle("Keep licences", draft, "keep_licence", keep),
    ),
  );
}

async function train(settings, signal) {
  const [request, before] = [{ ...requestOf(draft), ...settings }, models.card];
  const card = await models.add(request, { signal });
  draft = { ...BLANK };
  keep();
  // Only what was changed here is carried over to other texts.
  const isChanged = ([name, value]) =>
    card.has_text && (value !== before[name] || models.wanted[name]);
  await models.change({
    key: card.key,
    ...Object.fromEntries(Object.entries(settings).filter(isChanged)),
  });
}

export function openAddText(dropped = []) {
  if (addFiles) return addFiles(dropped);
  const { order, tokenizer } = models.card;
  const settings = {
    order: Math.min(order, offer.limits.order),
    tokenizer: TOKENIZERS.some(([name]) => name === tokenizer) ? tokenizer : "words",
  };
  const [status, closed] = [h(".stack", { role: "status" }), new AbortController()];
  const [files, more, submit] = [fileList(status), moreOptions(), h("button.primary", {}, "Train")];
  let reading = null;
  addFiles = (chosen) => (reading = Promise.resolve(reading).then(() => files.add(chosen)));
  if (dropped.length) addFiles(dropped);

  const picker = h("input.unseen", { type: "file", multiple: true });
  picker.onchange = () => {
    addFiles([...picker.files]);
    picker.value = ""; // Or choosing the same file again would be no change.
  };
  const onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = fields.inert = true; // What was typed now would not be trained on.
    await reading;
    put(status, h("span.working", {}, "Training…"));
    try {
      await train(settings, closed.signal);
      dialog.close();
    } catch (error) {
      put(status, problem(error));
      more.open ||= error.options?.some((name) => name in BLANK && name !== "text");
      submit.disabled = fields.inert = false;
    }
  };
  const onclose = () => {
    closed.abort();
    addFiles = null;
    dialog.remove();
  };
  const fields = h(
    ".stack.fields",
    {},
    field("Paste it here", input(draft, "text", keep, { rows: 5, className: "prose" })),
    toggle("One item a line, as in a list of names", draft, "isList", keep),
    h(
      "label.drop",
      {},
      picker,
      h("strong", {}, "Or drop files, or choose them"),
      hint(
        "Texts, books, tables, archives or a saved model, ",
        `up to ${offer.limits.corpus_bytes / 1e6} MB. No other visitor sees them.`,
      ),
    ),
    files,
    row(
      segments("Tokens", settings, "tokenizer", null, TOKENIZERS),
      slider("Order", settings, "order", () => {}, { min: 1, max: offer.limits.order }),
    ),
    more,
  );
  const buttons = h(
    ".row.end",
    {},
    button("Cancel", () => dialog.close()),
    submit,
  );
  const form = h(
    "form.stack",
    { onsubmit },
    h("h2", {}, "Train on your own text"),
    fields,
    status,
    buttons,
  );
  const dialog = h("dialog", { onclose, "aria-label": "Train on your own text" }, form);
  document.body.append(dialog);
  dialog.showModal();
}

addEventListener(
  "dragover",
  (event) => event.dataTransfer.types.includes("Files") && event.preventDefault(),
);
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  if (models.card) openAddText([...event.dataTransfer.files]);
});
