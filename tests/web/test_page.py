"""Every view, in a real browser, on a corpus that holds `<script>`."""

import re

from web.actions import PHONE, choose, fill, linger, not_in_firefox, press, settle

import nextgram
from nextgram.model.builtin import has_english

SCRIPT = "<script>window.broken=1</script>"
TEXTS = "#model option:not([value^=builtin])"
VIEWS = ["N-grams", "Generate", "Type", "Chat", "Check", "Chain", "Corpus", "Oracle"]


def test_ngrams(visit, expect):
    page = visit("ngrams")
    page.get_by_label("Window", exact=True).fill("2")
    expect(page.locator(".bar .label").first).to_have_text("of the")
    fill(page, "Sentence", "the keeper flew")
    expect(page.locator(".window .context")).to_have_text(["the", "keeper"])
    page.get_by_label("Window position").press("ArrowRight")
    expect(page.locator(".window .context")).to_have_text(["keeper", "flew"])
    expect(page.locator(".caption")).to_contain_text("never seen")
    choose(page, "Characters")
    expect(page.locator(".window .context")).to_have_text(["t", "h"])
    choose(page, "Phonemes")
    expect(page.locator(".window .context")).to_have_text(["DH", "AH0"])
    fill(page, "Sentence", "")
    expect(page.locator(".empty")).to_contain_text("Type a sentence")


def test_generating_step_by_step(visit, expect):
    page = visit("generate")
    fill(page, "Prompt", "The sign")
    expect(page.locator(".token.context")).to_contain_text(["The", "sign"])
    settle(page)
    page.get_by_role("button", name="said 100%").click()
    expect(page.locator(".story")).to_have_text("The sign said")
    linger(page)
    press(page, "Draw")
    expect(page.locator(".caption")).to_contain_text("fell on")
    page.evaluate("moveOn()")
    expect(page.locator(".story")).to_contain_text("<")
    press(page, "Back")
    expect(page.locator(".story")).to_have_text("The sign said")
    press(page, "Lower the order")
    expect(page.locator(".token.context")).to_have_text(["said"])


def test_writing_and_comparing_orders(visit, expect):
    page = visit("generate")
    fill(page, "Prompt", f"The sign said {SCRIPT}")
    choose(page, "Write")
    expect(page.locator(".samples p")).to_contain_text([SCRIPT] * 3)
    choose(page, "Compare orders")
    expect(page.locator(".orders .prose")).to_have_count(4)
    expect(page.locator(".orders .card").last.locator(".given")).to_contain_text(SCRIPT)


def test_typing_learning_and_blanks(visit, expect):
    page, other = visit("type"), visit("type")
    fill(page, "Your text", "🙂 the lighth")
    expect(page.locator(".key span").first).to_have_text("lighthouse")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_label("Your text")).to_have_value("🙂 the lighthouse ")
    fill(page, "Your text", "Ask the Keepsakery.")
    press(page, "Learn my words")
    expect(page.get_by_text("Learned.")).to_be_visible()
    for one in (page, other):
        fill(one, "Your text", "Ask the Kee")
        expect(one.locator(".keys")).to_contain_text("Keeper")
    expect(page.locator(".keys")).to_contain_text("Keepsakery")
    expect(other.locator(".keys")).not_to_contain_text("Keepsakery")
    fill(page, "A sentence with ___", "in the bread ___.")
    expect(page.locator(".story")).to_have_text("in the bread basket.")


def test_chat(visit, expect):
    page = visit("chat")
    for message, count in (("Who is the ferryman?", 1), (SCRIPT, 2)):
        fill(page, "Message", message)
        page.keyboard.press("Enter")
        expect(page.locator(".bubble.model:not(.working)")).to_have_count(count)
    expect(page.locator(".bubble.model").first).to_contain_text("ferryman")
    expect(page.locator(".bubble.you").last).to_have_text(SCRIPT)


def test_checking_keeps_its_place_after_an_emoji(visit, expect):
    page, text = visit("check"), f"🙂🙂 {SCRIPT} At the top of the lighthuose there was a lamp."
    fill(page, "Text to check", text)
    expect(page.locator(".coloured")).to_contain_text(SCRIPT)
    settle(page)
    page.locator(".heat", has_text="lamp").hover()
    expect(page.get_by_role("tooltip").locator(".token")).to_have_text(["was", "a", "lamp"])
    press(page, "Accept “lighthouse”")
    expect(page.get_by_label("Text to check")).to_have_value(text.replace("huose", "house"))


