// Something to start each view with, taken from the model so that it suits any text.

const SPARE = "The quick brown fox jumps over the lazy dog.";
const IDEAL_LENGTH = 42;

/** A sentence that the model writes, in words if it has the text to learn them from. */
export async function exampleSentence({ ask, card, asWords }, seed = 3) {
  const request = { ...(card.has_text && asWords), seed, count: 20, max_chars: 100 };
  const { texts } = await ask("generate", request).catch(() => ({ texts: [SPARE] }));
  const awkwardness = (text) => Math.abs(text.length - IDEAL_LENGTH) + 20 * /["',]/.test(text);
  return texts.toSorted((a, b) => awkwardness(a) - awkwardness(b))[0];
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
