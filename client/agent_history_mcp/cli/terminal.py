"""Standard output and error, as a terminal or as a pipe."""

import os
import sys
import time
from contextlib import suppress

_BAR_WIDTH = 24


def looks() -> tuple[int, bool]:
    """The terminal's width, or 0 in a pipe, and whether to use colour."""
    if not (sys.stdout and sys.stdout.isatty()):
        return 0, False
    colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    if colour and sys.platform == "win32":
        os.system("")  # turns on escape sequences in the console
    return _size().columns or 80, colour


def _size() -> os.terminal_size:
    try:
        return os.get_terminal_size(sys.stdout.fileno())
    except OSError:
        return os.terminal_size((80, 24))


def use_utf8() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="replace")


def show(text: str, remarks: str) -> None:
    """Print a result, and what is said about it on standard error, even if the result's reader has left."""
    try:
        if text:
            print(text, flush=True)
    finally:
        if remarks and sys.stderr:
            print(remarks, file=sys.stderr)


def page(text: str) -> None:
    """Show a text through the pager if it is longer than the terminal."""
    pager = os.environ.get("PAGER", "more" if sys.platform == "win32" else "less")
    can_page = sys.stdout.isatty() and sys.stdin.isatty() and pager.strip()
    if not can_page or _fits_on_screen(text):
        print(text)
        return
    import signal
    import subprocess

    signal.signal(signal.SIGINT, lambda *_: None)  # the pager has its own use for it
    done = subprocess.run(pager, shell=True, input=(text + "\n").encode(), env={"LESS": "FRX", **os.environ})
    if done.returncode in (126, 127, 9009):  # there is no such pager
        print(text)


def _fits_on_screen(text: str) -> bool:
    height = _size().lines or 24
    return text.count("\n") + 1 < height


def confirm(question: str, default: bool) -> bool:
    """Ask until the answer is yes, no or empty. The end of the input means no."""
    choices = "Y/n" if default else "y/N"
    with suppress(EOFError):
        while True:
            answer = input(f"{question} [{choices}] ").strip().lower()
            if not answer:
                return default
            if answer in ("y", "yes", "n", "no"):
                return answer.startswith("y")
    return False


class Progress:
    """A bar on standard error, if that is a terminal."""

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._shown_width = 0

    def __call__(self, done: int, total: int) -> None:
        if total and sys.stderr and sys.stderr.isatty():
            filled = _BAR_WIDTH * done // total
            bar = "█" * filled + "░" * (_BAR_WIDTH - filled)
            seconds = time.monotonic() - self._began
            line = f"Indexing {bar} {done:,} of {total:,} files, {seconds:.0f} s"
            self._shown_width = len(line)
            print("\r" + line, end="", file=sys.stderr, flush=True)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._shown_width:
            print("\r" + " " * self._shown_width + "\r", end="", file=sys.stderr, flush=True)
