"""Running a command. A plain query is handed to the daemon as it was typed, which spares most of the imports."""

import gc
import os
import sys

from agent_history_core import locations
from agent_history_core.declaration import declarations
from agent_history_core.errors import ChannelError, HistoryError
from agent_history_mcp.cli import remote, terminal


def main() -> None:
    gc.set_threshold(50_000)
    terminal.use_utf8()
    try:
        code = _run(sys.argv[1:] if sys.platform == "win32" else _as_text(sys.argv[1:]))
        if sys.stdout:
            sys.stdout.flush()
    except HistoryError as error:
        print(f"agent-history: {' '.join(str(error).split())}", file=sys.stderr)
        code = error.exit_code
    except BrokenPipeError:  # the reader has what it wanted
        code = 0
    except KeyboardInterrupt:
        code = 130
    except OSError as error:
        print(f"agent-history: {error}", file=sys.stderr)
        code = 1
    if sys.stderr:
        sys.stderr.flush()
    os._exit(code)  # tearing the interpreter down would take longer than the search did


def _as_text(argv: list[str]) -> list[str]:
    """The words as UTF-8, whatever the locale. The index's path names a file, so it keeps its bytes."""
    return [
        word if before == "--index" or word.startswith("--index=") else os.fsencode(word).decode(errors="replace")
        for before, word in zip(["", *argv], argv, strict=False)
    ]


def _is_plain_query(argv: list[str]) -> bool:
    """Whether the daemon can take it as it is: it needs neither our standard input nor another index."""
    if not argv or any(word == "-" or word.startswith("--index") for word in argv):
        return False
    return any(declared.command == argv[0] and declared.is_plain for declared in declarations().values())


def _run(argv: list[str]) -> int:
    try_daemon = True
    if _is_plain_query(argv):
        width, colour = terminal.looks()
        try:
            reply = remote.ask(
                locations.index_path(), {"command": argv[0], "argv": argv[1:], "width": width, "colour": colour}
            )
            if "text" in reply:  # otherwise it asks for help, or is wrong, which the full parser explains
                terminal.show(reply["text"], reply.get("remarks", ""))
                return 0
        except ChannelError:
            try_daemon = False
    from agent_history_mcp.cli.dispatch import run

    return run(argv, try_daemon)
