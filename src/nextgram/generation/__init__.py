"""Generation: draw a token, walk a sentence, pair its quotes, and choose among the drafts."""
