// The dialog that takes pasted text and files. Files may be dropped anywhere on the page.

import { h, put } from "./dom.js";
import { models } from "./models.js";
import {
  button,
  field,
  hint,
  input,
  problem,
  row,
  segments,
  select,
  slider,
  toggle,
} from "./parts.js";

export const TOKENIZERS = [
  ["words", "Words"],
  ["chars", "Characters"],
  ["phonemes", "Phonemes"],
];
const ENCODINGS = [
  "utf-8",
  "latin-1",
  "cp1250",
  "cp1251",
  "cp1252",
  "mac-roman",
  "utf-16",
  "utf-16-le",
  "utf-16-be",
  "gb18030",
  "big5",
  "shift-jis",
  "euc-kr",
];
const MAX_BYTES = 20e6;

let addFiles = null; // Set while the dialog is open.

function encoded(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, base64: reader.result.split(",")[1] ?? "" });
    reader.onerror = () =>
      reject(new Error(`cannot read ${file.name}; if it is a folder, drop the files in it`));
    reader.readAsDataURL(file);
  });
}

async function train(memo, files) {
  if (!memo.text.trim() && !files.length) throw new Error("paste some text or choose a file first");
  if (files.reduce((sum, file) => sum + file.size, new Blob([memo.text]).size) > MAX_BYTES) {
    throw new Error(`there is more text than the limit, ${MAX_BYTES / 1e6} MB`);
  }
  const firstWords = Array.from(memo.text.trim().slice(0, 60).split("\n")[0]).slice(0, 24).join("");
  const stem = files[0]?.name.replace(/(?!^)(\.\w+){1,2}$/, "") ?? firstWords;
  await models.add({
    ...memo,
    name: memo.name.trim() || (files.length > 1 ? `${stem} and ${files.length - 1} more` : stem),
    column: memo.column.trim() || null,
    encoding: memo.encoding === "utf-8" ? null : memo.encoding,
    files: await Promise.all(files.map(encoded)),
  });
}

export function openAddText(dropped = []) {
  if (addFiles) return addFiles(dropped);
  const memo = {
    name: "",
    text: "",
    column: "",
    encoding: "utf-8",
    tokenizer: "words",
    order: 3,
    lowercase: false,
  };
  const [listing, status] = [h(".chips"), h("div", { role: "status" })];
  let files = [];
  const setFiles = (list) => {
    files = list;
    const without = (file) => () => setFiles(files.filter((other) => other !== file));
    const chip = (file) =>
      h(
        "button.chip",
        { type: "button", onclick: without(file), "aria-label": `Remove ${file.name}` },
        `${file.name} ×`,
      );
    put(listing, files.map(chip));
  };
  addFiles = (more) => setFiles([...files, ...more]);
  addFiles(dropped);

  const picker = h("input.unseen", {
    type: "file",
    multiple: true,
    onchange: () => addFiles(picker.files),
  });
  const submit = h("button.primary", {}, "Train");
  const more = h(
    "details",
    {},
    h("summary", {}, "Name, encoding and column"),
    row(
      field("Name", input(memo, "name", null, { maxLength: 100 })),
      select(
        "Encoding",
        memo,
        "encoding",
        null,
        ENCODINGS.map((name) => [name, name]),
      ),
      field("Column of a table", input(memo, "column", null, { maxLength: 100 })),
    ),
    toggle("Ignore letter case", memo, "lowercase"),
  );
  const onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    put(status, h("span.working", {}, "Training…"));
    try {
      await train(memo, files);
      dialog.close();
    } catch (error) {
      put(status, problem(error));
      more.open ||= /encoding|column/.test(error.message);
      submit.disabled = false;
    }
  };
  const onclose = () => {
    addFiles = null;
    dialog.remove();
  };
  const form = h(
    "form.stack",
    { onsubmit },
    h("h2", {}, "Train on your own text"),
    field(
      "Paste it here",
      input(memo, "text", null, { rows: 6, maxLength: null, className: "prose" }),
    ),
    h(
      "label.drop",
      {},
      picker,
      h("strong", {}, "Or drop files, or choose them"),
      hint("Text, Markdown, CSV, JSON or HTML, up to 20 MB. No other visitor sees it."),
    ),
    listing,
    row(
      segments("Tokens", memo, "tokenizer", null, TOKENIZERS),
      slider("Order", memo, "order", () => {}, { min: 1, max: 12 }),
    ),
    more,
    status,
    h(
      ".row.end",
      {},
      button("Cancel", () => dialog.close()),
      submit,
    ),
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
  openAddText([...event.dataTransfer.files]);
});
