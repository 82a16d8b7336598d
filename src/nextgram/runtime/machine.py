"""The memory and cores that this process may use: the machine's, within any control group's.

Docker, Kubernetes, SLURM and systemd all set their limits in control groups, of version 1 or 2.
"""

import os
import re
from collections.abc import Iterator
from functools import cache
from math import ceil
from pathlib import Path, PurePosixPath

ROOT = Path("/")
_MEMORY_LIMITS = ("memory.limit_in_bytes", "memory.max", "memory.high")


def available_memory(root: Path = ROOT) -> int:
    """What the machine has free, or the least that a group's limit leaves."""
    import psutil

    left = [int(psutil.virtual_memory().available)]
    for group in _groups(root, "memory"):
        counters = dict(re.findall(r"(\w+) (\d+)", _read(group / "memory.stat")))
        limits = [_read(group / name) for name in _MEMORY_LIMITS]
        limits.append(counters.get("hierarchical_memory_limit", ""))  # Of groups out of sight.
        # Cached files give way, so only these count as used, by all the group's processes.
        names = ("total_rss", "total_shmem") if "total_rss" in counters else ("anon", "shmem")
        used = (
            sum(int(counters.get(name, 0)) for name in names) or psutil.Process().memory_info().rss
        )
        left += [int(limit) - used for limit in limits if limit.isdecimal()]
    return max(min(left), 0)


def usable_cores(root: Path = ROOT) -> int:
    """Those that the process may run on, or fewer if a quota pays for fewer."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *_quotas(root)])


@cache
def _quotas(root: Path) -> list[int]:
    """In whole cores. Reading them costs more than a small job."""
    quotas = []
    for group in _groups(root, "cpu"):
        first = [_read(group / "cpu.cfs_quota_us"), _read(group / "cpu.cfs_period_us")]
        quota, period = _read(group / "cpu.max").split() or first
        if quota.isdecimal() and period.isdecimal():  # No limit is "max", or -1.
            quotas.append(ceil(int(quota) / int(period)))
    return quotas


def _groups(root: Path, controller: str) -> Iterator[Path]:
    """The folder of this process's group and of each one above it, since any may set a limit."""
    paths: dict[str, PurePosixPath] = {}
    for names, path in re.findall(r"(?m)^\d+:(.*?):(.*)", _read(root / "proc/self/cgroup")):
        paths |= dict.fromkeys(names.split(","), PurePosixPath(path))
    mounts = re.findall(
        r"(?m)^(?:\S+ ){3}(\S+) (\S+) .* - cgroup(2?) \S+ (\S+)$",
        _read(root / "proc/self/mountinfo"),
    )
    for top, folder, is_unified, options in mounts:
        own = paths.get("" if is_unified else controller)
        if own is not None and (is_unified or controller in options.split(",")):
            # A container is shown its own group as the top.
            below = own.relative_to(top) if own.is_relative_to(top) else PurePosixPath()
            yield from (root / folder.lstrip("/") / step for step in (below, *below.parents))


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8", "surrogateescape").strip()
    except OSError:
        return ""
