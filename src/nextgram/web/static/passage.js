// The dialog that shows a hit in its passage.

import { h } from "./dom.js";
import { outlet } from "./outlet.js";
import { button, hint } from "./parts.js";
import { number } from "./text.js";

export const where = ({ document, line, section }) =>
  [document.split(/[\\/]/).pop(), section, `line ${number(line)}`].filter(Boolean).join(", ");

/** `reading` names the tokens in which the hit was found. */
export function openPassage(hit, reading) {
  let width = 600;
  const text = outlet(async (ask) => {
    const { before, match, after } = await ask("passage", { ...reading, span: hit.span, width });
    const mark = h("mark", {}, match);
    requestAnimationFrame(() => mark.scrollIntoView({ block: "center" }));
    return h("p.prose.passage", { dir: "auto" }, before, mark, after);
  });
  const widen = () => {
    width = Math.min(width * 3, 50_000);
    text.update();
  };
  const dialog = h(
    "dialog",
    { onclose: () => dialog.remove(), "aria-label": "Passage" },
    h(
      ".stack",
      {},
      hint(where(hit)),
      h(".fields", {}, text),
      h(
        ".row.end",
        {},
        button("Show more", widen),
        button("Close", () => dialog.close(), "primary"),
      ),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
}

/** The properties of an element that opens a hit's passage, by pointer or by keyboard. */
export const opener = (hit, reading) => ({
  tabIndex: 0,
  title: where(hit),
  onclick: () => getSelection().isCollapsed && openPassage(hit, reading),
  onkeydown: (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    openPassage(hit, reading);
  },
});
