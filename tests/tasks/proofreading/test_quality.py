"""The built-in model on real prose, the descriptions of scikit-learn's data sets, and on
model-written sentences. None of it was used to fit the weights."""

import random
import re
from importlib.resources import files

import pytest

import nextgram

CLEAN = """The wifi is down, so I will fix the typos tomorrow.
Please ask her to fax you the stats on the outage.
The two parties' lawyers met at the teachers' lounge.
He is my fiancé, and this is his résumé. It took 6 µs.
The ﬁrst one was hard to ﬁnd.
I realised that my favourite neighbour had travelled to the centre of the grey town.
The tyre hit the kerb outside a three-storey house, so I wrote a cheque to fulfil the deal.
The devs rebase the repo, bump the semver tag and grep the logs on stderr.
ok thx, see u at the mtg tmrw, sooo excited lol
We were just goin' home, 'cause it was late.
Please log in to my accnt.
The wind whirl'd his hat away, till her hair was comb'd and curl'd.
Great are thy virtues, and the dust groweth where thou sittest.
I b'lieve the plan was abandon'd.
heyy guyz, i was just watchin the game tonite, thanx
The word "recieve" is often seen, and so is 'definately'.
kya haal hai bhai, sab theek?
Gracias, amigo.""".splitlines()


@pytest.fixture(scope="module")
def english():
    return nextgram.Proofreader("builtin:english")


@pytest.fixture(scope="module")
def pages():
    folder = files("sklearn") / "datasets" / "descr"
    return [
        one.read_text("utf-8") for one in sorted(folder.iterdir(), key=str) if ".rst" in str(one)
    ]


def test_real_prose_is_not_harmed(english, pages):
    words = sum(len(page.split()) for page in pages)
    findings = [finding for page in pages for finding in english.check(page)]
    assert words > 4000
    assert [(one.text, one.suggestions) for one in findings if one.is_confident] == []
    assert len(findings) < 0.004 * words


def test_a_few_slips_do_not_put_the_right_words_at_risk(english, pages):
    for page in pages:
        spoilt = re.sub(r" the (.{0,400})", r" teh \1", page, flags=re.DOTALL)
        spoilt = spoilt.replace(" and ", " adn ", 3)
        assert {one.text for one in english.check(spoilt) if one.is_confident} <= {"teh", "adn"}


def test_most_slips_are_fixed_and_confidence_is_honest(english, pages):
    chance, marks, slips = random.Random(0), [], 0
    sentences = [" ".join(one.split()) for page in pages for one in nextgram.split_sentences(page)]
    for sentence in (one for one in sentences if re.fullmatch(r"[A-Z][A-Za-z ,]{40,}\.", one)):
        for word in re.finditer(r"(?<= )[a-z]{5,}", sentence):
            at = chance.randrange(word.start() + 1, word.end() - 1)
            pair = sentence[at : at + 2]
            slip = chance.choice([pair[1], pair[::-1], pair[0] + pair])
            spoilt = sentence[:at] + slip + sentence[at + 2 :]
            slips += spoilt != sentence
            for one in (one for one in english.check(spoilt) if one.suggestions):
                mended = spoilt[: one.start] + one.suggestions[0] + spoilt[one.end :]
                marks.append((one.confidence, one.is_confident, mended == sentence))
    fixes = [is_right for _, is_fixed, is_right in marks if is_fixed]
    assert slips > 100
    assert sum(fixes) > 0.65 * slips
    assert sum(fixes) > 0.94 * len(fixes)
    assert sum(mark[0] for mark in marks) == pytest.approx(sum(mark[2] for mark in marks), rel=0.1)


@pytest.mark.parametrize("line", CLEAN)
def test_right_words_stay(english, line):
    assert english.correct(line) == line


@pytest.mark.parametrize(
    "text",
    [
        "The sceptic in mouldy pyjamas spelt out gynaecology.",
        "It is a well-\nknown fact.",
        "Copyright Daniel Stenberg <daniel@haxx.se>, et al.",
    ],
)
def test_right_words_are_not_reported(english, text):
    assert english.check(text) == []