def test_chain(visit, expect):
    page = visit("chain")
    fill(page, "State", "sign")
    expect(page.locator(".chart")).to_have_attribute("aria-label", re.compile("sign"))
    settle(page)
    page.locator(".chart text", has_text=re.compile("^said$")).last.click()
    expect(page.get_by_label("State", exact=True)).to_have_value("said")
    settle(page)
    page.get_by_role("button", name=re.compile("^the")).first.press("Enter")
    expect(page.get_by_label("State", exact=True)).to_have_value("the")
    fill(page, "State", "zyx")
    expect(page.get_by_role("alert")).to_contain_text("has not seen")


def test_corpus(visit, expect):
    page = visit("corpus")
    fill(page, "Phrase", "sign said")
    expect(page.locator(".concordance .right")).to_contain_text([SCRIPT] * 3)
    choose(page, "Search")
    fill(page, "Search for", "red paint")
    expect(page.locator(".samples li").first).to_contain_text(SCRIPT)
    choose(page, "Trends")
    fill(page, "Phrases, with commas between", "keeper, <script>")
    expect(page.locator(".role-legend-label")).to_have_text(["keeper", "<script>"])
    choose(page, "Sentiment")
    page.locator(".chart .mark-rect path").first.hover(force=True)
    expect(page.get_by_role("tooltip")).to_contain_text("lifted by")


def test_oracle(visit, expect):
    page, oracle = visit("oracle"), nextgram.Oracle("fd")
    press(page, "F")
    page.keyboard.type("dfdfdfdfdfd")
    hits = sum(map(oracle.observe, "fd" * 6))
    expect(page.locator(".rate")).to_contain_text(f"{hits} of 12")
    press(page, "New game")
    expect(page.locator(".empty")).to_contain_text("No presses yet")


@not_in_firefox
def test_adding_downloading_and_removing_a_text(visit, expect, tmp_path):
    page, other = visit("ngrams"), visit("ngrams")
    press(page, "Add text")
    press(page, "Train")
    expect(page.get_by_role("alert")).to_contain_text("Paste some text")
    fill(page, "Paste it here", "Purple owls hoot. Purple owls fly.")
    page.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["Purple owls sleep."], "<img src=x>.txt"));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }""")
    press(page, "Train")
    page.locator("dialog").wait_for(state="detached")
    page.get_by_label("Window", exact=True).fill("2")
    expect(page.locator(".bar").first).to_have_text(re.compile("Purple owls.*3"))
    for one, names in ((page, ["story", "<img src=x>"]), (other, ["story"])):
        one.reload()
        expect(one.locator(TEXTS)).to_have_text(names)
    with page.expect_download() as download:
        press(page, "Download the model")
    download.value.save_as(tmp_path / "owls.ngram")
    assert nextgram.load(tmp_path / "owls.ngram").predict("Purple", 1)[0].token == "owls"
    expect(page.locator("option[value='builtin:english']")).to_have_count(int(has_english()))
    press(page, "Remove this text")
    expect(page.locator(TEXTS)).to_have_text(["story"])


def test_every_view_fits_a_phone_and_opens_from_the_keyboard(visit, expect):
    page = visit("", **PHONE)
    expect(page.locator("h1")).to_be_visible()
    for view in VIEWS:
        page.get_by_role("link", name=view, exact=True).press("Enter")
        expect(page.locator("h1")).to_have_text(view)
        expect(page.locator("[aria-busy=true]")).to_have_count(0)
        assert page.get_by_role("alert").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    before = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.get_by_role("button", name="Switch to the").click()
    expect(page.locator("body")).not_to_have_css("background-color", before)


def test_a_token_and_a_saved_model(visit, expect, locked):
    page = visit("corpus", locked)
    page.get_by_label("Token", exact=True).fill(locked.link)
    press(page, "Enter")
    expect(page.locator(".empty")).to_contain_text("needs the text itself")
    linked = visit("token=sesame", locked)
    expect(linked.locator(".window")).to_be_visible()
    assert "sesame" not in linked.url


def test_a_lost_connection_mends_itself_and_a_busy_server_can_be_tried_again(visit, expect):
    page = visit("oracle")
    page.route("**/api/oracle", lambda route: route.abort(), times=1)
    press(page, "D")
    expect(page.locator(".rate")).to_contain_text("of 1")
    busy = {"status": 429, "json": {"detail": "the server is too busy"}}
    page.route("**/api/oracle", lambda route: route.fulfill(**busy), times=1)
    press(page, "D")
    press(page, "Try again")
    expect(page.locator(".rate")).to_contain_text("of 2")
