"""Control groups, as trees of files like those that Linux shows."""

import os
from types import SimpleNamespace

import psutil
import pytest

from nextgram.runtime.machine import available_memory, usable_cores

GIB = 1 << 30
UNLIMITED = 9223372036854771712
V1 = (
    "40 36 0:36 {top} /sys/fs/cgroup/memory rw,relatime shared:9 - cgroup cgroup rw,memory\n"
    "37 36 0:33 {top} /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
    "46 36 0:42 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
)
V2 = "46 36 0:42 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw,nsdelegate\n"
SYSTEMS = {
    "SLURM on version 1": (
        V1.format(top="/"),
        "4:memory:/slurm/job_7/step_0\n2:cpu,cpuacct:/slurm/job_7\n0::/\n",
        {
            "memory/memory.limit_in_bytes": UNLIMITED,
            "memory/slurm/job_7/memory.limit_in_bytes": 2 * GIB,
            "memory/slurm/job_7/memory.stat": f"rss 5\ntotal_cache {GIB}\ntotal_rss {GIB}",
            "memory/slurm/job_7/step_0/memory.limit_in_bytes": UNLIMITED,
            "memory/slurm/job_8/memory.limit_in_bytes": 1,
            "cpu,cpuacct/cpu.cfs_quota_us": -1,
            "cpu,cpuacct/cpu.cfs_period_us": 100000,
            "cpu,cpuacct/slurm/cpu.cfs_quota_us": 250000,
            "cpu,cpuacct/slurm/cpu.cfs_period_us": 100000,
        },
        (GIB, 3),
    ),
    "Docker on version 1": (
        V1.format(top="/docker/abc"),
        "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc\n",
        {
            "memory/memory.limit_in_bytes": UNLIMITED,
            "memory/memory.stat": f"hierarchical_memory_limit {4 * GIB}\ntotal_rss {GIB}",
            "cpu,cpuacct/cpu.cfs_quota_us": 50000,
            "cpu,cpuacct/cpu.cfs_period_us": 100000,
        },
        (3 * GIB, 1),
    ),
    "systemd on version 2": (
        V2,
        "0::/user.slice/run.scope\n",
        {
            "user.slice/memory.max": 8 * GIB,
            "user.slice/cpu.max": "400000 100000",
            "user.slice/run.scope/memory.max": "max",
            "user.slice/run.scope/memory.high": 3 * GIB,
            "user.slice/run.scope/memory.stat": f"anon {GIB}\nfile {GIB}",
            "user.slice/run.scope/cpu.max": "max 100000",
        },
        (2 * GIB, 4),
    ),
    "no groups": ("", "", {}, (64 * GIB, 16)),
}


@pytest.mark.parametrize("name", SYSTEMS)
def test_the_tightest_limit_counts(name, tmp_path, monkeypatch):
    mounts, groups, files, expected = SYSTEMS[name]
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=64 * GIB))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    tree = {f"sys/fs/cgroup/{path}": value for path, value in files.items()}
    for path, value in (tree | {"proc/self/mountinfo": mounts, "proc/self/cgroup": groups}).items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(f"{value}\n")
    assert (available_memory(tmp_path), usable_cores(tmp_path)) == expected
