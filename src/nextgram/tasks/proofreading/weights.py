"""The weights of `channel.TERMS`, in log10 odds. benchmarks/fit/proofreading.py writes this file.

A term that is not named here has none.
"""

REAL_WORD = {
    "bias": 1.894,
    "by_word": 0.437,
    "by_class": 0.418,
    "cost": -1.155,
    "frequency": 0.753,
    "own_frequency": -0.537,
    "capital": -0.657,
    "carelessness": 0.482,
    "suspects": 0.326,
    "has_code": -0.169,
    "apostrophe": -1.653,
    "sound": -0.713,
    "form": 0.259,
    "article": -0.762,
    "join": -0.025,
    "repeat": -0.341,
}

NON_WORD = {
    "bias": 2.114,
    "by_word": 0.465,
    "by_class": 0.326,
    "cost": -1.0,
    "frequency": 0.72,
    "own_frequency": -0.614,
    "capital": -1.688,
    "carelessness": 0.606,
    "jargon_near": -0.121,
    "suspects": 0.483,
    "slip_next": -0.651,
    "has_code": -0.222,
    "apostrophe": -1.12,
    "split": 0.607,
    "join": -0.912,
    "broad": -0.594,
    "unseen": 1.368,
    "coined": -0.347,
    "foreign": -0.594,
    "short": 0.163,
    "length": 0.189,
    "reused": -0.445,
}

NO_CANDIDATE = {
    "bias": 0.594,
    "capital": -1.53,
    "carelessness": 0.493,
    "jargon_near": -0.236,
    "suspects": 0.482,
    "slip_next": -0.629,
    "has_code": -0.185,
    "broad": -0.391,
    "unseen": 1.26,
    "coined": -0.616,
    "slip": 0.467,
    "foreign": -0.749,
    "short": 0.557,
    "reused": -0.608,
}
