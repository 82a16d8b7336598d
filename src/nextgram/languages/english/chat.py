"""The words that people chat in, which are rare in books, and those that point at a topic."""

import re


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


PRONOUNS = _words("he him his she her they them their it its it's he's she's they're")
ARTICLES = _words("the a an this that these those my your our some any")
NOUN_MARKERS = ("the", "a", "his", "her", "my")
LINKS = _words("of on with")  # These point at a topic after small talk: "thoughts on", "heard of".
POINTERS = _words("about regarding concerning involving discuss describe explain define")
GRAMMAR = PRONOUNS | ARTICLES | POINTERS | _words("""
    i me you we us u ya mine yours hers its myself yourself himself herself itself themselves
    am is are was were be been being do does did done doing have has had having can could shall
    should will would may might must i'm i'd i've i'll you're you'd you've you'll we're we've it's
    that's there's here's what's who's where's how's let's isn't aren't wasn't weren't don't doesn't
    didn't can't couldn't won't wouldn't shouldn't haven't hasn't im ive dont cant whats
    who whom whose what which when where why how and or but so if then than as because though while
    of in on at to for from with without by into onto over under up down out off again around
    not no yes nor there here now all each every both either other another else such same own
    very too also just only even still yet ever never always much many more most less few
    anything something everything nothing anyone someone everyone anybody somebody one
    stuff bit lot lots please tell really quite rather
""")  # fmt: skip
SMALL_TALK = _words("""
    hi hey hello hiya howdy yo oh ah aha hm hmm um uh er wow well ok okay yeah yep yup nope nah sure
    lol lmao rofl haha hahaha hehe omg
    ty cya goodnight farewell greetings
    btw pls plz thanks thank thx sorry excuse pardon bye goodbye cheers dear
    morning afternoon evening night today tonight yesterday lately recently earlier later day time
    friend mate buddy pal dude man bro guy guys fellow bot sir folks people person
    actually honestly basically seriously literally frankly personally exactly totally definitely
    maybe perhaps probably possibly anyway anyhow alright right kinda sorta gonna wanna pretty
    name called soon
    think thinks thinking thought thoughts know knows knew known say says said saying telling told
    talk talking talked speak speaking chat chatting ask asking asked answer mention mentioned
    hear heard hearing listen read reading learn see seen look mean means meant meaning understand
    wonder wondering wondered curious curiosity interested interesting guess suppose reckon believe
    feel feeling feelings like likes love enjoy want wanted wish hope hoping need care mind fancy
    remember recall remind forget forgot happen happens happened happening share give show help
    get got getting go goes going went come comes came make makes made take let keep try continue
    question questions idea ideas opinion opinions view views topic subject matter story deal
    detail details information info fact facts news word words clue chance moment minute second
    good great nice cool fine bad funny strange weird odd true real honest random quick little
    whole best favourite favorite new next last first further enough familiar dying able wait
    thing things way kind sort understood bored boring important
    change changing switch bother trouble put across general particular special sometimes often
""")  # fmt: skip

_FOLLOW_UPS = _words(
    "more why how what who where when continue else on next explain elaborate and so then tell"
)
POSSESSIVE = "'s"
UNKNOWN = "I know nothing of {}."

COURTESIES = {
    re.compile(r"\b(bye|good-?bye|good[ -]?night|farewell|cya|see (you|ya)|take care)\b"): (
        "good-bye", "goodbye", "good bye", "farewell", "adieu", "bye", "good night", "good-night",
    ),
    re.compile(r"\b(thanks?|thx|ty|cheers|much obliged)\b"): (
        "you're welcome", "you are welcome", "my pleasure", "thank you", "thanks",
    ),
    re.compile(
        r"\b(hi|hey|hello|hiya|howdy|yo|greetings|good (morning|afternoon|evening|day)"
        r"|how are (you|u)|how do you do)\b"
    ): (
        "hello", "hi", "hullo", "good morning", "good-morning", "good day", "good-day",
        "good evening", "good-evening", "good afternoon", "how do you do", "how are you",
    ),
}  # fmt: skip
"""A farewell, thanks and a greeting, each with what may be said in return."""

_BEING, _HAILS = _words("is are was were be isn't aren't"), _words("hi hey hello")


def refers_back(keys: list[str]) -> bool:
    """It has a pronoun, or "there" as a place: not as in "is there" or "hi there"."""
    around = zip(["", *keys], keys, [*keys[1:], ""], strict=False)
    return any(
        key in PRONOUNS or (key == "there" and _is_place(before, after))
        for before, key, after in around
    )


def follows_up(keys: list[str]) -> bool:
    """Whether a message with no topic of its own asks for more, and is not mere small talk."""
    asks = any(key in _FOLLOW_UPS or key.endswith("?") for key in keys)
    return asks or (SMALL_TALK.isdisjoint(keys) and GRAMMAR.isdisjoint(keys))


def _is_place(before: str, after: str) -> bool:
    is_last = not after.isalpha()
    return before not in _HAILS and (is_last or _BEING.isdisjoint([before, after]))


def asks_who(before: list[str]) -> bool:
    """Whether a name is to be expected after these words."""
    return before[-1:] in (["who's"], ["whos"]) or (
        before[-2:-1] in (["who"], ["where"]) and before[-1] in ("is", "was", "are")
    )


def other_numbers(key: str) -> list[str]:
    """What may be the word's singular or plural."""
    return [key.removesuffix("s"), key.removesuffix("es"), key + "s", key + POSSESSIVE]
