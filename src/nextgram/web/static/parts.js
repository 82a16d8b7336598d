// The controls and displays that views are made of. A control keeps its value in `memo[key]`.

import { h, put } from "./dom.js";
import { isMarker, spelt } from "./text.js";
import { sentence } from "./wording.js";

export const button = (label, onclick, kind = "") =>
  h(`button${kind && "."}${kind}`, { type: "button", onclick }, label);

export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

export const card = (title, ...children) =>
  h("section.card", {}, title && h("h2", {}, title), children);

export const row = (...children) => h(".row", {}, children);

export const hint = (...children) => h("p.hint", {}, children);

export const empty = (title, text, action) =>
  h(".empty", {}, h("strong", {}, title), text && h("p", {}, text), action);

export const token = (text, kind = "") =>
  h("span", { className: `token ${kind} ${isMarker(text) ? "marker" : ""}` }, spelt(text));

export const notes = (texts) => texts.map((text) => h("p.note", {}, sentence(text)));

/** Trying again is offered only where the same request can fare better. */
export const problem = (error, retry) =>
  h(
    ".problem",
    { role: "alert" },
    h("span", {}, sentence(error.message)),
    retry && [408, 429].includes(error.status) && button("Try again", retry),
  );

/** Over plain HTTP, as in a class, a page has no `navigator.clipboard`. */
export function copyButton(label, getText, kind) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", getText());
    event.preventDefault();
  };
  const copy = async () => {
    document.addEventListener("copy", fill);
    const isDone = await (navigator.clipboard?.writeText(getText()) ?? Promise.reject()).then(
      () => true,
      () => document.execCommand("copy"),
    );
    document.removeEventListener("copy", fill);
    put(element, isDone ? "Copied" : "Could not copy");
    setTimeout(() => put(element, label), 1500);
  };
  const element = button(label, copy, kind);
  return element;
}

/** An input, or with `rows` a text area, that calls `changed` at each edit. */
export function input(memo, key, changed, properties = {}) {
  const tag = properties.rows ? "textarea" : "input";
  const element = h(tag, {
    dir: "auto",
    spellcheck: false,
    autocomplete: "off",
    ...properties,
  });
  element.value = memo[key] ?? "";
  element.oninput = () => {
    memo[key] = element.value;
    changed?.();
  };
  return element;
}

export function slider(label, memo, key, changed, { show = String, ...range }) {
  const value = h("output", { "aria-hidden": true }, show(memo[key]));
  const control = h("input", { type: "range", ...range, value: memo[key], "aria-label": label });
  control.oninput = () => {
    memo[key] = control.valueAsNumber;
    refresh();
    changed();
  };
  const refresh = () => put(value, show((control.value = memo[key])));
  return h("label.field.slider", { refresh }, h("span", {}, label, value), control);
}

export function select(label, memo, key, changed, options) {
  const choices = options.map(([value, text]) => h("option", { value }, text));
  const control = h("select", { value: memo[key], "aria-label": label }, choices);
  control.onchange = () => {
    memo[key] = control.value;
    changed?.();
  };
  return field(label, control);
}

export function toggle(label, memo, key, changed) {
  const box = h("input", { type: "checkbox", checked: memo[key] });
  box.onchange = () => {
    memo[key] = box.checked;
    changed?.();
  };
  return h("label.toggle", {}, box, label);
}

let groups = 0;

/** Radio buttons that look like one switch. */
export function segments(label, memo, key, changed, options) {
  const name = `group-${groups++}`;
  const radios = options.map(([value, text]) => {
    const onchange = () => {
      memo[key] = value;
      changed?.();
    };
    const radio = h("input", {
      type: "radio",
      name,
      value,
      checked: memo[key] === value,
      onchange,
    });
    return h("label", {}, radio, h("span", {}, text));
  });
  return h(".segments", { role: "radiogroup", "aria-label": label }, radios);
}

/** A switch over `{key: [title, make]}`, and below it what the chosen one makes. */
export function tabs(label, memo, pages) {
  const page = h(".stack");
  const show = () => put(page, pages[memo.tab][1]());
  if (!Object.hasOwn(pages, memo.tab)) memo.tab = Object.keys(pages)[0];
  show();
  const titles = Object.entries(pages).map(([key, [title]]) => [key, title]);
  return [segments(label, memo, "tab", show, titles), page];
}

/** Rows of `{label, share, value, onclick}` as bars; one with an `onclick` is a button. */
export function bars(rows) {
  const bar = ({ label, share, value, onclick }) =>
    h(
      onclick ? "button.bar" : ".bar",
      { onclick, "--share": share },
      h("span.label", {}, label),
      h("span.track", {}, h("span.fill")),
      h("span.value", {}, value),
    );
  return h(".bars", {}, rows.map(bar));
}
