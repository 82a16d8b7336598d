// Getting in touch with the server, at the start and whenever it has gone, restarted or forgotten.

import { connection, keepToken, server } from "./api.js";
import { h } from "./dom.js";
import { offerAgain } from "./model-bar.js";
import { models } from "./models.js";
import { dismiss, notify } from "./notices.js";
import { sentence } from "./wording.js";

const PAUSE = 1000;
let connecting = null;

/** Resolves once a token is given, here or in the address. */
function askForToken(isRestarted) {
  const box = h("input", { type: "password", required: true, "aria-label": "Token" });
  const form = h("form.player", {}, box, h("button.primary", {}, "Enter"));
  const cause = isRestarted
    ? "The server was restarted, and needs its new token."
    : sessionStorage.getItem("token")
      ? "That token is not this server's."
      : "This server needs its token.";
  notify("locked", `${cause} Whoever started it can give it to you.`, form);
  if (!document.activeElement.matches("input, textarea")) box.focus();
  return new Promise((resolve) => {
    connection.addEventListener("token", resolve, { once: true });
    form.onsubmit = (event) => {
      event.preventDefault();
      resolve(keepToken(box.value));
    };
  });
}

function explain(shortfall) {
  const isRestarted = server.run && server.run !== connection.run;
  const cause = "The server was restarted";
  server.run = connection.run;
  dismiss("lost");
  if (shortfall?.lost) offerAgain(shortfall.lost, isRestarted ? cause : undefined);
  else if (shortfall) {
    const instead = `This is “${models.card.name}”, at order ${models.card.order}.`;
    notify("lost", `${isRestarted ? `${cause}. ` : ""}${sentence(shortfall.message)} ${instead}`);
  } else if (isRestarted) notify("news", `${cause}. All that you wrote is still here.`);
}

async function reconnect() {
  for (let tokens = 0; ;) {
    try {
      const shortfall = await models.load();
      ["away", "locked"].forEach(dismiss);
      return explain(shortfall);
    } catch (error) {
      if (error.status === 401) {
        dismiss("away");
        await askForToken(!tokens++ && models.card);
      } else {
        notify("away", `${sentence(error.message)} Your work is kept, and the page keeps trying.`);
        await new Promise((resolve) => setTimeout(resolve, PAUSE));
      }
    }
  }
}

/** The pause keeps a request that always fails from spinning. */
export function connect(pause = 0) {
  connecting ??= new Promise((resolve) => setTimeout(resolve, pause))
    .then(reconnect)
    .finally(() => (connecting = null));
}

connection.addEventListener("trouble", () => connect(PAUSE / 4));
