"""The numbers of proofreading that are chosen, not fitted. Frequencies and odds are in log10.

`weights` has the fitted ones, and calibrates whatever is chosen here: after a change, run
benchmarks/fit/proofreading.py, which also reports what is fixed and harmed in held-out text.
"""

# When a fix is safe
LEAST_CONFIDENCE, SPACE_CONFIDENCE = 0.3, 0.9
"""In a fix of letters, and in one that adds or removes a space."""
MOST_RISK = (0.07, 0.45), (0.02, 0.45), (0.02, 0.25), (0.05, 0.45)
"""The chance that the word was right after all, in careful and in careless text. There is a pair
for each listing of `dictionary`. For a standard word, it is the chance of any wrong fix."""
CARELESS, BESIDE = (0.02, 0.04), 120
"""The errors for each token at which text begins to be careless, and is wholly so; and the tokens
on each side in which they are counted."""
OLD_TEXT = 1 / 500
"""With a greater share of words such as "thou", nothing is fixed."""
SMALL_MODEL = 500_000
"""With fewer tokens, no real word is replaced and no passage is called nonsense."""

# When a word is reported
LEAST_DOUBT, LEAST_DOUBT_IF_UNLISTED = 0.15, 0.05
"""The chance that some suggestion is right. The second holds where there is no code."""
LONG = 8
"""There, a slip of so many letters is always reported: few names are so close to a word."""
LONG_NAME = 6
"""A shorter name is never doubted."""
LEAST_SHARE = 0.02
"""Of the best suggestion's chance."""
ATTESTED = -7.5
"""A rarer word that no dictionary has is reported as unknown."""

# Words of the model that count as standard, though no dictionary has them
TERM_COUNT, TERM_SHARE = 3, 2e-6
"""It needs one of these,"""
TERM_RATIO = 10
"""and to be so many times commoner in the model than in the language."""

# The search for candidates
FARTHEST = (0, 0, 3.0, 3.5, 4.1, 4.6, 5.1, 5.5, 5.9)
"""The greatest edit distance, by a word's length."""
FARTHEST_RIVAL = 2.75
RAREST_RIVAL = 6.8
"""The greatest distance, and distance plus rarity, of a word that would replace a real one."""
MOST_CONTEXT = 2.0
"""The search stops at words that need more help than this from their context,"""
HOPELESS = 3.8
"""and no candidate needs more than this."""
INFLECTIONS, DERIVATIONS, PREFIXES = 24, 120, 12
"""The commonest pairs of endings are taken for grammar, and the rest for ways to coin a word."""

# The channel
COMMON = -4.5
"""A commoner word with an apostrophe is a contraction, not a possessive."""
WORD_SHARE = 0.6
"""Of the n-grams in a word's fit; word classes have the rest."""
CHANNEL = 0.5, 0.35, 0.6
"""The weights of the columns of `Fluency.gains`."""
LEAST_CHANNEL = -1.5
GRAMMAR_SHARE, EVEN_CHANNEL = 0.5, 1.1
"""How far a grammar's classifier moves the odds, and the channel's odds where its own are even."""
NEAR, SAME_WRITER = 12, 150
"""Tokens on each side."""
WRITERS = {0.0005: 0.55, 0.005: 0.15, 0.02: 0.12, 0.06: 0.1, 0.15: 0.08}
"""Errors for each token, and the share of texts that have so many."""
USUAL_RATE = 0.02
SUREST = 3.0
"""The greatest odds that one word can bring as a sign of carelessness."""
ECHO_WORDS = 300
"""The tokens of general text that a passage's own words are mixed with."""

# Other languages
FOREIGN_SIGNS = {(False, True): 1.0, (False, False): 0.4, (True, True): 0.3, (True, False): -1.5}
"""A word's evidence for another language, by whether it is standard here and common there."""
FOREIGN_EVIDENCE = 2.5
NATIVE = {3: -4.0, 4: -6.0}
"""By its length, how common a word must be to speak against another language."""

# Sense
SENSE = 0.45, 0.0, 0.55
"""The weights of the columns of `Fluency.fits`,"""
SENSE_OF_TAGS = 0.5
"""and of a grammar's tags."""
NO_WORD, NO_CAPITAL = 2.0, 1.0
"""What a misspelt word costs a sentence, and one that lacks its capital."""
TOLERATED, WORST_MISFIT = 0.05, 1.2
"""A word with less misfit counts for its run, and one odd word does not make nonsense."""
IMPLAUSIBLE = 2.6
