"""Write `commands.md` and `api.md` from the source: python docs/make_reference.py"""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from dataclasses import is_dataclass
from itertools import groupby, pairwise
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import typer.main

import nextgram
from nextgram.cli.app import build_app
from nextgram.interop.sklearn import NgramVectorizer

NOTICE = "<!-- Written by make_reference.py. -->\n"
SHARED_PANELS = ("Reading text", "Training")
# What tasks and other layers call; it may change in any release.
INTERNAL = {
    *("ids", "history", "rank", "open", "of", "to_file", "from_file"),
    *("score_documents", "classify_documents", "reweigh", "fits", "find", "joined", "spelled"),
}
NOT_MADE_DIRECTLY = {"Model", "Index", "Classifier", "Tagger", "Grammar", "Scores", "Vocabulary"}
NO_BREAK = "\xa0"
AREAS = {
    **dict.fromkeys(["model", "backoff", "generation"], "Models"),
    **dict.fromkeys(["transform", "evaluate"], "Merging, pruning and comparing"),
    "text": "Text",
    "tasks": "Chat, typing, proofreading and speech",
    **dict.fromkeys(["index", "analysis", "results", "charts"], "Exploring a corpus"),
    "interop": "In nextgram.interop.sklearn",
    "errors": "Errors",
}
COMMANDS_INTRO = """\
Results go to standard output; notes and progress go to standard error. The exit code is 0, or 1
when `check` finds something, 2 for a mistake, 130 for Ctrl-C and 141 for a closed pipe. Wherever a
command takes a model, it also takes an ARPA file, or text to train on then and there.
"""
API_INTRO = """\
These names are in `nextgram`; all else may change in any release, except the stand-ins for `kenlm`
and pyctcdecode in `nextgram.interop`. Logarithms are base 10. The library prints nothing unless
asked for progress; repairs and fallbacks are warnings.
"""


def commands_page() -> str:
    commands = typer.main.get_command(build_app([])).commands
    lines = [
        NOTICE + "# Commands\n",
        COMMANDS_INTRO,
        " ".join(f"[{name}](#{name})" for name in commands) + "\n",
    ]
    for name, command in commands.items():
        about, _, examples = inspect.cleandoc(command.help).partition("\b")
        own = [one for one in command.params if _panel(one) not in SHARED_PANELS]
        shared = dict.fromkeys(_panel(one) for one in command.params if one not in own)
        lines += [
            f"## {name}\n",
            about.strip() + "\n",
            f"```sh\n{examples.strip()}\n```\n",
            *_table(own),
        ]
        links = [f"[{panel.lower()}](#{panel.lower().replace(' ', '-')})" for panel in shared]
        lines += [f"Also options for {' and '.join(links)}.\n"] if links else []
    for panel in SHARED_PANELS:
        lines += [
            f"## {panel}\n",
            *_table([one for one in commands["train"].params if _panel(one) == panel]),
        ]
    return "\n".join(lines)


def _panel(parameter: Any) -> str:
    return parameter.rich_help_panel or ""


def _table(parameters: list[Any]) -> Iterator[str]:
    yield from ("| Option | Meaning | Default |", "|---|---|---|")
    for one in parameters:
        names = (
            one.opts + one.secondary_opts
            if one.opts[0][0] == "-"
            else [one.metavar or one.name.upper()]
        )
        default = one.show_default if isinstance(one.show_default, str) else one.default
        shown = "" if default is None or default is False else default
        meaning = one.help.replace("|", "\\|").replace("<", "\\<").replace("*", "\\*")
        yield f"| {', '.join(f'`{name}`' for name in names)} | {meaning} | {shown} |"
    yield ""


def api_page() -> str:
    public = [getattr(nextgram, name) for name in nextgram.__all__] + [NgramVectorizer]
    titles = list(dict.fromkeys(AREAS.values()))
    public.sort(key=lambda one: (titles.index(_area(one)), inspect.isclass(one), one.__name__))
    lines = [NOTICE + "# Python API\n", API_INTRO]
    for title, members in groupby(public, _area):
        lines += [f"## {title}\n"]
        for one in members:
            lines += [f"### {one.__name__}\n", "```text", *_describe(one), "```\n"]
    return "\n".join(lines)


def _area(value: Any) -> str:
    return AREAS[value.__module__.split(".")[1]]


