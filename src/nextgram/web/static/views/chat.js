import { inSession } from "../api.js";
import { h, put } from "../dom.js";
import { button, card, empty, input, notes, problem, toggle } from "../parts.js";
import { exampleWords } from "./examples.js";

const bubble = (who, text) => h(`p.bubble.${who}`, { dir: "auto" }, text);

export default {
  title: "Chat",
  lead: "It picks the most telling word of your message and grows a new sentence around it. It understands nothing.",
  icon: "M5 5h14a1 1 0 0 1 1 1v9a1 1 0 0 1-1 1h-8l-4 4v-4H5a1 1 0 0 1-1-1V6a1 1 0 0 1 1-1z",
  needs: "words",
  memo: () => ({
    log: h(".log", { role: "log", tabIndex: 0, "aria-label": "Conversation" }),
    learn: false,
  }),

  show(context) {
    const { ask, memo } = context;
    const { log } = memo;
    const scroll = () => (log.scrollTop = log.scrollHeight);

    async function answer(message, place) {
      put(place, h("p.bubble.model.working", {}, "Writing…"));
      scroll();
      try {
        const found = await inSession((session) =>
          ask("chat", { message, session, learn: memo.learn }),
        );
        put(
          place,
          bubble("model", found.reply),
          found.topic && h("p.hint", {}, `Topic: ${found.topic}`),
          notes(found.notes),
        );
      } catch (error) {
        put(
          place,
          problem(error, () => answer(message, place)),
        );
      }
      scroll();
    }

    function say(message) {
      const place = h(".turn");
      log.querySelector(".empty")?.remove();
      log.append(bubble("you", message), place);
      box.focus();
      answer(message, place);
    }

    if (!log.childElementCount) {
      const openers = h(".chips");
      put(
        log,
        empty(`Talk with “${context.card.name}”`, "Ask about anyone or anything in it.", openers),
      );
      const opener = (word) =>
        button(`What about ${word}?`, () => say(`What about ${word}?`), "chip");
      if (context.card.has_text)
        exampleWords(context, 3).then((words) => put(openers, words.map(opener)));
    }
    const box = input(memo, "message", null, {
      className: "prose",
      placeholder: "Say something",
      ariaLabel: "Message",
    });
    const onsubmit = (event) => {
      event.preventDefault();
      if (box.value.trim()) say(box.value);
      box.value = memo.message = "";
    };
    requestAnimationFrame(scroll);
    return card(
      null,
      log,
      h("form.player", { onsubmit }, box, h("button.primary", {}, "Send")),
      toggle("Learn from my messages", memo, "learn"),
    );
  },
};
