"""Things to do with a model: chat, predictive text, filling blanks, guessing keys, proofreading."""
