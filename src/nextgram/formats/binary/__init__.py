"""The binary files of KenLM and Sphinx."""
