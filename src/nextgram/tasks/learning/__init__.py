"""Learning while in use: the one mechanism behind adaptive scores, predictive text and chat."""
