import pytest

import nextgram
from nextgram.errors import NextgramWarning
from nextgram.sources import Sources
from nextgram.sources.gutenberg import without_licence

HEADER = """The Project Gutenberg eBook of Owls

Some terms, which the Project Gutenberg licence sets.

Title: Owls

*** START OF THE PROJECT GUTENBERG EBOOK OWLS, AND OTHER
BIRDS ***


Produced by some
volunteers

"""
BOOK = "OWLS\n\nThe sound was produced by an owl.\n\n"
LAST_LINE = "End of Project Gutenberg's Owls, by\nNobody\n"
FOOTER = (
    f"{LAST_LINE}\n*** END OF THE PROJECT GUTENBERG EBOOK OWLS ***\n\n"
    + ("More terms. " * 100 + "Project\nGutenberg has them.\n\n") * 12
)


def cleaned(text, size=10**9):
    blocks = (text[at : at + size] for at in range(0, len(text), size))
    return "".join(without_licence(blocks, lambda: None))


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("header", ["", HEADER], ids=["", "header"])
@pytest.mark.parametrize("footer", ["", FOOTER, LAST_LINE], ids=["", "footer", "last line"])
def test_only_the_book_stays_on_its_own_lines(header, footer, ending):
    lines = cleaned((header + BOOK + footer).replace("\n", ending)).splitlines()
    assert list(filter(None, lines)) == ["OWLS", "The sound was produced by an owl."]
    assert lines.index("OWLS") == header.count("\n")


@pytest.mark.parametrize("size", [70_001, 99_991, 10**9])
def test_joined_books_and_the_text_around_them_are_kept(size):
    long = BOOK * 2000
    text = "Mine.\n\n" + (HEADER + long + FOOTER) * 3 + long + LAST_LINE + "\nAlso mine.\n"
    assert cleaned(text, size).split() == f"Mine. {long * 4} Also mine.".split()


def test_a_footer_alone_is_found_wherever_the_blocks_end():
    long = BOOK * 6000
    for size in range(len(long) // 3 - 50, len(long) // 3 + 6000, 997):
        assert cleaned(long + FOOTER, size).split() == long.split()


@pytest.mark.parametrize(
    "note",
    [
        "This Project Gutenberg Etext was prepared by A. Volunteer.",
        "Note: Project Gutenberg also has an HTML version of this\n      file, with pictures.",
        "Images of the original pages are available through\nInternet Archive.",
        "This file was produced from scans.\n\nPrepared by A. Volunteer.\n\nHTML version by B.",
        "Transcriber's note:\n\n   Spelling is as it was printed.",
    ],
)
def test_the_volunteers_notes_go_too(note):
    assert cleaned(f"{HEADER}{note}\n\n\n{BOOK}").split() == BOOK.split()


def test_text_about_the_project_is_left_alone():
    text = "Project Gutenberg is a library.\nIts books say *** START OF THE PROJECT GUTENBERG X ***"
    assert cleaned(text) == text


def test_there_is_a_note_and_a_way_to_keep_it(tmp_path):
    path = tmp_path / "owls.txt"
    path.write_text(HEADER + BOOK + FOOTER, "utf-8-sig")
    sources = Sources([path])
    with pytest.warns(NextgramWarning, match=r"owls\.txt; keep_licence") as caught:
        list(sources)
    assert (len(caught), sources.skipped) == (1, [f"Project Gutenberg's licence in {path}"])
    assert "terms" in nextgram.train(path, keep_licence=True).vocabulary


def test_a_book_given_as_a_string_loses_it_too():
    with pytest.warns(NextgramWarning, match="licence from the text"):
        assert "terms" not in nextgram.train(text=[HEADER + BOOK + FOOTER]).vocabulary
