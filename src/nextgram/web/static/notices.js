// Messages about the page as a whole. They stay in view, and a new one replaces its own kind.

import { h } from "./dom.js";

const shown = new Map();

export function dismiss(kind) {
  shown.get(kind)?.remove();
  shown.delete(kind);
}

export function notify(kind, text, ...controls) {
  const onclick = () => dismiss(kind);
  const close = h("button.quiet.square", { onclick, "aria-label": "Dismiss" }, "×");
  dismiss(kind);
  shown.set(kind, h(`.notice.${kind}`, { role: "status" }, h("span", {}, text), controls, close));
  document.getElementById("notices").append(shown.get(kind));
}

/** Say what was just thrown away, and offer to bring it back. */
export function offerUndo(text, undo) {
  const onclick = () => {
    dismiss("undo");
    undo();
  };
  notify("undo", text, h("button", { onclick }, "Undo"));
}
