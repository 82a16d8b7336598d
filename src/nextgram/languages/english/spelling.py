"""What counts cannot tell about English spelling and word forms."""

import re
from collections.abc import Container
from functools import lru_cache


def _groups(listed: str) -> list[list[str]]:
    return [group.split() for group in listed.split(",")]


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


LETTER_WORDS = frozenset("aiI")
ARCHAIC = _words("thou thee thy thine ye hath hast doth dost shalt wilt canst saith unto haue vpon")
"""Signs of old English, whose spelling is not today's."""
_DELIBERATE = re.compile(r"([a-z])\1\1|(?:ii|yy|[^aeiotz]z|..eth)$|'(?!s$|nt$|(?<=n')t$)")
"""What people write on purpose: "sooo", "heyy", "guyz", "groweth", "curl'd" and "b'lieve"."""
ABBREVIATED = re.compile(r"[^aeiou']+|[aeiou][^aeiouy']{4,}")
"""Such as "rqst" and "accnt"."""
_INFORMAL = _words("""
    aint coulda cuz dat dem dis enuff eva gimme goodnite gurl gurls hehe jus kinda lemme luv nite
    outta problemo shoulda sorta sumfin tho thang thanx thro thru tonite ur wana wat woulda wut ya
    yah yall yer yr
""")


def is_deliberate(word: str, standard: Container[str], is_attested: bool) -> bool:
    """Whether a word that is not standard is so on purpose, as "thanx" and "goin" are."""
    is_clipped = word.endswith("in") and word + "g" in standard
    is_clipped |= is_attested and ABBREVIATED.fullmatch(word) is not None
    return is_clipped or word in _INFORMAL or _DELIBERATE.search(word) is not None


RUN_ONS = {
    first + second: (first, second)
    for first, second in _groups("""
        a lot, a bit, a little, a few, as well, at least, at all, each other, in case, in fact,
        in front, in spite, no one, of course, thank you, even though, every time, up to
    """)
}
"""Pairs that are so often written as one word that their frequency does not give them away."""

SOUND_ALIKES = _groups("""
    f ph, f gh, ff gh, k ck, c ck, c ch, k ch, x cks, x ks, x cs, x cc, x xc, s sc, s ce, c sc,
    ss c, ss ce, se ce, ze se, kw qu, cw qu, q qu, w wh, h wh, r wr, n kn, n gn, m mb, m mn,
    j dg, g dg, j ge, ch tch, sh ch, sh ti, sh ci, sh ssi, sh si, shun tion, shon tion, shen tion,
    chun tion, sion tion, cher ture, f th, v th, ite ight, it ight, ate aight, ate eigh,
    ort ought, ort aught, ot ought, ot aught, ow ough, o ough, oo ough, u ough, uff ough, uf ough,
    i igh, y igh, ie igh, ay eigh, a eigh, or aw, or au, or al, aw al, ore our, or oor, ore oor,
    er a, er or, er re, er ure, er our, a ar, ur ear, er ear, ir ear, air ere, air are, ear ere,
    ear are, eer ere, ere eir, oo ew, oo ue, ew ue, oo ou, u oo, ud ould, ood ould, ow oa, o ow,
    ee ie, ee y, e y, ey y, ie y, le el, le al, le ul, le il, l le, t ed, d ed, id ed, ys ies,
    ee ea, e ai, er ir, er ur, ir ur, ow ou, oy oi, s c, sl stl, sen sten
""") + [
    [long[0] + consonant + "e", long + consonant]  # "Sope" and "soap".
    for long in ("ai", "ea", "ee", "oa", "oo")
    for consonant in "dklmnprt"
]
"""Pairs of spellings of one sound."""

HOMOPHONES = _groups("""
    there their they're, to too two, its it's, your you're, whose who's, then than, of off,
    were where we're wear, weather whether, know no now, knew new, hear here, our are hour,
    right write, by buy, for four, one won, see sea, would wood, which witch, threw through,
    though thought through, been being, affect effect, accept except, lose loose, quite quiet,
    peace piece, whole hole, week weak, meet meat, break brake, passed past, allowed aloud,
    principal principle, advice advise, breath breathe, choose chose, our or, is his, as has,
    and an, he's his, weight wait, way weigh, night knight, sight site, road rode, son sun,
    of have, bear bare, buy bye, blue blew, made maid, mail male, plain plane, pair pear, tail tale,
    waist waste, steal steel, heard herd, higher hire, cite site, lead led, peak peek, role roll,
    stationary stationery, compliment complement, desert dessert, who whom, sale sail, flour flower
""")

