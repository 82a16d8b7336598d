"""Spelling, grammar and sense, judged by an n-gram model and a dictionary.

text → prose → passage ────────────────────────────────────┐
model, dictionary → candidates (edit_distance, morphology) ┴→ channel (fluency, weights) → findings
treebank → tagger → grammar, which has a say on word forms
"""

from nextgram.tasks.proofreading.findings import Finding
from nextgram.tasks.proofreading.grammar import Grammar
from nextgram.tasks.proofreading.proofreader import Proofreader
from nextgram.tasks.proofreading.tagger import Tagger
from nextgram.tasks.proofreading.treebank import read_tagged

__all__ = ["Finding", "Grammar", "Proofreader", "Tagger", "read_tagged"]
