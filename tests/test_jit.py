import os
import shutil
import sys
import time
from types import ModuleType

import numpy as np
import pytest

from nextgram import NextgramWarning, jit, kernel_cache

STEPS = """
from nextgram.jit import inline
SCALE = {scale}

@inline
def scaled(value):
    return value * SCALE
"""
KERNELS = """
from nextgram.jit import kernel
import nextgram_steps as steps

@kernel
def apply(value):
    return steps.scaled(value) + 1
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "user"))
    return kernel_cache.folders()[0]


@pytest.fixture
def run_afresh(cache, monkeypatch):
    """As a new process would: the result, and whether the kernel had to be compiled."""

    def run(scale=2, value=5):
        for name, source in (("steps", STEPS.format(scale=scale)), ("kernels", KERNELS)):
            module = ModuleType(f"nextgram_{name}")
            monkeypatch.setitem(sys.modules, module.__name__, module)
            exec(source, vars(module))
        return module.apply(value), bool(module.apply.stats.cache_misses)

    return run


def test_code_is_kept_until_anything_that_it_reaches_changes(run_afresh):
    assert [run_afresh(), run_afresh()] == [(11, True), (11, False)]
    assert run_afresh(scale=3) == (16, True)
    assert run_afresh(value=0.5) == (2.0, True)
    assert run_afresh() == (11, False)


@pytest.mark.parametrize("share", [0, 0.5, 0.99])
def test_a_damaged_file_heals(run_afresh, cache, share):
    run_afresh()
    (file,) = cache.iterdir()
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    assert [run_afresh(), run_afresh()] == [(11, True), (11, False)]


def test_a_moved_and_read_only_folder_is_used(run_afresh, cache, tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    run_afresh()
    shutil.move(cache.parent, tmp_path / "image")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "image"))
    monkeypatch.setattr("tempfile.TemporaryFile", refuse)  # Modes do not stop root.
    monkeypatch.setattr(os, "utime", refuse)
    assert run_afresh() == (11, False)
    kernel_cache._warn_uncached.cache_clear()
    with pytest.warns(NextgramWarning, match="each run compiles anew"):
        assert run_afresh(scale=4) == (21, True)


def test_processors_share_a_folder(run_afresh, cache, monkeypatch):
    run_afresh()
    with monkeypatch.context() as patch:
        patch.setattr("numba.core.codegen.JITCPUCodegen.magic_tuple", lambda _: ("another",))
        assert run_afresh() == (11, True)
    assert (run_afresh(), len(list(cache.iterdir()))) == ((11, False), 2)


def test_what_has_not_been_used_for_long_is_removed(run_afresh, cache):
    run_afresh()
    (used,) = cache.iterdir()
    unused = cache / "folder" / "unused.kernel"
    unused.parent.mkdir()
    unused.touch()
    for file in (used, unused):
        os.utime(file, (0, time.time() - kernel_cache.STALE_SECONDS - 1))
    run_afresh()
    kernel_cache._remove_stale.cache_clear()
    run_afresh(scale=3)
    assert used.exists()
    assert not unused.parent.exists()


def test_machine_operations(cache):
    @jit.kernel
    def operate(data):
        jit.store(jit.address_of(data) + 1, 0x3FC00000_000000FF)
        word = jit.load(jit.address_of(data) + 1)
        return jit.popcount(word), jit.as_float(word >> 32)

    data = np.zeros(9, np.uint8)
    assert operate(data) == (16, 1.5)
    assert data[:3].tolist() == [0, 255, 0]
