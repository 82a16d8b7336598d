"""A server on loopback, for as long as a benchmark needs it."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
from harness import NEXTGRAM


@contextmanager
def serving(model: Path) -> Iterator[tuple[str, psutil.Process]]:
    command = [*NEXTGRAM, "serve", str(model), "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            url = server.stdout.readline().decode().strip()
            httpx.post(f"{url}api/predict", json={}, timeout=120).raise_for_status()
            yield url, psutil.Process(server.pid)
        finally:
            server.terminate()
