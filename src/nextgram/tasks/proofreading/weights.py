"""The weights of `channel`'s terms, in log10 odds. benchmarks/fit/proofreading.py writes them.

A term that is not named here has none.
"""

REAL_WORD = {
    "bias": -0.017,
    "mixed": 0.261,
    "beyond": -0.339,
    "echo": 0.464,
    "by_word": 0.346,
    "by_class": 0.307,
    "cost": -0.982,
    "frequency": 0.733,
    "own_frequency": -0.463,
    "capital": -0.596,
    "carelessness": 0.712,
    "has_code": -0.015,
    "apostrophe": -0.453,
    "own_echo": -0.392,
    "sound": -0.504,
    "form": 0.26,
    "article": -0.756,
}

NON_WORD = {
    "bias": -0.012,
    "mixed": 0.19,
    "echo": 0.447,
    "by_word": 0.341,
    "by_class": 0.196,
    "cost": -0.964,
    "frequency": 0.705,
    "own_frequency": -0.608,
    "capital": -1.811,
    "carelessness": 0.917,
    "jargon_near": -0.222,
    "slip_next": -0.46,
    "has_code": -0.232,
    "split": 0.925,
    "join": -1.389,
    "broad": -0.782,
    "unseen": 1.119,
    "coined": -0.525,
    "foreign": -3.248,
    "short": 0.185,
    "length": 0.167,
    "reused": -0.637,
    "apart": -0.3,
}

NO_CANDIDATE = {
    "bias": -1.12,
    "capital": -1.106,
    "carelessness": 0.844,
    "jargon_near": -0.29,
    "slip_next": -0.431,
    "has_code": -0.225,
    "broad": -0.695,
    "unseen": 1.167,
    "coined": -0.781,
    "slip": 0.44,
    "foreign": -3.689,
    "short": 0.593,
    "reused": -0.396,
    "apart": -0.512,
}
