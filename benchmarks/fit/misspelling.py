"""Errors for clean English text, made by a script: slips of typists and of poor spellers."""

import random
import re
from collections import defaultdict
from collections.abc import Callable

from nextgram.languages.english import spelling
from nextgram.tasks.proofreading.dictionary import STANDARD, UNSEEN, dictionary_for

WORD = re.compile(r"(?<![^\s(\"])[A-Za-z][a-z]*(?:'[a-z]+)?(?=[\s,;:!?)\"]|\.(?!\w)|$)")
KEY_ROWS = "qwertyuiop", "asdfghjkl", "zxcvbnm"
VOWELS, LETTERS = "aeiou", "eeettaaooiinnsshhrrdlcumwfgypbvk"
ENDINGS = [("s", ""), ("s", ""), ("ed", ""), ("ed", ""), ("d", ""), ("ing", ""), ("ly", "")]
ENDINGS += [("", "s"), ("", "ed"), ("ing", "ed"), ("ed", "ing"), ("es", "")]
DICTIONARY = dictionary_for(["the"])


def partners(families: list[list[str]]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for family in families:
        for word in family:
            found[word] += (other for other in family if other != word)
    return {word: others for word, others in found.items() if others}


SOUNDS, HOMOPHONES = partners(spelling.SOUND_ALIKES), partners(spelling.HOMOPHONES)
FORMS = partners(spelling.IRREGULAR_FORMS)
OVERREGULAR = partners([[wrong, forms[0]] for wrong, forms in spelling.OVERREGULAR.items()])


def is_standard(word: str) -> bool:
    return DICTIONARY.listings.item(DICTIONARY.words.id(word)) == STANDARD


def log10_of(word: str) -> float:
    return float(DICTIONARY.log10s[DICTIONARY.words.id(word)])


class Writer:
    """One who makes errors of some kinds more than others, and makes some of them again."""

    def __init__(self, chance: random.Random) -> None:
        self.chance, self.habits = chance, {}
        is_typist = chance.random() < 0.4
        self.kinds: dict[Callable[[str], str], float] = {
            self.mistype: 45 if is_typist else 5,
            self.misspell: 25 if is_typist else 42,
            self.confuse: 8 if is_typist else 20,
            self.homophone: 6 if is_typist else 12,
            self.wrong_form: 6 if is_typist else 15,
            self.no_apostrophe: 4,
            self.overregular: 1,
            self.wrong_article: 1,
        }

    def spoil(self, text: str, rate: float) -> tuple[str, dict[int, str]]:
        """The text with errors, and what was meant at the offset of each."""
        chance, words, edits = self.chance, list(WORD.finditer(text)), {}
        for _ in range(int(rate * len(words) + chance.random()) if words else 0):
            if chance.random() < 0.04:
                edits |= self.wrong_space(text, words)
                continue
            (kind,) = chance.choices(list(self.kinds), list(self.kinds.values()))
            for match in chance.choices(words, k=12):  # Until one can go wrong in this way.
                right = match[0].lower()
                is_name = match[0] != right and text[match.start() - 2] not in ".?!\n"
                if is_name or not is_standard(right):
                    continue
                wrong = self.habits.get((kind, right)) or kind(right)
                if wrong and wrong != right:
                    self.habits[kind, right] = wrong * (kind == self.misspell)
                    edits[match.start()] = (
                        match.end(),
                        wrong if match[0] == right else wrong.capitalize(),
                    )
                    break
        pieces, meant, done, length = [], {}, 0, 0
        for start, (end, wrong) in sorted(edits.items()):
            if start >= done:
                pieces += text[done:start], wrong
                meant[length + start - done] = text[start:end].lower()
                length, done = length + start - done + len(wrong), end
        return "".join([*pieces, text[done:]]), meant

    def mistype(self, word: str) -> str:
        if len(word) < 3:
            return ""
        chance = self.chance
        at = chance.randrange(chance.random() > 0.3, len(word))
        before, letter, after = word[:at], word[at], word[at + 1 :]
        row = next((row for row in KEY_ROWS if letter in row), "l'")
        key = row[min(abs(row.index(letter) + chance.choice([-1, 1])), len(row) - 1)]
        slips = [after, after, after[:1] + letter + after[1:], after[:1] + letter + after[1:]]
        slips += [key + after, letter + key + after, letter * 2 + after]
        return before + chance.choice(slips)

    def misspell(self, word: str) -> str:
        """By ear. Of several ways, those that people really write are likelier."""
        chance = self.chance
        if chance.random() > (len(word) - 2) / 5:
            return ""
        ways = []
        slips = chance.choices([1, 2, 3, 4], [55, 26, 12, 7] if len(word) > 4 else [8, 2, 0, 0])[0]
        for _ in range(6):
            wrong = word
            for _ in range(slips):
                wrong = self.respell(wrong)
            ways.append(wrong)
        weights = [1 if is_standard(way) else 1 + 2 * (log10_of(way) - UNSEEN) for way in ways]
        return chance.choices(ways, weights)[0]

    def confuse(self, word: str) -> str:
        """With a common word that is one slip away."""
        ways = {self.respell(word) for _ in range(5)} | {self.mistype(word), word[:-1]}
        common = sorted(way for way in ways if is_standard(way) and log10_of(way) > -5)
        weights = [10 ** (log10_of(way) / 2) for way in common]
        return self.chance.choices(common, weights)[0] if common and len(word) > 1 else ""

    def respell(self, word: str) -> str:
        chance = self.chance
        for _ in range(20):
            at = chance.randrange(chance.random() > 0.25 and len(word) > 1, len(word))
            before, letter, after = word[:at], word[at], word[at + 1 :]
            sounds = [one for one in SOUNDS if word.startswith(one, at)]
            sound = chance.choice(sounds) if sounds else ""
            ways = [
                (4 * bool(sound), chance.choice(SOUNDS.get(sound, "x")) + word[at + len(sound) :]),
                (4 * (letter in VOWELS), chance.choice(VOWELS) + after),
                (12 * (letter == after[:1]), after),
                (1.5 * (letter in "lstnmprcdf"), letter * 2 + after),
                (2.5 * (len(word) > 2), after),
                (5 * (letter == "e" and not after and len(word) > 2), ""),
                (2 * (letter not in VOWELS and not after), letter + "e"),
                (1.2, after[:1] + letter + after[1:]),
                (0.7, letter + chance.choice(VOWELS) + after),
                (0.5, letter + chance.choice(LETTERS) + after),
                (0.6, chance.choice(LETTERS) + after),
            ]
            wrong = before + chance.choices([way for _, way in ways], [w for w, _ in ways])[0]
            if wrong != word:
                return wrong
        return word

    def homophone(self, word: str) -> str:
        return self.chance.choice(HOMOPHONES.get(word, [""]))

    def wrong_form(self, word: str) -> str:
        if word in FORMS:
            return self.chance.choice(FORMS[word]) * (self.chance.random() < 0.3)
        old, new = self.chance.choice(ENDINGS)
        wrong = word.removesuffix(old) + new
        return wrong * (word.endswith(old) and len(wrong) > 2 and is_standard(wrong))

    def no_apostrophe(self, word: str) -> str:
        return word.replace("'", "")

    def overregular(self, word: str) -> str:
        ways = [way for way in OVERREGULAR.get(word, ()) if not is_standard(way)]
        return max(ways, key=log10_of, default="")

    def wrong_article(self, word: str) -> str:
        return {"a": "an" * (self.chance.random() < 0.3), "an": "a"}.get(word, "")

    def wrong_space(self, text: str, words: list[re.Match[str]]) -> dict[int, tuple[int, str]]:
        """A word is doubled, cut in two, or run into the next."""
        chance, kind = self.chance, self.chance.choice(["double", "cut", "cut", "run", "run"])
        for at in chance.choices(range(len(words)), k=12):
            match, word = words[at], words[at][0]
            cuts = [
                i
                for i in range(1, len(word) - 1)
                if min(log10_of(word[:i]), log10_of(word[i:])) > -5
            ]
            if kind == "double" and len(word) < 4:
                return {match.start(): (match.end(), f"{word} {word.lower()}")}
            if kind == "cut" and cuts and len(word) > 4:
                cut = chance.choice(cuts)
                return {match.start(): (match.end(), f"{word[:cut]} {word[cut:]}")}
            if kind == "run" and at + 1 < len(words) and len(word) < 5:
                following = words[at + 1]
                run = word + following[0]
                is_likely = log10_of(run) > -6.5 or chance.random() < 0.15
                if text[match.end() : following.start()] == " " and run.islower() and is_likely:
                    return {match.start(): (following.end(), run)}
        return {}
