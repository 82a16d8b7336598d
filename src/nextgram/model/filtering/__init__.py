"""Corpus filtering: records stream in, get their perplexity, and stream out again."""

from nextgram.model.filtering.filter import Filtered, filter_records
from nextgram.model.filtering.reading import holds_records

__all__ = ["Filtered", "filter_records", "holds_records"]
