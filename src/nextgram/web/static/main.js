// Starts the page, and shows the view that the address names.

import { openAddText } from "./add-text.js";
import { call, keepToken } from "./api.js";
import { h, icon, put } from "./dom.js";
import { retrain, showModelBar } from "./model-bar.js";
import { isWords, models } from "./models.js";
import { button, card, empty, field, problem, row } from "./parts.js";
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
const memos = new Map();
let leaving = new AbortController();

/** What a view is given. Its `memo` outlasts a change of view, order or tokens, but not of text. */
function contextOf(name) {
  const { card, choice, original } = models;
  const key = VIEWS[name].needs === "nothing" ? name : `${name} ${card.id}`;
  if (!memos.has(key)) memos.set(key, { ...VIEWS[name].memo?.() });
  const ask = (path, body) => call(path, { ...choice, ...body });
  const asWords = { order: null, tokenizer: isWords(original.tokenizer) ? null : "words" };
  return { card, ask, asWords, memo: memos.get(key), left: leaving.signal };
}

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
  hideTip();
  document.title = `${view.title} · nextgram`;
  document.body.dataset.view = name;
  for (const link of nav.children) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  const blocked = obstacle(view, models.card);
  const heading = h("hgroup", {}, h("h1", {}, view.title), h("p", {}, view.lead));
  put(main, heading, blocked ? card(null, blocked) : view.show(contextOf(name)));
}

function askForToken() {
  const box = h("input", { type: "password", required: true });
  const onsubmit = (event) => {
    event.preventDefault();
    keepToken(box.value);
    start();
  };
  const isWrong = sessionStorage.getItem("token");
  const form = h("form", { onsubmit }, row(field("Token", box), h("button.primary", {}, "Enter")));
  const text = isWrong
    ? "That token is not this server's."
    : "Whoever started the server can give it to you.";
  put(main, card(null, empty("This server needs its token", text, form)));
  box.focus();
}

function start() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    keepToken(token);
    history.replaceState(null, "", location.pathname);
  }
  put(main, h(".outlet", { "aria-busy": true }));
  models
    .load()
    .catch((error) => (error.status === 401 ? askForToken() : put(main, problem(error, start))));
}

function setUpTheme() {
  const [root, control] = [document.documentElement, document.getElementById("theme")];
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () =>
    (localStorage.getItem("theme") ?? (system.matches ? "dark" : "light")) === "dark";
  const show = () => {
    root.dataset.theme = isDark() ? "dark" : "light";
    control.title = control.ariaLabel = `Switch to the ${isDark() ? "light" : "dark"} theme`;
  };
  control.onclick = () => {
    localStorage.setItem("theme", isDark() ? "light" : "dark");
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
models.addEventListener("change", () => {
  showModelBar();
  showView();
});
addEventListener("hashchange", () =>
  models.card && !location.hash.includes("=") ? showView() : start(),
);
setUpTheme();
start();
