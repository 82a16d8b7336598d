"""The weights of `channel.TERMS`, in log10 odds. benchmarks/fit/proofreading.py writes this file.

A term that is not named here has none.
"""

REAL_WORD = {
    "bias": 1.776,
    "by_word": 0.45,
    "by_class": 0.433,
    "cost": -1.178,
    "frequency": 0.761,
    "own_frequency": -0.536,
    "capital": -0.743,
    "carelessness": 0.43,
    "suspects": 0.267,
    "has_code": -0.418,
    "apostrophe": -0.961,
    "sound": -0.757,
    "form": 0.261,
    "article": -0.815,
    "join": -0.315,
    "repeat": -0.301,
}

NON_WORD = {
    "bias": 2.593,
    "by_word": 0.476,
    "by_class": 0.334,
    "cost": -1.029,
    "frequency": 0.702,
    "own_frequency": -0.579,
    "capital": -1.562,
    "carelessness": 0.606,
    "jargon_near": -0.097,
    "suspects": 0.466,
    "slip_next": -0.638,
    "has_code": -0.228,
    "apostrophe": -1.216,
    "split": 0.792,
    "join": -1.108,
    "broad": -0.742,
    "unseen": 1.272,
    "coined": -0.36,
    "foreign": -0.637,
    "short": 0.117,
    "length": 0.171,
    "reused": -0.579,
}

NO_CANDIDATE = {
    "bias": 0.335,
    "capital": -1.65,
    "carelessness": 0.394,
    "jargon_near": -0.218,
    "suspects": 0.401,
    "slip_next": -0.442,
    "has_code": -0.41,
    "broad": -0.704,
    "unseen": 1.2,
    "coined": -0.541,
    "slip": 0.537,
    "foreign": -0.788,
    "short": 0.557,
    "reused": -0.864,
}
