import textwrap
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nextgram
from nextgram.sources.documents import each_line, from_strings
from nextgram.text.rules import TextRules
from nextgram.text.sentences import Splitter
from nextgram.text.token_lists import token_lists


@pytest.mark.parametrize(
    "marked",
    [
        "Кот спит. |Пёс лает.",
        "雨が降る。|風が吹く。",
        "tea is ready\n|soup is cold",
        "Han heter Bo, det vet vi. |Hon ler.",
        "She has a Ph.D. in botany. |He cooks.",
        '"Stop. |Who is there?" said Mr. J. Lee. |"Me!" I cried. |It was I. |Fine.',
        "He lives in the U.S. |The rest is No. 5 on p. 3.5 or so.",
        "the cat sat. |the dog ran. |ok",
        "Well... perhaps. |„Geh.“ |Er ging.",
        "It was a dark\nand stormy night. |Rain\nfell.",
        "A HEADING\n\n|1. First comes this.",
        "-¿Quién va? -dijo ella. |-¡Yo! |-Pasa.",
        "— Кто там? — спросил он. |Тишина.",
        "「雨だ！」と言った。|風が吹く。",
        "Sie kam am 3. Oktober an. |Er war 12. |Dann ging er.",
        "It shut in 1931.[4] |Its wheel was sold.[5][note 6] |Ponds remain.² |So do we.",
        "»Komm her.« |Dann ging er. |« Viens ! » |Il partit. |« Qui ? », dit-il.",
        "Τι ώρα είναι; |Είναι αργά. |Tea; Milk too.",
        "ደህና ነህ፧|አዎ።|Բարև: |Ինչ կա:",
        "Sie wohnt im 4. Stock. |Nimm z. B. den Bus. |I am 12. |Then I left.",
        "Es war am 12. 3. 2020 in Ulm. |Sie zählte bis 3. |Peter lief.",
        "См. табл. 3 и рис. 4 ниже. |Мы живём на ул. Мира. |Я ем рис. |Петя спит.",
        "I said no. |Bob read no. 5 and art. 7. |He was ill. |Ann came.",
        "Ask Albert I. Lee. |So said you and I. |Lee agreed--Mr. Lee, that is.",
        "1. Boil water |2. Add tea |3. Wait",
        "1. FC Ulm spielt in der 2. Liga. |• Tea |• Milk",
        "It was [...] Tuesday (!) Ann said. |Well . . . I forget.",
        "it rained.|The road is in java.lang.String now.",
        "率は３．５です。|次だ。",
        '"Who?" Holmes asked. |"Why?" |He answered her.',
        "red\r|green\r\n|blue",
    ],
)
def test_sentences(marked):
    expected = [sentence.strip() for sentence in marked.split("|")]
    assert nextgram.split_sentences(marked.replace("|", "")) == expected


CHANGED = "It shut.[4] Er wohnt im 4. Stock. Τι είναι; Ναι. ደህና፧ አዎ"
AS_IN_VERSION_1 = ["It shut.[4] Er wohnt im 4. ", "Stock. ", "Τι είναι; Ναι. ", "ደህና፧ አዎ"]


def stripped(sentences):
    return [sentence.strip() for sentence in sentences]


def test_files_of_version_1_split_as_they_were_trained(tmp_path):
    fixtures = Path(__file__).parents[1] / "fixtures"
    model = nextgram.load(fixtures / "model-v1.ngram")
    index = nextgram.Index.load(fixtures / "index-v1.index")
    kept = [model.rules, index.collection.rules, nextgram.update(model, text="More.").rules]
    for name in ("again.ngram", "again.arpa"):
        model.save(tmp_path / name)
        kept.append(nextgram.load(tmp_path / name).rules)
    assert {rules.splitter for rules in kept} == {Splitter(version=1)}
    assert stripped(model.rules.sentences(CHANGED)) == stripped(AS_IN_VERSION_1)
    assert len(TextRules().sentences(CHANGED)) == 6
    with pytest.warns(nextgram.NextgramWarning, match="splits as the first"):
        both = nextgram.merge([model, nextgram.train(text="More.", order=model.order)])
    assert both.rules.splitter.version == 1


