"""Counts → Table → Model: smoothing, look-up, ranking, writing, and the model's file."""
