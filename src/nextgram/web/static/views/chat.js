// The log is the chat's memory: it goes with each message, so the two cannot differ.

import { offer } from "../api.js";
import { h, put } from "../dom.js";
import { models } from "../models.js";
import { offerUndo } from "../notices.js";
import { askModel, outlet } from "../outlet.js";
import { button, card, empty, hint, input, notes, problem, toggle } from "../parts.js";
import { inSession } from "../session.js";
import { number } from "../text.js";
import { exampleWords } from "./examples.js";

const bubble = (who, text) => h(`p.bubble.${who}`, { dir: "auto" }, text);
const isWaiting = (turn) => !turn.reply && !turn.refusal;

const showTurn = ({ message, reply, topic, refusal, notes: remarks = [] }) => [
  bubble("you", message),
  reply && h(".turn", {}, bubble("model", reply), topic && hint(`Topic: ${topic}`), notes(remarks)),
  refusal && problem(new Error(refusal)),
];

/** The turn with its reply, or with the reason why there can be none. */
async function answered(turn, earlier) {
  const history = earlier
    .filter((one) => one.reply)
    .map(({ message, reply, learn }) => ({ message, reply, learn }));
  try {
    return {
      ...turn,
      ...(await inSession((session) => askModel("chat", { ...turn, history, session }))),
    };
  } catch (error) {
    if (![413, 422].includes(error.status)) throw error;
    return { ...turn, refusal: error.message };
  }
}

export default {
  title: "Chat",
  lead: "It picks the most telling word of your message and grows a new sentence around it. It understands nothing.",
  icon: "M5 5h14a1 1 0 0 1 1 1v9a1 1 0 0 1-1 1h-8l-4 4v-4H5a1 1 0 0 1-1-1V6a1 1 0 0 1 1-1z",
  needs: "words",
  memo: { turns: [], learn: false },

  show({ memo }) {
    const [turns, status] = [h(".turns"), h(".stack")];
    const scroll = () => requestAnimationFrame(() => (log.scrollTop = log.scrollHeight));
    let shown = [];

    /** Only what is new is drawn, so that a screen reader does not say it all again. */
    function showTurns() {
      memo.turns.forEach((turn, at) => {
        if (turn === shown[at]) return;
        const element = h(".turns", {}, showTurn(turn));
        at < shown.length ? turns.children[at].replaceWith(element) : turns.append(element);
      });
      shown = memo.turns;
      while (turns.children.length > shown.length) turns.lastChild.remove();
      scroll();
    }
    function setTurns(list) {
      memo.turns = list;
      showTurns();
      ending.update();
    }
    const say = (message) => setTurns([...memo.turns, { message, learn: memo.learn }]);

    const ending = outlet(async () => {
      for (let at; (at = memo.turns.findIndex(isWaiting)) >= 0;) {
        const turn = memo.turns[at];
        put(ending, h("p.bubble.model.working", {}, "Writing…"));
        const done = await answered(turn, memo.turns.slice(0, at)).finally(scroll);
        if (memo.turns[at] === turn) memo.turns = memo.turns.with(at, done);
        showTurns();
      }
      showTurns();
      if (memo.turns.length) return null;
      const words = models.card.has_text ? await exampleWords(3) : [];
      const opener = (word) =>
        button(`What about ${word}?`, () => say(`What about ${word}?`), "chip");
      const openers = h(".chips", {}, words.map(opener));
      return empty(
        `Talk with “${models.card.name}”`,
        "Ask about anyone or anything in it.",
        openers,
      );
    });
    const log = h(
      ".log",
      { role: "log", tabIndex: 0, "aria-label": "Conversation" },
      turns,
      ending,
    );
    const box = input(memo, "message", () => put(status), {
      className: "prose",
      placeholder: "Say something",
      ariaLabel: "Message",
    });
    const onsubmit = (event) => {
      event.preventDefault();
      const [{ length }, most] = [Array.from(box.value), offer.limits.phrase];
      if (length > most) {
        const cause = `the limit is ${number(most)} characters, and this has ${number(length)}`;
        return put(status, problem(new Error(cause)));
      }
      if (box.value.trim()) say(box.value);
      box.value = memo.message = "";
      box.focus();
    };
    const startAfresh = () => {
      const before = memo.turns;
      setTurns([]);
      if (before.length)
        offerUndo("The chat is forgotten.", () => setTurns([...before, ...memo.turns]));
    };
    showTurns();
    return card(
      null,
      log,
      status,
      h("form.player", { onsubmit }, box, h("button.primary", {}, "Send")),
      h(
        ".row.apart",
        {},
        toggle("Learn from my messages", memo, "learn"),
        button("New chat", startAfresh),
      ),
    );
  },
};
