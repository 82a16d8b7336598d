import pytest

import nextgram
from nextgram import Lexicon


def load(folder, files, **options):
    for name, content in files.items():
        (folder / name).write_bytes(content.encode())
    return Lexicon.load(folder, **options)


@pytest.mark.parametrize(
    "files",
    [
        {
            "nrc.txt": "cosy\tnegative\t0\ncosy\tpositive\t1\ngrim\tnegative\t1\n"
            "grim\tpositive\t0\nspoon\tpositive\t0"
        },
        {"nrc.txt": "cosy negative 0\ncosy positive 1\ngrim negative 1\ngrim positive 0\n"},
        {"nrc.csv": "word,category,flag\ncosy,positive,1.0\ngrim,negative,1\nspoon,negative,0.0\n"},
        {"wide.csv": "Word,Negative,Positive,Joy\ncosy,0,2009,1\ngrim,2009,0,0\nspoon,0,0,1\n"},
        {"columns.csv": "positive,negative\ncosy,grim\n,bleak\n"},
        {"ids.csv": "id,word,rank,score\n1,cosy,7,2\n2,grim,8,-2\n"},
        {
            "mpqa.tff": "type=weaksubj len=1 word1=cosy pos1=adj priorpolarity=positive\n"
            "type=weaksubj len=1 word1=grim pos1=adj priorpolarity=negative\n"
        },
        {"a.txt": "snug|ADJX\t0.004\tsnugger,cosy\nwarm|NN\t0.5\n", "b.txt": "grim|NN\t-0.3\t\n"},
        {"positive-words.txt": ";;;\n; Words, 2004\n;\n\ncosy\nwell made\n", "neg.txt": "grim\r\n"},
        {"words.txt": "# Positive\ncosy\n\n[negative]\ngrim\n"},
        {"ids.csv": "id,word,Positive,Negative\n1,cosy,1,0\n2,grim,0,1\n"},
        {"a.json": '{"cosy": 2, "grim": -2}'},
        {"positive.txt": "cosy\t2\n", "negative.txt": "grim\t2\nbleak\t3\n"},
        {"positive.txt": "snug cosy warm", "negative.txt": "bleak grim"},
        {"labels.tsv": "cosy\tpositive\ngrim\tNegative\nspoon\tneutral\n"},
    ],
    ids=lambda files: ascii(next(iter(files.values())))[:24],
)
def test_lexicons_as_they_are_published(tmp_path, files):
    cosy, grim, spoon = load(tmp_path, files).score_many(["cosy", "grim", "spoon"])
    assert cosy.score > spoon.score == 0 > grim.score


def test_a_column_of_numbers_is_not_guessed(tmp_path):
    with pytest.raises(nextgram.InputError, match="several columns of numbers"):
        load(tmp_path, {"a.csv": "word,rank,mean\nlove,3,2.5\nhate,999,-2.5\n"})


def test_emotions_are_left_out_and_counted(tmp_path):
    with pytest.warns(nextgram.NextgramWarning, match="2 rows.*anger, joy"):
        lexicon = load(tmp_path, {"nrc": "hate\tanger\t1\nhate\tnegative\t1\nhate\tjoy\t0\n"})
    assert lexicon.score("I hate it").score == -1


@pytest.mark.parametrize(
    ("content", "neutral"),
    [
        ("Word\tValence\tArousal\nhate\t0.03\t0.8\nlove\t1\t0.5\n", 0.5),
        ("hate,0\nlove,1\n", 0.5),
        ("word\thappiness_rank\thappiness_average\nlove\t3\t8.4\nhate\t999\t2.3\n", 5),
        ("Description,Word No.,Valence Mean\nhate,201,2.1\nlove,263,8.7\n", 5),
        ("love 8.4\nhate 2.3\n", 5),
    ],
)
def test_a_scale_with_no_negative_side_needs_its_middle(tmp_path, content, neutral):
    with pytest.raises(nextgram.InputError, match=f"with neutral, such as {neutral},"):
        load(tmp_path, {"scale": content})
    hate, love = load(tmp_path, {}, neutral=neutral).score_many(["I hate it", "I love it"])
    assert hate.score < 0 < love.score


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("cosy,positive,1\ncosy,negative,\ngrim,positive,0", "0 or 1, not 'cosy negative"),
        ("cosy\ngrim\n", "words but no values"),
        ("hate\tanger\t0.8\nlove\tjoy\t0.9\n", "no entries"),
        ("hate\tanger\t1\nlove\tjoy\t1\n", "no entries"),
    ],
)
def test_what_has_no_valences_is_refused(tmp_path, content, cause):
    with pytest.raises(nextgram.InputError, match=cause):
        load(tmp_path, {"words": content})
