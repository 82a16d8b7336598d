"""Write `commands.md` and `api.md` from the source: python docs/make_reference.py"""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import typer.main

import nextgram
from nextgram.cli.app import build_app
from nextgram.interop.sklearn import NgramVectorizer

NOTICE = "<!-- Written by make_reference.py. -->\n"
SHARED_PANELS = ("Reading text", "Training")
# What tasks and other layers call; it may change in any release.
INTERNAL_METHODS = {
    *("ids", "history", "rank", "open", "chain", "ranker", "of", "to_file", "from_file"),
    *("score_documents", "classify_documents", "reweigh", "fits", "find", "joined"),
}
NOT_MADE_DIRECTLY = {"Model", "Index", "Classifier", "Tagger", "Grammar", "Scores", "Vocabulary"}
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
    areas = {
        "model": "Models",
        "text": "Text",
        "tasks": "Writing tools and proofreading",
        "analysis": "Exploring a corpus",
        "interop": "In nextgram.interop.sklearn",
        "errors": "Errors",
    }
    lines = [
        NOTICE + "# Python API\n",
        API_INTRO,
    ]
    public.sort(key=lambda one: (list(areas).index(_area(one)), inspect.isclass(one), one.__name__))
    for area, members in groupby(public, _area):
        lines += [f"## {areas[area]}\n"]
        for one in members:
            lines += [f"### {one.__name__}\n", "```text", *_describe(one), "```\n"]
    return "\n".join(lines)


def _area(value: Any) -> str:
    return value.__module__.split(".")[1]


def _describe(value: Any) -> Iterator[str]:
    node = ast.parse(textwrap.dedent(inspect.getsource(value))).body[0]
    if isinstance(node, ast.FunctionDef):
        yield from _entry(node, "", inspect.getmodule(value))
        return
    names = (
        [one.name for one in fields(value)]
        if is_dataclass(value)
        else getattr(value, "_fields", ())
    )
    bases = [base.__name__ for base in value.__bases__] if issubclass(value, Exception) else []
    direct = value.__name__ not in NOT_MADE_DIRECTLY
    listed = f"({', '.join(names or bases)})" if direct and (names or bases) else ""
    yield from textwrap.wrap(value.__name__ + listed, 100, subsequent_indent=" " * 8)
    yield from _wrapped(ast.get_docstring(node))
    methods = [one for one in node.body if isinstance(one, ast.FunctionDef)]
    for method in methods if value is not nextgram.Vocabulary else ():
        if method.name == "__init__" and direct:
            method.name = value.__name__
            yield from ("", *_entry(method, "", inspect.getmodule(value)))
        elif not method.name.startswith("_") and method.name not in INTERNAL_METHODS:
            on_class = any(ast.unparse(one) == "classmethod" for one in method.decorator_list)
            yield from (
                "",
                *_entry(method, value.__name__ * on_class + ".", inspect.getmodule(value)),
            )


def _entry(node: ast.FunctionDef, prefix: str, module: Any) -> Iterator[str]:
    node.args.args = [one for one in node.args.args if one.arg not in ("self", "cls")]
    for one in ast.walk(node.args):
        if isinstance(one, ast.arg):
            one.annotation = None
        elif isinstance(one, ast.Name) and one.id.isupper():
            one.id = repr(getattr(module, one.id))
    is_property = any("property" in ast.unparse(one) for one in node.decorator_list)
    arguments = "" if is_property else f"({ast.unparse(node.args)})"
    result = ast.unparse(node.returns).strip("'")
    signature = f"{prefix}{node.name}{arguments}" + f" -> {result}" * (result != "None")
    yield from textwrap.wrap(signature, 100, subsequent_indent=" " * 8)
    yield from _wrapped(ast.get_docstring(node))


def _wrapped(docstring: str | None) -> list[str]:
    return textwrap.indent(docstring or "", "    ").splitlines()


PAGES = {"commands.md": commands_page, "api.md": api_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(page(), "utf-8")
