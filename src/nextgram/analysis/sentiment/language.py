"""Whether a text is in another language than English, by its function words.

An English lexicon would read German's "die" and "war", and Spanish's "sin", as its own.
"""

from collections import Counter
from collections.abc import Collection, Mapping

import regex

from nextgram.languages.profiles import listed, profiles

ENGLISH_SHARE = 0.2
"""A text in which so many of the words can only be English needs no closer look."""
_FOREIGN_SHARE = 0.2  # Function words are about half of any prose.
_FEWEST_CLUES = 3
_LONG_TEXT, _FEW_ENGLISH = 40, 0.04
_OTHER_SCRIPT = regex.compile(r"[^\p{Latin}\p{Common}]")


class LanguageTest:
    def __init__(self, entries: Collection[str]) -> None:
        """`entries` are the single words of an English lexicon."""
        own = set(listed("function_words", "en"))
        self._foreign = {
            profile["name"]: set(listed("function_words", code)) - own
            for code, profile in profiles().items()
        }
        shared = [listed("function_words", code) for code in profiles() if code != "en"]
        self.english = own.union(entries).difference(*shared)
        self.false_friends = set(entries) - self.english - own
        self._any_foreign = set[str]().union(*self._foreign.values())

    def may_be_foreign(self, tokens: list[str]) -> bool:
        """A quick look that spares most English texts the closer one."""
        english = sum(map(self.english.__contains__, tokens))
        if english < _FEW_ENGLISH * len(tokens):
            return True
        return sum(map(self._any_foreign.__contains__, tokens)) > max(2 * english, 2)

    def other_language(self, tokens: Mapping[str, int]) -> str | None:
        """Its name, given how often each folded token occurs; None for English or too few clues."""
        words = Counter({token: count for token, count in tokens.items() if token.isalpha()})
        total, english = words.total(), sum(words[one] for one in self.english.intersection(words))
        clues = {name: own.intersection(words) for name, own in self._foreign.items()}
        counts = {name: sum(words[one] for one in own) for name, own in clues.items()}
        best = max(counts.values())
        names = [
            name
            for name, own in clues.items()
            if counts[name] == best and len(own) + len(own & self.false_friends) >= _FEWEST_CLUES
        ]
        if names and best > max(_FOREIGN_SHARE * total, 2 * english, 1):
            return " or ".join(names)
        in_other_script = sum(count for word, count in words.items() if _OTHER_SCRIPT.match(word))
        unfamiliar = total >= _LONG_TEXT or in_other_script >= max(total / 2, _FEWEST_CLUES)
        return "another language" if unfamiliar and english < _FEW_ENGLISH * total else None
