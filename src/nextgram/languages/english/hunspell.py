"""Hunspell's dictionary of American English, which spylls ships, with its affixes applied."""

from collections.abc import Iterator


def hunspell_words() -> Iterator[tuple[str, bool]]:
    """Each form, and whether it is offensive. A list is far quicker to ask than spylls is."""
    from spylls import hunspell

    english = hunspell.Dictionary.from_files("en_US")
    for word in english.dic.words:
        stem, flags = word.stem, sorted(word.flags)
        forms = [stem] + [
            stem.removesuffix(suffix.strip) + suffix.add
            for flag in flags
            for suffix in english.aff.SFX.get(flag, ())
            if suffix.cond_regexp.search(stem)
        ]
        prefixes = [prefix.add for flag in flags for prefix in english.aff.PFX.get(flag, ())]
        is_offensive = english.aff.NOSUGGEST in flags
        yield from ((prefix + form, is_offensive) for prefix in ["", *prefixes] for form in forms)
