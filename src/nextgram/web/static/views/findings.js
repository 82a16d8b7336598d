// Findings, marked in the text and listed beside it. Each stays until it is dealt with.
// Their offsets count UTF-16 units, as a text box does.

import { h, put } from "../dom.js";
import { difference, edit } from "../editing.js";
import { extent } from "../lists.js";
import { STILL } from "../outlet.js";
import { button, empty, row } from "../parts.js";
import { counted, inUnits } from "../text.js";

const FIRST_SHOWN = 50;
const COLUMNS = ["start", "end", "text", "kind", "message", "suggestions"];

const overlap = (a, b) => a.start < b.end && b.start < a.end;
const isOpen = (finding) => !finding.outcome;

/** The findings of `before`, in their places in `after`. Those that the edit touches go. */
function moved(findings, before, after) {
  const { start, end, text } = difference(before, after);
  const shift = text.length - (end - start);
  const isLetter = (letter) => /[\p{L}\p{N}]/u.test(letter ?? "");
  return findings.flatMap((one) => {
    const by = one.end <= start ? 0 : shift;
    const place = { start: one.start + by, end: one.end + by };
    const grew = (at, was) => isLetter(after[at]) && !isLetter(before[was]);
    if (
      overlap(one, { start, end }) ||
      grew(place.start - 1, one.start - 1) ||
      grew(place.end, one.end)
    )
      return [];
    // Rewriting the next word can put this one right, so a new check decides.
    const between =
      by || one.start >= end ? before.slice(end, one.start) : before.slice(one.end, start);
    return { ...one, ...place, isInDoubt: one.isInDoubt || /^\S*\s*\S*$/.test(between) };
  });
}

export class Review {
  /** The copy of the text, behind the box, that bears the marks. */
  backdrop = h(".backdrop.prose", { "aria-hidden": true, dir: "auto" });
  list = h(".stack");
  #limit = FIRST_SHOWN;
  #accepting = null;
  #checked = null; // The text in which the model last looked.
  #places = new Map(); // For each finding, its mark and its row.

