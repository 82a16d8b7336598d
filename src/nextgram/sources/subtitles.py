"""Subtitles: a row for each run of speech, with `author` and `start`."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from nextgram.errors import InputError
from nextgram.sources.file import OpenFile
from nextgram.sources.tables import ColumnTable, Table

_TIMES = re.compile(r"\s*(\d++:[\d:]++[,.]?\d*+)(?:\s*-+>\s*|,(?=\d+:\d\d:))\d+:[\d:,.]+.*")
_TAG = re.compile(r"</?[A-Za-z][^<>]*>|<\d[\d:.]*>|\{\\[^{}]*\}")
_VOICE = re.compile(r"<v(?:\.\S+)? ([^<>]+)>")
_SOUND = re.compile(r"\[[^\[\]]*\]|^\W*\([^()]*\)|[♪♫]")
_TURN = re.compile(r"(?:[-–—]|>>)?\s*(?:(?P<speaker>[A-Z][A-Z .'-]{1,30}):\s+)?")
_ENDS = re.compile(r"[.!?…。！？؟][\"'”’»)]*$")


class Cue(NamedTuple):
    start: str
    speaker: str | None
    lines: list[str]


def read_subtitles(file: OpenFile) -> Iterator[Table]:
    """A sentence often runs over several cues, so those are joined."""
    text = file.text()
    lines = re.split(r"\r\n?|\n", text)
    is_substation = bool(re.search(r"(?mi)^\[(?:Script Info|Events)\]", text))
    cues = _dialogue(lines, file) if is_substation else _timed(lines, file)
    rolls = "<c>" in text  # Automatic captions show each line again above the next.
    has_stops = 10 * sum(bool(cue.lines and _ENDS.search(cue.lines[-1])) for cue in cues) > len(
        cues
    )
    rows: list[tuple[list[str], str | None, str]] = []
    for cue in cues:
        for number, line in enumerate(cue.lines):
            voice = _VOICE.search(line)
            said, sounds = _SOUND.subn("", html.unescape(_TAG.sub("", line)))
            file.note("left out {n} sound{s} from {files}", sounds)
            turn = _TURN.match(said := said.strip())
            assert turn is not None
            speaker = voice[1] if voice else turn["speaker"] or cue.speaker
            if not (said := " ".join(said[turn.end() :].split())):
                continue
            if rows and rolls and said == rows[-1][0][-1]:
                file.note("left out {n} repeated line{s} from {files}")
            elif (
                rows
                and not turn[0]
                and speaker in (None, rows[-1][1])
                and (number or (has_stops and not _ENDS.search(rows[-1][0][-1])))
            ):
                rows[-1][0].append(said)
            else:
                rows.append(([said], speaker, cue.start))
    joined = [(" ".join(parts), speaker, start) for parts, speaker, start in rows]
    return ColumnTable.of_rows(("text", "author", "start"), joined)


def _timed(lines: list[str], file: OpenFile) -> list[Cue]:
    cues: list[Cue] = []
    is_vtt, in_cue, in_note = lines[0].startswith("WEBVTT"), False, False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if times := _TIMES.fullmatch(line):
            cues.append(Cue(times[1].replace(",", "."), None, []))
            in_cue, in_note = True, False
        elif not line.strip():
            in_cue, in_note = in_cue and is_vtt and bool(line), False
        elif _TIMES.fullmatch(following) and (
            not in_cue or (line.strip().isdigit() and not is_vtt)
        ):
            continue  # The cue's number or name.
        elif in_note or (is_vtt and not in_cue and re.match(r"WEBVTT|NOTE|STYLE|REGION", line)):
            file.note("left out {n} comment{s} from {files}", line.startswith("NOTE"))
            in_note = True
        elif cues and "-->" not in line:
            cues[-1].lines.append(line.strip())
        else:
            file.note("left out {n} line{s} outside any subtitle from {files}", 1, repr(line[:40]))
    if not cues and any(map(str.strip, lines[is_vtt:])):
        raise InputError(f"{file.name} has no subtitles: no line gives a start --> an end")
    return cues


def _dialogue(lines: list[str], file: OpenFile) -> list[Cue]:
    """An event has nine fields before its text."""
    cues = []
    for line in lines:
        kind, _, event = line.partition(":")
        fields = event.split(",", 9)
        if kind == "Dialogue" and len(fields) == 10 and not re.search(r"\\p[1-9]", fields[9]):
            text = re.sub(r"\{[^{}]*\}", "", fields[9]).replace("\\h", " ")
            cues.append(Cue(fields[1], fields[4].strip() or None, re.split(r"\\[Nn]", text)))
        elif kind in ("Dialogue", "Comment"):
            file.note("left out {n} comment{s} or drawing{s} from {files}")
    return cues
