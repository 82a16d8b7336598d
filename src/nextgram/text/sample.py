"""The sample text that comes with the package."""

from pathlib import Path

SAMPLE = Path(__file__).with_name("sample.txt")


def sample_text() -> str:
    """A few short tales, model-written for this project, to try things on."""
    return SAMPLE.read_text("utf-8")
