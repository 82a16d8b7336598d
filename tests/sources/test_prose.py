"""HTML, Markdown, EPUB and Word."""

import io
import zipfile

import pytest

from nextgram.errors import InputError

pytest.importorskip("lxml")

LONG = (
    "The keeper climbed the stairs, trimmed the wick and looked out over the bay for a while. " * 3
)


@pytest.mark.parametrize(
    ("markup", "count"),
    [
        ("<article class='post tag-social'><p>{}</p></article>", 20),
        ("<p><font color=red>{}", 1000),
        ("<div><div><b>{}", 1000),
        ("<div class='comments'><p>{}</p></div>", 20),
        ("<table><tr><td>{}</td></tr></table>", 3),
        ("<nav><div></nav><p>{}</p>", 20),
        ("<html><body>{}</body></html>", 3),
    ],
)
def test_every_paragraph_of_a_page_is_read(load, markup, count):
    paragraphs = [f"{LONG}Night {number}." for number in range(count)]
    done = load("a.html", "".join(map(markup.format, paragraphs)))
    assert " ".join(done.paragraphs).replace(".The", ". The") == " ".join(paragraphs)
    assert not done.notes


@pytest.mark.parametrize(
    "markup",
    [
        "<main>Hi</main><article>{}</article>",
        "<p>Hi<svg><g><p>{}",
        "<p>Hi</p><a href=x><p>{}",
        "<p>Hi<table><tr><td>{}</table>",
        "<h1>Hi<a href=#hi>¶</a></h1><p><img alt=T>he owl hunts at dusk.",
    ],
)
def test_a_short_sentence_is_kept_wherever_it_stands(load, markup):
    page = markup.format("The owl hunts at dusk.")
    assert load("a.html", page).paragraphs == ["Hi", "The owl hunts at dusk."]


@pytest.mark.parametrize("page", ["<title>Hi<p>Owls hunt.", "<div></div><script>go()</script>"])
def test_a_page_with_no_prose_is_named(load, page):
    assert "found no prose in" in load("a.html", page).notes


def test_the_extensions_of_markdown_are_no_prose(load):
    text = "::: tip\nSee [[Owls|the owl]].\n:::\n\n$$\na=b\n$$\n\n{% toc %}\n\n"
    text += '!!! note "A"\n    Hush.'
    assert load("a.mdx", text).paragraphs == ["See the owl.", "Hush."]


def test_what_surrounds_an_article_is_counted(load):
    page = f"""<div id="cookie-banner">We use cookies.</div><ul><li><a href="/">Home</a></ul>
    <div class="content-sidebar-wrap"><h1>Lamp</h1><p>{LONG}</p>
    <pre><code>x = 1</code></pre><pre>a rose\nis red</pre><div class="sidebar">Buy it</div></div>"""
    done = load("a.html", page)
    assert done.paragraphs == ["Lamp", LONG.strip(), "a rose\nis red"]
    assert f"left out {len('We use cookies.Homex = 1Buy it')} characters" in done.notes


def test_headings_keep_their_lines_when_the_licence_goes(load):
    page = """<h2>The Project Gutenberg eBook of Owls</h2>
    <div>*** START OF THE PROJECT GUTENBERG EBOOK OWLS ***</div>
    <h1>Owls<br>at night</h1><p>One<br>two</p><h2><a href="#toc">Dusk</a></h2><p>Three</p>"""
    assert load("a.html", page).headings == [("Owls at night", 1), ("Dusk", 2)]


def test_ruby_readings_are_left_out(load):
    page = (
        "<p><ruby>今日<rt>きょう</rt></ruby>は<ruby><rb>雨<rp>(<rt>あめ<rp>)<rb>空<rt>そら</ruby>。"
    )
    assert load("a.html", page).texts == ["今日は雨空。"]


