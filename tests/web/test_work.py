"""What people write is theirs, whatever they press and whatever the server does."""

import re

import pytest
from web.actions import (
    add_text,
    box,
    choose,
    fill,
    go,
    hold,
    linger,
    not_in_firefox,
    paste,
    press,
    settle,
    until,
    upload,
)

from nextgram.sources.documents import Documents
from nextgram.web import weights
from nextgram.web.guard import Access
from nextgram.web.subjects import Subject

OWLS = "Purple owls hoot. Purple owls fly."
FAULTY = "🙂 The lighthuose keper saw the ferrymann by the windw in the mornnig."


def test_a_suggestion_goes_in_at_the_caret(visit, expect):
    page = visit("type")
    typed, keys = box(page, "Your text"), page.keyboard
    typed.fill("The keeper said\nso to the ")
    for key in ("ArrowUp", "ArrowDown", "ArrowRight"):
        keys.press(key)
    expect(typed).to_have_value(re.compile(r"^The keeper said\nso to the \S+ $"))
    keys.press("Control+z")
    expect(typed).to_have_value("The keeper said\nso to the ")
    for key in ("Home", "End"):
        keys.press(key)
    settle(page)
    page.locator(".key").first.click()
    expect(typed).to_have_value(re.compile(r"^The keeper said\nso to the \S+ $"))
    keys.type(".")
    expect(typed).to_have_value(re.compile(r"^The keeper said\nso to the \S+\.$"))
    for text, back, expected in [
        ("the lighthxx stood", 8, "the lighthouse stood"),
        ("the lighth's, then", 8, "the lighthouse, then"),
        ("_the lighth_—then", 6, "_the lighthouse_—then"),
    ]:
        typed.fill(text)
        for _ in range(back):
            keys.press("ArrowLeft")
        settle(page)
        page.get_by_role("button", name=re.compile(r"^lighthouse\s*[\d<]")).click()
        expect(typed).to_have_value(expected)
        keys.type("!")
        expect(typed).to_have_value(expected.replace("house", "house!"))
    for mark in '"।':
        typed.fill('"the lighth')
        keys.press("ArrowRight")
        expect(typed).to_have_value('"the lighthouse ')
        keys.type(mark)
        expect(typed).to_have_value(f'"the lighthouse{mark}')


def test_work_outlasts_reloads_and_other_texts(visit, expect):
    page = visit("oracle")
    press(page, "D")
    written = {"Check": "Text to check", "Generate": "Prompt", "Corpus": "Phrase"}
    written |= {"Type": "Your text", "Chain": "State", "N-grams": "Sentence", "Chat": "Message"}
    for view, label in written.items():
        go(page, view)
        fill(page, label, f"my {view}")
    page.keyboard.press("Enter")
    expect(page.locator(".turn")).to_have_count(1)
    fill(page, "Message", "my Chat")
    press(page, "Lower the order")
    settle(page)
    order = page.get_by_label("Order", exact=True).inner_text()
    add_text(page, OWLS)
    page.get_by_label("Text", exact=True).select_option("story")
    settle(page)
    page.reload()
    expect(page.get_by_label("Order", exact=True)).to_have_text(order)
    expect(page.locator(".bubble")).to_have_count(2)
    for view, label in written.items():
        go(page, view)
        expect(box(page, label)).to_have_value(f"my {view}")
    go(page, "Oracle")
    expect(page.locator(".rate")).to_contain_text("of 1")
    page.on("dialog", lambda question: question.accept())
    press(page, "Forget my work")
    expect(page.locator(".empty")).to_contain_text("No presses yet")
    expect(page.locator("#model option", has_text="Purple")).to_have_count(0)


def test_generated_texts_stay_until_asked_for_anew(visit, expect):
    page = visit("generate")
    choose(page, "Write")
    texts = page.locator(".samples p")
    expect(texts).to_have_count(3)
    first, seed = texts.all_inner_texts(), box(page, "Seed").input_value()
    go(page, "Oracle")
    go(page, "Generate")
    expect(texts).to_have_text(first)
    press(page, "Write again")
    expect(texts).not_to_have_text(first)
    fill(page, "Seed", seed)
    expect(texts).to_have_text(first)
    fill(page, "Words to include", "ferryman")
    page.get_by_role("slider", name="Texts").fill("2")
    expect(texts).to_have_text([re.compile("ferryman", re.IGNORECASE)] * 2)


