"""The page's own files, and Vega, which draws its charts."""

import subprocess
import sys
import threading
from functools import cache
from pathlib import Path

from fastapi import APIRouter, Request, Response

from nextgram.errors import MissingPackageError
from nextgram.web.limits import Refusal

router = APIRouter(include_in_schema=False)

_FOLDER = Path(__file__).parent.parent / "static"
# Stated here, since Windows takes types from its registry, where .js can be plain text.
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
_FILES = {
    path.relative_to(_FOLDER).as_posix(): path
    for path in _FOLDER.rglob("*")
    if path.suffix in _TYPES
}
_BUNDLE = "import sys, vl_convert; sys.stdout.buffer.write(vl_convert.javascript_bundle().encode())"
_bundling = threading.Lock()


@router.api_route("/", methods=["GET", "HEAD"])
def front(request: Request) -> Response:
    request.app.state.warmer.want_views()
    return static("index.html")


@router.get("/static/{name:path}")
def static(name: str) -> Response:
    if name not in _FILES:
        raise Refusal(404, "there is no such file")
    return Response(_FILES[name].read_bytes(), media_type=_TYPES[_FILES[name].suffix])


@router.get("/vega.js")
def vega() -> Response:
    with _bundling:
        return Response(_bundle(), media_type=_TYPES[".js"])


@cache
def _bundle() -> bytes:
    """Made in a process of its own: bundling holds the GIL, and leaves an engine in memory."""
    done = subprocess.run([sys.executable, "-P", "-c", _BUNDLE], capture_output=True)
    if done.returncode:
        raise MissingPackageError("charts need more packages: pip install vl-convert-python")
    return done.stdout