@pytest.mark.parametrize(
    ("declaration", "encoding", "text"),
    [
        ('<meta charset="windows-1251">', "cp1251", "Утром было тихо."),
        ("<meta http-equiv=Content-Type content='text/html; charset=Shift_JIS'>", "cp932", "雨①"),
        ('<?xml version="1.0" encoding="ISO-8859-1"?>', "cp1252", "“Café”"),
        ('<meta charset="latin-1">', "utf-8", "Café"),
        ('<!-- <meta charset="koi8-r"> --><meta charset=latin1>', "cp1252", "Café"),
    ],
)
def test_a_page_is_read_in_the_charset_that_it_declares(load, declaration, encoding, text):
    assert load("a.html", f"{declaration}<p>{text}".encode(encoding)).texts == [text]


def test_a_page_that_declares_none_is_utf8(load):
    with pytest.raises(InputError, match="not UTF-8"):
        load("a.html", "<p>Café au lait".encode("cp1252"))


def test_markdown(load):
    text = """---
title: Soup
---
# Soup *notes*

The **best** soup[^1] has `salt`
and [leeks](leeks.md) &amp; a\\*. ![A pot](pot.png)

- [ ] buy leeks
- chop them

| a | b |
|---|---|
| 1 | 2 |

```python
x = 1
```

<p align="center">Serve <b>hot</b></p>

Later
-----
[^1]: Ours.
"""
    done = load("a.md", text.replace("\n", "\r\n"))
    assert done.paragraphs == [
        "Soup notes",
        "The best soup has salt and leeks & a*.",
        "buy leeks",
        "chop them",
        "Serve hot",
        "Later",
        "Ours.",
    ]
    assert done.blocks[0].headings == [(4, 1), (22, 2)]
    assert "left out 4 tables" in done.notes
    with pytest.raises(InputError, match="nested too deeply"):
        load("a.md", "> " * 200 + "deep")


def zipped(files):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def test_an_epub_is_one_document_in_the_order_of_its_spine(load):
    page = "<html><head><title/></head><body><h2>{}</h2><p>{}</p></body></html>"
    files = {
        "META-INF/container.xml": '<container><rootfile full-path="b/a.opf"/></container>',
        "b/a.opf": '<package xmlns="p"><item id="1" href="z%20z.xhtml"/>'
        '<item id="2" href="a.xhtml"/><itemref idref="1"/><itemref idref="2"/></package>',
        "b/a.xhtml": page.format("Dawn", "It sleeps."),
        "b/z z.xhtml": page.format("Dusk", "The owl<span epub:type='pagebreak'>7</span> hunts."),
    }
    done = load("a.epub", zipped(files))
    assert done.texts == ["Dusk\n\nThe owl hunts.\n\nDawn\n\nIt sleeps."]
    assert done.headings == [("Dusk", 2), ("Dawn", 2)]
    lock = {"META-INF/encryption.xml": '<e><CipherReference URI="b/a.xhtml"/></e>'}
    with pytest.raises(InputError, match="encrypted"):
        load("a.epub", zipped(files | lock))
    del files["b/a.xhtml"]
    with pytest.raises(InputError, match=r"lacks b/a\.xhtml"):
        load("a.epub", zipped(files))


def test_word(load):
    pytest.importorskip("mammoth")
    body = """<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
    <w:body><w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>Dusk</w:t></w:r></w:p>
    <w:p><w:r><w:t>The ow</w:t></w:r><w:r><w:rPr><w:b/></w:rPr><w:t>l hunts.</w:t></w:r>
    <w:del><w:r><w:delText>Not so.</w:delText></w:r></w:del></w:p></w:body></w:document>"""
    done = load("a.docx", zipped({"word/document.xml": body}))
    assert (done.paragraphs, done.headings) == (["Dusk", "The owl hunts."], [("Dusk", 1)])
    cell = "<w:tbl><w:tr><w:tc><w:p><w:r><w:t>Ann</w:t></w:r></w:p></w:tc></w:tr></w:tbl></w:body>"
    inner = zipped({"word/document.xml": body.replace("</w:body>", cell)})
    assert load("a.zip", zipped({"a.docx": inner})).paragraphs == [*done.paragraphs, "Ann"]
    with pytest.raises(InputError, match="not a whole Word document"):
        load("a.docx", zipped({"word/document.xml": body[:-20]}))
