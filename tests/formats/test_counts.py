import gzip

import pytest

import nextgram
from nextgram import InputError, NextgramWarning

LINES = ["to do is to be", "to be is to do", "to be or no to be", "do be do be do"]


def table(model, values=tuple):
    rows = (one for n in range(1, model.order + 1) for one in model.ngrams(n))
    return {one.tokens: values(one[1:]) for one in rows}


@pytest.mark.parametrize("name", ["tales.counts", "tales.counts.gz"])
@pytest.mark.parametrize("options", [{}, {"order": 2}, {"min_count": 3}, {"lowercase": True}])
def test_counts_train_the_model_that_their_text_does(tmp_path, name, options):
    nextgram.train(text=nextgram.sample_text(), order=3).save(tmp_path / name)
    expected = nextgram.train(text=nextgram.sample_text(), **{"order": 3, **options})
    assert table(nextgram.train(tmp_path / name, **options)) == table(expected, pytest.approx)


def test_counts_are_written_with_their_markers(tmp_path):
    nextgram.train_to_file(tmp_path / "m.counts.gz", text=LINES, order=2)
    lines = gzip.decompress((tmp_path / "m.counts.gz").read_bytes()).decode().splitlines()
    assert {"<s>\t4", "</s>\t4", "<s> to\t3", "to be\t4", "do </s>\t2"} <= set(lines)
    assert not [line for line in lines if line.startswith("<unk>")]


def test_a_file_for_each_order_with_a_cutoff_is_known_by_its_contents(tmp_path):
    (tmp_path / "1gm").write_text("<S>\t90\n</S>\t90\nthe\t70\ncat\t60\n<UNK>\t9\n1984\t50\n")
    (tmp_path / "2gm").write_text("<S> the\t50\r\nthe cat\t40\r\nthe 1984\t3000000000")
    with pytest.warns(NextgramWarning, match="read as n-grams with their counts"):
        model = nextgram.train(tmp_path / "1gm", tmp_path / "2gm")
    assert (model.order, model.boundaries) == (2, True)
    assert model.followers(["the"]) == {"1984": 3_000_000_000, "cat": 40}
    assert model.followers([])["<unk>"] == 9
    chances = (model.probability(token, ["the"]) for token in model.vocabulary)
    assert sum(chances) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    "table",
    [
        "\ufeffNgram\tFrequency\r\nthe cat\t12\r\nthe dog\t3",
        "the cat\t1999\t5\t2\nthe cat\t2000\t7\t2\nthe dog\t2000\t3\t1",
    ],
    ids=["heading", "years"],
)
def test_tables_of_counts_keep_their_counts(tmp_path, table):
    for name in ("a.tsv", "b.tsv"):
        (tmp_path / name).write_bytes(table.encode())
    with pytest.warns(NextgramWarning, match="read as n-grams with their counts"):
        model = nextgram.train(tmp_path / "a.tsv", tmp_path / "b.tsv", boundaries=False)
    assert model.followers(["the"]) == {"cat": 24, "dog": 6}


def test_shorter_counts_follow_from_the_longest(tmp_path):
    (tmp_path / "a.counts").write_text("a b c\t2\na b d\t3\na b c\t4\n")
    with pytest.warns(NextgramWarning, match="no sentence markers"):
        model = nextgram.train(tmp_path / "a.counts", smoothing="mle")
    assert model.followers(["a"]) == {"b": 9}
    assert model.followers(["b"]) == {"c": 6, "d": 3}


def test_what_counts_cannot_give_is_refused(tmp_path, tales, tales_file):
    (tmp_path / "a.counts").write_text("<s> a\t2\na </s>\t2\n")
    with pytest.raises(InputError, match="go up to order 2"):
        nextgram.train(tmp_path / "a.counts", order=3)
    with pytest.raises(InputError, match="order must be"):
        nextgram.train(tmp_path / "a.counts", order=0)
    with pytest.raises(InputError, match="together"):
        nextgram.train(tmp_path / "a.counts", tales_file)
    (tmp_path / "b.counts").write_text("a b\t2\na c\t0.5\n")
    with pytest.raises(InputError, match=r"the line 'a c 0\.5'"):
        nextgram.train(tmp_path / "b.counts")
    with pytest.raises(InputError, match="no counts"):
        nextgram.compact(tales).save(tmp_path / "c.counts")