def _describe(value: Any) -> Iterator[str]:
    if not inspect.isclass(value):
        yield from _entry(value.__name__, value)
        return
    node = _parsed(value)
    bases = [one.__name__ for one in value.__bases__ if issubclass(value, Exception)]
    bases = [name for name in bases if not name.startswith("_")]
    direct = (
        "__init__" in vars(value) and not is_dataclass(value) and not issubclass(value, Exception)
    )
    if direct and value.__name__ not in NOT_MADE_DIRECTLY:
        yield from _signature(value.__name__, value.__init__)
        yield from _indented(ast.get_docstring(node)) + _indented(value.__init__.__doc__)
    else:
        yield value.__name__ + f"({', '.join(bases)})" * bool(bases)
        yield from _indented(ast.get_docstring(node))
    if value is nextgram.Vocabulary:
        return
    shared = [one for one in value.__mro__[1:] if _lends_members(one, value)]
    body = [one for base in shared for one in _parsed(base).body] + node.body
    for one, following in pairwise([*body, None]):
        if isinstance(one, ast.AnnAssign) and _is_public(one.target.id, value):
            about = following.value.value if isinstance(following, ast.Expr) else ""
            yield from _wrapped(f".{one.target.id}: {ast.unparse(one.annotation)}  {about}")
        elif isinstance(one, ast.FunctionDef) and _is_public(one.name, value):
            member = inspect.getattr_static(value, one.name)
            if not (ast.get_docstring(one) or "").startswith("For tasks"):
                owner = value.__name__ * isinstance(member, classmethod)
                yield from ("", *_entry(f"{owner}.{one.name}", getattr(value, one.name)))


def _parsed(value: type) -> Any:
    return ast.parse(textwrap.dedent(inspect.getsource(value))).body[0]


def _lends_members(base: type, value: type) -> bool:
    """A base of ours that has no entry of its own. For errors, the root shows its members."""
    is_ours = base.__module__.startswith("nextgram") and base.__name__ not in nextgram.__all__
    return is_ours and (base in value.__bases__ or not issubclass(value, Exception))


def _is_public(name: str, owner: type) -> bool:
    return not name.startswith("_") and not {name, f"{owner.__name__}.{name}"} & INTERNAL


def _entry(name: str, member: Any) -> Iterator[str]:
    getter = getattr(member, "fget", None) or getattr(member, "func", None)
    if getter:
        yield f"{name}: {_type(inspect.signature(getter).return_annotation)}"
    else:
        yield from _signature(name, member)
    yield from _indented(member.__doc__)


def _signature(name: str, function: Any) -> list[str]:
    signature, shown, starred = inspect.signature(function), [], False
    for one in signature.parameters.values():
        if one.kind == one.KEYWORD_ONLY and not starred:
            shown.append("*")
        starred |= one.kind in (one.KEYWORD_ONLY, one.VAR_POSITIONAL)
        if one.name != "self":
            stars = {one.VAR_POSITIONAL: "*", one.VAR_KEYWORD: "**"}.get(one.kind, "")
            default = "" if one.default is one.empty else f" = {one.default!r}"
            shown.append(f"{stars}{one.name}: {_type(one.annotation)}{default}")
    result = _type(signature.return_annotation)
    text = f"{name}({', '.join(one.replace(' ', NO_BREAK) for one in shown)})"
    lines = _wrapped(text + f" -> {result}" * (result != "None"))
    return [line.replace(NO_BREAK, " ") for line in lines]


def _type(annotation: Any) -> str:
    """As it would be written, whatever the versions of Python and NumPy."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        return " | ".join(map(_type, arguments))
    if isinstance(annotation, list):
        return f"[{', '.join(map(_type, annotation))}]"
    if origin is Literal:
        return " | ".join(map(repr, arguments))
    if origin:
        name = origin.__name__.replace("NDArray", "ndarray")
        return name if name in ("ndarray", "PathLike") else name + _type(list(arguments))
    plain = {None: "None", NoneType: "None", ...: "..."}.get(annotation)
    name = getattr(annotation, "__forward_arg__", None) or getattr(annotation, "__name__", None)
    return plain or name or str(annotation)


def _wrapped(text: str) -> list[str]:
    options = {"subsequent_indent": " " * 8, "break_long_words": False, "break_on_hyphens": False}
    return textwrap.wrap(re.sub(r"\s*\n\s*", " ", text), 100, **options)


def _indented(docstring: str | None) -> list[str]:
    return textwrap.indent(inspect.cleandoc(docstring or ""), "    ").splitlines()


PAGES = {"commands.md": commands_page, "api.md": api_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(page(), "utf-8")
