// Starts the page, and shows the view that the address names.

import { openAddText } from "./add-text.js";
import { connection, discard, keepToken } from "./api.js";
import { h, icon, put, updateOutlets } from "./dom.js";
import { retrain, showModelBar } from "./model-bar.js";
import { isWords, models } from "./models.js";
import { stopOutlets } from "./outlet.js";
import { button, card, empty } from "./parts.js";
import { connect } from "./recovery.js";
import { endSession } from "./session.js";
import { forgetEverything, memoOf, watchOtherTabs } from "./store.js";
import { hideTip } from "./tip.js";
import chain from "./views/chain.js";
import chat from "./views/chat.js";
import check from "./views/check.js";
import corpus from "./views/corpus.js";
import generate from "./views/generate.js";
import ngrams from "./views/ngrams.js";
import oracle from "./views/oracle.js";
import type from "./views/type.js";

const VIEWS = { ngrams, generate, type, chat, check, chain, corpus, oracle };
const [main, nav] = ["main", "views"].map((id) => document.getElementById(id));
const settings = memoOf("page");
let leaving = new AbortController();
let shown = {}; // The view's name, and whether an obstacle stands in its place.

function obstacle({ needs }, { has_text, tokenizer }) {
  const addText = button("Add text", () => openAddText(), "primary");
  if (needs === "text" && !has_text) {
    return empty(
      "This view needs the text itself",
      "A saved model holds n-grams, and not the text that they came from.",
      addText,
    );
  }
  if (needs === "words" && !isWords(tokenizer)) {
    const action = has_text
      ? button("Switch to words", () => retrain({ tokenizer: "words" }), "primary")
      : addText;
    return empty(
      "This view works with whole words",
      "The tokens of this model are smaller than that.",
      action,
    );
  }
}

function showView() {
  const wanted = location.hash.slice(1);
  const name = Object.hasOwn(VIEWS, wanted) ? wanted : "ngrams";
  const view = VIEWS[name];
  leaving.abort();
  leaving = new AbortController();
  stopOutlets();
  hideTip();
  document.title = `${view.title} · nextgram`;
  document.body.dataset.view = name;
  for (const link of nav.children) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  const blocked = obstacle(view, models.card);
  const heading = h("hgroup", {}, h("h1", {}, view.title), h("p", {}, view.lead));
  const context = { memo: memoOf(name, view.memo), left: leaving.signal };
  put(main, heading, blocked ? card(null, blocked) : view.show(context));
  shown = { name, isBlocked: Boolean(blocked) };
}

/** A view's controls stay through a change of model, and so do the focus and the history of edits. */
function followModel() {
  showModelBar();
  const canStay = shown.name && !shown.isBlocked && !obstacle(VIEWS[shown.name], models.card);
  canStay ? updateOutlets(main) : showView();
}

function followAddress() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    keepToken(token);
    history.replaceState(null, "", location.pathname + (shown.name ? `#${shown.name}` : ""));
    connection.dispatchEvent(new Event("token"));
  } else if (models.card) showView();
}

async function forget() {
  if (!confirm("Remove your texts and all that you wrote, from this browser and the server?"))
    return;
  endSession();
  await Promise.all(models.own.map(({ id }) => discard(`models/${id}`)));
  await forgetEverything();
  location.reload();
}

function setUpTheme() {
  const [root, control] = [document.documentElement, document.getElementById("theme")];
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (settings.theme ?? (system.matches ? "dark" : "light")) === "dark";
  const show = () => {
    root.dataset.theme = isDark() ? "dark" : "light";
    control.title = control.ariaLabel = `Switch to the ${isDark() ? "light" : "dark"} theme`;
  };
  control.onclick = () => {
    settings.theme = isDark() ? "light" : "dark";
    show();
  };
  system.onchange = show;
  put(control, icon("M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z"));
  show();
}

put(
  nav,
  Object.entries(VIEWS).map(([name, view]) =>
    h("a", { href: `#${name}` }, icon(view.icon), view.title),
  ),
);
document.getElementById("skip").onclick = () => main.focus();
document.getElementById("forget").onclick = forget;
models.addEventListener("change", followModel);
addEventListener("hashchange", followAddress);
// What another tab wrote is shown on coming back, before anything can be typed over it.
watchOtherTabs((name) => (shown.isStale ||= name === shown.name));
addEventListener("focus", () => shown.isStale && showView());
put(main, h(".outlet", { "aria-busy": true }));
setUpTheme();
followAddress();
connect();
