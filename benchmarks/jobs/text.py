"""What reading costs: raw prose against ready tokens, and ten times the text against the text."""

import csv
import html
import json
import textwrap
import warnings
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyarrow
import pyarrow.parquet
import smart_open
from harness import Setup, report, seconds

import nextgram
from nextgram.sources import Sources
from nextgram.text.rules import TextRules
from nextgram.text.token_lists import token_lists

PARAGRAPHS = 2000  # At 1x.


def prose(setup: Setup) -> None:
    warnings.simplefilter("ignore", nextgram.NextgramWarning)
    wrapped = setup.scratch / "english-wrapped.txt"
    if not wrapped.exists():
        wrapped.write_text(_hard_wrapped(_paragraphs(setup)), "utf-8")
    others = (setup.book.with_name(name) for name in ("pride.txt", "grimm.txt"))
    for path in dict.fromkeys([setup.book, *filter(Path.exists, others), wrapped]):
        ready = setup.scratch / f"{path.stem}.tokens.txt"
        batches = token_lists(Sources([path]), TextRules())
        ready.write_text("".join(" ".join(one) + "\n" for all in batches for one in all), "utf-8")
        train, runs = partial(nextgram.train, order=5), 5 if path == wrapped else 21
        report(
            f"Train on raw prose, `{path.name}`",
            seconds(partial(train, path), runs),
            "its tokens with `whitespace`",
            seconds(partial(train, ready, tokenizer="whitespace", split="lines"), runs),
        )


def formats(setup: Setup) -> None:
    warnings.simplefilter("ignore", nextgram.NextgramWarning)
    for name, write in {
        "txt": _write_text,
        "one-paragraph.txt": _write_one_line,
        **dict.fromkeys(("txt.gz", "txt.bz2", "txt.xz", "txt.zst"), _write_text),
        **dict.fromkeys(("csv", "tsv"), _write_delimited),
        **dict.fromkeys(("json", "jsonl"), _write_json),
        "parquet": _write_parquet,
        "html": _write_page,
        "md": _write_text,
        "zip": _write_archive,
        "whatsapp.txt": _write_chat,
    }.items():
        _growth(setup, f"`{name}`", name, write)


def tokenizers(setup: Setup) -> None:
    for name in ("words", "whitespace", "chars", "phonemes", "hf:openai-community/gpt2"):
        _growth(setup, f"`{name}`", "txt", _write_text, tokenizer=name)


def _growth(
    setup: Setup, job: str, suffix: str, write: Callable[[Path, list[str]], None], **options: str
) -> None:
    """A ratio of 1 or more means that time grows no faster than the text."""
    paragraphs, costs = _paragraphs(setup), []
    for times in (1, 10):
        path, part = setup.scratch / f"{times}x.{suffix}", paragraphs[: times * PARAGRAPHS]
        if not path.exists():
            write(path, part)
        megabytes = sum(map(len, part)) / 1e6
        costs.append(seconds(partial(nextgram.train, path, **options), 3) / megabytes)
    report(f"Train with {job}, per MB of {megabytes:.0f}", costs[1], "on a tenth", costs[0])


def _paragraphs(setup: Setup) -> list[str]:
    lines = setup.english.read_text("utf-8").split("\n")
    return [" ".join(lines[at : at + 6]) for at in range(0, len(lines), 6)]


def _hard_wrapped(paragraphs: list[str]) -> str:
    wrapper = textwrap.TextWrapper(72, break_long_words=False, break_on_hyphens=False)
    return "\n\n".join(map(wrapper.fill, paragraphs))


def _write_text(path: Path, paragraphs: list[str]) -> None:
    with smart_open.open(path, "wb") as file:
        file.write(_hard_wrapped(paragraphs).encode())


def _write_one_line(path: Path, paragraphs: list[str]) -> None:
    path.write_text(" ".join(paragraphs), "utf-8")


def _write_delimited(path: Path, paragraphs: list[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="," if path.suffix == ".csv" else "\t")
        writer.writerows([("id", "text"), *enumerate(paragraphs)])


def _write_json(path: Path, paragraphs: list[str]) -> None:
    records = [{"id": id, "text": text} for id, text in enumerate(paragraphs)]
    path.write_text("\n".join(map(json.dumps, records if path.suffix == ".jsonl" else [records])))


def _write_parquet(path: Path, paragraphs: list[str]) -> None:
    table = pyarrow.table({"id": range(len(paragraphs)), "text": paragraphs})
    pyarrow.parquet.write_table(table, path)


def _write_archive(path: Path, paragraphs: list[str]) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for at in range(0, len(paragraphs), 20):
            archive.writestr(f"{at}.txt", _hard_wrapped(paragraphs[at : at + 20]))


def _write_chat(path: Path, paragraphs: list[str]) -> None:
    path.write_text("".join(f"14/03/2024, 21:05 - Ann: {text}\n" for text in paragraphs), "utf-8")


def _write_page(path: Path, paragraphs: list[str]) -> None:
    body = "\n".join(f"<p>{html.escape(text)}</p>" for text in paragraphs)
    path.write_text(f"<html><body><article>{body}</article></body></html>", "utf-8")
