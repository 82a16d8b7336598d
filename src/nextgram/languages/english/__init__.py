"""English: a module for each job that has rules of its own."""
