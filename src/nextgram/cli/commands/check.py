import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import nextgram
from nextgram.cli import output
from nextgram.cli.options import Json, ModelOptions
from nextgram.errors import InputError, warn

if TYPE_CHECKING:
    from nextgram.tasks.proofreading import Finding
    from nextgram.tasks.proofreading.manuscript import Manuscript

_MARGIN = 60  # Characters of a long line that are shown on each side of a finding.


def check(
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="[MODEL] TEXT...",
            help="A model, then files, folders, globs or URLs; - is standard input. "
            "A single TEXT needs no model: builtin:english is used.",
        ),
    ],
    *,
    grammar: Annotated[
        str | None, typer.Option(metavar="FILE", help="A file from `nextgram grammar`.")
    ] = None,
    words: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="A list of more words to accept.")
    ] = None,
    fix: Annotated[
        bool, typer.Option("--fix", help="Make the safe fixes, and report the rest.")
    ] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Show what --fix would change.")] = False,
    json: Json = False,
    options: ModelOptions,
) -> None:
    """Find misspelt words, wrong words and forms, and nonsense. It exits with 1 if there are any.

    \b
    nextgram check essay.txt
    nextgram check essay.txt --fix
    nextgram check english.ngram docs/ --grammar english.grammar --words names.txt
    """
    from nextgram.model.load import is_model
    from nextgram.sources import read_words
    from nextgram.sources.streams import name_of
    from nextgram.tasks.proofreading.findings import apply_fixes
    from nextgram.tasks.proofreading.manuscript import Manuscript, is_prose

    if diff and (fix or json):
        raise InputError("--diff cannot go with --fix or --json")
    if options.column:
        raise InputError("check reads each file as plain text, so --column cannot apply")
    if len(paths) == 1 and is_model(paths[0]):
        raise InputError(f"{paths[0]} is a model; name the text to check after it")
    model, *texts = paths if len(paths) > 1 else ["builtin:english", *paths]
    found = {path: is_prose(path) for path in options.sources(texts).files}
    files = [path for path in found if found[path]]
    if others := [name_of(path) for path in found if not found[path]]:
        count = output.counted(len(others), "file")
        warn(f"left alone {count} of code or data, not prose: {', '.join(others)}")
    if fix and "-" in files and (json or len(files) > 1):
        raise InputError("--fix prints the fixed standard input, so it cannot print more")
    manuscripts = [Manuscript.read(path, options.encoding) for path in files]
    for path, manuscript in zip(files, manuscripts, strict=True):
        if fix and path != "-":
            _check_fixable(path, manuscript)
    if not is_model(model) and is_prose(model):
        warn(f"{name_of(model)} is the model, and is not checked; builtin:english can go before it")
    reader = nextgram.Proofreader(
        options.model(model, reads_more=True),
        grammar=grammar,
        words=[word for path in words or () for word in read_words(path)],
    )
    fixable = left = 0
    for path, manuscript in zip(files, manuscripts, strict=True):
        findings = reader.check(manuscript.text)
        fixes = [f for f in findings if f.is_confident and manuscript.can_hold(f.suggestions[0])]
        fixed = apply_fixes(manuscript.text, fixes)
        fixable, left = fixable + len(fixes), left + len(findings) - len(fixes)
        if diff:
            _say_exactly(manuscript.diff(fixed), manuscript.codec)
        elif fix and path == "-":
            sys.stdout.buffer.write(manuscript.encode(fixed))
        else:
            if fix and fixes:
                _replace(path, manuscript, fixed)
            _report(manuscript, findings, set(fixes if fix else ()), json)
    if not json:
        output.note(_summary(fixable, left, fix))
    if fixable if diff else left or (fixable and not fix):
        raise typer.Exit(1)


def _check_fixable(path: str, manuscript: "Manuscript") -> None:
    from nextgram.files import check_writable

    if not os.path.isfile(path) or Path(path).read_bytes() != manuscript.data:  # Compressed.
        raise InputError(f"--fix changes plain files only, and {path} is not one; use --diff")
    check_writable(path)


def _replace(path: str, manuscript: "Manuscript", fixed: str) -> None:
    from nextgram.files import write_atomically

    with write_atomically(path) as file:
        if Path(path).read_bytes() != manuscript.data:
            raise InputError(f"{path} changed while it was being checked; run this again")
        file.write(manuscript.encode(fixed))


def _say_exactly(diff: str, codec: str) -> None:
    """For `patch`, in the file's own bytes; for a terminal, with its controls made harmless."""
    if sys.stdout.isatty() or codec.startswith(("utf-16", "utf-32")):
        print(output.plain(diff.replace("\r\n", "\n")), end="")
    else:
        sys.stdout.buffer.write(diff.encode(codec, "replace"))


def _report(
    manuscript: "Manuscript", findings: list["Finding"], fixed: set["Finding"], json: bool
) -> None:
    for finding in findings:
        line, column = manuscript.place(finding.start)
        if json:
            place = {"file": manuscript.name, "line": line, "column": column}
            verdict = {"message": finding.message, "fixed": finding in fixed}
            output.say_json(place | output.as_data(finding) | verdict)
            continue
        heading = f"{output.one_line(manuscript.name)}:{line}:{column}: {finding.kind}"
        if finding in fixed:
            output.say(f"{heading}: fixed: {finding.text} -> {finding.suggestions[0]}")
        else:
            output.say(f"{heading}: {finding.message}\n{_underlined(manuscript.text, finding)}")


def _underlined(text: str, finding: "Finding") -> str:
    """The span in its line. One that goes on to the next line is shown on one."""
    before = re.split(r"[\r\n]", text[max(finding.start - _MARGIN, 0) : finding.start])[-1]
    after = re.split(r"[\r\n]", text[finding.end : finding.end + _MARGIN])[0]
    if len(before) == _MARGIN:
        before = "..." + before.split(" ", 1)[-1]
    if len(after) == _MARGIN:
        after = after.rsplit(" ", 1)[0] + "..."
    before, span, after = (
        output.plain(re.sub(r"[ \t]*[\r\n]\s*|\t", " ", part))
        for part in (before.lstrip(), finding.text, after.rstrip())
    )
    marks = " " * output.width(before) + "^" * output.width(span)
    return f"    {before}{span}{after}\n    {marks} {', '.join(finding.suggestions)}".rstrip()


def _summary(fixable: int, left: int, fix: bool) -> str:
    if fix:
        return f"Fixed {fixable:,}; {left:,} left."
    found = output.counted(fixable + left, "finding")
    return f"{found}; --fix would fix {fixable:,}." if fixable else f"{found}."
