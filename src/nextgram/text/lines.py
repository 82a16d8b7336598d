"""Reading each line of a text as a document of its own."""

from collections.abc import Iterable, Iterator

from nextgram.text.documents import Documents

_LONGEST_HELD = 1 << 20


def each_line(documents: Iterable[Documents]) -> Iterator[Documents]:
    """Every line, blank ones too, as a document. The rows of a table stay as they are."""
    tail, streaming = "", False
    for block in documents:
        if block.is_table:
            yield block
            continue
        text = tail + block.texts[0]
        held = "\r" if block.continues and text.endswith("\r") else ""  # A line feed may follow.
        *lines, tail = text.removesuffix(held).replace("\r\n", "\n").replace("\r", "\n").split("\n")
        if not block.continues:
            lines += [tail] if tail or (streaming and not lines) else []
            tail = ""
        if streaming and lines:
            yield Documents(block.source, [lines.pop(0)])
            streaming = False
        if lines:
            yield Documents(block.source, lines)
        if len(tail) > _LONGEST_HELD:
            yield Documents(block.source, [tail], continues=True)
            tail, streaming = "", True
        tail += held
