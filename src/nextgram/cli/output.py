"""Results go to standard output and notes to standard error. Users' text stays text in both."""

import io
import json
import math
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

from rich.cells import cell_len

from nextgram.errors import spell

# Controls other than tab and newline, and the marks that reorder a line.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def use_utf8() -> None:
    """Pipes and files get UTF-8 whatever the locale; a terminal gets escapes for what it lacks."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                encoding=None if stream.isatty() else "utf-8", errors="backslashreplace"
            )


def plain(text: str) -> str:
    """`text` with anything that a terminal would obey written as an escape."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    return plain(text).replace("\n", "\\n").replace("\t", "\\t")


def say(text: str) -> None:
    print(plain(text))


def note(text: str) -> None:
    print(plain(spell(text, _as_flag)), file=sys.stderr, flush=True)


def with_flags(message: object) -> str:
    """An error or a warning, with the options that it names spelled as flags."""
    return spell(getattr(message, "message", str(message)), _as_flag)


def _as_flag(keyword: str, value: str | None) -> str:
    name = "-k" if keyword == "k" else "--" + keyword.replace("_", "-")
    if value == "False":
        return "--no-" + name[2:]
    return name if value in (None, "True") else f"{name} {value}"


def error(text: str) -> None:
    note(f"error: {one_line(text)}")


def say_json(value: object) -> None:
    """One line of strict JSON. Records become objects; infinity and NaN become null."""
    text = json.dumps(as_data(value), ensure_ascii=False)
    print(_UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text))


def as_data(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: as_data(item) for key, item in value.items()}
    if hasattr(value, "_asdict"):
        return as_data(value._asdict())
    if isinstance(value, list | tuple):
        return [as_data(item) for item in value]
    if is_dataclass(value):
        return {field.name: as_data(getattr(value, field.name)) for field in fields(value)}
    return value


def say_table(rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> None:
    """Aligned columns, with numbers to the right."""
    rows = list(rows)
    lines = [[_cell(value) for value in row] for row in ([header] if header else []) + rows]
    numeric = [
        all(isinstance(v, int | float) for v in column) for column in zip(*rows, strict=True)
    ]
    widths = [max(map(width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        padding = [" " * (size - width(cell)) for cell, size in zip(line, widths, strict=True)]
        cells = zip(line, padding, numeric or [False] * len(line), strict=True)
        print("  ".join(pad + cell if right else cell + pad for cell, pad, right in cells).rstrip())


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return (
            f"{value:,.2f}"
            if abs(value) >= 10
            else f"{value:.4f}"
            if abs(value) >= 1e-3 or not value
            else f"{value:.1e}"
        )
    return one_line(str(value))


def width(text: str) -> int:
    """Terminal cells."""
    return len(text) if text.isascii() else cell_len(text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def file_size(size: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if size < 1000:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:.3g} TB"
