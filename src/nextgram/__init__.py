"""N-gram language models: train on your own text, then write, predict, score and explore.

>>> import nextgram
>>> model = nextgram.train(text="to be or not to be", order=2, smoothing="mle")
>>> model.predict("to", k=1)
[Prediction(token='be', probability=1.0)]
"""

import lazy_loader

__version__ = "0.2.0"

# The public names stand in `__init__.pyi`. Each is imported on first use, so that
# `nextgram --help` does not wait for Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
