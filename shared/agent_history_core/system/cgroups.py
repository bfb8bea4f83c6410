"""The limits that Linux's control groups, of version 1 or 2, put on this process. Containers and services have them."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

_MOUNTS = "sys/fs/cgroup"
# For each version: the files with the limit and with what is in use, and the entry for the cache that can be dropped.
_MEMORY_FILES = (
    ("memory.max", "memory.current", "inactive_file"),
    ("memory.high", "memory.current", "inactive_file"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


def core_limits(root: Path) -> Iterator[float]:
    """The cores' worth of time that each group allows, of those that have a quota."""
    for group in _groups(root, "cpu"):
        words = _words(group / "cpu.max") or _words(group / "cpu.cfs_quota_us") + _words(group / "cpu.cfs_period_us")
        with suppress(ValueError):  # no quota is `max` in version 2, and -1 in version 1
            quota, period = map(int, words)
            if quota > 0 and period > 0:
                yield quota / period


def memory_left(root: Path) -> Iterator[int]:
    """The bytes that are left below each limit."""
    for group in _groups(root, "memory"):
        for limit_file, usage_file, cache_entry in _MEMORY_FILES:
            with suppress(ValueError):
                limit, usage = map(int, _words(group / limit_file) + _words(group / usage_file))
                yield max(0, limit - usage + (number_after(cache_entry, group / "memory.stat") or 0))


def number_after(name: str, table: Path) -> int | None:
    """In one of the kernel's tables of names and numbers."""
    words = _words(table)
    try:
        return int(words[words.index(name) + 1])
    except (ValueError, IndexError):
        return None


def _groups(root: Path, controller: str) -> Iterator[Path]:
    """The folders of this process's group and of all above it. A container may see its own as the topmost."""
    for line in _text(root / "proc/self/cgroup").splitlines():
        controllers, _, path = line.partition(":")[2].partition(":")
        if not controllers or controller in controllers.split(","):  # version 2 names none
            mount, group = root / _MOUNTS / (controller if controllers else ""), PurePosixPath(path.lstrip("/"))
            yield from (mount / folder for folder in (group, *group.parents))


def _words(file: Path) -> list[str]:
    return _text(file).split()


def _text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
