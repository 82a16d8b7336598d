"""A module per command. Each has a function of its name, and imports the library only inside it."""
