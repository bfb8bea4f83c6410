"""Starting this product's own processes, and recognising them. Standard library only."""

import os
import subprocess
import sys
from contextlib import suppress
from typing import IO

NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def module_command(module: str, python: str = sys.executable) -> list[str]:
    """-P keeps the current folder, which is someone's project, off the import path."""
    return [python, "-P", "-m", module]


def spawn(module: str) -> tuple["subprocess.Popen[bytes]", IO[bytes], IO[bytes]]:
    """Run a module, with pipes to its input and from its output."""
    process = subprocess.Popen(
        module_command(module), stdin=subprocess.PIPE, stdout=subprocess.PIPE, creationflags=NO_WINDOW
    )
    assert process.stdin and process.stdout
    return process, process.stdin, process.stdout


def has_open(pid: int, path: str, patience: float) -> bool | None:
    """Whether a process that can be seen from here has a file open. None if this system cannot tell."""
    if os.path.isdir("/proc/self/fd"):
        return _is_among_descriptors(f"/proc/{pid}/fd", path)
    if sys.platform == "darwin":
        with suppress(OSError, subprocess.TimeoutExpired):
            command = ["/usr/sbin/lsof", "-t", "-a", "-p", str(pid), "--", path]
            return bool(subprocess.run(command, capture_output=True, timeout=patience).stdout.strip())
    return None


def _is_among_descriptors(folder: str, path: str) -> bool:
    with suppress(OSError):
        for name in os.listdir(folder):
            with suppress(OSError):  # it was closed meanwhile
                if os.path.samefile(os.path.join(folder, name), path):
                    return True
    return False


def return_memory() -> None:
    """glibc keeps what a large job freed until it is asked to give it back."""
    if sys.platform == "linux":
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)
