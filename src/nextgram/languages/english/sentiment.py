"""How English turns a sentiment round. Valences are on VADER's scale, from -4 to 4."""

from itertools import product

NEGATIONS = """not no never none nobody nothing neither nor nowhere cannot without hardly scarcely
barely rarely seldom least dont doesnt didnt isnt wasnt cant aint"""
NEGATIVE_ENDING = "n't"
CONTRAST = "but"

SUPERLATIVE = "never"
DEGREES = "so such this more"
"""After "never", these make a superlative and not a denial: "never been so happy"."""

# Each has a negation that denies nothing, or a word that has lost its valence.
_EMPTY = """kind of, kinds of, without doubt, without a doubt, without any doubt, no doubt,
beyond doubt, without question, without fail, without exception, no wonder, no matter, not only,
not just, not merely, nothing but, nothing short of, nothing if not, at least, very least,
not least, last but not least, why not, whether or not, no end of, no less, none the less,
as well, may well, might well, pretty much, bit like, more like, feel like, feels like, felt like,
look like, looks like, looked like, sound like, sounds like, seem like, seems like, seemed like"""
_UNABLE = ("can't", "cant", "cannot", "couldn't", "could not")
_AFTER_UNABLE = {"help": 0, "stop": 0, "believe": 0, "wait": 2, "get enough": 2, "stand": -2}
_AFTER_UNABLE |= {f"{verb} enough": 2 for verb in ("thank you", "recommend it", "praise it")}
_COMPARATIVES = {"more": 0, "better": 2.5, "happier": 2.5, "nicer": 2.5, "worse": -2.5}
_UNSURPASSED = [
    *map(" ".join, product(_UNABLE, ("be", "have been", "ask for", "have asked for"))),
    *map(" ".join, product((*_UNABLE, "doesn't", "does not"), ["get any"])),
    *map(" ".join, product(["never"], ("been", "felt", "looked", "seen"))),
]
IDIOMS: dict[str, float] = {
    **dict.fromkeys(map(str.strip, _EMPTY.split(",")), 0),
    **{f"{first} {last}": value for first in _UNABLE for last, value in _AFTER_UNABLE.items()},
    **{f"{first} {last}": value for first in _UNSURPASSED for last, value in _COMPARATIVES.items()},
    **dict.fromkeys(("kind of you", "kind of him", "kind of her", "kind of them"), 2),
}
HEDGE = "pretty"
"""Before a negative word, it is no praise: "pretty awful"."""

EMOJI_NAMES = {
    "broken heart": -2.5,
    "heart": 2.5,
    "thumbs up": 2,
    "thumbs down": -2,
    "clapping hands": 2,
    "pouting face": -2.5,
    "unamused": -1.5,
    "nauseated": -2,
    "vomiting": -2,
    "fire": 0,
}
"""For an emoji whose name has one of these: what it means, where the name's words do not say."""

SURELY_NEGATIVE = "bad hate awful terrible horrible sad ugly worst angry pain death evil poor"
"""A lexicon that gives one of these a value above 0 has its neutral point elsewhere."""
