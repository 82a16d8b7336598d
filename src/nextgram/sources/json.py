"""JSON and JSON Lines: a row per record. A nested field is a column such as "user.name"."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, zip_longest
from typing import Any, Self

from nextgram.errors import InputError, option, warn
from nextgram.sources.columns import SAMPLE_ROWS, has_usual_name, named, words_of
from nextgram.sources.exports import chats_joined, messages_of
from nextgram.sources.file import MAX_HELD, OpenFile
from nextgram.sources.formats import SCRIPT, suffix_of
from nextgram.sources.tables import MAX_DEPTH, Table, Values, field_text

Record = dict[str, Any]

LINE_SUFFIXES = (".jsonl", ".ndjson")
MAX_COLUMNS = 1000
_FEW_COLUMNS = 100  # So many are always kept, and so is one that one record in so many fills.
_MOST_EMPTY = 20  # Other columns are kept while there are at most so many cells to a value.
_GAP = re.compile(r"[ \t\r\n,;\x1e\ufeff]*+")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
# Numbers stay as they were written, as in every other table.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)


@dataclass
class Fields:
    """What the records of one file have shown so far."""

    source: str
    columns: dict[str, None] = field(default_factory=dict)
    has_rare: bool = False
    beside_text: set[str] = field(default_factory=set)
    """Those that come with the text, so that they are not the text under another name."""


@dataclass(frozen=True)
class JsonTable(Table):
    records: list[Record]
    file: OpenFile
    fields: Fields
    spans: list[tuple[int, int]] | None = None
    """Where each record stands in `text`, if it stands there as it is."""
    text: str = ""
    first_line: int = 1
    is_listed: bool = False
    """They are the items of a list, not lines."""

    def __len__(self) -> int:
        return len(self.records)

    def take(self, rows: Sequence[int]) -> Self:
        spans = self.spans and [self.spans[row] for row in rows]
        return replace(self, records=[self.records[row] for row in rows], spans=spans)

    def place(self, row: int) -> str:
        if not self.spans:
            return f"{self.file.name}, record {row + 1:,},"
        line = self.first_line + self.text.count("\n", 0, self.spans[row][0])
        return f"{self.file.name}, line {line},"

    def find(self, name: str) -> str | None:
        if any(field_text(record, name) is not None for record in self.records):
            return name
        return next(iter(named(self._counts(), name)), None)

    def _counts(self) -> Counter[str]:
        return Counter(path for record in self.records for path in dict(_leaves(record)))

    def names(self) -> list[str]:
        return self._common(self._counts(), {})

    def kept_names(self) -> list[str]:
        counts, fields = self._counts(), self.fields
        fields.columns = dict.fromkeys(self._common(counts, fields.columns))
        if (
            rare := [name for name in counts if name not in fields.columns]
        ) and not fields.has_rare:
            fields.has_rare = True
            warn(
                f"{fields.source} has too many fields to keep each as a column; left out "
                f"{len(rare):,} or more rare ones, such as {rare[0][:80]!r}"
            )
        return list(fields.columns)

    def _common(self, counts: Counter[str], earlier: dict[str, None]) -> list[str]:
        """A column for every key of records that each have their own would take quadratic time."""
        kept = dict(earlier)
        room = max(_FEW_COLUMNS, _MOST_EMPTY * counts.total() // max(len(self), 1))
        for name, count in counts.most_common():
            is_common = count > 1 and _FEW_COLUMNS * count >= len(self)
            if len(kept) < (MAX_COLUMNS if is_common else min(room, MAX_COLUMNS)):
                kept[name] = None
        return list(earlier | {name: None for name in counts if name in kept})

    def column(self, name: str) -> Values:
        return _whole_characters(self._values(name))

    def _values(self, name: str) -> Values:
        if "." not in name:
            values = (record.get(name) for record in self.records)
            return [
                one if one is None or type(one) is str else field_text(one, depth=MAX_DEPTH - 1)
                for one in values
            ]
        return [field_text(record, name) for record in self.records]

    def texts(self, name: str, is_guess: bool) -> list[str]:
        values = self._values(name)
        if is_guess and (None in values or not self.fields.beside_text):
            filled = (record for record, value in zip(self.records, values, strict=True) if value)
            for record in islice(filled, SAMPLE_ROWS):
                self.fields.beside_text.update(path for path, value in _leaves(record) if value)
            values = [
                self._elsewhere(row, name) if value is None else value
                for row, value in enumerate(values)
            ]
        whole = _whole_characters(values)
        if whole is not values:
            count = sum(one != other for one, other in zip(whole, values, strict=True))
            self.file.note("put U+FFFD for half a character in {n} record{s} of {files}", count)
        return [text or "" for text in whole]

    def _elsewhere(self, row: int, name: str) -> str | None:
        """The text of a record that lacks the field in which the others have theirs."""
        record = self.records[row]
        new = {
            path: value
            for path, value in _leaves(record)
            if type(value) is str and value and path not in self.fields.beside_text
        }
        if usual := [path for path in new if has_usual_name(path)]:
            path = max(usual, key=lambda one: len(new[one]))
            self.file.note("took the text of {n} record{s} from another field in {files}", 1, path)
            return field_text(record, path)
        other = next((path for path, value in new.items() if words_of(value) >= 2), None)
        if other is not None and name not in record:
            raise InputError(
                f"{self.place(row)} has no field {name!r}, as others do, but has words in "
                f"{other!r}; set {option('column')} to the one to read"
            )
        return None


def _whole_characters(values: Values) -> Values:
    """Text that was cut to a length often ends in half an emoji."""
    try:
        "".join(filter(None, values)).encode()
    except UnicodeEncodeError:
        return [text and _HALF_CHARACTER.sub("\ufffd", text) for text in values]
    return values


def _leaves(value: Any, path: str = "", depth: int = MAX_DEPTH) -> Iterator[tuple[str, Any]]:
    if type(value) is dict and depth:
        for key, item in value.items():
            inner = f"{path}.{key}" if path else key
            if type(item) in (dict, list):
                yield from _leaves(item, inner, depth - 1)
            else:
                yield inner, item
    elif type(value) is list and depth:
        for item in value:
            yield from _leaves(item, path, depth - 1)
    elif type(value) not in (dict, list):
        yield path, value


def read_json(file: OpenFile) -> Iterator[Table]:
    tables = filter(len, _tables(file))
    first = list(islice(tables, 2))
    if len(first) == 1 and len(first[0]) == 1 and not first[0].is_listed:
        first = [_unwrapped(first[0])]
    for table in chain(first, tables):
        messages = messages_of(table.records, file) if table.is_listed else None
        yield table if messages is None else replace(table, records=messages, spans=None)


def _tables(file: OpenFile) -> Iterator[JsonTable]:
    """The values that each block completes. The items of an outermost list count as values."""
    blocks, fields = file.blocks(), Fields(file.name)
    text, line, in_list, is_listed, is_last = "", 1, False, False, False
    while not is_last:
        # Each try at an unfinished value has twice the text of the last, so time stays linear.
        parts, wanted = [text], len(text)
        while wanted >= 0 and not is_last:
            parts.append(next(blocks, ""))
            wanted, is_last = wanted - len(parts[-1]), not parts[-1]
        text, records, spans = "".join(parts), [], []
        at = script.end() if line == 1 and (script := re.match(SCRIPT, text)) else 0
        try:
            while (at := _GAP.match(text, at).end()) < len(text):  # type: ignore[union-attr]
                if text[at] == "[]"[in_list]:
                    at, in_list, is_listed = at + 1, not in_list, True
                    continue
                value, end = _DECODER.raw_decode(text, at)
                if end == len(text) and text[-1].isdigit() and not is_last:  # It may go on.
                    break
                records.append(value if type(value) is dict else {"text": value})
                spans.append((at, end))
                at = end
        except json.JSONDecodeError as error:
            is_unfinished = error.msg.startswith("Unterminated") or error.pos > len(text) - 16
            if is_last or not is_unfinished:
                place = f"{file.name}, line {line + error.lineno - 1},"
                raise InputError(f"{place} is not JSON: {error.msg.removesuffix(' at')}") from None
        except RecursionError:
            raise InputError(f"{file.name} is nested too deeply to read") from None
        yield JsonTable(records, file, fields, spans, text, line, is_listed)
        line, text = line + text.count("\n", 0, at), text[at:]
        if len(text) > MAX_HELD:
            raise InputError(
                f"{file.name}, line {line}, has a value of more than {MAX_HELD:,} "
                "characters; save the records as a list or as JSON Lines"
            )
    if in_list:
        raise InputError(f"{file.name} is cut short: its list has no closing ]")


def _unwrapped(table: JsonTable) -> JsonTable:
    """The records of a file that is one object. In JSON Lines, that is a record itself."""
    whole = table.records[0]
    file = table.file
    if file.column:
        is_record = "." in file.column and field_text(whole, file.column) is not None
    else:
        is_record = suffix_of(file.name) in LINE_SUFFIXES and str in map(type, whole.values())
    values = [whole] if is_record else _records_in(whole, file)
    if values and values[0] is whole:
        return table
    records = [value if type(value) is dict else {"text": value} for value in values]
    return replace(table, records=records, spans=None, is_listed=True)


def _records_in(value: Record, file: OpenFile, depth: int = MAX_DEPTH) -> list[Any]:
    """Of a wrapper, a table by columns or by keys, or one record."""
    if type(chats := value.get("chats")) is dict and type(chats.get("list")) is list:
        return chats_joined(value)
    parts = list(value.values())
    if parts and all(type(part) is dict for part in parts):
        if len(parts) == 1 and depth and not all(map(str.isdigit, parts[0])):
            inner = _records_in(parts[0], file, depth - 1)
            return [value] if inner[:1] == parts and not file.column else inner
        if not all(key.isdigit() for part in parts for key in part):
            are_alike = not parts[0].keys().isdisjoint(parts[-1])
            return parts if are_alike else [value]
        keys = dict.fromkeys(key for part in parts for key in part)  # As pandas writes a table.
        return [{name: part.get(key) for name, part in value.items()} for key in keys]
    plain = [name for name, part in value.items() if type(part) is str]
    if named(plain, file.column or "text"):
        return [value]
    lists = {name: part for name, part in value.items() if type(part) is list and part}
    if {"columns", "data"} <= lists.keys() and {type(row) for row in lists["data"]} == {list}:
        names = list(map(str, lists["columns"]))  # As pandas writes it with orient="split".
        return [dict(zip(names, row, strict=False)) for row in lists["data"]]
    if len(lists) == len(parts) and not any(type(part[0]) is dict for part in lists.values()):
        return [dict(zip(value, row, strict=True)) for row in zip_longest(*lists.values())]
    shapes = {name: frozenset(part[0]) for name, part in lists.items() if type(part[0]) is dict}
    with_text = {name: keys for name, keys in shapes.items() if any(map(has_usual_name, keys))}
    tables = with_text or shapes
    if len(set(tables.values())) != 1:
        return [value]
    for name in value:
        if name not in tables and any(words_of(leaf) >= 8 for _, leaf in _leaves(value[name])):
            file.note("left out {n} field{s} beside the list of records from {files}", 1, name)
    return [record for name in tables for record in lists[name]]


def parsed(text: str) -> object:
    """A small JSON file of an export. One that is broken is as good as none."""
    try:
        return _DECODER.raw_decode(re.sub(rf"\A(?:{SCRIPT}|\s+)", "", text))[0]
    except (ValueError, RecursionError):
        return None
