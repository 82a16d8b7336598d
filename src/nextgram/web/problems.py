"""Every mistake of a user as `{"detail": "one sentence"}`."""

from fastapi.exceptions import RequestValidationError
from starlette.responses import JSONResponse

from nextgram.errors import InputError, NextgramError, option
from nextgram.web import notes
from nextgram.web.limits import Refusal

_HEADERS = {401: {"www-authenticate": "Bearer"}, 408: {"connection": "close"}}
_PLAINLY = {
    "too_long": "the limit is {max_length:,}, and there are {actual_length:,}",
    "too_short": "give at least {min_length}",
    "string_too_long": "the limit is {max_length:,} characters, and this has {length:,}",
    "string_too_short": "it must not be empty",
    "greater_than": "it must be above {gt:,}",
    "greater_than_equal": "it must be at least {ge:,}",
    "less_than": "it must be below {lt:,}",
    "less_than_equal": "it must be at most {le:,}",
    "int_from_float": "it must be a whole number",
    "int_parsing": "it must be a whole number",
    "int_parsing_size": "the number is too large",
    "string_unicode": "it holds half of a character",
    "literal_error": "it must be {expected}",
    "extra_forbidden": "there is no such field",
    "missing": "it is needed",
}


def problem(error: NextgramError) -> JSONResponse:
    status = error.status if isinstance(error, Refusal) else 422
    body: dict[str, object] = {"detail": notes.spelled(error.message)}
    if error.options:
        body["options"] = error.options
    return JSONResponse(body, status, _HEADERS.get(status))


def in_plain_words(error: RequestValidationError) -> InputError:
    """FastAPI's own answer speaks of validators, and repeats the input, which can be huge."""
    first = error.errors()[0]
    if isinstance(error.body, bytes):
        return InputError("the body must be JSON, sent as `Content-Type: application/json`")
    fields = [f"{part:.80}" for part in first["loc"] if isinstance(part, str) and part != "body"]
    if first["type"] != "extra_forbidden":  # Pydantic also lists the members of a union.
        fields = list(filter(str.isidentifier, fields))
    where = fields[-1] if fields and first["type"] != "json_invalid" else "the body"
    cause = first["msg"]
    if first["type"] in _PLAINLY:
        length = len(first["input"]) if isinstance(first["input"], str) else 0
        cause = _PLAINLY[first["type"]].format(length=length, **first.get("ctx", {}))
    return InputError(f"{option(where) if where.isidentifier() else where}: {cause}")
