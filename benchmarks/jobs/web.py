"""The server under load, on loopback. The load comes from `wrk`, which must be on the PATH."""

import json
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles

import httpx
from harness import Setup, report
from serving import serving

CONNECTIONS = 64
_SCRIPT = """
local requests, at = {}, 0
function init(arguments)
  for body in io.lines(arguments[1]) do
    local headers = {["Content-Type"] = "application/json"}
    requests[#requests + 1] = wrk.format("POST", nil, headers, body)
  end
end
function request()
  at = at % #requests + 1
  return requests[at]
end
"""


def throughput(setup: Setup) -> None:
    """Rounds of the two endpoints take turns, so that both meet the same machine."""
    with serving(setup.model(setup.large)) as (url, _), _predictions(setup) as asking:
        _load(2, f"{url}api/predict", *asking)
        rounds = [
            (_load(4, f"{url}api/predict", *asking)[0], _load(4, f"{url}api/health")[0])
            for _ in range(3)
        ]
    ours, empty = (median(rates) for rates in zip(*rounds, strict=True))
    note = f" ({ours:,.0f} a second)"
    report("`POST /api/predict`", 1 / ours, "the empty `GET /api/health`", 1 / empty, note=note)


def endurance(setup: Setup) -> None:
    """The first seconds touch the model's pages and fill the allocator's pools."""
    with serving(setup.model(setup.large)) as (url, server), _predictions(setup) as asking:
        _load(8, f"{url}api/predict", *asking)
        before = server.memory_info().rss
        rate, errors = _load(60, f"{url}api/predict", *asking)
        growth = server.memory_info().rss - before
    print(
        f"\n{CONNECTIONS} connections for 60 s: {rate * 60:,.0f} requests, {errors} errors, "
        f"memory {before / 1e6:,.1f} MB {growth / 1e6:+.2f} MB"
    )


def training(setup: Setup) -> None:
    """How long a prediction takes while another visitor trains on nearly the largest text."""
    with setup.english.open(encoding="utf-8") as file:
        upload = json.dumps({"text": file.read(19_000_000)}).encode()
    with serving(setup.model(setup.small)) as (url, _), httpx.Client(timeout=120) as client:

        def train(body: bytes) -> None:
            headers = {"content-type": "application/json"}
            answer = httpx.post(f"{url}api/models", content=body, headers=headers, timeout=120)
            answer.raise_for_status()

        train(b'{"text": "Compile the kernels first. Then time them."}')
        trainer, waits = threading.Thread(target=train, args=[upload]), []
        began = time.perf_counter()
        trainer.start()
        while trainer.is_alive():
            asked = time.perf_counter()
            client.post(f"{url}api/predict", json={"text": "the company"}).raise_for_status()
            waits.append(time.perf_counter() - asked)
            time.sleep(0.005)
    print(
        f"\nWhile 19 MB train in {time.perf_counter() - began:.1f} s, a prediction takes "
        f"{median(waits) * 1e3:.1f} ms (median), {quantiles(waits, n=20)[-1] * 1e3:.0f} ms "
        f"(95th percentile), {max(waits) * 1e3:.0f} ms at most"
    )


@contextmanager
def _predictions(setup: Setup) -> Iterator[list[object]]:
    """Arguments for wrk: ask for five words after the first half of each held-out sentence."""
    with tempfile.TemporaryDirectory() as folder:
        script, bodies = Path(folder, "predict.lua"), Path(folder, "bodies")
        sentences = map(str.split, setup.test.read_text("utf-8").splitlines()[:20_000])
        texts = (" ".join(words[: len(words) // 2]) for words in sentences)
        bodies.write_text("".join(json.dumps({"text": text, "k": 5}) + "\n" for text in texts))
        script.write_text(_SCRIPT)
        yield ["--script", script, "--", bodies]


def _load(seconds: int, url: str, *more: object) -> tuple[float, int]:
    """Requests a second, and how many failed."""
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", url, *map(str, more)]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    failures = " ".join(re.findall(r"(?:Socket errors|responses):(.*)", said))
    errors = sum(map(int, re.findall(r"\d+", failures)))
    if errors:
        print(said)
    return float(re.findall(r"Requests/sec:\s*(\S+)", said)[0]), errors
