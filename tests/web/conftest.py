import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest
import uvicorn
from web.actions import IS_FIREFOX, PATIENCE

import nextgram
from nextgram.web import server
from nextgram.web.app import create_app
from nextgram.web.subjects import Subject

MARKUP = (
    "The sign said <script>window.broken=1</script> in red paint. "
    "The keeper read <img src=x onerror=window.broken=1> twice. "
)


def client_of(address):
    """It keeps no connection, which the server might close just as it is used again."""
    single_use = httpx.Limits(max_keepalive_connections=0)
    return httpx.Client(base_url=address, timeout=PATIENCE, trust_env=False, limits=single_use)


@contextmanager
def running(*arguments, program=("-m", "nextgram"), **options):
    """A client of a real `nextgram serve`, which must end without a traceback."""
    command = [sys.executable, *program, "serve", "--port", "0", *map(str, arguments)]
    command += ["--time-limit", str(PATIENCE)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
    with subprocess.Popen(command, encoding="utf-8", **pipes, **options) as process:
        try:
            link = process.stdout.readline().strip()
            assert link, process.stderr.read()
            with client_of(link.partition("#")[0]) as client:
                client.link, client.process = link, process
                yield client
        finally:
            process.terminate()
        assert "Traceback" not in process.communicate(timeout=PATIENCE)[1]


@pytest.fixture(scope="session")
def serve():
    return running


@pytest.fixture
def start(tales):
    """Serve `tales`, or `subject`, in this process. `wrap` puts the application inside another."""
    with ExitStack() as stack:

        def begin(subject=None, wrap=lambda app: app, config=None, port=0, **options):
            options = {"seconds": PATIENCE} | options
            app = create_app([subject or Subject.saved("tales", tales)], **options)
            listener = stack.enter_context(socket.create_server(("127.0.0.1", port)))
            client = client_of(f"http://127.0.0.1:{listener.getsockname()[1]}/")
            settings = uvicorn.Config(wrap(app), log_config=None, lifespan="off", **config or {})
            running = server._Server(settings, app.state.jobs)
            thread = threading.Thread(target=running.run, args=[[listener]])
            thread.start()
            stack.callback(thread.join)
            stack.callback(running.handle_exit, signal.SIGTERM, None)
            client.app, client.stop = app, stack.close
            return stack.enter_context(client)

        yield begin


@pytest.fixture(scope="session")
def story():
    return f"{nextgram.sample_text()}\n{MARKUP * 3}\n"


@pytest.fixture(scope="session")
def client(story, tmp_path_factory):
    """A server of one text, which has markup in it."""
    path = tmp_path_factory.mktemp("private") / "story.txt"
    path.write_text(story, "utf-8")
    with running(path, "--order", "3") as found:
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
    expect.set_options(timeout=PATIENCE * 1000)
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
        page.set_default_timeout(PATIENCE * 1000)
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
