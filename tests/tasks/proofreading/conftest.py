"""A small made-up English with strict agreement, so that right and wrong are certain."""

import random

import pytest

import nextgram

NOUNS = "baker sailor farmer doctor painter teacher hunter student neighbour gardener"
VERBS = "visit follow help watch call greet thank answer"
ADJECTIVES = "young tired clever quiet friendly famous"
PLACES = "garden kitchen market village library harbour"
STOCK = [
    "there/EX is/VBZ a/DT letter/NN on/IN the/DT table/NN",
    "they/PRP lost/VBD their/PRP$ keys/NNS in/IN London/NNP",
    "we/PRP walked/VBD home/NN together/RB",
    "she/PRP doesn't/VBZ want/VB an/DT apple/NN",
    "he/PRP is/VBZ one/CD of/IN the/DT best/JJ",
]


def tagged_sentences(count, seed):
    chance = random.Random(seed)

    def phrase(is_plural):
        opening = chance.choice(["the/DT", "these/DTS" if is_plural else "this/DT"])
        adjective = [chance.choice(ADJECTIVES.split()) + "/JJ"] * chance.randrange(2)
        return [opening, *adjective, chance.choice(NOUNS.split()) + ("/NN", "s/NNS")[is_plural]]

    for _ in range(count):
        is_plural, verb = chance.randrange(2), chance.choice(VERBS.split())
        verb += "/VBP" if is_plural else "es/VBZ" if verb == "watch" else "s/VBZ"
        place = ["in/IN", "the/DT", chance.choice(PLACES.split()) + "/NN"] * chance.randrange(2)
        line = " ".join([*phrase(is_plural), verb, *phrase(chance.randrange(2)), *place])
        line = chance.choice(STOCK) if chance.random() < 0.15 else line
        yield [tuple(token.split("/")) for token in f"{line[0].upper()}{line[1:]} ./.".split()]


@pytest.fixture(scope="session")
def village_text():
    lines = (" ".join(word for word, _ in one[:-1]) + "." for one in tagged_sentences(6000, 1))
    return "\n".join(lines)


@pytest.fixture(scope="session")
def village(village_text):
    return nextgram.train(text=village_text)


@pytest.fixture(scope="session")
def village_file(village, tmp_path_factory):
    path = tmp_path_factory.mktemp("village") / "village.ngram"
    village.save(path)
    return path


@pytest.fixture(scope="session")
def reader(village):
    return nextgram.Proofreader(village)


@pytest.fixture(scope="session")
def tagged():
    return list(tagged_sentences(3000, 2))


@pytest.fixture(scope="session")
def tagged_file(tagged, tmp_path_factory):
    path = tmp_path_factory.mktemp("tagged") / "tagged.txt"
    path.write_text("\n".join(" ".join(map("/".join, one)) for one in tagged), "utf-8")
    return path
