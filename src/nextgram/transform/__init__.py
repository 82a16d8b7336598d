"""Models → a new model: merged, mixed, pruned or quantised."""