def test_typing_goes_on_while_a_model_trains(visit, expect):
    page = visit("type")
    settle(page)
    held = hold(page, "info")
    press(page, "Lower the order")
    box(page, "Your text").press_sequentially("the ")
    until(lambda: held, page)
    held[0].continue_()
    settle(page)
    page.keyboard.type("lamp")
    expect(box(page, "Your text")).to_have_value("the lamp")


def test_what_is_too_long_is_kept_and_the_limit_named(visit, expect):
    page, text = visit("check"), "lamp".ljust(100) * 1200
    paste(page, "Text to check", text)
    expect(page.get_by_text("The limit is 100,000 characters")).to_be_in_viewport()
    assert box(page, "Text to check").input_value() == text
    go(page, "Generate")
    paste(page, "Prompt", "a " * 600)
    expect(page.get_by_role("alert")).to_have_text(
        "“Prompt”: the limit is 1,000 characters, and this has 1,200."
    )


@not_in_firefox
def test_escape_cancel_and_the_bin_lose_nothing(visit, expect):
    page = visit("ngrams")
    mine = page.locator("#model option", has_text="Purple")
    press(page, "Add text")
    fill(page, "Paste it here", OWLS)
    page.keyboard.press("Escape")
    press(page, "Add text")
    held = hold(page, "models")
    press(page, "Train")
    until(lambda: held, page)
    with page.expect_event("requestfailed"):
        press(page, "Cancel")
    page.reload()
    press(page, "Add text")
    expect(box(page, "Paste it here")).to_have_value(OWLS)
    expect(mine).to_have_count(0)
    press(page, "Train")
    press(page, "Remove this text")
    expect(mine).to_have_count(0)
    press(page, "Undo")
    expect(page.get_by_label("Text", exact=True).locator(":checked")).to_contain_text("Purple")


def test_files_count_once_and_have_their_own_encodings(visit, expect):
    page = visit("ngrams")
    press(page, "Add text")
    for name, encoding in [("a.txt", "utf-8"), ("b.txt", "cp1252"), ("a.txt", "utf-8")]:
        upload(page, name, "Zoë. Müller\nRené Noël\n".encode(encoding))
    expect(page.locator(".files li > span")).to_have_text(["b.txt", "a.txt"])
    press(page, "Train")
    expect(page.get_by_role("alert")).to_contain_text(re.compile("^b.txt.*“Encoding”"))
    expect(page.get_by_role("alert")).to_be_in_viewport()
    page.get_by_label("Encoding of b.txt").select_option("cp1252")
    page.get_by_label("One item a line").check()
    press(page, "Train")
    expect(page.locator("#model .status")).to_contain_text("10 tokens · 5 distinct")
    go(page, "Chain")
    fill(page, "State", ".")
    expect(page.locator(".bar .label")).to_have_text(["Müller"])
    expect(page.locator("#model summary")).to_contain_text("discounts")


def test_the_chat_and_its_log_agree(visit, expect):
    page = visit("chat")

    def say(message, count):
        fill(page, "Message", message)
        page.keyboard.press("Enter")
        expect(page.locator(".turn")).to_have_count(count)
        return page.locator(".turn").last

    expect(say("ferryman", 1)).to_contain_text("Topic: ferryman")
    press(page, "Lower the order")
    go(page, "Type")
    press(page, "Forget them")
    go(page, "Chat")
    expect(say("?", 2)).to_contain_text("Topic: ferryman")
    press(page, "New chat")
    expect(say("?", 1)).not_to_contain_text("Topic")


