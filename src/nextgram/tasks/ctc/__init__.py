"""Speech decoding: a beam search over CTC logits, guided by a model of words."""

from nextgram.tasks.ctc.decoder import CTCDecoder, TimedWord, Transcript

__all__ = ["CTCDecoder", "TimedWord", "Transcript"]
