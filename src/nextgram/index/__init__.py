"""A corpus kept whole: its text, its tokens, and a suffix array to find any phrase in them."""