_IRREGULAR_VERBS = _groups("""
    arise arose arisen, awake awoke awoken, bear bore borne, beat beat beaten, become became become,
    begin began begun, bend bent, bet bet, bind bound, bite bit bitten, bleed bled, blow blew blown,
    break broke broken, breed bred, bring brought, build built, burst burst, buy bought,
    catch caught, choose chose chosen, cling clung, come came come, creep crept, cut cut,
    deal dealt, dig dug, do did done, draw drew drawn, drink drank drunk, drive drove driven,
    eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, flee fled,
    fling flung, fly flew flown, forbid forbade forbidden, forget forgot forgotten,
    forgive forgave forgiven, freeze froze frozen, get got, give gave given, go went gone,
    grind ground, grow grew grown, hang hung, have had, hear heard, hide hid hidden, hit hit,
    hold held, hurt hurt, keep kept, know knew known, lay laid, lead led, leave left, lend lent,
    let let, lie lay lain, lose lost, make made, mean meant, meet met, mistake mistook mistaken,
    overcome overcame overcome, pay paid, put put, quit quit, read read, ride rode ridden,
    ring rang rung, rise rose risen, run ran run, say said, see saw seen, seek sought, sell sold,
    send sent, set set, shake shook shaken, shoot shot, shrink shrank shrunk, shut shut,
    sing sang sung, sink sank sunk, sit sat, sleep slept, slide slid, speak spoke spoken,
    spend spent, spin spun, split split, spread spread, spring sprang sprung, stand stood,
    steal stole stolen, stick stuck, sting stung, stink stank stunk, strike struck,
    swear swore sworn, sweep swept, swim swam swum, swing swung, take took taken, teach taught,
    tear tore torn, tell told, think thought, throw threw thrown, understand understood,
    wake woke woken, wear wore worn, weep wept, win won, withdraw withdrew withdrawn,
    write wrote written
""")
_IRREGULAR_PLURALS = _groups("""
    man men, woman women, child children, foot feet, tooth teeth, goose geese, mouse mice,
    person people, ox oxen, sheep sheep, life lives, wife wives, knife knives, leaf leaves,
    half halves, shelf shelves, thief thieves, wolf wolves, loaf loaves, calf calves
""")
_IRREGULAR_DEGREES = _groups("good better best, bad worse worst, far farther farthest")
_OTHER_FORMS = _groups("""
    this these, that those, much many, less fewer, good well, i me, he him, she her, we us,
    they them, am is are be, was were, be been being, is was, are were, has have had having,
    do does did done doing, don't doesn't, isn't aren't, wasn't weren't, hasn't haven't,
    go goes went gone going, use uses used using, try tries tried, die dies died dying,
    lie lies lying
""")
IRREGULAR_FORMS = [
    *([base, base + "s", *others] for base, *others in _IRREGULAR_VERBS),
    *_IRREGULAR_PLURALS,
    *_OTHER_FORMS,
]
"""Families of forms that regular endings do not connect."""


def _regular(base: str, ending: str) -> list[str]:
    """The ways in which a learner might add an ending."""
    stems = base, base + base[-1], base.removesuffix("e"), re.sub("y$", "i", base)
    return [stem + ending for stem in stems] if ending != "s" else [base + "s", base + "es"]


OVERREGULAR = {
    wrong: forms
    for base, ending, forms in [
        *((base, "ed", forms) for base, *forms in _IRREGULAR_VERBS),
        *((base, "s", forms) for base, *forms in _IRREGULAR_PLURALS),
        *((base, "er", [more]) for base, more, _ in _IRREGULAR_DEGREES),
        *((base, "est", [most]) for base, _, most in _IRREGULAR_DEGREES),
    ]
    for wrong in _regular(base, ending)
}
"""For "goed": "went" and "gone". Some, such as "seed", are words in their own right."""

_BRITISH = [
    (re.compile(british), american)
    for british, american in _groups(r"""
        (?<=...)our(?=s?$|ed|ing|er|abl|ite|ful|less|hood|ly|al|y|ist) or,
        (?<=...[iy])s(?=e[sdr]?$|ers$|ing|ation|abl) z,
        (?<=.[tb])re(?=s?$) er, (?<=.[tb])red$ ered, (?<=.[tb])ring$ ering,
        (?<=..[aeiou])ll(?=ed$|ing|[eo]rs?$|ous) l, (?<=[fct]e)nce(?=s?$|less) nse,
        (?<=[aio])l(?=ful|ment) ll, (?:(?<=fulfi)|(?<=enro)|(?<=sti)(?<!^sti))l(?=s?$) ll,
        (?<=..l)ogue(?=s?$) og, (?<=gra)mme(?=s?$) m, [ao]e(?=[cmdnst][aehiort]|ol) e,
        (?<=m)ou(?=l[dt]) o, (?<=spel|smel|spil)t$ led, (?<=spoil|learn)t$ ed, ^pyj paj, ^scep skep,
        ^plough plow, ^draught draft, ^tyre tire, ^kerb curb, ^cheque check, ^storey story,
        ^cos(?=y|ie) coz, ^sulph sulf, ^mous(?=t) mus, ^aero(?=plane) air, ^arte(?=fact) arti,
        (?<=alumin)ium um, (?<=jewel)lery ry, oeuvre euver, (?<=special)ity ty
    """)
]
_MAY_BE_BRITISH = re.compile("|".join(british.pattern for british, _ in _BRITISH))


@lru_cache(50_000)
def american_spellings(word: str) -> list[str]:
    """What the word would be in America, if it is British.

    >>> american_spellings("colours"), american_spellings("four")
    (['colors'], [])
    """
    if not _MAY_BE_BRITISH.search(word):
        return []
    return [british.sub(other, word) for british, other in _BRITISH if british.search(word)]


def are_variants(one: str, other: str) -> bool:
    """Whether these are the British and the American spelling of a word, in either order."""
    return one in american_spellings(other) or other in american_spellings(one)


_AFTER_A_LETTER = "and|or|is|of|in|on|at|as|if|it|are|also|equals"  # As in "from a and b".
_VOWEL_SOUND = re.compile(rf"(?!eu|ewe|onc?e|oui|(?:{_AFTER_A_LETTER})$)[aeio]..|un[^aei]|u[glmp]")
_CONSONANT_SOUND = re.compile(r"[b-df-gj-np-tv-z][hlrt]?[aeiou].|uni[tqfov]|us[eu]|eu")


def article_before(word: str) -> str:
    """The indefinite article, or "" if the word's spelling does not settle it."""
    return "an" if _VOWEL_SOUND.match(word) else "a" if _CONSONANT_SOUND.match(word) else ""
