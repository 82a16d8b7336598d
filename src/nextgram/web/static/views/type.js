import { h, put, settled } from "../dom.js";
import { difference, edit } from "../editing.js";
import { offerUndo } from "../notices.js";
import { askModel, outlet } from "../outlet.js";
import { bars, button, card, empty, field, hint, input, problem } from "../parts.js";
import { endSession, inSession } from "../session.js";
import { counted, percent } from "../text.js";
import { exampleSentence, orExample } from "./examples.js";

const CONTEXT = 1000; // Characters. Only the end of a text bears on the next word.
const [FEW_FILLINGS, MOST_FILLINGS] = [6, 20];
const LETTER = String.raw`[\p{L}\p{N}\p{M}]`;
const ENDS_IN_WORD = new RegExp(`${LETTER}['’-]?$`, "u");
const REST_OF_WORD = new RegExp(`^(?:['’-]?${LETTER})*`, "u");
const CLOSING = /^[\s\p{Terminal_Punctuation}\p{Pe}\p{Pf}…%]/u;

/** Whether a word that ends `before` takes no space ahead of `after`. Straight quotes pair up. */
const closes = (before, after) =>
  CLOSING.test(after) || (after[0] === '"' && /(^|[\s\p{Ps}])"[^"\n]*$/u.test(before));

const teach = (session, text) => askModel("learn", { text, session });
const beforeCaret = (box) =>
  box.value.slice(Math.max(box.selectionEnd - CONTEXT, 0), box.selectionEnd).toWellFormed();

/** Put a suggestion in at the caret. `text` is all that stands before the caret afterwards. */
function take(box, text) {
  const [before, caret] = [beforeCaret(box), box.selectionEnd];
  const change = difference(before, text);
  const spaced = text.endsWith(" ");
  let [added, end] = [text.slice(change.start), caret];
  // In a script without spaces, the letters after the caret are other words.
  const isInWord = spaced && ENDS_IN_WORD.test(before);
  if (isInWord) end += box.value.slice(caret).match(REST_OF_WORD)[0].length;
  const after = box.value.slice(end);
  if (spaced && after[0] === " ") end++;
  else if ((isInWord && after) || closes(before, after)) added = added.trimEnd();
  edit(box, caret - before.length + change.start, end, added);
  return added.endsWith(" ") && box.value[box.selectionEnd - 1] === " " ? box.selectionEnd : null;
}

