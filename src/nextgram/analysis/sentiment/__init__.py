"""How positive a text is: by a lexicon, along a book, or by a classifier trained on labels."""

from nextgram.analysis.sentiment.arc import sentiment_arc
from nextgram.analysis.sentiment.classifier import Classifier
from nextgram.analysis.sentiment.lexicon import Lexicon

__all__ = ["Classifier", "Lexicon", "sentiment_arc"]
