"""Words that dictionaries have both with and without a capital, where one is far commoner."""

import re

USUALLY_CAPITALISED = """
    afghan amazon august batman bible catholic catholics china christian christians congress
    democrat democrats dutch french god japan jersey march mars pentagon protestant republican
    republicans senate superman thanksgiving welsh yahoo
"""

USUALLY_SMALL = """
    brown butler chuck clay doe eastern lord mister northeast northwest pearl southeast southwest
    stern van walker
"""

_NAME_OF_TWO_WORDS = re.compile(
    r"""\b(?: new\ (?:york|jersey|zealand|england|orleans|mexico|hampshire|delhi|testament)
      | (?:north|south|west)\ (?:carolina|dakota|korea|america|africa|virginia)
      | united\ (?:states|nations|kingdom) | (?:soviet|european)\ union | white\ house
      | middle\ east | supreme\ court | wall\ street | great\ britain | rhode\ island
    )(?=(?:ers?|n)?\b)""",
    re.VERBOSE | re.IGNORECASE,
)


def with_capitals(text: str) -> str:
    """For the names that are made of common words.

    >>> with_capitals("a new car for a new Yorker in the united states")
    'a new car for a New Yorker in the United States'
    """
    return _NAME_OF_TWO_WORDS.sub(lambda name: name[0].title(), text)
