"""WhatsApp's text export, from Android or iOS: a row per message, with `author` and `date`."""

import re
from collections.abc import Iterator
from itertools import pairwise

from nextgram.errors import InputError, option
from nextgram.sources.exports import NOT_SAID, without_emphasis
from nextgram.sources.file import OpenFile
from nextgram.sources.formats import WHATSAPP_STAMPS
from nextgram.sources.tables import ColumnTable, Table

# A colon within quotes is of a notice, such as a group's new name.
_AUTHOR = re.compile(r'((?:[^\n:"“„«]|["“„«][^\n:"“”»]{1,30}["“”»]){1,80}+):(?:\s|\Z)')
_DIRECTION_MARKS = dict.fromkeys(map(ord, "\u200e\u200f\u202a\u202b\u202c\u2068\u2069"))
# In any language, Android puts its own words in <>, and iOS puts U+200E before them.
_NOT_TYPED = re.compile(
    r"""(?mx) \A\u200e.* | \A[^\n]*\u200edocument[ ]omitted$ | \u200e[^\u200e\n]*(?:>|omitted)$
    | \A(?:image|video|audio|sticker|GIF|document|Contact[ ]card)[ ]omitted$ | \APOLL:\n(?s:.*)
    | (?:^|[ ])<[^\W\d][^<>\n ]*+[ ][^<>\n]*+>$
    | \A<\w+>$ | \A[^\n]+\.(?:jpe?g|png|webp|mp[34]|m4a|opus|pdf|vcf|docx?|xlsx?|zip)
      [ ]\([^\W\d]+[ ][^\W\d]+\)$
    | \AMessages[ ]and[ ]calls[ ]are[ ]end-to-end[ ]encrypted\..*
    | \A(?:null|This[ ]message[ ]was[ ]deleted|You[ ]deleted[ ]this[ ]message
         |Missed[ ](?:group[ ])?(?:voice|video)[ ]call|Waiting[ ]for[ ]this[ ]message
         |Diese[ ]Nachricht[ ]wurde[ ]gelöscht|Du[ ]hast[ ]diese[ ]Nachricht[ ]gelöscht
         |(?:Se[ ]eliminó|Eliminaste)[ ]este[ ]mensaje|Mensagem[ ]apagada
         |Ce[ ]message[ ]a[ ]été[ ]supprimé|Vous[ ]avez[ ]supprimé[ ]ce[ ]message
         |Questo[ ]messaggio[ ]è[ ]stato[ ]eliminato|location:[ ]https://\S+)\.?\Z"""
)
_AFTERNOON = re.compile(r"(?i)p|nachm|abends|下午|晚上|午後|오후|م|ös|ch")
_MORNING = re.compile(r"(?i)a|vorm|上午|凌晨|午前|오전|ص|öö|sa")


def read_whatsapp(file: OpenFile) -> Iterator[Table]:
    text = re.sub(r"\r\n?", "\n", file.text())
    stamps = max((list(re.finditer(stamp, text)) for stamp in WHATSAPP_STAMPS), key=len)
    if not stamps:
        raise InputError(f"{file.name} has no line that begins as WhatsApp's messages do")
    day_first = _is_day_first(stamps)
    rows, unsaid = [], int(bool(text[: stamps[0].start()].strip()))
    for stamp, following in pairwise([*stamps, None]):
        assert stamp is not None
        message = text[stamp.end() : following.start() if following else None].rstrip()
        author = _AUTHOR.match(message)
        said, notices = _NOT_TYPED.subn("", message[author.end() :] if author else "")
        said = without_emphasis(said.translate(_DIRECTION_MARKS).strip())
        unsaid += notices if said else 1
        if author and said:
            name = author[1].translate(_DIRECTION_MARKS).lstrip("~").strip()
            rows.append((said, name, _date(stamp, day_first)))
    file.note(f"{NOT_SAID}, as a WhatsApp chat; {option('read_as', 'text')} reads it all", unsaid)
    return ColumnTable.of_rows(("text", "author", "date"), rows)


def _is_day_first(stamps: list[re.Match[str]]) -> bool | None:
    """The order is that of the phone's language, and the file does not name that."""
    dates = [re.findall(r"\d+", date) for date in {stamp["date"] for stamp in stamps}]
    if any(int(first) > 12 for first, _, _ in dates) or "/" not in stamps[0]["date"]:
        return True
    is_american = stamps[0]["after"] in ("AM", "PM") and any(len(date[0]) == 1 for date in dates)
    return False if is_american or any(int(second) > 12 for _, second, _ in dates) else None


def _date(stamp: re.Match[str], day_first: bool | None) -> str:
    """In ISO's form; or, if the order is not known, as it was written, with the century."""
    first, second, third = re.findall(r"\d+", stamp["date"])
    hour, half = int(stamp["hour"]), stamp["before"] or stamp["after"] or ""
    if _AFTERNOON.match(half) or _MORNING.match(half):
        hour = hour % 12 + 12 * bool(_AFTERNOON.match(half))
    time = f"{hour:02}:{int(stamp['minute']):02}:{int(stamp['second'] or 0):02}"
    year, month, day = map(int, (first, second, third))
    if len(first) < 4:
        year = int(third) + 2000 * (len(third) < 4)
        if day_first is None:
            return f"{first}/{second}/{year} {time}"
        month, day = map(int, (second, first) if day_first else (first, second))
    return f"{year}-{month:02}-{day:02}T{time}"
