"""Saving a model in the format that the file's name asks for."""

from nextgram.backoff.contents import KIND, Contents
from nextgram.backoff.probing import ProbingTables
from nextgram.compression import split_name
from nextgram.errors import InputError, option
from nextgram.files import PathLike, check_output, check_path, write_output
from nextgram.formats.counts import write_counts
from nextgram.runtime.workspace import workspace

KENLM_KIND = "KenLM binary"


def kind_for(path: PathLike, comment: bool = True) -> str:
    """The kind of output, for `check_output`, that a model saved under this name is."""
    check_path(path)
    name = split_name(path)[0]
    if name.endswith((".arpa", ".lm")):
        return "ARPA"
    if not comment:
        raise InputError(f"{option('comment', 'False')} is for ARPA, which {path} would not be")
    if name.endswith((".binary", ".bin", ".klm")):
        return KENLM_KIND
    if name.endswith(".counts"):
        return "counts"
    return KIND


def save_contents(
    contents: Contents,
    path: PathLike,
    threads: int | None = None,
    *,
    comment: bool = True,
    memory: int | str | None = None,
) -> None:
    """Any kind but a model file takes the whole trie into memory, unless it is mapped."""
    kind, tables = kind_for(path, comment), contents.trie
    if isinstance(tables, ProbingTables):
        check_output(path, kind)
        if kind == KENLM_KIND:
            with write_output(path, kind) as file:
                file.write(tables.data.data)
            return
        from nextgram.formats.binary.inversion import inverted

        contents = inverted(contents, threads)
    if kind == "ARPA":
        from nextgram.formats.arpa.writer import write_arpa

        write_arpa(contents, path, split_name(path)[1], threads, comment)
    elif kind == KENLM_KIND:
        from nextgram.formats.binary.writer import write_probing

        with write_output(path, kind) as file, workspace(threads, memory) as work:
            write_probing(contents, file, str(path), work)
    elif kind == "counts":
        write_counts(contents, path)
    else:
        contents.save(path)
