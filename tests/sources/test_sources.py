import bz2
import gzip
import io
import lzma
import os
import pickle
import socket
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import smart_open

import nextgram
from nextgram.errors import FileError, InputError, NextgramWarning
from nextgram.sources import Sources, streams

TEXT = "Żółw śpi. The owl hunts.\n"
PAGE = """<!DOCTYPE html><html><head><title>Owl</title><script>var menu = 1;</script></head><body>
<nav><a href="/">Main page</a> <a href="/random">Random article</a></nav>
<main><div class="mw-parser-output"><table><tr><td>Kingdom</td><td>Animalia</td></tr></table>
<p>The <b>owl</b> is a bird that hunts at night &amp; sleeps by day, most often in a hollow
tree.<sup class="reference"><a href="#n1">[1]</a></sup> Its wings make almost no sound.</p>
<h2>Diet<span class="mw-editsection">[edit]</span></h2>
<p>It eats <code>mice</code>, voles and beetles, which it hears under fresh snow, and
it swallows them whole before it flies back to its perch to wait for the next one.</p>
<ol class="references"><li>A Book of Owls, retrieved on Monday.</li></ol></div></main>
<footer>Privacy policy</footer></body></html>"""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def read(*paths, **options):
    return "".join(text for block in Sources(paths, **options) for text in block.texts)


def test_a_folder_is_read_in_natural_order_and_the_rest_is_named():
    for name in ("b/10.TXT", "b/2.txt", "b/a/notes", "b/.git/x.txt", "b/code.py"):
        write(name, name)
    write("b/blob", bytes(range(256)))
    with pytest.warns(NextgramWarning, match=r"\.git \(hidden\).*blob.*code\.py") as caught:
        sources = Sources(["b"])
    assert (len(caught), len(sources.skipped)) == (1, 3)
    assert [block.texts[0] for block in sources] == ["b/2.txt", "b/10.TXT", "b/a/notes"]
    assert pickle.loads(pickle.dumps(sources)).files == sources.files


@pytest.mark.parametrize("pattern", ["b/**/*.txt", "b/**", "b/**/*", "b/*"])
def test_a_glob_reads_each_file_once(pattern):
    write("b/1.txt", "one ")
    write("b/c/2.txt", "two")
    assert read(pattern) == "one two"


def test_a_name_that_looks_like_a_glob_is_a_name():
    assert read(write("a[1].txt", TEXT)) == TEXT


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zst"])
def test_archives_by_content_and_broken_ones(suffix):
    with smart_open.open(f"a{suffix}", "wb") as file:
        file.write(TEXT.encode() * 500)
    data = Path(f"a{suffix}").read_bytes()
    assert read(write(f"B.TXT{suffix.upper()}", data)) == read(write("c", data)) == TEXT * 500
    altered = [data[:14] + bytes(20) + data[34:]] * (suffix != ".zst")  # It has no checksum.
    for broken in (data[:-9], *altered):
        with pytest.raises(FileError, match=f"cut is a broken or incomplete {suffix} archive"):
            read(write("cut", broken))


