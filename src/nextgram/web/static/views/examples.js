// Something to start each view with, taken from the model so that it suits any text.

import { models } from "../models.js";
import { askModel } from "../outlet.js";

const SPARE = "The quick brown fox jumps over the lazy dog.";
const IDEAL_LENGTH = 42;

/** The text of a box. Until a person has written in it, that is `make()` for the text in use. */
export async function orExample(box, memo, key, make) {
  const { id } = models.card;
  if (memo[key] === undefined && box.exampleFor !== id) {
    const example = await make();
    if (memo[key] === undefined) Object.assign(box, { value: example, exampleFor: id });
  }
  return box.value;
}

/** A sentence that the model writes, in words if it has the text to learn them from. */
export async function exampleSentence(seed = 3) {
  const request = { ...(models.card.has_text && models.asWords), seed, count: 20, max_chars: 100 };
  const { texts } = await askModel("generate", request).catch(() => ({ texts: [SPARE] }));
  const awkwardness = (text) => Math.abs(text.length - IDEAL_LENGTH) + 20 * /["',]/.test(text);
  return texts.toSorted((a, b) => awkwardness(a) - awkwardness(b))[0];
}

/** The commonest words that carry meaning. */
export async function exampleWords(k) {
  const request = { ...models.asWords, n: 1, k: 3 * k, stop_words: "en" };
  const { ngrams } = await askModel("top", request).catch(() => ({ ngrams: [] }));
  return ngrams
    .map((row) => row.ngram)
    .filter((word) => !/[.,]/.test(word))
    .slice(0, k);
}
