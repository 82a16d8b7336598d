"""The page says how much of an answer it shows, and can show the rest."""

import csv
import re
from itertools import pairwise

from web.actions import (
    PHONE,
    add_text,
    box,
    choose,
    fill,
    go,
    not_in_firefox,
    press,
    settle,
    upload,
)

import nextgram


def saved(page):
    with page.expect_download() as download:
        press(page, "Save as CSV")
    with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@not_in_firefox
def test_the_whole_concordance_and_a_passage(visit, expect, story):
    page, total = visit("corpus"), nextgram.Index.build(text=story).occurrences("the")
    page.get_by_label("Ignore case").uncheck()
    fill(page, "Phrase", "the")
    expect(page.locator(".extent")).to_contain_text(f"100 of {total} occurrences")
    settle(page)
    assert [row["match"] for row in saved(page)] == ["the"] * total
    press(page, "Show all")
    expect(page.locator(".concordance li")).to_have_count(total)
    fill(page, "Phrase", "bread basket")
    expect(page.locator(".concordance mark").first).to_have_text("bread basket")
    settle(page)
    page.locator(".concordance li").first.press("Enter")
    expect(page.locator("dialog")).to_contain_text("line 8")
    at = story.index("bread basket")
    expect(page.locator(".passage")).to_contain_text(story[at - 100 : at + 200])


@not_in_firefox
def test_top_ngrams_follow_the_order_and_stay_text_in_a_spreadsheet(visit, expect):
    page = visit("ngrams")
    add_text(page, "It is = 1 + 2.")
    for order in range(int(page.get_by_label("Order", exact=True).inner_text()), 1, -1):
        expect(page.get_by_text(f"n = {order}")).to_be_visible()
        press(page, "Lower the order")
    expect(page.locator(".extent")).to_contain_text("all 4 n-grams")
    expect(page.get_by_text("with punctuation are left out")).to_be_visible()
    page.get_by_label("Punctuation").check()
    expect(page.locator(".extent")).to_contain_text("all 7 n-grams")
    assert {"'=", "'+", "It"} < {row["ngram"] for row in saved(page)}


def test_every_candidate_and_every_draw(visit, expect, ask):
    page, step = visit("generate"), ask("step")
    total = 8 + step["others"]
    expect(page.locator(".extent")).to_contain_text(f"8 of {total} candidates")
    press(page, "Show all")
    expect(page.locator(".bar")).to_have_count(total)
    fill(page, "Prompt", "The sign")
    expect(page.locator(".bar")).to_have_count(1)
    page.get_by_role("button", name="Draw").click(click_count=3)
    expect(page.locator(".tokens.large .token")).to_have_count(7)
    expect(page.locator(".caption")).to_be_empty()


def test_copies_are_told_apart_and_the_prompt_is_none(visit, expect):
    page, prompt = visit("generate"), "one two three four five six seven"
    add_text(page, f"{prompt}.\nA b c d e f g.\nZ z.\nH i j k l m n.")
    text = f"{prompt} b c d e f g i j k l m n"
    page.route("**/api/generate", lambda route: route.fulfill(json={"texts": [text]}))
    fill(page, "Prompt", prompt)
    choose(page, "Write")
    marks = page.locator(".samples mark")
    expect(marks).to_have_text(["b c d e f g", "i j k l m n"])
    settle(page)
    colours = marks.evaluate_all("all => all.map((one) => getComputedStyle(one).backgroundColor)")
    assert colours[0] != colours[1]


def test_the_chain_has_counts_a_remainder_and_a_way_back(visit, expect):
    page = visit("chain")
    add_text(page, "x a. x a. x a. x b. x b. x c. x c. x d.")
    fill(page, "State", "x")
    expect(page.locator(".remainder")).to_have_text("and 1 other, with 13%")
    expect(page.locator(".bar .value")).to_contain_text(["3×", "2×", "2×", "1×"])
    settle(page)
    page.locator(".bar").last.click()
    expect(box(page, "State")).to_have_value("d")
    press(page, "Back")
    expect(box(page, "State")).to_have_value("x")
    choose(page, "Characters")
    settle(page)
    page.locator(".chip", has_text="␣").first.click()
    expect(page.locator(".bar .label")).to_contain_text(["a", "b", "c", "d"])


