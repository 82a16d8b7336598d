"""JSON and JSON Lines: a document per record. A nested field is a column such as "user.name"."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice, zip_longest
from typing import Any

from nextgram.errors import InputError
from nextgram.sources.columns import (
    MAX_ROW_CHARACTERS,
    SAMPLE_ROWS,
    Metadata,
    choose_column,
    table_rows,
)
from nextgram.sources.documents import Documents

_MAX_DEPTH = 8  # Of the fields that count as columns.
_GAP = re.compile(r"[ \t\r\n,\x1e\ufeff]*+")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
# Numbers stay as they were written, as in every other table.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)


def read_records(blocks: Iterator[str], source: str, column: str | None) -> Iterator[Documents]:
    groups = filter(None, _values(blocks, source))
    first = list(islice(groups, 2))
    if len(first) == len(first and first[0]) == 1:
        first = [_unwrapped(first[0][0], column)]
    name = None
    for values in filter(None, chain(first, groups)):
        rows = [value if type(value) is dict else {"text": value} for value in values]
        if name is None:
            sample = rows[:SAMPLE_ROWS]
            samples = {field: field_texts(sample, field) for field in fields_of(sample)}
            name = choose_column(samples, column, source)
        texts = [text or "" for text in field_texts(rows, name)]
        others = partial(fields_of, [dict.fromkeys(samples), *rows], name)
        yield from table_rows(source, texts, Metadata(others, partial(field_texts, rows)))


def _values(blocks: Iterator[str], source: str) -> Iterator[list[Any]]:
    """The values that each block completes. The items of an outermost list count as values."""
    text, line, in_list, is_last = "", 1, False, False
    while not is_last:
        # Each try at an unfinished value has twice the text of the last, so time stays linear.
        parts, wanted = [text], len(text)
        while wanted >= 0 and not is_last:
            parts.append(next(blocks, ""))
            wanted, is_last = wanted - len(parts[-1]), not parts[-1]
        text, at, values = "".join(parts), 0, []
        try:
            while (at := _GAP.match(text, at).end()) < len(text):  # type: ignore[union-attr]
                if text[at] == "[]"[in_list]:
                    at, in_list = at + 1, not in_list
                    continue
                value, end = _DECODER.raw_decode(text, at)
                if end == len(text) and text[-1].isdigit() and not is_last:  # It may go on.
                    break
                values.append(value)
                at = end
        except json.JSONDecodeError as error:
            is_unfinished = error.msg.startswith("Unterminated") or error.pos > len(text) - 16
            if is_last or not is_unfinished:
                place = f"{source}, line {line + error.lineno - 1},"
                raise InputError(f"{place} is not JSON: {error.msg.removesuffix(' at')}") from None
        except RecursionError:
            raise InputError(f"{source} is nested too deeply to read") from None
        yield values
        line, text = line + text.count("\n", 0, at), text[at:]
        if len(text) > MAX_ROW_CHARACTERS:
            raise InputError(
                f"{source}, line {line}, has a value of more than {MAX_ROW_CHARACTERS:,} "
                "characters; save the records as a list or as JSON Lines"
            )
    if in_list:
        raise InputError(f"{source} is cut short: its list has no closing ]")


def _unwrapped(value: Any, column: str | None) -> list[Any]:
    """The records of a file that is one object: a wrapper, a table by columns, or one record."""
    if type(value) is not dict or not value:
        return [value]
    parts = list(value.values())
    if all(type(part) is dict for part in parts):
        if not all(key.isdigit() for part in parts for key in part):
            return parts if len(parts) > 1 else _unwrapped(parts[0], column)
        keys = dict.fromkeys(key for part in parts for key in part)  # As pandas writes a table.
        return [{name: part.get(key) for name, part in value.items()} for key in keys]
    if any(name.casefold() == (column or "text").casefold() for name in _plain_fields(value)):
        return [value]
    lists = [part for part in parts if type(part) is list and part]
    records = [part for part in lists if type(part[0]) is dict]
    if len(records) == 1:
        return records[0]
    if not records and len(lists) == len(parts):
        return [dict(zip(value, row, strict=True)) for row in zip_longest(*lists)]
    return [value]


def _plain_fields(record: dict[str, Any]) -> list[str]:
    return [name for name, value in record.items() if type(value) is str]


def fields_of(rows: Iterable[Any], but: str | None = None) -> list[str]:
    names = dict.fromkeys(name for row in rows for name in _paths(row, "", _MAX_DEPTH))
    return [name for name in names if name != but]


def _paths(value: Any, path: str, depth: int) -> Iterator[str]:
    if type(value) is dict and depth:
        for key, item in value.items():
            yield from _paths(item, f"{path}.{key}" if path else key, depth - 1)
    elif type(value) is list and depth:
        for item in value:
            yield from _paths(item, path, depth - 1)
    elif type(value) not in (dict, list):
        yield path


def field_texts(rows: list[dict[str, Any]], name: str) -> list[str | None]:
    values = [row.get(name) for row in rows]
    texts = [
        value if type(value) is str else field_text(row, name)
        for value, row in zip(values, rows, strict=True)
    ]
    try:
        "".join(filter(None, texts)).encode()
    except UnicodeEncodeError:  # Text that was cut to a length often ends in half an emoji.
        return [text and _HALF_CHARACTER.sub("\ufffd", text) for text in texts]
    return texts


def field_text(value: Any, path: str = "", depth: int = _MAX_DEPTH) -> str | None:
    """What is at a dotted path, as a string. The items of a list each get a line."""
    if value is None or depth < 0:
        return None
    if type(value) is list:
        return "\n".join(filter(None, (field_text(one, path, depth - 1) for one in value))) or None
    if type(value) is not dict:
        return None if path else str(value)
    for key, item in value.items():
        if path == key or path.startswith(f"{key}."):
            return field_text(item, path[len(key) + 1 :], depth - 1)
    return None
