// The models on offer, and the one in use. Listeners get a "change" after every choice.

import { call } from "./api.js";

const remembered = (key, otherwise) => JSON.parse(sessionStorage.getItem(key)) ?? otherwise;
const remember = (key, value) => sessionStorage.setItem(key, JSON.stringify(value));

export const isWords = (tokenizer) => ["words", "whitespace", "sequences"].includes(tokenizer);

class Models extends EventTarget {
  served = [];
  own = [];
  /** The description of the model in use, and what asks the server for it. */
  card = null;
  choice = null;
  #latest = 0;

  get all() {
    return [...this.served, ...this.own];
  }

  /** The model in use, as it was first trained. */
  get original() {
    return this.all.find((card) => card.id === this.card.id);
  }

  async load() {
    this.served = (await call("models")).models;
    const own = await Promise.allSettled(
      remembered("own", []).map((model) => call("info", { model })),
    );
    this.own = own.filter((one) => one.value).map((one) => one.value);
    const first = { model: this.served[0].id };
    await this.choose(remembered("choice", first)).catch(() => this.choose(first));
  }

  async choose(choice) {
    const turn = ++this.#latest;
    const card = await call("info", choice);
    if (turn !== this.#latest) return;
    Object.assign(this, { card, choice });
    remember("choice", choice);
    this.dispatchEvent(new Event("change"));
  }

  change(changes) {
    return this.choose({ ...this.choice, ...changes });
  }

  async add(request) {
    const card = await call("models", request);
    this.#setOwn([...this.own, card]);
    await this.choose({ model: card.id });
  }

  async remove() {
    const { id } = this.card;
    await call(`models/${id}`, undefined, "DELETE").catch((error) => {
      if (error.status !== 404) throw error;
    });
    this.#setOwn(this.own.filter((card) => card.id !== id));
    await this.choose({ model: this.served[0].id });
  }

  #setOwn(cards) {
    this.own = cards;
    remember(
      "own",
      cards.map((card) => card.id),
    );
  }
}

export const models = new Models();
