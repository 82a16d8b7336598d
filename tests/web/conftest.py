import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
from web.actions import IS_FIREFOX

import nextgram

# In seconds. The first request may have to wait for kernels to compile.
PATIENCE = int(os.environ.get("NEXTGRAM_PATIENCE", 240))
MARKUP = (
    "The sign said <script>window.broken=1</script> in red paint. "
    "The keeper read <img src=x onerror=window.broken=1> twice. "
)


@contextmanager
def running(*arguments, **options):
    """A client of a real `nextgram serve`, which must end without a traceback."""
    command = [sys.executable, "-m", "nextgram", "serve", "--port", "0", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
    with subprocess.Popen(command, encoding="utf-8", **pipes, **options) as process:
        try:
            link = process.stdout.readline().strip()
            assert link, process.stderr.read()
            address = link.partition("#")[0]
            with httpx.Client(base_url=address, timeout=PATIENCE, trust_env=False) as client:
                client.link, client.process = link, process
                yield client
        finally:
            process.terminate()
        assert "Traceback" not in process.communicate(timeout=PATIENCE)[1]


@pytest.fixture(scope="session")
def serve():
    return running


@pytest.fixture(scope="session")
def story():
    return f"{nextgram.sample_text()}\n{MARKUP * 3}\n"


@pytest.fixture(scope="session")
def client(story, tmp_path_factory):
    """A server of one text, which has markup in it."""
    path = tmp_path_factory.mktemp("private") / "story.txt"
    path.write_text(story, "utf-8")
    with running(path, "--order", "3", "--time-limit", PATIENCE) as found:
        yield found


@pytest.fixture(scope="session")
def locked(tales, tmp_path_factory):
    """A server of two saved models, behind the token "sesame"."""
    folder = tmp_path_factory.mktemp("models")
    for name in ("tales.ngram", "tales.arpa"):
        tales.save(folder / name)
    arguments = ["--allow-host", "class.example", "--allow-origin", "https://app.example"]
    environment = {**os.environ, "NEXTGRAM_TOKEN": "sesame"}
    with running(
        folder / "tales.ngram", folder / "tales.arpa", *arguments, env=environment
    ) as found:
        found.headers["authorization"] = "Bearer sesame"
        yield found


@pytest.fixture
def ask(client):
    """The answer of an endpoint, which must have this status."""

    def post(endpoint, status=200, **body):
        response = client.post(f"api/{endpoint}", json=body)
        assert response.status_code == status, response.text
        return response.json() if response.content else None

    return post


@pytest.fixture(scope="module")
def browser():
    """It must not outlast its tests, since Playwright keeps an event loop running."""
    lacks = pytest.fail if os.environ.get("NEXTGRAM_REQUIRE_BROWSER") else pytest.skip
    try:
        from playwright.sync_api import expect, sync_playwright
    except ImportError:
        lacks("the browser tests need Playwright: pip install playwright")
    names = (
        ["firefox", "firefox-esr"]
        if IS_FIREFOX
        else ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    )
    if (program := next(filter(None, map(shutil.which, names)), None)) is None:
        lacks(f"the browser tests need {names[0]} on the PATH")
    expect.set_options(timeout=PATIENCE * 1000 // 2)
    with sync_playwright() as playwright:
        if IS_FIREFOX:  # By WebDriver BiDi: Playwright 1.60 can drive ESR 153, and 1.66 cannot.
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=program)
        else:
            yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    return expect


@pytest.fixture
def visit(browser, client):
    """Open a view as a new visitor. No page may run corpus text, fail, or ask another site."""
    pages, faults = [], []

    def open_view(view, server=client, **options):
        page, address = browser.new_page(**options), str(server.base_url)
        pages.append(page)
        page.set_default_timeout(PATIENCE * 1000 // 2)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
        page.on("request", lambda asked: address in asked.url or faults.append(asked.url))
        page.goto(f"{address}#{view}")
        return page

    yield open_view
    for page in pages:
        assert page.locator("body :is(script, img[src=x])").count() == 0
        assert page.evaluate("window.broken") is None
        page.close()
    assert faults == []
