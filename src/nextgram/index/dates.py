"""The year, month or day in a column's values or in file names. What is ambiguous is refused."""

import re
from collections.abc import Collection
from datetime import UTC, date, datetime
from typing import NoReturn

from nextgram.errors import InputError, option
from nextgram.languages.profiles import month_numbers

PERIODS = ("decade", "year", "month", "day")
_YEAR = r"(?P<year>1\d{3}|20\d\d)"
_YEAR_FIRST = re.compile(
    rf"(?<!\d){_YEAR}(?:([-/._年])(?P<month>\d\d?)(?:[-/._月](?P<day>\d\d?))?|"
    r"(?P<packed>[01]\d[0-3]\d))(?!\d)"
)
_YEAR_LAST = re.compile(rf"(?<!\d)(\d\d?)[-/._](\d\d?)[-/._]{_YEAR}(?!\d)")
_SHORT_YEAR = re.compile(r"(?<!\d)\d\d?([-/.])(?:\d\d?|[A-Za-z]{3})\1\d\d(?!\d)")
_LONE_YEAR = re.compile(rf"(?<!\d){_YEAR}(?!\d)")
_NAME = re.compile(r"[^\W\d_]+")
_UNIX_TIME = re.compile(r"(1[0-8]\d{8})(?:\d{3}){0,3}(?:\.\d+)?")  # From 2001, in s down to ns.
_DAY = re.compile(r"(?<![\d:])\d\d?(?![\d:])")
_CLOCK = re.compile(r"[T ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[+-]\d\d:?\d\d)?")

Parts = tuple[int, ...]  # The year, then the month and the day if they are known.


def periods(values: Collection[str], by: str, date_format: str | None) -> dict[str, int | str]:
    """The period of each value that holds a date: a number for years, otherwise ISO text."""
    needed = {"month": 2, "day": 3}.get(by, 1)
    day_first = needed > 1 and not date_format and _is_day_first(values)
    found: dict[str, int | str] = {}
    for value in values:
        parts = _formatted(value, date_format) if date_format else _parts(value, day_first)
        if not parts:
            continue
        if len(parts) < needed:
            _refuse(f"{value!r} has no {by}; go by year, or")
        if needed == 1:
            found[value] = parts[0] - parts[0] % 10 * (by == "decade")
            continue
        try:
            found[value] = date(*(*parts, 1)[:3]).isoformat()[: 1 + 3 * needed]
        except ValueError:
            _refuse(f"{value!r} is not a real date;")
    return found


def _parts(value: str, day_first: bool) -> Parts:
    if match := _UNIX_TIME.fullmatch(value):
        return datetime.fromtimestamp(int(match[1]), UTC).timetuple()[:3]
    text = _CLOCK.sub(" ", value)
    years = set(_LONE_YEAR.findall(text))
    if len(years) > 1:
        _refuse(f"{value!r} could be of the year {' or '.join(sorted(years))};")
    if match := _YEAR_LAST.search(text):
        first, second, year = map(int, match.groups())
        return (year, second, first) if day_first else (year, first, second)
    if match := _YEAR_FIRST.search(text):
        packed = match["packed"]
        rest = (packed[:2], packed[2:]) if packed else filter(None, match.group("month", "day"))
        return int(match["year"]), *map(int, rest)
    if not years:
        if _SHORT_YEAR.search(text):
            _refuse(f"{value!r} does not say which part is the year, nor its century;")
        return ()
    year, months = (
        int(years.pop()),
        list(filter(None, map(month_numbers().get, _NAME.findall(text.lower())))),
    )
    if not months:
        return (year,)
    days = _DAY.findall(text)  # A weekday, which comes first, may look like a month: "mar".
    return year, months[-1], *map(int, days if len(days) == 1 else ())


def _is_day_first(values: Collection[str]) -> bool:
    """One date such as 25/12/2024 settles it for all."""
    matches = sorted(filter(None, map(_YEAR_LAST.search, values)), key=lambda match: match[0])
    day_first = next((match[0] for match in matches if int(match[1]) > 12), None)
    month_first = next((match[0] for match in matches if int(match[2]) > 12), None)
    if day_first and month_first:
        raise InputError(
            f"the dates {day_first} and {month_first} have day and month in two orders"
        )
    unclear = next((match[0] for match in matches if int(match[1]) != int(match[2])), None)
    if unclear and not (day_first or month_first):
        _refuse(f"{unclear!r} could have the day or the month first;")
    return bool(day_first)


def _formatted(value: str, date_format: str) -> Parts:
    try:
        return (
            datetime.strptime(value.strip(), date_format).timetuple()[:3] if value.strip() else ()
        )
    except (ValueError, re.error):
        raise InputError(f"the date {value!r} does not have the format {date_format!r}") from None


def _refuse(cause: str) -> NoReturn:
    raise InputError(
        f"{cause} give the format with {option('date_format')}, such as %d/%m/%Y"
    ) from None
