"""The word lists of `profiles.toml`, and stop words."""

import tomllib
from functools import cache
from importlib.resources import files

from nextgram.errors import InputError, require


@cache
def profiles() -> dict[str, dict[str, str]]:
    """By language code."""
    return tomllib.loads((files(__package__) / "profiles.toml").read_text("utf-8"))


def listed(name: str, language: str | None = None) -> list[str]:
    """One list of one language, or of all together."""
    chosen = [profiles().get(language, {})] if language else profiles().values()
    return [word for profile in chosen for word in profile.get(name, "").split()]


@cache
def month_numbers() -> dict[str, int]:
    return {
        name: number
        for language in profiles()
        for number, forms in enumerate(listed("months", language), 1)
        for name in forms.split(",")
    }


def stop_words_of(languages: str) -> list[str]:
    """For "en" or "en,fr": the function words, also as in "we'll" and "qu'il"."""
    found: list[str] = []
    for code in languages.lower().replace(",", " ").split() or [languages]:
        words = listed("function_words", code) or _from_stopwords_iso(code)
        found += words
        found += [form for one in listed("elisions", code) for form in (one, one.rstrip("'"))]
        found += [elision + word for elision in listed("elisions", code) for word in words]
        found += [word + clitic for clitic in listed("clitics", code) for word in words]
    return found


def _from_stopwords_iso(code: str) -> list[str]:
    lists = require("stopwordsiso", f"dropping the stop words of {code!r}")
    if not lists.has_lang(code):
        known = " ".join(sorted(lists.langs()))
        raise InputError(f"there are no stop words for {code!r}; the languages are {known}")
    return list(lists.stopwords(code))