def test_keywords_collocates_and_months(visit, expect):
    page = visit("corpus")
    choose(page, "Trends")
    page.get_by_label("Divide by").select_option("year")
    expect(page.get_by_role("alert")).to_contain_text("“Date format”")
    expect(page.get_by_label("Date format")).to_be_visible()
    choose(page, "Keywords")
    expect(page.locator(".empty")).to_contain_text("second text")
    press(page, "Add text")
    rows = [f"2020-0{month}-05,2021-01-01,Purple owls hoot {month}\n" for month in range(1, 7)]
    upload(page, "owls.csv", "".join(["created,published,text\n", *rows]).encode())
    press(page, "Train")
    expect(page.locator(".bars")).to_contain_text("6 here, 0 there")
    choose(page, "Collocates")
    fill(page, "Phrase", "owls")
    expect(page.locator(".bars")).to_contain_text("0 before, 6 after")
    choose(page, "Trends")
    page.get_by_label("Divide by").select_option("month")
    expect(page.get_by_role("alert")).to_contain_text("choose one with “Date column”")
    expect(page.get_by_text("Try again")).to_have_count(0)
    fill(page, "Phrases, with commas between", "owls")
    settle(page)
    page.get_by_label("Date column").select_option("created")
    expect(page.locator(".extent")).to_contain_text("all 6 points")
    fill(page, "Phrases, with commas between", ",".join("abcdefghijk"))
    expect(page.get_by_role("alert")).to_have_text("“Phrases”: the limit is 10, and there are 11.")


def test_the_tooltip_follows_the_pointer(visit, expect):
    page, words = (
        visit("check"),
        ["At", "the", "top", "of", "the", "lighthouse", "there", "was", "a", "lamp"],
    )
    fill(page, "Text to check", " ".join(words))
    expect(page.locator(".heat:not(.end)")).to_have_text(words)
    settle(page)
    for at, word in enumerate(words):
        page.locator(".heat").nth(at).hover()
        assert page.get_by_role("tooltip").locator(".token").all_inner_texts()[-1:] == [word]


def test_on_a_phone(visit, expect):
    page = visit("type", **PHONE)
    body = "Incomprehensibly so. " * 60
    chapters = (f"CHAPTER {n}. A Long Title\n\n{body}" for n in range(1, 31))
    add_text(page, "\n\n".join(chapters))
    fill(page, "Your text", "so. ")
    expect(page.locator(".keys")).to_contain_text("Incomprehensibly")
    settle(page)
    assert page.locator(".key span").evaluate_all(
        "all => all.every((one) => one.scrollWidth <= one.clientWidth && one.clientHeight < 30)"
    )
    assert page.locator("#model .controls").evaluate("e => e.offsetTop + e.offsetHeight") < 150
    go(page, "Corpus")
    choose(page, "Trends")
    expect(page.locator(".role-axis-label text").first).to_contain_text(
        re.compile("chapter 1", re.I)
    )
    settle(page)
    places = page.locator(".role-axis-label").first.locator("text[opacity='1']")
    lefts = places.evaluate_all("all => all.map((one) => one.getCTM().e)")
    assert min(right - left for left, right in pairwise(lefts)) > 16
    go(page, "Oracle")
    for kind in ("pointerdown", "pointerup"):  # Two thumbs at once make no click.
        for pad in page.locator(".pad").all():
            pad.dispatch_event(kind, {"pointerType": "touch", "button": 0})
    expect(page.locator(".rate")).to_contain_text("of 2")
