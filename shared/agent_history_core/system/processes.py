"""Starting this product's own child processes. Standard library only."""

import subprocess
import sys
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


def return_memory() -> None:
    """glibc keeps what a large job freed until it is asked to give it back."""
    if sys.platform == "linux":
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)
