"""Spelling, grammar and sense, judged by an n-gram model.

model → fluency ────────────────────────────────┐
           └→ nearby, forms, novelty → proposals ┴→ weighing → findings
tagged corpus → tagger → grammar, which has the last word on word forms
"""

from nextgram.tasks.proofreading.findings import Finding
from nextgram.tasks.proofreading.grammar import Grammar
from nextgram.tasks.proofreading.proofreader import Proofreader
from nextgram.tasks.proofreading.tagged import read_tagged
from nextgram.tasks.proofreading.tagger import Tagger

__all__ = ["Finding", "Grammar", "Proofreader", "Tagger", "read_tagged"]
