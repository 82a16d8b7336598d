import os
import re
from dataclasses import asdict, dataclass
from typing import Annotated

import typer

from nextgram.cli import output
from nextgram.cli.options import Json, ModelOptions, Seed
from nextgram.errors import InputError


@dataclass(frozen=True)
class GenerateOptions:
    seed: Seed = None
    sentences: Annotated[int | None, typer.Option(help="Sentences in each text.")] = None
    words: Annotated[
        int | None, typer.Option(help="Exactly this many words, across sentence ends.")
    ] = None
    min_words: Annotated[int | None, typer.Option(help="The fewest words in a text.")] = None
    max_words: Annotated[int | None, typer.Option(help="The most words in a text.")] = None
    max_chars: Annotated[int | None, typer.Option(help="The most characters in a text.")] = None
    temperature: Annotated[
        float, typer.Option("--temperature", "-t", help="Below 1 is safer, above 1 wilder.")
    ] = 1.0
    top_k: Annotated[int | None, typer.Option(help="Draw from the k likeliest words.")] = None
    top_p: Annotated[
        float | None, typer.Option(help="Draw from the likeliest words that add up to p.")
    ] = None
    include: Annotated[
        list[str] | None,
        typer.Option(metavar="PHRASE", help="A word or phrase to build around; repeat for more."),
    ] = None
    avoid: Annotated[
        list[str] | None,
        typer.Option(metavar="PHRASE", help="A word or phrase to leave out; repeat for more."),
    ] = None
    novel: Annotated[
        bool | None,
        typer.Option(
            "--novel/--allow-copies",
            help="Insist on new text, or do not check.",
            show_default="prefer new",
        ),
    ] = None
    smoothed: Annotated[
        bool, typer.Option("--smoothed", help="Draw from the smoothed probabilities.")
    ] = False


def generate(
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="MODEL...",
            help="A model, an ARPA file, or text to train on.",
            show_default=False,
        ),
    ] = None,
    *,
    prompt: Annotated[
        str, typer.Option("--prompt", "-p", help="The text to continue.", show_default=False)
    ] = "",
    count: Annotated[int, typer.Option("--count", "-c", help="How many texts to write.")] = 1,
    writing: GenerateOptions,
    sample: Annotated[bool, typer.Option("--sample", help="Use the sample text.")] = False,
    json: Json = False,
    options: ModelOptions,
) -> None:
    """Write new text.

    \b
    nextgram generate --sample --count 5
    nextgram generate sherlock.txt --prompt "It was" --sentences 3 --seed 1
    nextgram generate sherlock.txt --include "Baker Street" --avoid Holmes
    nextgram generate names.txt --tokenizer chars --order 4 --count 20
    """
    from nextgram.text.sample import SAMPLE

    paths = [*(paths or []), *[str(SAMPLE)] * sample]
    if not paths:
        raise InputError("name a model or a text file, or try --sample")
    if (
        len(paths) > 1
        and not re.search(r"[./\\*]\w", paths[-1])
        and not os.path.exists(paths[-1])
        and paths[-1] != "-"
    ):
        raise InputError(f"there is no file {paths[-1]!r}; to continue a text, use --prompt")
    texts = options.model(*paths).generate_many(count, prompt, **asdict(writing))
    if json:
        output.say_json({"texts": texts})
    elif texts:
        output.say(("\n\n" if any("\n" in text for text in texts) else "\n").join(texts))
