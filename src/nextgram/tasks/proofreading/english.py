"""What counts cannot tell about English. It applies only to a model whose text is English."""

import re

SOUND_ALIKES = """
    f ph, f gh, ff gh, k ck, c ck, c ch, k ch, x cks, x ks, x cs, x cc, x xc, s sc, s ce, c sc,
    ss c, ss ce, se ce, ze se, kw qu, cw qu, q qu, w wh, h wh, r wr, n kn, n gn, m mb, m mn,
    j dg, g dg, j ge, ch tch, sh ch, sh ti, sh ci, sh ssi, sh si, shun tion, shon tion, shen tion,
    chun tion, sion tion, cher ture, f th, v th, ite ight, it ight, ate aight, ate eigh,
    ort ought, ort aught, ot ought, ot aught, ow ough, o ough, oo ough, u ough, uff ough, uf ough,
    i igh, y igh, ie igh, ay eigh, a eigh, or aw, or au, or al, aw al, ore our, or oor, ore oor,
    er a, er or, er re, er ure, er our, a ar, ur ear, er ear, ir ear, air ere, air are, ear ere,
    ear are, eer ere, ere eir, oo ew, oo ue, ew ue, oo ou, u oo, ud ould, ood ould, ow oa, o ow,
    ee ie, ee y, e y, ey y, ie y, le el, le al, le ul, le il, l le, t ed, d ed, id ed, ys ies
"""
"""Pairs of spellings of one sound."""

HOMOPHONES = """
    there their they're, to too two, its it's, your you're, whose who's, then than, of off,
    were where we're wear, weather whether, know no now, knew new, hear here, our are hour,
    right write, by buy, for four, one won, see sea, would wood, which witch, threw through,
    though thought through, been being, affect effect, accept except, lose loose, quite quiet,
    peace piece, whole hole, week weak, meet meat, break brake, passed past, allowed aloud,
    principal principle, advice advise, breath breathe, choose chose, our or, is his, as has,
    and an, he's his, weight wait, way weigh, night knight, sight site, road rode, son sun
"""

IRREGULAR_FORMS = """
    of have, this these, that those, much many, less fewer, good well, i me, he him, she her, we us,
    they them, am is are be, was were, be been being, is was, are were, has have had having,
    do does did done doing, don't doesn't, isn't aren't, wasn't weren't, hasn't haven't,
    go goes went gone going, man men, woman women, child children, foot feet, tooth teeth,
    mouse mice, person people, life lives, wife wives, leaf leaves, use uses used using,
    try tries tried, die dies died dying, lie lies lay lain lying, become becomes became,
    begin begins began begun, bite bit bitten, blow blew blown, break breaks broke broken,
    bring brings brought, build built, buy buys bought, catch caught, choose chose chosen,
    come comes came, draw drew drawn, drink drank drunk, drive drove driven, eat eats ate eaten,
    fall falls fell fallen, feel feels felt, fight fought, find finds found, fly flew flown,
    forget forgot forgotten, get gets got, give gives gave given, grow grew grown, hear heard,
    hide hid hidden, hold held, keep kept, know knows knew known, lead led, leave left, lose lost,
    make makes made, mean meant, meet met, pay paid, ride rode ridden, ring rang rung,
    rise rose risen, run runs ran, say says said, see sees saw seen, sell sold, send sent,
    shake shook shaken, shoot shot, sing sang sung, sit sat, sleep slept, speak spoke spoken,
    spend spent, stand stood, steal stole stolen, swim swam swum, take takes took taken,
    teach taught, tell tells told, think thinks thought, throw threw thrown,
    understand understood, wake woke woken, wear wore worn, win won, write writes wrote written
"""


_AFTER_A_LETTER = "and|or|is|of|in|on|at|as|if|it|are|also|equals"  # As in "from a and b".
_VOWEL_SOUND = re.compile(rf"(?!eu|ewe|onc?e|oui|(?:{_AFTER_A_LETTER})$)[aeio]..|un[^aei]|u[glmp]")
_CONSONANT_SOUND = re.compile(r"[b-df-gj-np-tv-z][hlrt]?[aeiou].|uni[tqfov]|us[eu]|eu")


def article_before(word: str) -> str:
    """The indefinite article, or "" if the word's spelling does not settle it."""
    return "an" if _VOWEL_SOUND.match(word) else "a" if _CONSONANT_SOUND.match(word) else ""


def groups(listed: str) -> list[list[str]]:
    return [group.split() for group in listed.split(",")]
