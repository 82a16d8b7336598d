"""How positive a text is: by a lexicon, and along a book."""

from nextgram.analysis.sentiment.arc import sentiment_arc
from nextgram.analysis.sentiment.lexicon import Lexicon

__all__ = ["Lexicon", "sentiment_arc"]
