"""Keys for words: without letter case or the marks around them, and loosely without accents."""

import regex

from nextgram.text.characters import UNSPACED_RANGES
from nextgram.text.unicode import normalize

MARK = r"[\p{P}--[#@]]"
# In tokens that each end in a NUL: the marks at either end, unless there is nothing else.
_OUTER_MARKS = regex.compile(rf"(?V1)(?<![^\0]){MARK}++(?!\0)|(?<=[^\0{MARK}]){MARK}++(?=\0)")
_LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}']*")
_UNSPACED = regex.compile("[" + "".join(f"{chr(a)}-{chr(b)}" for a, b in UNSPACED_RANGES) + "]")
_OMISSIBLE = regex.compile("[\u0300-\u036f']")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "œ": "oe", "æ": "ae"})
ELISION = regex.compile(r"\p{L}{1,7}'(?=[aehiouyà-ÿœ])")
"""At the start of a key, a word that has lost its vowel before another: "l'", "jusqu'", "dell'"."""
LONGEST_WORD = 40


def fold(text: str) -> str:
    """Without letter case or typographic apostrophes."""
    if text.isascii():
        return text.lower()
    return normalize("NFC", text).replace("’", "'").replace("İ", "i").casefold()


def bare(token: str) -> str:
    """Without the punctuation around it."""
    return token if token.isalnum() else _OUTER_MARKS.sub("", token + "\0")[:-1]


def key_of(token: str) -> str:
    """What all the forms of a word have in common.

    >>> [key_of(token) for token in ("Holmes", '"HOLMES!"', "won’t", "?", "C#")]
    ['holmes', 'holmes', "won't", '?', 'c#']
    """
    return bare(fold(token))


def keys_of(tokens: str) -> list[str]:
    """`key_of` in bulk, for tokens that each end in a NUL."""
    return _OUTER_MARKS.sub("", fold(tokens)).split("\0")[:-1]


def loose(key: str) -> str:
    """Without the accents and apostrophes that a typist may leave out.

    >>> [loose(key) for key in ("déjà", "i'm", "łódź", "cœur", "한글")]
    ['deja', 'im', 'lodz', 'coeur', '한글']
    """
    if key.isascii():
        return key.replace("'", "")
    return normalize("NFC", _OMISSIBLE.sub("", _decomposed(key)))


def agrees(typed: str, key: str) -> bool:
    """Whether `key` begins with what was typed, once some accents or apostrophes are put in.

    >>> [agrees(typed, "déjà") for typed in ("deja", "déja", "dè", "d'")]
    [True, True, False, False]
    """
    letters = iter(_decomposed(key))
    return all(
        next((one for one in letters if one == wanted or not _OMISSIBLE.match(one)), "") == wanted
        for wanted in _decomposed(typed)
    )


def _decomposed(key: str) -> str:
    return key if key.isascii() else normalize("NFKD", key).translate(_PLAIN_LETTERS)


def capitalised(word: str) -> str:
    """As it begins a sentence.

    >>> [capitalised(word) for word in ("don't", "iPhone", "'tis")]
    ["Don't", 'iPhone', "'tis"]
    """
    return word[0].title() + word[1:] if word.islower() else word


def is_spelled(token: str) -> bool:
    """Whether a token is a word of letters, in a script that puts spaces between words."""
    if len(token) > LONGEST_WORD:
        return False
    if token.isascii() and "'" not in token:
        return token.isalpha()
    return bool(_LETTERS.fullmatch(token)) and not _UNSPACED.match(token)
