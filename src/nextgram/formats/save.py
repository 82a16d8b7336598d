"""Saving a model in the format that the file's name asks for."""

from nextgram.backoff.contents import KIND, Contents
from nextgram.compression import split_name
from nextgram.errors import InputError
from nextgram.files import PathLike
from nextgram.formats.counts import write_counts


def names_arpa(path: PathLike) -> bool:
    """Whether the name ends in .arpa or .lm, perhaps with a compression's suffix after it."""
    return split_name(path)[0].endswith((".arpa", ".lm"))


def kind_for(path: PathLike) -> str:
    """The kind of output, for `check_output`, that a model saved under this name is."""
    if split_name(path)[0].endswith((".klm", ".binary")):
        raise InputError(f"{path} would not be a KenLM binary; end the name in .ngram or .arpa")
    if split_name(path)[0].endswith(".counts"):
        return "counts"
    return "ARPA" if names_arpa(path) else KIND


def save_contents(contents: Contents, path: PathLike, threads: int | None = None) -> None:
    """Write ARPA if `names_arpa`, which takes the whole table into memory; else a model file."""
    if kind_for(path) == "ARPA":
        from nextgram.formats.arpa.writer import write_arpa

        write_arpa(contents, path, split_name(path)[1], threads)
    elif kind_for(path) == "counts":
        write_counts(contents, path)
    else:
        contents.save(path)
