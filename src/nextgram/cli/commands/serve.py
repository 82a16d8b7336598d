import os
import secrets
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

import typer

import nextgram
from nextgram.cli import interactive, output
from nextgram.cli.options import ModelOptions, ReadOptions
from nextgram.errors import require

if TYPE_CHECKING:
    from nextgram.web.subjects import Subject


def _server(*names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Server", **details)


def serve(
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[MODEL_OR_TEXT]...",
            help="Each saved model is served as it is; all the texts make one more.",
            show_default="the sample text",
        ),
    ] = None,
    *,
    port: Annotated[
        int | None,
        _server(min=0, max=65535, help="0 takes any.", show_default="8000, or the next free"),
    ] = None,
    host: Annotated[
        str, _server(help="0.0.0.0 lets other machines in, with a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        _server(envvar="NEXTGRAM_TOKEN", help="What visitors must know. Made up if one is needed."),
    ] = None,
    allow_host: Annotated[
        list[str] | None, _server(metavar="NAME", help="A name that a proxy or DNS gives it.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None, _server(metavar="URL", help="A site whose pages may call the API.")
    ] = None,
    visitor_memory: Annotated[
        str, _server(metavar="SIZE", help="For all visitors' texts and models together.")
    ] = "1G",
    time_limit: Annotated[
        float | None,
        _server(
            metavar="SECONDS",
            min=0.01,
            help="For one request.",
            show_default="10, and 1 more for each million n-grams",
        ),
    ] = None,
    no_browser: Annotated[bool, _server("--no-browser", help="Do not open the page.")] = False,
    options: ModelOptions,
) -> None:
    """Explore models in the browser, and serve them as a JSON API.

    \b
    nextgram serve
    nextgram serve books/ --host 0.0.0.0
    nextgram serve corpus.ngram --port 8000 --no-browser
    """
    for module in ("fastapi", "uvicorn"):
        require(module, "the server", _PACKAGES)
    from nextgram.runtime.workspace import parse_size
    from nextgram.web import server
    from nextgram.web.app import create_app
    from nextgram.web.guard import Access, is_loopback

    memory = parse_size("--visitor-memory", visitor_memory)
    with server.bind(host, port) as listener:
        is_open = not is_loopback(listener.getsockname()[0])
        hosts = [*(allow_host or []), *[host] * is_open]
        token = token or (secrets.token_urlsafe(12) if hosts else None)
        access = Access(token, hosts, [origin.rstrip("/") for origin in allow_origin or []])
        subjects = list(_subjects(paths or [], options))
        app = create_app(subjects, access, memory, time_limit)
        listener.listen()
        links = list(server.links(listener, token))
        names = ", ".join(subject.name for subject in subjects)
        output.note(f"Serving {names}. Ctrl-C stops the server.")
        print(*links, sep="\n", flush=True)
        if interactive.at_terminal() and not no_browser:
            threading.Thread(target=_open_window, args=links[:1], daemon=True).start()
        server.run(app, listener)


_PACKAGES = "fastapi 'uvicorn[standard]' stopwordsiso vaderSentiment vl-convert-python"


def _open_window(link: str) -> None:
    """A text browser, which is all that a remote shell has, would take over the terminal."""
    with suppress(webbrowser.Error):
        is_text = type(webbrowser.get()) in (webbrowser.GenericBrowser, webbrowser.Elinks)
        if "BROWSER" in os.environ or not is_text:
            webbrowser.open(link)


def _subjects(paths: list[str], options: ModelOptions) -> Iterator["Subject"]:
    from nextgram.model.load import is_model, note_counts
    from nextgram.sources.documents import Documents
    from nextgram.web.subjects import Subject

    saved = [path for path in dict.fromkeys(paths) if is_model(path)]
    texts = [path for path in paths if path not in saved]
    training = {
        name: value for name, value in options.given().items() if name not in vars(ReadOptions())
    }
    taken: set[str] = set()
    if not paths:
        yield Subject.trained("sample", [Documents("sample", [nextgram.sample_text()])], **training)
    for path in texts:
        note_counts(path)
    if texts:
        name = _name(texts[0], taken) if len(texts) == 1 else _name("texts", taken)
        yield Subject.trained(
            name, options.sources(texts), progress=sys.stderr.isatty(), **training
        )
    for path in saved:
        # With texts beside them, the options are meant for those.
        model = nextgram.load(path) if texts else options.model(path)
        yield Subject.saved(_name(path, taken), model)


def _name(path: str, taken: set[str]) -> str:
    """Short, and free of folders, since visitors see it."""
    from nextgram.model.builtin import is_builtin
    from nextgram.web.subjects import steps_of

    if is_builtin(path):
        return path
    stem = steps_of(path)[-1].partition(".")[0].strip("-*/")[:100] or "text"
    stem = stem.encode(errors="replace").decode()
    names = (stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2)))
    taken.add(name := next(one for one in names if one not in taken))
    return name
