import bz2
import io
import lzma
import tarfile
import zipfile
from pathlib import Path

import pytest

from nextgram.compression import codec_of
from nextgram.errors import FileError, InputError
from nextgram.sources import archives

FILES = {
    "c/10.txt": b"ten",
    "c/2.txt": b"two",
    "c/a/rows.csv": b"id,text\n1,row\n",
    "c/a/notes.xz": lzma.compress(b"packed"),
    "c/blob": bytes(range(256)),
    "c/code.py": b"x = 1",
    "__MACOSX/c/._2.txt": b"\0\5",
}


def zipped(files):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def tarred(files, mode="w"):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(f"./{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return out.getvalue()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.zip", zipped(FILES)),
        ("a.tar", tarred(FILES)),
        ("a.tgz", tarred(FILES, "w:gz")),
        ("download", zipped({"a.tar.xz": tarred(FILES, "w:xz")})),
    ],
    ids=["zip", "tar", "tgz", "nested"],
)
def test_an_archive_is_read_as_its_folder_is(load, tmp_path, name, data):
    for path, content in FILES.items():
        Path(tmp_path, path).parent.mkdir(parents=True, exist_ok=True)
        Path(tmp_path, path).write_bytes(content)
    done, folder = load(name, data), load(tmp_path)
    assert done.texts == folder.texts == ["two", "ten", "packed", "row"]
    assert len(done.skipped) == len(folder.skipped) == 3
    assert done.blocks[0].source.endswith("/c/2.txt")


def test_what_was_unpacked_or_converted_is_read_once(load, tmp_path):
    (tmp_path / "c").mkdir()
    (tmp_path / "c/a.txt").write_text("one")
    (tmp_path / "c/a.docx").write_text("unread")
    (tmp_path / "c.zip").write_bytes(zipped({"a.txt": "one"}))
    (tmp_path / "d.zip").write_bytes(zipped({"a.txt": "two"}))
    assert load(tmp_path).texts == ["one", "two"]


TAR = tarred({"a.txt": b"one", "b.txt": b"two"})
ZIP = zipped({"a.txt": b"one two three" * 9})


@pytest.mark.parametrize(
    "data",
    [
        TAR[:1024],
        TAR[:1100],
        TAR[:1538],
        TAR[:1030] + b"?" + TAR[1031:],
        ZIP[:-9],
        ZIP[:40] + b"??" + ZIP[42:],
    ],
    ids=["no end", "cut header", "cut file", "damaged header", "cut zip", "damaged zip"],
)
def test_a_damaged_archive_is_an_error(load, data):
    with pytest.raises(FileError, match=r"broken or incomplete|cannot read"):
        load("a", data)


def test_limits(load, monkeypatch):
    data = b"deep"
    for name in ("a.txt", "a.zip", "a.zip"):
        data = zipped({name: data})
    assert load("a.zip", data).texts == ["deep"]
    with pytest.raises(InputError, match="within 3 archives"):
        load("a.zip", zipped({"a.zip": data}))
    with pytest.raises(InputError, match=r"has no text files: it has .*a\.png"):
        load("a.zip", zipped({"a.png": ""}))
    monkeypatch.setattr(archives, "FREE_BYTES", 1000)
    vast = {"a.txt": b" " * 3_000_000}
    for data in (zipped(vast), tarred(vast, "w:gz"), zipped({"a.zip": zipped(vast)})):
        with pytest.raises(InputError, match="more than 200 times its size"):
            load("a", data)


@pytest.mark.parametrize("codec", [bz2, lzma, codec_of(".zst")], ids=["bzip2", "xz", "zstd"])
def test_every_stream_is_read_or_it_is_an_error(load, codec):
    first, second = codec.compress(b"one " * 99), codec.compress(b"two " * 99)
    whole = "one " * 99 + "two " * 99
    assert load("a", first + second).texts == [whole]
    assert load("a", first + bytes(200_000) + second + bytes(4)).texts == [whole]
    for damaged in (b"??" + second[2:], second[:-3], b"junk"):
        with pytest.raises(FileError, match="broken or incomplete"):
            load("a", first + damaged)


def test_zstd_with_a_long_window(load):
    header = b"\x28\xb5\x2f\xfd\0" + bytes([(31 - 10) << 3])
    assert load("a.zst", header + bytes([3 << 3 | 1, 0, 0]) + b"owl").texts == ["owl"]