def test_a_finding_stays_until_it_is_dealt_with(visit, expect):
    page = visit("check")
    words = ["lighthuose", "keper", "ferrymann", "windw", "mornnig"]
    fixes = ["lighthouse", "keeper", "ferryman", "window", "morning"]
    checks = []

    def find_only_once(route):
        text = route.request.post_data_json["text"]
        found = [
            {"start": text.index(word), "end": text.index(word) + len(word), "text": word}
            | {"kind": "spelling", "message": "misspelt", "suggestions": [fix]}
            for word, fix in zip(words, fixes, strict=True)
            if text == FAULTY
        ]
        checks.append(text)
        route.fulfill(json={"findings": found})

    draft, marks = box(page, "Text to check"), page.locator(".backdrop mark")
    settle(page)
    page.route("**/api/check", find_only_once)
    draft.fill(FAULTY)
    expect(marks).to_have_text(words)
    marks.nth(2).click(force=True)
    expect(page.locator(".findings .current")).to_contain_text("ferrymann")
    page.get_by_role("button", name="Accept “lighthouse”").dblclick()
    page.get_by_role("button", name="Accept “keeper”").press("Enter")
    page.keyboard.press("Enter")
    expect(marks).to_have_text(words[2:])
    page.locator(".findings li", has_text="ferrymann").get_by_text("Ignore").hover()
    page.mouse.down()  # The next check comes back in the middle of this click.
    settle(page)
    page.mouse.up()
    press(page, "Accept “window”")
    fixed = "🙂 The lighthouse keeper saw the ferrymann by the window in the mornnig."
    until(lambda: fixed in checks, page)
    settle(page)
    expect(marks).to_have_text(["mornnig"])
    draft.press("Control+z")
    expect(draft).to_have_value(fixed.replace("window", "windw"))
    draft.press("Control+Home")
    page.keyboard.type("Look: ")
    page.reload()
    expect(marks).to_have_text(["mornnig"])
    press(page, "Accept “morning”")
    expect(draft).to_have_value(re.compile("^Look: .* in the morning.$"))


@pytest.mark.parametrize("has_clipboard", [True, False])
def test_copy(visit, expect, has_clipboard):
    page, text = visit("check"), f"Mine, {has_clipboard}."
    fill(page, "Text to check", text)
    if not has_clipboard:
        page.evaluate("() => { delete Navigator.prototype.clipboard }")
    linger(page)
    press(page, "Copy")
    expect(page.get_by_text("Copied")).to_be_visible()
    go(page, "Type")
    box(page, "Your text").press("Control+v")
    expect(box(page, "Your text")).to_have_value(text)


def test_a_restart_with_a_new_token(visit, expect, start):
    page = visit("type", first := start())
    add_text(page, OWLS)
    fill(page, "Your text", "Ask Quillfeather.")
    press(page, "Learn my words")
    expect(page.get_by_text("Learned.")).to_be_visible()
    first.stop()
    fill(page, "Your text", "Ask Quil")
    notices = page.locator("#notices")
    expect(notices).to_contain_text("does not answer")
    start(port=first.base_url.port, access=Access("sesame"))
    expect(notices).to_contain_text("restarted, and needs its new token")
    page.get_by_label("Token", exact=True).fill("sesame")
    press(page, "Enter")
    expect(page.locator(".keys")).to_contain_text("Quillfeather")
    press(page, "Add it again")
    expect(page.locator("#model .status")).to_contain_text("8 tokens")
    expect(notices).to_be_empty()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_restart_with_other_texts_and_less_room(visit, expect, start, monkeypatch):
    page = visit("type", first := start())
    notices = page.locator("#notices")
    add_text(page, OWLS)
    page.get_by_label("Text", exact=True).select_option("tales")
    settle(page)
    first.stop()
    monkeypatch.setattr(weights, "of_training", lambda _, order, __: (order > 3) << 40)
    start(Subject.trained("cats", [Documents("cats", ["Cats purr."])]), port=first.base_url.port)
    page.reload()
    expect(notices).to_contain_text("no longer has “tales”")
    page.reload()
    settle(page)
    expect(notices).to_be_empty()
    page.get_by_label("Text", exact=True).select_option(label=OWLS[:24])
    press(page, "Add it again")
    expect(notices).to_contain_text("take a lower “Order”")
    press(page, "Lower the order")
    settle(page)
    press(page, "Add it again")
    expect(page.locator("#model .status")).to_contain_text("8 tokens")
