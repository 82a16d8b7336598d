"""The weights of `channel.TERMS`, in log10 odds. benchmarks/fit/proofreading.py writes this file.

A term that is not named here has none.
"""

REAL_WORD = {
    "bias": 0.074,
    "mixed": 0.093,
    "echo": 0.433,
    "by_word": 0.395,
    "by_class": 0.365,
    "cost": -1.067,
    "frequency": 0.754,
    "own_frequency": -0.506,
    "capital": -0.686,
    "carelessness": 0.659,
    "has_code": -0.223,
    "apostrophe": -0.73,
    "own_echo": -0.387,
    "sound": -0.541,
    "form": 0.301,
    "article": -0.65,
    "join": -0.14,
    "repeat": 0.012,
}

NON_WORD = {
    "bias": -0.188,
    "mixed": 0.121,
    "echo": 0.45,
    "by_word": 0.412,
    "by_class": 0.271,
    "cost": -1.029,
    "frequency": 0.72,
    "own_frequency": -0.624,
    "capital": -1.467,
    "carelessness": 0.941,
    "jargon_near": -0.222,
    "slip_next": -0.39,
    "has_code": -0.196,
    "apostrophe": -0.532,
    "split": 0.913,
    "join": -0.987,
    "broad": -0.838,
    "unseen": 1.196,
    "coined": -0.376,
    "foreign": -3.236,
    "short": 0.14,
    "length": 0.175,
    "reused": -0.685,
}

NO_CANDIDATE = {
    "bias": -1.389,
    "capital": -1.618,
    "carelessness": 0.687,
    "jargon_near": -0.322,
    "slip_next": -0.241,
    "has_code": -0.271,
    "broad": -0.822,
    "unseen": 1.106,
    "coined": -0.5,
    "slip": 0.592,
    "foreign": -3.102,
    "short": 0.486,
    "reused": -0.781,
}
