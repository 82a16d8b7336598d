// Something to start each view with, taken from the model so that it suits any text.

const SPARE = "The quick brown fox jumps over the lazy dog.";

/** A sentence that the model writes, in words if it has the text to learn them from. */
export async function exampleSentence({ ask, card, asWords }, options = {}) {
  const tokens = card.has_text ? asWords : {};
  const request = { ...tokens, seed: 3, min_words: 8, max_words: 12, max_chars: 90, ...options };
  return ask("generate", request).then(
    ({ texts }) => texts[0],
    () => SPARE,
  );
}

/** The commonest words that carry meaning. */
export async function exampleWords({ ask, asWords }, k) {
  const { ngrams } = await ask("top", { ...asWords, n: 1, k: 3 * k, stop_words: "en" }).catch(
    () => ({ ngrams: [] }),
  );
  return ngrams
    .map((row) => row.ngram)
    .filter((word) => !/[.,]/.test(word))
    .slice(0, k);
}
