"""The weights of `channel`'s terms, in log10 odds. benchmarks/fit/proofreading.py writes them.

A term that is not named here has none.
"""

REAL_WORD = {
    "bias": -0.021,
    "mixed": 0.194,
    "beyond": -0.355,
    "echo": 0.432,
    "by_word": 0.396,
    "by_class": 0.351,
    "cost": -1.057,
    "frequency": 0.745,
    "own_frequency": -0.506,
    "capital": -0.677,
    "carelessness": 0.659,
    "has_code": -0.215,
    "apostrophe": -0.828,
    "own_echo": -0.394,
    "sound": -0.519,
    "form": 0.292,
    "article": -0.626,
    "join": -0.131,
    "repeat": 0.088,
}

NON_WORD = {
    "bias": 0.029,
    "mixed": 0.059,
    "echo": 0.431,
    "by_word": 0.435,
    "by_class": 0.287,
    "cost": -1.018,
    "frequency": 0.712,
    "own_frequency": -0.617,
    "capital": -1.712,
    "carelessness": 0.952,
    "jargon_near": -0.245,
    "slip_next": -0.466,
    "has_code": -0.132,
    "split": 0.944,
    "join": -0.939,
    "broad": -0.86,
    "unseen": 1.161,
    "coined": -0.464,
    "foreign": -3.203,
    "short": 0.176,
    "length": 0.174,
    "reused": -0.717,
    "apart": -0.33,
}

NO_CANDIDATE = {
    "bias": -1.162,
    "capital": -1.365,
    "carelessness": 0.688,
    "jargon_near": -0.321,
    "slip_next": -0.326,
    "has_code": -0.248,
    "broad": -0.784,
    "unseen": 1.125,
    "coined": -0.568,
    "slip": 0.598,
    "foreign": -3.17,
    "short": 0.543,
    "reused": -0.804,
    "apart": -0.52,
}
