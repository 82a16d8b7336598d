"""Corpus → the count trie, and the operations that any trie needs: links, look-up, selection."""