  constructor(box, memo) {
    Object.assign(this, { box, memo, text: "", findings: [], model: null }, memo.review);
    this.follow();
    const pointOut = () => {
      const caret = box.selectionStart;
      this.#pointOut(
        this.findings.find((one) => isOpen(one) && one.start <= caret && caret <= one.end),
      );
    };
    ["click", "keyup"].forEach((name) => box.addEventListener(name, pointOut));
  }

  /** Keep up with an edit of the box. */
  follow() {
    const [before, after, accepted] = [this.text, this.box.value, this.#accepting];
    if (accepted) {
      const shift = after.length - before.length;
      const others = (one) =>
        one.start >= accepted.end
          ? { ...one, start: one.start + shift, end: one.end + shift }
          : one;
      this.findings = this.findings.map((one) => {
        if (one === accepted) return { ...one, end: one.end + shift };
        return overlap(one, accepted) ? { ...one, outcome: one.outcome ?? "Changed" } : others(one);
      });
    } else if (before !== after) {
      this.findings = moved(
        this.findings.filter((one) => isOpen(one) || one.isIgnored),
        before,
        after,
      );
    }
    this.text = after;
    this.#show();
  }

  /** Take in what a `model` found in the text as it is now. */
  merge(found, model) {
    const fresh = inUnits(this.text, found);
    const stays = (one) =>
      one.isIgnored || (model === this.model && !(isOpen(one) && one.isInDoubt));
    const kept = this.findings.filter(stays);
    const isKnown = (one) =>
      kept.some((old) => overlap(old, one) && (old.kind === "sense") === (one.kind === "sense"));
    const added = fresh.filter((one) => !isKnown(one));
    const isSame = kept.length && kept.length === this.findings.length && !added.length;
    this.findings = [...kept, ...added].sort((a, b) => a.start - b.start);
    [this.model, this.#checked] = [model, this.text];
    this.#save();
    if (!isSame) this.#show(); // A click is lost if its button is redrawn while it is down.
  }

  #save() {
    const findings = this.findings.filter((one) => isOpen(one) || one.isIgnored);
    this.memo.review = { text: this.text, model: this.model, findings };
  }

  /** Its row stays where it is, so a second click or Enter lands on nothing. */
  #settle(finding, word) {
    const at = this.findings.indexOf(finding);
    const isIgnored = word === null;
    Object.assign(finding, { outcome: isIgnored ? "Ignored" : `Changed to “${word}”`, isIgnored });
    if (!isIgnored) {
      this.#accepting = finding;
      edit(this.box, finding.start, finding.end, word);
      this.#accepting = null;
    } else this.#show();
    this.#save();
    this.#places.get(this.findings[at]).item.focus(STILL);
  }

  #pointOut(finding, target = "item") {
    const needed = this.findings.indexOf(finding) + 1;
    if (needed > this.#limit) {
      this.#limit = needed;
      this.#show();
    }
    for (const [one, { mark, item }] of this.#places) {
      for (const element of [mark, item]) element?.classList.toggle("current", one === finding);
    }
    const element = this.#places.get(finding)?.[target];
    const frame = element?.closest(".editor, .findings");
    if (!frame) return;
    // Only the frame scrolls. If the page did, what is under the pointer would change.
    const [inner, outer] = [element, frame].map((one) => one.getBoundingClientRect());
    if (inner.top < outer.top || inner.bottom > outer.bottom)
      frame.scrollTop += inner.top - outer.top - 40;
  }

  #item(finding) {
    const { text, message, outcome, suggestions } = finding;
    const choice = (label, word, kind) => {
      const onclick = (event) => event.detail < 2 && this.#settle(finding, word);
      return Object.assign(button(label, onclick, kind), { disabled: Boolean(outcome) });
    };
    const [best, ...others] = suggestions;
    const pointOut = () => this.#pointOut(finding, "mark");
    const item = h(
      outcome ? "li.settled" : "li",
      { tabIndex: -1, onpointerenter: pointOut },
      h("p", {}, h("span.prose.wrong", {}, text), h("span.hint", {}, outcome ?? message)),
      h(
        ".chips",
        {},
        best !== undefined && choice(`Accept “${best}”`, best, "chip.best"),
        others.map((word) => choice(word, word, "chip")),
        choice("Ignore", null, "chip"),
      ),
    );
    item.addEventListener("focusin", pointOut);
    return item;
  }

  #show() {
    const { text, findings, list } = this;
    const [open, shown] = [findings.filter(isOpen), findings.slice(0, this.#limit)];
    const focused = [...this.#places].find(([, { item }]) =>
      item?.contains(document.activeElement),
    );
    this.#places = new Map(findings.map((one) => [one, {}]));

    let done = 0;
    const pieces = open.map((one) => {
      const [gap, start] = [text.slice(done, one.start), Math.max(one.start, done)];
      done = Math.max(one.end, done);
      return [gap, (this.#places.get(one).mark = h("mark.wrong", {}, text.slice(start, done)))];
    });
    put(this.backdrop, pieces, text.slice(done), "\n");

    const scrolled = list.querySelector(".findings")?.scrollTop ?? 0;
    const items = h(
      "ul.findings",
      {},
      shown.map((one) => (this.#places.get(one).item = this.#item(one))),
    );
    put(
      list,
      this.#summary(open, shown.filter(isOpen)),
      shown.length > 0 && items,
      this.#ignored(),
    );
    items.scrollTop = scrolled;
    if (focused) this.#places.get(focused[0])?.item?.focus(STILL);
  }

  #summary(open, shown) {
    if (!this.findings.length && this.#checked !== this.text) return null;
    if (!this.findings.length)
      return empty(
        "Nothing looks wrong",
        this.text.trim() && "At least to a model that has read only this much.",
      );
    const show = (count) => {
      this.#limit += count - shown.length;
      this.#show();
    };
    const all = () => open.map((one) => ({ ...one, suggestions: one.suggestions.join(" | ") }));
    if (!open.length) return h(".extent", {}, h("p.hint", {}, "Every finding is dealt with."));
    return extent({
      noun: "open finding",
      shown: shown.length,
      total: open.length,
      columns: COLUMNS,
      show,
      all,
    });
  }

  #ignored() {
    const ignored = this.findings.filter((one) => one.isIgnored);
    const reopen = () => {
      for (const one of ignored) Object.assign(one, { outcome: null, isIgnored: false });
      this.#save();
      this.#show();
    };
    return (
      ignored.length > 0 &&
      row(button(`Reopen ${counted(ignored.length, "ignored finding")}`, reopen, "link"))
    );
  }
}
