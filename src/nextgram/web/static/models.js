// The texts on offer, and the model in use. Listeners get a "change" after every choice.

import { call, discard, offer } from "./api.js";
import { memoOf, texts } from "./store.js";

export const isWords = (tokenizer) => ["words", "whitespace", "sequences"].includes(tokenizer);

/** `own` lists the cards of a person's texts, each with the `key` of its copy in the store. */
const memo = memoOf("models", { own: [], wanted: {} });

class Models extends EventTarget {
  served = [];
  /** The description of the model in use, what asks the server for it, and its text's first card. */
  card = null;
  choice = null;
  original = null;
  /** The text, order and tokens that were last asked for. The last two hold for every text. */
  wanted = memo.wanted;
  #latest = 0;

  get own() {
    return memo.own;
  }

  get all() {
    return [...this.served, ...this.own];
  }

  /** What asks for the text in whole words, whatever the tokens in use. */
  get asWords() {
    return { order: null, tokenizer: isWords(this.original.tokenizer) ? null : "words" };
  }

  /** Start from what the server has now. Returns the error, if that is not what was wanted. */
  async load() {
    const [{ models }, options] = await Promise.all([call("models"), call("options")]);
    Object.assign(offer, options);
    this.served = [...models, ...offer.builtin.map((id) => ({ id, name: id, tokenizer: "words" }))];
    const { wanted } = this;
    const fallbacks = [{ key: wanted.key }, { ...wanted, key: null }, {}];
    let first;
    for (const attempt of [wanted, ...fallbacks]) {
      try {
        await this.#use(attempt);
        if (first?.key) this.wanted = memo.wanted = attempt; // Or each reload would say so again.
        return first;
      } catch (error) {
        if (error.isOutage) throw error;
        first ??= error;
      }
    }
    throw first;
  }

  /** Change the text's `key`, the `order` or the `tokenizer`. */
  async change(changes) {
    const before = this.wanted;
    const wanted = (this.wanted = { ...before, key: keyOf(this.original), ...changes });
    try {
      if (await this.#use(wanted)) memo.wanted = wanted;
    } catch (error) {
      if (this.wanted === wanted) this.wanted = memo.wanted;
      throw error;
    }
  }

  async #use({ key, order, tokenizer }) {
    const turn = ++this.#latest;
    const original = key ? this.all.find((card) => keyOf(card) === key) : this.served[0];
    if (!original) throw Object.assign(new Error(`the server no longer has “${key}”`), { key });
    const choice = { model: original.id, ...(original.has_text && { order, tokenizer }) };
    const card = await call("info", choice).catch((error) => {
      throw Object.assign(error, error.status === 404 && original.key && { lost: original });
    });
    if (turn !== this.#latest) return false;
    Object.assign(this, { card, choice, original });
    this.dispatchEvent(new Event("change"));
    return true;
  }

  /** Send a text to the server, and keep a copy from which to send it again. */
  async add(request, { signal, key = `${Date.now()}-${Math.random()}` } = {}) {
    const card = { ...(await call("models", request, { signal })), key };
    await texts.put(key, request);
    const at = this.own.findIndex((one) => one.key === key);
    memo.own = at < 0 ? [...this.own, card] : this.own.with(at, card);
    return card;
  }

  /** With the order and tokens now wanted, since the first may be too much for this server. */
  async addAgain({ key, name }) {
    const request = await texts.get(key);
    if (!request) throw new Error(`this browser has no copy of “${name}”; add it anew`);
    for (const option of ["order", "tokenizer"])
      request[option] = this.wanted[option] ?? request[option];
    await this.add(request, { key });
    await this.change({ key });
  }

  /** Returns what undoes it. */
  async remove({ id, key }) {
    const request = await texts.get(key);
    memo.own = this.own.filter((card) => card.key !== key);
    if (this.wanted.key === key) this.wanted = memo.wanted = { ...this.wanted, key: null };
    await this.load().catch(() => {});
    await Promise.all([texts.remove(key), discard(`models/${id}`)]);
    return async () => {
      await this.add(request, { key });
      await this.change({ key });
    };
  }
}

/** What a text is known by. A person's own gets a new id whenever it is sent again. */
export const keyOf = (card) => card.key ?? card.id;

export const models = new Models();
