"""The endpoints, by topic. Each parses, calls the library and formats."""
