"""The insides of a back-off model: its contents, look-up, top k, scores and lexicon."""
