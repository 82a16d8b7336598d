// Lists that say how much of the whole they show, and can show more of it or be saved.

import { offer } from "./api.js";
import { h, saveAs } from "./dom.js";
import { notify } from "./notices.js";
import { askModel, outlet } from "./outlet.js";
import { button, hint } from "./parts.js";
import { counted, number } from "./text.js";
import { sentence } from "./wording.js";

const MORE = 1000;

/** A spreadsheet would run a cell that begins like a formula, so that gets an apostrophe. */
function cell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${value.replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
}

function saveCsv(noun, columns, rows) {
  const lines = [columns, ...rows.map((row) => columns.map((name) => cell(row[name])))];
  const text = `\ufeff${lines.map((line) => line.join(",")).join("\r\n")}\r\n`;
  saveAs(`${noun}s.csv`, new Blob([text], { type: "text/csv" }));
}

/** The line under a list. `show(count)` lengthens the list, and `all()` gives every row. */
export function extent({ noun, shown, total, columns, show, all }) {
  const save = async () => {
    try {
      const rows = await all();
      saveCsv(noun, columns, rows);
      if (rows.length < total)
        notify(
          "news",
          `A file takes the first ${counted(rows.length, noun)}, of ${number(total)}.`,
        );
    } catch (error) {
      notify("failure", sentence(error.message));
    }
  };
  const more = total - shown > MORE ? `Show ${number(MORE)} more` : "Show all";
  const part = shown < total ? `${number(shown)} of ` : total > 1 ? "all " : "";
  return h(
    ".extent",
    {},
    hint(`Showing ${part}${counted(total, noun)}.`),
    shown < total && button(more, () => show(shown + MORE), "link"),
    button("Save as CSV", save, "link"),
  );
}

/**
 * An outlet for the first `k` rows of an endpoint's answer, which has them under `key`.
 * `request(ask)` gives the question, or else an element to show. `draw(rows)` shows the rows.
 */
export function listing({ path, key, noun, columns, k: first, request, draw, none }) {
  let [k, asked] = [first, null];
  const element = outlet(async (ask) => {
    const body = await request(ask);
    if (body instanceof Node) return body;
    if (asked !== JSON.stringify(body)) [k, asked] = [first, JSON.stringify(body)];
    const found = await ask(path, { ...body, k });
    if (!found[key].length) return none();
    const show = (count) => {
      k = Math.min(count, offer.limits.rows);
      element.update();
    };
    const all = async () => (await askModel(path, { ...body, k: offer.limits.rows }))[key];
    const [shown, total] = [found[key].length, found.total ?? found.occurrences];
    return [extent({ noun, shown, total, columns, show, all }), draw(found[key], body)];
  });
  return element;
}
