import pytest

from nextgram.cli.rehearsals import FEATURES, rehearse


@pytest.mark.parametrize("feature", FEATURES)
def test_every_rehearsal_runs(tmp_path, feature):
    assert rehearse(str(tmp_path), feature) == []


def test_compile_says_when_nothing_can_be_kept(run, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "file"))
    done = run("compile")
    assert (done.code, "set NUMBA_CACHE_DIR" in done.err) == (2, True)
