"""What a person does on the page."""

import os
import time

import pytest

# In seconds. The first request may have to wait for kernels to compile.
PATIENCE = int(os.environ.get("NEXTGRAM_PATIENCE", 300))
IS_FIREFOX = os.environ.get("NEXTGRAM_BROWSER") == "firefox"
not_in_firefox = pytest.mark.skipif(IS_FIREFOX, reason="Playwright misses this event there")
PHONE = {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark"}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose(page, name):
    page.get_by_role("radio", name=name, exact=True).check()


def box(page, label):
    return page.get_by_role("textbox", name=label, exact=True)


def fill(page, label, text):
    box(page, label).fill(text)


def paste(page, label, text):
    """In Firefox, `fill` presses each key."""
    script = "(box, text) => { box.select(); document.execCommand('insertText', false, text) }"
    box(page, label).focus()
    box(page, label).evaluate(script, text)


def go(page, view):
    page.get_by_role("link", name=view, exact=True).click()
    page.get_by_role("heading", name=view, exact=True).wait_for()


def settle(page):
    """Until nothing is left to redraw. Timers fire in order, so ours follows those of typing."""
    page.locator("h1").wait_for()
    page.evaluate("() => new Promise((done) => setTimeout(done, 350))")
    page.wait_for_function("() => !document.querySelector('[aria-busy=true]')")


def linger(page):
    """What is shown for a second or so now stays, until `page.evaluate("moveOn()")`."""
    page.evaluate("""() => {
        const later = setTimeout;
        window.setTimeout = (action, wait) => {
            if (!(wait > 1000)) return later(action, wait);
            window.moveOn = action;
        };
    }""")


def add_text(page, text):
    press(page, "Add text")
    paste(page, "Paste it here", text)
    press(page, "Train")
    page.locator("dialog").wait_for(state="detached")


def upload(page, name, data):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    page.locator("input[type=file]").set_input_files(file)


def hold(page, endpoint):
    """Requests to the endpoint wait in the list that is returned."""
    held = []
    page.route(f"**/api/{endpoint}", lambda route: held.append(route), times=1)
    return held


def until(condition, page=None):
    """A page's handlers run only while Playwright waits."""
    due = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < due
        page.wait_for_timeout(20) if page else time.sleep(0.01)
