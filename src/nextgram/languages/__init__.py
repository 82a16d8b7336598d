"""What counts cannot tell about a language, in one place for each."""
