"""The cores and the memory that this process may use. Standard library only."""

import math
import os
import re
import subprocess
import sys
from pathlib import Path

from agent_history_core.system import cgroups, timeouts

_ROOT = Path("/")
_PAGE_SIZE = re.compile(r"page size of (\d+) bytes")
_SPARE_PAGES = re.compile(r"^Pages (?:free|inactive|speculative): +(\d+)", re.MULTILINE)


def cores(root: Path = _ROOT) -> int:
    """Those that it may run on, or as many as its quota of time keeps busy."""
    return min([_allowed_cores(), *map(math.ceil, cgroups.core_limits(root))])


def available_memory(root: Path = _ROOT) -> int | None:
    """The bytes that can be taken without swapping or passing a limit. None if the system does not tell."""
    if sys.platform == "win32":
        return _available_on_windows()
    if sys.platform == "darwin":
        return available_in_vm_stat(_vm_stat())
    kilobytes = cgroups.number_after("MemAvailable:", root / "proc/meminfo")
    of_the_machine = [] if kilobytes is None else [kilobytes << 10]
    return min([*of_the_machine, *cgroups.memory_left(root)], default=None)


def available_in_vm_stat(report: str) -> int | None:
    """macOS keeps few pages free, and takes the inactive ones when it needs more."""
    page_size, counts = _PAGE_SIZE.search(report), _SPARE_PAGES.findall(report)
    return int(page_size[1]) * sum(map(int, counts)) if page_size and counts else None


def _allowed_cores() -> int:
    if sys.platform == "win32":
        return _affinity_on_windows().bit_count() or os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _vm_stat() -> str:
    try:
        return subprocess.check_output(["/usr/bin/vm_stat"], text=True, timeout=timeouts.MEMORY_REPORT)
    except (OSError, subprocess.SubprocessError):
        return ""


if sys.platform == "win32":
    import ctypes

    _THIS_PROCESS = ctypes.c_void_p(-1)

    class _MemoryStatus(ctypes.Structure):
        """MEMORYSTATUSEX."""

        _fields_ = (
            ("length", ctypes.c_uint32),
            ("load", ctypes.c_uint32),
            ("total", ctypes.c_uint64),
            ("available", ctypes.c_uint64),
            ("others", ctypes.c_uint64 * 5),
        )

    def _available_on_windows() -> int | None:
        status = _MemoryStatus(length=ctypes.sizeof(_MemoryStatus))
        return int(status.available) if ctypes.windll.kernel32.GlobalMemoryStatusEx(ctypes.byref(status)) else None

    def _affinity_on_windows() -> int:
        """A bit for each core, or none if the call fails."""
        own, of_the_system = ctypes.c_size_t(), ctypes.c_size_t()
        ctypes.windll.kernel32.GetProcessAffinityMask(_THIS_PROCESS, ctypes.byref(own), ctypes.byref(of_the_system))
        return own.value