@pytest.mark.parametrize(
    "data",
    [b"onetwo", gzip.compress(b'{"text": "one"}\n{"text": "two"}\n'), b"id,text\n1,one\n2,two"],
    ids=["text", "records", "table"],
)
def test_standard_input(data, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert read("-") == "onetwo"


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_read_once():
    os.mkfifo("pipe")
    writer = threading.Thread(target=write, args=("pipe", bz2.compress(TEXT.encode())), daemon=True)
    writer.start()
    assert read("pipe") == TEXT


@pytest.fixture
def site():
    bodies = {
        "/a.txt": TEXT.encode(),
        "/rows.CSV.xz?raw=1": lzma.compress(b"id,text\n1,one\n2,two\n"),
        "/wiki/Owl.js": PAGE.encode(),
        "/cut.txt": TEXT.encode(),
        "/polish.txt": TEXT.encode("iso-8859-2"),
        "/shown.csv": PAGE.encode(),
        **dict.fromkeys(("/export.txt", "/saved", "/rows.csv"), b"id,body\n1,one\n2,two\n"),
    }
    headers = {
        "/polish.txt": {"Content-Type": "text/plain; charset=ISO-8859-2"},
        "/shown.csv": {"Content-Type": "text/html"},
        "/export.txt": {"Content-Type": "text/csv"},
        "/saved": {"Content-Disposition": 'attachment; filename="rows.csv"'},
        "/rows.csv": {"Content-Type": "text/plain"},
        "/latest": {"Location": "/rows.csv"},
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = bodies.get(self.path, b"")
            self.send_response(200 if body else 302 if self.path in headers else 404)
            for name, value in headers.get(self.path, {}).items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(body) + 9 * ("cut" in self.path)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.filterwarnings("ignore:left out .* of menus")
def test_urls(site):
    assert read(f"{site}/a.txt") == TEXT
    assert read(f"{site}/rows.CSV.xz?raw=1") == "onetwo"
    assert read(f"{site}/wiki/Owl.js") == read(write("owl.html", PAGE))
    with pytest.raises(FileNotFoundError, match="answered 404"):
        read(f"{site}/gone.txt")
    with pytest.raises(FileError, match=r"cannot read .*cut\.txt"):
        read(f"{site}/cut.txt")


def test_a_url_is_read_as_its_server_declares(site, load):
    assert read(f"{site}/polish.txt") == TEXT
    assert load(f"{site}/shown.csv").paragraphs[1] == "Diet"
    for path in ("export.txt", "saved", "latest"):
        assert read(f"{site}/{path}") == "onetwo"


def test_a_server_that_is_not_listening():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(FileError, match=r"^cannot fetch http\S+: .{5,120}$"):
            read(f"http://127.0.0.1:{ours.getsockname()[1]}/a.txt")


def test_a_page_gives_only_its_prose():
    with pytest.warns(NextgramWarning, match="of menus, tables"):
        prose = read(write("owl.HTM", PAGE))
    assert "at night & sleeps by day, most often in a hollow tree. Its wings" in prose
    assert "It eats mice" in prose
    assert "fresh snow, and it swallows" in prose
    for other in ("menu", "Random", "Animalia", "[1]", "edit", "retrieved", "Privacy", "<"):
        assert other not in prose


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1250"])
def test_encodings_wherever_a_block_ends(encoding, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_SIZE", 1)
    assert read(write("a.txt", TEXT.encode(encoding)), encoding=encoding) == TEXT


def test_a_utf8_mark_outranks_the_encoding_option():
    assert read(write("a.txt", TEXT.encode("utf-8-sig")), encoding="latin-1") == TEXT


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("\ufeffnaïve ".encode() + b"caf\xe9 au lait", "0xe9 at offset 13.*encoding='cp1252"),
        ("café".encode()[:-1], "0xc3 at offset 3"),
        (TEXT.encode("utf-16"), "offset 0.*encoding='utf-16"),
        (TEXT.encode("utf-16-le"), "offset 3.*encoding='utf-16-le"),
    ],
)
def test_undecodable_text_is_an_error_also_in_a_folder(data, message, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_SIZE", 7)
    write("b/bad.txt", data)
    with pytest.raises(InputError, match=rf"bad\.txt is not UTF-8 .*{message}"):
        read("b")


def zipped():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("a.txt", TEXT)
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "%PDF-1.4\n1 0 obj", "is a PDF"),
        ("a.DOC", b"\xd0\xcf\x11\xe0", "is a Word document"),
        ("a.xlsx", zipped(), "is a spreadsheet"),
        ("a.rtf", r"{\rtf1\ansi hello}", "is an RTF document"),
        ("a.dat", bytes(range(256)), "is a binary file"),
        ("a.lm", "\n\\data\\\nngram 1=5\n", "is an ARPA model.*convert.*merge"),
        ("a.gz", gzip.compress(b"\\data\\\r\nngram 1=5\r\n"), "is an ARPA model"),
        ("a.bin", b"mmap lm format\0\0\0", "is a binary language model"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 8 else "",
)
def test_files_with_no_text_are_refused_by_name(name, content, message):
    for encoding in (None, "latin-1"):
        with pytest.raises(InputError, match=message):
            read(write(name, content), encoding=encoding)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["empty.txt"], "no text"),
        (["gone.txt"], "gone.txt: there is no such file"),
        (["*.md"], "no file matches"),
        (["To be or not to be."], "text="),
        (["folder"], "has no text files"),
        (["old.ngram", "-o", "new.ngram"], "saved model"),
        (["a.txt", "--encoding", "klingon"], "no encoding 'klingon'"),
        (["a.txt", "-o", "a.txt"], "both an input and the output"),
        (["a.txt", "-o", "gone/x.ngram"], "does not exist"),
        (["long.txt"], "token of more than"),
    ],
)
def test_bad_input_is_one_line_and_changes_nothing(arguments, message, run, tales):
    write("empty.txt", "")
    write("a.txt", TEXT)
    write("long.txt", "x" * 70_000)
    write("folder/a.png", "")
    tales.save("old.ngram")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    done = run("train", "-o", "old.ngram", *arguments)
    assert (done.code, done.err.count("\n")) == (2, 1)
    assert message in done.err
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_control_sequences_do_not_reach_the_terminal(run):
    write("a.txt", "red \x1b[31m bell\x07 \x1b]0;title\x07 \x9b2J\n")
    for tokenizer in ("words", "whitespace", "chars"):
        shown = run("tokenize", "a.txt", "--tokenizer", tokenizer).out
        assert shown.rstrip("\n").isprintable()
        assert shown.startswith("r")


def test_a_stray_nul_is_still_text():
    model = nextgram.train(write("a.txt", "warm \x0b bread\nwarm \x0c milk\nwarm\x00tea\n"))
    assert list(model.vocabulary)[3:] == ["warm", "bread", "milk", "tea"]


def test_xml_is_not_taken_for_prose(tmp_path):
    path = tmp_path / "owls.xml"
    path.write_text('<?xml version="1.0"?>\n<doc><p>Owls hunt.</p><p>Mice hide.</p></doc>')
    with pytest.raises(InputError, match="is XML; read_as='html'"):
        nextgram.train(path)
    assert list(nextgram.train(path, read_as="html").vocabulary)[3:] == [
        ".", "Owls", "hunt", "Mice", "hide"
    ]  # fmt: skip
