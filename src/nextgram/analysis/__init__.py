"""Reading a corpus: top n-grams, search, trends, sentiment, vectors and the chain as a graph."""
