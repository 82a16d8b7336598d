"""Predictive text: `keyboard` follows what is typed, and `weighing` ranks the words that match."""

from nextgram.tasks.predictor.keyboard import Predictor

__all__ = ["Predictor"]