function keyboard({ memo, left }) {
  let offered = { before: null, suggestions: [] };
  let asked = null; // The text before the caret that was last sent; its answer may still be to come.
  let afterSpace = null; // The caret, while it stands after a space that a suggestion brought.
  const status = h(".stack", { role: "status" });

  const keys = outlet(async (ask) => {
    const before = (asked = beforeCaret(box));
    const suggest = (session) => ask("suggest", { text: before, k: 4, session });
    const { suggestions } = await inSession(suggest, memo.learned, teach);
    offered = { before, suggestions };
    if (!suggestions.length) return hint("No word that the model knows begins like that.");
    const key = (one) =>
      h(
        "button.key",
        { onclick: () => accept(one.token), onmousedown: (event) => event.preventDefault() },
        h("span", {}, one.token),
        h("small", {}, percent(one.probability)),
      );
    return h(".keys", {}, suggestions.map(key));
  });

  /** With no `word`, the first. What is on show may be for another place of the caret. */
  async function accept(word) {
    const before = beforeCaret(box);
    if (offered.before !== before) await keys.update();
    if (offered.before !== before || beforeCaret(box) !== before) return;
    const found = offered.suggestions.find((one) => !word || one.token === word);
    if (found || word)
      afterSpace = take(box, found?.text ?? `${before.replace(/\S$/, "$& ")}${word} `);
  }

  // The right arrow does nothing else at the end of a text, and Tab stays free to move on.
  const onkeydown = (event) => {
    const isPlain = !(event.shiftKey || event.ctrlKey || event.metaKey || event.altKey);
    const isMeant = isPlain && !event.repeat && !event.isComposing;
    if (event.key === "ArrowRight" && isMeant && box.selectionStart === box.value.length) accept();
  };
  const onbeforeinput = (event) => {
    const [caret, typed] = [afterSpace, event.inputType === "insertLineBreak" ? "\n" : event.data];
    afterSpace = null;
    const isAtSpace = box.selectionStart === caret && box.selectionEnd === caret;
    if (!isAtSpace || !typed || !closes(beforeCaret(box), typed)) return;
    // The mark goes before the space, which stays only if more text follows.
    event.preventDefault();
    const keepsSpace = caret < box.value.length && typed.trim();
    edit(box, caret - 1, caret, keepsSpace ? `${typed} ` : typed);
  };
  const box = input(memo, "typed", keys.update, {
    rows: 5,
    className: "prose",
    placeholder: "Start typing…",
    onkeydown,
  });
  box.addEventListener("beforeinput", onbeforeinput);
  box.setSelectionRange(box.value.length, box.value.length);
  const followCaret = () => beforeCaret(box) !== asked && keys.update();
  document.addEventListener("selectionchange", followCaret, { signal: left });

  function setLearned(texts, said) {
    memo.learned = texts;
    put(status, hint(said));
    keys.update();
  }
  async function learn() {
    const texts = [...memo.learned.filter((text) => !box.value.startsWith(text)), box.value];
    if (!box.value.trim()) return put(status, hint("Write something first."));
    try {
      await inSession(() => {}, texts, teach);
      setLearned(texts, "Learned. Only you get these suggestions.");
    } catch (error) {
      put(status, problem(error));
    }
  }
  function forget() {
    const texts = memo.learned;
    endSession();
    setLearned([], "Forgotten.");
    if (texts.length) offerUndo("Your words are forgotten.", () => setLearned(texts, "Learned."));
  }
  if (memo.learned.length)
    put(status, hint(`It has learned ${counted(memo.learned.length, "text")} of yours.`));
  return card(
    "Suggestions",
    field("Your text", box),
    keys,
    hint("Click a word, or press ", h("kbd", {}, "→"), " at the end for the first one."),
    h(".row.foot", {}, button("Learn my words", learn), button("Forget them", forget)),
    status,
  );
}

function blanks({ memo }) {
  const example = async () => {
    const text = await exampleSentence();
    const gap = text.includes(" ") ? " " : "";
    const words = gap ? text.split(gap) : Array.from(text);
    return words.with(words.length >> 1, "___").join(gap);
  };
  let k = FEW_FILLINGS;
  const more = () => {
    k = MOST_FILLINGS;
    fillings.update();
  };
  const fillings = outlet(async (ask) => {
    const text = await orExample(box, memo, "gappy", example);
    if (!text.includes("___"))
      return empty("No blank to fill", "Type three underscores, ___, where a word is missing.");
    const { suggestions } = await ask("fill", { text, k });
    if (!suggestions.length) return empty("No word fits there");
    const result = h("p.prose.story", { dir: "auto" }, suggestions[0].text);
    const bar = (one) => ({
      label: one.token,
      share: one.probability / suggestions[0].probability,
      value: percent(one.probability),
      onclick: () => put(result, one.text),
    });
    const canGrow = suggestions.length === k && k < MOST_FILLINGS;
    const share = suggestions.reduce((sum, one) => sum + one.probability, 0);
    const extent = `The ${suggestions.length} likeliest, with ${percent(Math.min(share, 1))} of the chance between them.`;
    return [
      bars(suggestions.map(bar)),
      h(".extent", {}, hint(extent), canGrow && button("Show more", more, "link")),
      result,
    ];
  });
  const box = input(memo, "gappy", settled(fillings.update), { rows: 2, className: "prose" });
  return card("Fill in the blank", field("A sentence with ___", box), fillings);
}

export default {
  title: "Type",
  lead: "This is how a phone's keyboard guesses your next word. A blank is guessed from the words on both sides.",
  icon: "M4 6h16a1 1 0 0 1 1 1v10a1 1 0 0 1-1 1H4a1 1 0 0 1-1-1V7a1 1 0 0 1 1-1zm3 4h.01M12 10h.01M17 10h.01M8 14h8",
  needs: "words",
  memo: { learned: [] },
  show: (context) => h(".columns", {}, keyboard(context), blanks(context)),
};