def test_own_abbreviations():
    text = "Ask Brk. Olsen at Tlg. Street. Try the Tlg. It is near."
    found = nextgram.split_sentences(text, abbreviations=["Brk.", "tlg"])
    assert found == ["Ask Brk. Olsen at Tlg. Street.", "Try the Tlg.", "It is near."]
    assert len(nextgram.split_sentences(text)) == 5
    with pytest.raises(TypeError, match="list of words"):
        nextgram.split_sentences(text, abbreviations=5)
    with pytest.raises(ValueError, match="cannot apply"):
        nextgram.split_sentences(text, split="lines", abbreviations=["Brk"])


def test_own_abbreviations_are_kept_with_a_model_and_an_index(tmp_path, run):
    text, listed = tmp_path / "text.txt", tmp_path / "list.txt"
    text.write_text("Ask Brk. Olsen now.")
    listed.write_text("Brk.\nTlg.\n")
    for command, name in [("train", "a.ngram"), ("train", "a.arpa"), ("index", "a.index")]:
        assert run(command, text, "-o", tmp_path / name, "--abbreviations", listed).code == 0
    models = [nextgram.load(tmp_path / name) for name in ("a.ngram", "a.arpa")]
    models.append(nextgram.update(models[0], text))
    index = nextgram.Index.load(tmp_path / "a.index")
    for rules in (index.collection.rules, *(model.rules for model in models)):
        assert len(rules.sentences("See Tlg. Street.")) == 1
    assert [model.info.sentences for model in models] == [1, 1, 2]


@given(
    st.lists(st.sampled_from([*".!?;:[]()«»“’…•。．３-—²I1aBя雨😀 \n\xa0", "Mr", "im ", "1. A"]))
)
def test_sentences_join_up_to_the_text(pieces):
    assert "".join(TextRules().sentences("".join(pieces))) == "".join(pieces)


def test_a_closing_bracket_that_wraps_stays_with_its_sentence():
    sentences = nextgram.split_sentences("他說：「走。\n」雨停了。", split="sentences")
    assert sentences == ["他說：「走。\n」", "雨停了。"]


def test_auto_gives_the_same_sentences_however_prose_is_laid_out():
    paragraphs = [" ".join(one.split()) for one in nextgram.sample_text().split("\n\n")]
    expected = TextRules().tokens("\n\n".join(paragraphs))
    assert TextRules().tokens("\n".join(paragraphs)) == expected
    for width in (40, 72, 120):
        wrapped = "\n\n".join(textwrap.fill(one, width) for one in paragraphs)
        for ending in ("\n", "\r\n", "\r"):
            assert TextRules().tokens(wrapped.replace("\n", ending)) == expected


def test_auto_takes_unpunctuated_items_by_line():
    items = [
        " ".join(filter(str.isalpha, one)) for one in TextRules().tokens(nextgram.sample_text())
    ]
    info = nextgram.train(text="\n".join(items)).info
    assert (info.splits, info.sentences) == ({"lines": 1}, len(items))


def test_auto_takes_posts_of_even_length_by_line():
    posts = [f"RT @fan{n}: What a game. We won it at last, {n} years on #joy" for n in range(40)]
    assert nextgram.split_sentences("\n".join(posts)) == posts


@pytest.mark.parametrize(
    ("text", "tokenizer"),
    [
        (nextgram.sample_text() * 60, "words"),
        ("no stops here at all " * 50_000, "whitespace"),
        ("ab cd " * 150_000, "chars"),
        ("雨風" * 200_000, "words"),
    ],
    ids=["prose", "one line", "characters", "unspaced"],
)
def test_where_a_long_document_is_cut_does_not_matter(text, tokenizer):
    rules = TextRules(tokenizer)
    streamed = token_lists(from_strings(text, size=100_003), rules)
    assert [one for batch in streamed for one in batch] == rules.tokens(text)


def test_a_line_longer_than_a_batch_trains_as_one_sentence():
    info = nextgram.train(text="ab cd ef " * 1_000_000, tokenizer="whitespace").info
    assert (info.sentences, info.tokens, info.ngrams) == (1, 3_000_000, [6, 5, 5])


@pytest.mark.parametrize("size", [1, 2, 3, 9])
def test_each_line_wherever_the_blocks_end(size):
    blocks = each_line(from_strings("a\r\n\nb c\rd\n", size=size))
    assert [text for block in blocks for text in block.texts] == ["a", "", "b c", "d"]
