from nextgram.cli import output
from nextgram.cli.options import Json, ModelOptions, ModelPath


def info(model: ModelPath, options: ModelOptions, json: Json = False) -> None:
    """Describe a model: its settings, its size and its n-grams.

    \b
    nextgram info books.ngram
    nextgram info sherlock.txt --order 5 --json
    """
    about = options.model(model).info
    if json:
        output.say_json(about)
        return
    chosen = f" (chose {', '.join(about.splits)})" if about.split == "auto" and about.splits else ""
    shares = ", ".join(f"{weight:.3g}" for weight in about.weights)
    smoothing = about.smoothing or (
        f"a mixture with weights {shares}" if shares else "not recorded"
    )
    facts: dict[str, object] = {
        "order": about.order,
        "smoothing": smoothing + " (scores, not probabilities)" * (smoothing == "stupid-backoff"),
        "tokenizer": about.tokenizer + ", lower case" * about.lowercase,
        "split": about.split + chosen,
        "boundaries": about.boundaries,
        "vocabulary": about.vocabulary,
        "counts kept": about.has_counts,
        "pruned": about.pruned,
        "quantised": about.quantised,
        "size": output.file_size(about.bytes),
    }
    if about.tokens:
        facts |= {
            "documents": about.documents,
            "sentences": about.sentences,
            "tokens": about.tokens,
        }
    output.say_table(facts.items())
    if about.credit:
        print(f"From {output.one_line(about.credit)}.")
    print()
    rows: list[list[object]] = [[n, count] for n, count in enumerate(about.ngrams, 1)]
    for row, discounts in zip(rows, about.discounts, strict=False):
        fallback = " (fallback)" * (row[0] in about.fallback_orders)
        row.append(" ".join(f"{discount:.3f}" for discount in discounts) + fallback)
    output.say_table(rows, ["n", "n-grams", "discounts"][: len(rows[0])])