def test_what_may_be_a_name_is_reported_and_not_fixed(english):
    (finding,) = english.check("I will see you on Wendesday, with Siobhan and Tadhg.")
    assert (finding.suggestions[0], finding.is_confident) == ("Wednesday", False)


def test_a_word_cut_across_lines_is_judged_whole(english):
    assert english.check("It was an impor-\ntant day for the govern-\r\n  ment and us.") == []
    text = "It was a good day for the govern-\nmant of the country."
    (finding,) = english.check(text)
    assert (finding.text, finding.suggestions[0]) == ("govern-\nmant", "government")
    assert english.correct(text) == text


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("Last year I goed to Canada.", "Last year I went to Canada."),
        ("They teached me many things.", "They taught me many things."),
        ("He thinked it was over.", "He thought it was over."),
        ("She catched the ball.", "She caught the ball."),
        ("Im here, and thats fine.", "I'm here, and that's fine."),
        ("I recieved teh letter.", "I received the letter."),
        ("The techers' lounge is closed.", "The teachers' lounge is closed."),
        ("It is definately smaller then that.", "It is definitely smaller than that."),
    ],
)
def test_errors_are_fixed(english, wrong, right):
    assert english.correct(wrong) == right


@pytest.mark.parametrize(
    "passage",
    [
        "Je ne sais pas ce que tu veux dire. Il fait beau. On va au parc avec les enfants.",
        "Das Wetter ist heute sehr schön, und wir gehen in den Park.",
        "Сегодня хорошая погода, и мы идём в парк. Это очень хорошо.",
        "今天天气很好，我们去公园。",
        "Olketa pikinini savve garem sem wei fo stap gud, no mata hao olketa i born.",
        "Mae'r tywydd yn braf heddiw ac rydym yn mynd i'r parc.",
    ],
)
def test_another_language_is_one_finding(english, passage):
    text = f"She wrote to me.\n\n{passage}\n\nI did not know what it meant."
    assert [(one.kind, one.text) for one in english.check(text)] == [("foreign", passage)]


@pytest.mark.parametrize(
    ("text", "suggestion"),
    [
        ("We have alot of work.", "a lot"),
        ("He took a fotograph of us.", "photograph"),
        ("Wash your hands with sope and water.", "soap"),
        ("Recieved your note.", "Received"),
        ("Teh qick brwn fox jmps ovr teh lazy dog", "The"),
    ],
)
def test_errors_are_found(english, text, suggestion):
    assert english.check(text)[0].suggestions[0] == suggestion


def test_a_word_that_the_text_uses_is_the_likelier_suggestion(english):
    def first(noun):
        (finding,) = english.check(f"We saw a {noun} by the road. Then the trmp was gone.")
        return finding.suggestions[0]

    assert first("tramp") == "tramp" != first("horse")


def test_other_slips_raise_the_confidence(english):
    def confidence(opening):
        findings = english.check(f"{opening} We left there books at school.")
        return next(one.confidence for one in findings if one.text == "there")

    assert confidence("It was a beautifull mornig.") > confidence("It was a beautiful morning.")


def test_nonsense_is_marked(english):
    good = "We walked to the shop. "
    text = good + "The of slowly door man the went a to green of were the. " + good
    (run,) = [one for one in english.check(text) if one.kind == "sense"]
    assert len(good) <= run.start < run.end <= len(text) - len(good)


def test_one_argument_means_the_built_in_model(run, tmp_path):
    names = "essay.md", "data.json", "table.csv"
    for name in names:
        (tmp_path / name).write_text("I recieved the letter yesterday.\n", "utf-8")
    (tmp_path / "install").write_text("#!/bin/sh\necho I recieved it\n", "utf-8")
    done = run("check", tmp_path, "--fix")
    assert [(tmp_path / name).read_text("utf-8").split()[1] for name in names] == [
        "received",
        "recieved",
        "recieved",
    ]
    assert done.code == 0
    assert re.search(r"3 files of code or data.*data\.json.*install.*csv", done.err, re.DOTALL)
    assert "essay.md is the model" in run("check", tmp_path / "essay.md", tmp_path).err
