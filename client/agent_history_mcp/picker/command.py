"""Finding the terminal, running the picker on it, and doing what was chosen."""

import os
import sys
from argparse import Namespace
from contextlib import closing
from typing import TextIO

from agent_history_core.errors import UsageError
from agent_history_mcp.cli.reader import Reader

_INSTEAD = "use `list --oneline` or `search --oneline`"


def run(given: Namespace) -> int:
    screen = _screen()
    from agent_history_mcp.picker import application  # slow to import, and of no use without a terminal

    with closing(Reader(sample="sample" in given, hasty=True)) as reader:
        ending = application.run(reader, " ".join(given.query), screen, is_captured=screen is not sys.stdout)
    if ending.session_id:
        print(ending.session_id)
    if ending.start:
        ending.start()
    return ending.code


def _screen() -> TextIO:
    """Where to draw. In `id=$(agent-history pick)`, standard output is not the terminal."""
    if _is_terminal(sys.stdin):
        if (kind := os.environ.get("TERM", "")).lower() in ("dumb", "unknown"):
            raise UsageError(f"pick cannot draw with TERM={kind}; set TERM to your terminal's type, or {_INSTEAD}")
        for stream in (sys.stdout, sys.stderr):
            if _is_terminal(stream):
                return stream
        if sys.platform != "win32":
            return open(os.ttyname(sys.stdin.fileno()), "w", encoding="utf-8", errors="replace")
    raise UsageError(f"pick needs an interactive terminal; without one, {_INSTEAD}")


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()
