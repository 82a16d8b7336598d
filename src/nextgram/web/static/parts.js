// The controls and displays that views are made of. A control keeps its value in `memo[key]`.

import { h, put } from "./dom.js";
import { isMarker, spelt } from "./text.js";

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

const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");

export const notes = (texts) => texts.map((text) => h("p.note", {}, sentence(text)));

export const problem = (error, retry) =>
  h(
    ".problem",
    { role: "alert" },
    h("span", {}, sentence(error.message)),
    retry && button("Try again", retry),
  );

/** An input, or with `rows` a text area, that calls `changed` at each edit. */
export function input(memo, key, changed, properties = {}) {
  const tag = properties.rows ? "textarea" : "input";
  const element = h(tag, {
    maxLength: 1000,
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
    put(value, show(memo[key]));
    changed();
  };
  return h("label.field.slider", {}, h("span", {}, label, value), control);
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
  memo.tab ??= Object.keys(pages)[0];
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

/**
 * A place for what `render` returns, with its loading and error states.
 * One `render(isLatest)` runs at a time, so fast typing cannot pile up requests.
 */
export function outlet(render) {
  const element = h(".outlet");
  let running = null;
  let isStale = false;
  async function run() {
    let shown;
    while (isStale) {
      isStale = false;
      shown = await render(() => !isStale).catch((error) => problem(error, element.update));
    }
    running = null;
    put(element, shown).ariaBusy = false;
  }
  element.update = () => {
    isStale = element.ariaBusy = true;
    return (running ??= Promise.resolve().then(run));
  };
  element.update();
  return element;
}
