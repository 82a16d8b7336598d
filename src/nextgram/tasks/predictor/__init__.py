"""Predictive text: `keyboard` follows what is typed, and `candidates` ranks what matches."""

from nextgram.tasks.predictor.keyboard import Predictor

__all__ = ["Predictor"]
