"""What a message is about: its rare words and names, unless they are only small talk.

Rarity works in any language. But people chat in words that are rare in books ("hey", "curious"),
so for English there are lists of those, and of the words that point at a topic.
"""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from math import log10

import numpy as np

from nextgram.backoff.lookup import score_tokens, score_words
from nextgram.model.model import Model
from nextgram.text.casefold import key_of
from nextgram.text.traits import WORD
from nextgram.text.vocabulary import UNK


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_PRONOUNS = _words("he him his she her they them their it he's she's they're")
_ARTICLES = _words("the a an this that these those my your our some any")
_NOUN_MARKERS = ("the", "a", "his", "her", "my")
_LINKS = _words("of on with")  # These point at a topic after small talk: "thoughts on", "heard of".
_POINTERS = _words("about regarding concerning involving discuss describe explain define")
_GRAMMAR = _PRONOUNS | _ARTICLES | _POINTERS | _words("""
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
_SMALL_TALK = _words("""
    hi hey hello hiya howdy yo oh ah aha hm hmm um uh er wow well ok okay yeah yep yup nope nah sure
    lol haha omg btw pls plz thanks thank thx sorry excuse pardon bye goodbye cheers dear
    morning afternoon evening night today tonight yesterday lately recently earlier later day time
    friend mate buddy pal dude man bro guy guys fellow bot sir folks people person
    actually honestly basically seriously literally frankly personally exactly totally definitely
    maybe perhaps probably possibly anyway anyhow alright right kinda sorta gonna wanna pretty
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

_RAREST = 4.0  # No word counts as rarer than 1 in 10 to this power.
_COMMONPLACE = log10(1 / 150)
_LONGEST_PHRASE = 4
_BOUND = 1.3  # A word joins a phrase if the word before makes it 10 to this power times likelier.
_LONGEST_MESSAGE = 200  # Tokens; a long message is judged by its end.


@dataclass(frozen=True)
class Topic:
    tokens: tuple[str, ...]
    ids: tuple[int, ...]
    """`UNK` stands for a word that was learned in the conversation."""
    weight: float
    """Above 0 for a real subject."""
    named: bool
    """It is a name, or the message points at it: "the goose", "about geese"."""

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(map(key_of, self.tokens))

    def words(self) -> list["Topic"]:
        """The words of a phrase, each as a topic of its own."""
        pairs = zip(self.tokens, self.ids, strict=True)
        return [replace(self, tokens=(token,), ids=(id,)) for token, id in pairs]


def refers_back(tokens: list[str]) -> bool:
    return not _PRONOUNS.isdisjoint(map(key_of, tokens))


def find_topics(model: Model, tokens: list[str], learned: Container[str]) -> list[Topic]:
    """The words and phrases of a message that there is something to say about, the best first."""
    chain = model._chain
    tokens = [_known_form(model, token, learned) for token in tokens[-_LONGEST_MESSAGE:]]
    ids = chain.lexicon.likeliest_forms(tokens, [UNK])
    log10s, lengths = score_tokens(model.lookup, np.array(ids, np.int32))
    topics: list[Topic] = []
    last = -2
    for at, weight, named in _weights(model, tokens, ids, learned):
        id = ids[at]
        topic = Topic((model.vocabulary[id] if id else tokens[at],), (id,), weight, named)
        bound = id and lengths[at] > 1 and log10s[at] - _log_share(model, id) > _BOUND
        if bound and last == at - 1 and len(topics[-1].ids) < _LONGEST_PHRASE:
            before = topics.pop()
            weight = max(weight, before.weight) + 0.5 * (min(weight, before.weight) > 0)
            named |= before.named
            topic = Topic(before.tokens + topic.tokens, before.ids + topic.ids, weight, named)
        topics.append(topic)
        last = at
    best = {topic.keys: topic for topic in sorted(topics, key=lambda topic: topic.weight)}
    return sorted(best.values(), key=lambda topic: -topic.weight)


def _known_form(model: Model, token: str, learned: Container[str]) -> str:
    """The token, or if it is unknown, a singular or plural of it that is known."""
    key = key_of(token)
    if model.lexicon.forms.ids(key) or key in learned or key in _GRAMMAR or key in _SMALL_TALK:
        return token
    kin = [*(key.removesuffix(end) for end in ("'s", "s", "es")), key + "s", key + "'s"]
    return next((one for one in kin if len(one) > 2 and model.lexicon.forms.ids(one)), token)


def _weights(
    model: Model, tokens: list[str], ids: list[int], learned: Container[str]
) -> Iterator[tuple[int, float, bool]]:
    """For each word that could be a topic: its place, and its `Topic.weight` and `named`."""
    keys = [*map(key_of, tokens), ""]
    pointed = False
    for at, (key, id) in enumerate(zip(keys, ids, strict=False)):
        before = keys[at - 1]
        if key in _GRAMMAR or not (
            model.lexicon.length_traits[id] & WORD if id else key in learned
        ):
            links = key in _LINKS and before in _SMALL_TALK
            pointed = key in _POINTERS or links or (pointed and key in _ARTICLES)
            continue
        log_share = _log_share(model, id) if id else -_RAREST
        name = bool(id) and model.vocabulary[model.lexicon.forms.first_ids[key]].istitle()
        weight = min(-log_share, _RAREST) + 1.5 * (1 if name or not id else _nounness(model, id))
        weight += 2.0 * pointed + 1.0 * (before == "the") + 0.3 * (before in _ARTICLES)
        weight += 0.3 * at / len(tokens)
        # In a small text every word is frequent, so only the very first can be commonplace.
        commonplace = log_share > _COMMONPLACE and not name and 40 * id < len(model.vocabulary)
        if key in _SMALL_TALK or commonplace:
            weight = weight - 2.5 if pointed or before == "the" else weight / 10 - 1
        yield at, weight, name or pointed or before in _ARTICLES
        pointed = pointed and key in _SMALL_TALK


def _nounness(model: Model, id: int) -> float:
    """From 0 to 1, by how often the word comes right after an article in the training text."""
    chain, word = model._chain, np.array([id], np.int32)
    after_article = sum(
        chain.lexicon.frequencies[article]
        * 10 ** score_words(model.lookup, np.array([article], np.int32), word)[0]
        for article in filter(None, model.vocabulary.ids(_NOUN_MARKERS))
    )
    return float(min(4 * after_article / (chain.lexicon.frequencies[id] + 1e-12), 1))


def _log_share(model: Model, id: int) -> float:
    chain = model._chain
    return log10(
        chain.lexicon.frequencies[chain.lexicon.forms.ids(chain.lexicon.forms.keys[id])].sum()
        + 1e-12
    )
