"""Listening on a socket, and the addresses at which people find it."""

import errno
import gc
import os
import signal
import socket
import threading
import time
from collections.abc import Iterator
from types import FrameType
from urllib.parse import quote

import psutil
import uvicorn
from fastapi import FastAPI

from nextgram.errors import InputError, option
from nextgram.web import limits, scratch
from nextgram.web.jobs import Jobs

DEFAULT_PORTS = range(8000, 8020)
_TICKS_A_SECOND = 10
_GRACE_SECONDS = 0.5


def bind(host: str, port: int | None) -> socket.socket:
    """With no `port`, the first of the usual ones that is free. It does not listen yet."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for number in DEFAULT_PORTS if port is None else [port]:
        listener = socket.socket(family)
        if not hasattr(socket, "SO_EXCLUSIVEADDRUSE"):  # On Windows this would share the port.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            listener.bind((host, number))
        except OSError as error:
            listener.close()
            if error.errno != errno.EADDRINUSE:
                raise InputError(f"cannot listen on {host}:{number}: {error.strerror}") from error
        else:
            return listener
    raise InputError(f"port {number} is in use; choose another with {option('port')}")


def links(listener: socket.socket, token: str | None) -> Iterator[str]:
    """The page's address on this machine, then on the networks that it serves."""
    host, port = listener.getsockname()[:2]
    hosts = [host]
    if host in ("0.0.0.0", "::"):
        cards = psutil.net_if_addrs().values()
        own = (one.address for card in cards for one in card if one.family == listener.family)
        hosts = ["::1" if ":" in host else "127.0.0.1", *(one for one in own if "%" not in one)]
    # A browser does not send the part after the #, so the token stays out of logs.
    secret = f"#token={quote(token, safe='')}" if token else ""
    for one in dict.fromkeys(hosts):
        yield f"http://{f'[{one}]' if ':' in one else one}:{port}/{secret}"


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, jobs: Jobs) -> None:
        super().__init__(config)
        self._jobs, self._requests = jobs, dict[object, object]()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._jobs.is_ending = True
        super().handle_exit(sig, frame)

    async def on_tick(self, counter: int) -> bool:
        """Uvicorn would wait for ever for a request's head, so idle connections are closed here."""
        if counter % round(_TICKS_A_SECOND * limits.STALL_SECONDS) == 0:
            latest = {one: getattr(one, "cycle", None) for one in self.server_state.connections}
            for connection, request in latest.items():
                if self._requests.get(connection, self) is request:
                    connection.shutdown()  # A request that is under way is answered first.
            self._requests = dict(latest.items())
        return await super().on_tick(counter)


def run(app: FastAPI, listener: socket.socket) -> None:
    """Serve until interrupted."""
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=1,
    )
    gc.freeze()  # What is loaded by now stays, so collections need not walk it.
    try:
        _Server(config, app.state.jobs).run([listener])
    except KeyboardInterrupt:
        _leave_busy_threads()
        raise


def _leave_busy_threads() -> None:
    """One that is compiling has no checkpoint. Python would wait for it, or crash under it."""
    due = time.monotonic() + _GRACE_SECONDS
    for thread in set(threading.enumerate()) - {threading.current_thread()}:
        thread.join(max(due - time.monotonic(), 0))
        if thread.is_alive():
            scratch.remove_all()
            os._exit(128 + signal.SIGINT)
