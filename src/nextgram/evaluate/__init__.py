"""Judging models and text by perplexity: comparisons, files and filters."""
