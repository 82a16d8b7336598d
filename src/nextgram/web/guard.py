"""Who may ask, and how much: the checks that every request passes before any route sees it."""

import ipaddress
import re
import secrets
import socket
from collections.abc import Sequence
from dataclasses import dataclass

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nextgram.errors import InputError
from nextgram.web import limits, notes
from nextgram.web.jobs import Jobs
from nextgram.web.limits import Refusal
from nextgram.web.problems import problem
from nextgram.web.traffic import Traffic, check_size

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::[0-9]{1,5})?")
_TOKEN = re.compile(r"[\w.~+/=-]+", re.ASCII)
_POLICY = (
    b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    b"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_PAGES = ("", "/", "/vega.js", "/openapi.json")
_API_HEADERS = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]
_PAGE_HEADERS = [
    (b"cache-control", b"no-cache"),
    (b"x-content-type-options", b"nosniff"),
    (b"content-security-policy", _POLICY),
    (b"referrer-policy", b"no-referrer"),
]


@dataclass(frozen=True)
class Access:
    """By default: this machine's own programs, and the server's own page."""

    token: str | None = None
    hosts: Sequence[str] = ()
    """More names by which the server may be called."""
    origins: Sequence[str] = ()
    """Other sites whose pages may call the API."""

    def __post_init__(self) -> None:
        if self.token is not None and not _TOKEN.fullmatch(self.token):
            raise InputError("a token must be ASCII letters, digits and any of . _ ~ + / = -")
        if self.hosts and self.token is None:
            raise InputError("a server that other machines can reach needs a token")
        for origin in self.origins:
            scheme, _, host = origin.partition("://")
            if scheme not in ("http", "https") or not _HOST.fullmatch(host):
                raise InputError(f"an origin looks like https://example.org; not {origin!r}")

    def knows(self, host: str) -> bool:
        """Whether a `Host` header means this server. A stranger's name can be pointed at it."""
        match = _HOST.fullmatch(host.lower())
        name = (match[1] or match[2]) if match else ""
        if is_loopback(name):
            return True
        if self.token is None:
            return False
        machine = socket.gethostname().lower()
        names = (machine, f"{machine}.local", *map(str.lower, self.hosts))
        return name in names or _address(name) is not None


def is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


class Guard:
    """ASGI middleware. The page's files hold no one's text, so only they need no token."""

    def __init__(self, app: ASGIApp, access: Access, jobs: Jobs) -> None:
        self._app, self._access, self._traffic = app, access, Traffic(app, jobs)
        self._last_host: bytes | None = None  # Nearly every request repeats it.
        # By this the page knows that the server was restarted.
        self._api_headers = [*_API_HEADERS, (b"nextgram-run", secrets.token_hex(4).encode())]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, path = dict(scope["headers"]), _route_path(scope)
        is_page = path in _PAGES or path.startswith("/static/")

        async def send_marked(message: Message) -> None:
            if "headers" in message:
                added = _PAGE_HEADERS if is_page else self._api_headers
                message = {**message, "headers": [*message["headers"], *added]}
            await send(message)

        notes.spells_for_itself.set(headers.get(b"nextgram-options") == b"marked")
        try:
            self._check_site(headers)
            if self._access.token and not is_page:
                _check_token(headers.get(b"authorization", b""), self._access.token)
            most = limits.UPLOAD_BYTES if path == "/api/models" else limits.BODY_BYTES
            check_size(int(headers.get(b"content-length", 0)), most)
            await self._traffic.handle(scope, receive, send_marked, most)
        except Refusal as refusal:  # Those of the routes have become answers by now.
            await problem(refusal)(scope, receive, send_marked)
        return None

    def _check_site(self, headers: dict[bytes, bytes]) -> None:
        host, origin = headers.get(b"host", b""), headers.get(b"origin")
        if host != self._last_host:
            if not self._access.knows(host.decode("latin-1")):
                raise Refusal(403, "the Host header is not this server's; see --allow-host")
            self._last_host = host
        if origin is None or origin in (b"http://" + host, b"https://" + host):
            return
        if origin.decode("latin-1") not in self._access.origins:
            raise Refusal(403, "the request comes from another site's page; see --allow-origin")


def _check_token(authorization: bytes, token: str) -> None:
    scheme, _, given = authorization.partition(b" ")
    if scheme.lower() != b"bearer" or not secrets.compare_digest(given, token.encode()):
        raise Refusal(401, "this server needs its token, as `Authorization: Bearer TOKEN`")


def _route_path(scope: Scope) -> str:
    """The path that routes see, without that under which the application is mounted."""
    path, root = str(scope["path"]), scope.get("root_path", "")
    return path.removeprefix(root) if f"{path}/".startswith(f"{root}/") else path
