import pytest

import nextgram
from nextgram.tasks.proofreading import read_tagged

CONLLU = """# text = Dogs don't bark
1\tDogs\tdog\tNOUN\t_\tNumber=Plur\t4\tnsubj\t_\t_
2-3\tdon't\t_\t_\t_\t_\t_\t_\t_\t_
2\tdo\tdo\tAUX\tVBP\t_\t4\taux\t_\t_
3\tn't\tnot\tPART\tRB\t_\t4\tadvmod\t_\t_
3.1\tgap\t_\tX\t_\t_\t_\t_\t_\t_
4\tbark\tbark\tVERB\t_\t_\t0\troot\t_\t_

1\tYes\tyes\tINTJ\tUH\t_\t0\troot\t_\t_"""


@pytest.fixture(scope="module")
def grammar(village, tagged_file):
    return nextgram.Grammar.train(village, tagged_file)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_conllu(tmp_path, ending):
    (tmp_path / "a.conllu").write_bytes(CONLLU.replace("\n", ending).encode("utf-8-sig"))
    (tmp_path / "a.txt").write_text("Dogs don't bark")
    assert read_tagged(tmp_path) == [
        [("Dogs", "NOUN|Number=Plur"), ("don't", "VBP+RB"), ("bark", "VERB")],
        [("Yes", "UH")],
    ]


def test_slashes_and_a_folder_with_notes(tmp_path):
    (tmp_path / "a").write_text("\n\tAdd/vb 1/2/cd cup/nn\n")
    (tmp_path / "README").write_text("These files have tags in them.")
    with pytest.warns(nextgram.NextgramWarning, match="README"):
        assert read_tagged(tmp_path) == [[("Add", "vb"), ("1/2", "cd"), ("cup", "nn")]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a/DT\nthe/DT dog\n", "line 2: 'dog' has no tag"),
        (CONLLU + "\n2\tno\n", "line 10: CoNLL-U has ten columns"),
        ("", "no tagged sentences"),
        ("The/DT baker/NN", "too small"),
    ],
)
def test_a_bad_corpus_is_refused(village, tmp_path, text, cause):
    (tmp_path / "bad.txt").write_text(text)
    with pytest.raises(nextgram.InputError, match=cause):
        nextgram.Grammar.train(village, tmp_path / "bad.txt")


def test_context_decides_between_a_words_tags():
    lines = ["the/D watch/N stops/V", "we/P watch/V the/D birds/N", "the/D clock/N stops/V"] * 3
    tagger = nextgram.Tagger.train([[tuple(t.split("/")) for t in one.split()] for one in lines])
    assert tagger.tag(["we", "watch", "the", "watch"]) == ["P", "V", "D", "N"]
    assert tagger.tag([]) == []


def test_an_unknown_word_is_tagged_by_its_ending():
    words = {"ADV": "slowly badly sadly", "ING": "going eating seeing", "NAME": "Emily Ann"}
    tagger = nextgram.Tagger.train([[(w, tag)] for tag in words for w in words[tag].split()])
    assert [tagger.tag([w])[0] for w in ("madly", "skiing", "Sally")] == ["ADV", "ING", "NAME"]


def test_a_saved_grammar_flags_the_wrong_form(village, village_text, grammar, tmp_path):
    grammar.save(tmp_path / "village.grammar")
    loaded = nextgram.Grammar.load(tmp_path / "village.grammar")
    assert loaded.accuracy == grammar.accuracy > 0.99
    right, wrong = "These clever sailors help the baker.", "These clever sailors helps the baker."
    first, second = (nextgram.Proofreader(village, grammar=one) for one in (grammar, loaded))
    (finding,) = second.check(wrong)
    assert (finding.text, finding.suggestions[0]) == ("helps", "help")
    assert first.check(wrong) == [finding] != nextgram.Proofreader(village).check(wrong)
    clean = village_text.split("\n")[:200]
    assert sum(bool(second.check(line)) for line in clean) < 10
    assert second.acceptability(right) > second.acceptability(wrong)


def test_other_files_are_not_grammars(village_file, grammar, tmp_path):
    with pytest.raises(nextgram.ModelFileError, match="not a grammar file"):
        nextgram.Grammar.load(village_file)
    nextgram.Grammar(grammar.tagger, grammar.weights[:3], 1.0).save(tmp_path / "short")
    with pytest.raises(nextgram.ModelFileError, match="weights"):
        nextgram.Grammar.load(tmp_path / "short")
