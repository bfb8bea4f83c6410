"""Running one command. Whatever a search does not need is imported where it is used."""

import gc
import os
import sys
from typing import TYPE_CHECKING

import msgspec

from agent_history_core import limits, locations
from agent_history_core.errors import HistoryError, UsageError
from agent_history_core.operations import BY_COMMAND, Operation
from agent_history_core.render.sessions import markdown
from agent_history_core.results import SessionResult, StatusResult
from agent_history_mcp.cli import arguments, client, terminal

if TYPE_CHECKING:
    from argparse import Namespace


def main() -> None:
    terminal.use_utf8()
    try:
        code = _run(sys.argv[1:])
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


def _run(argv: list[str]) -> int:
    parser = arguments.build(argv[0] if argv else "")
    given = parser.parse_args(argv)
    gc.freeze()
    gc.set_threshold(50_000)
    if "index" in given:
        os.environ[locations.INDEX_VARIABLE] = locations.expand(given.index)
    if given.command is None:
        parser.print_help(sys.stderr)
        return 2
    if given.command in BY_COMMAND:
        return _query(BY_COMMAND[given.command], given)
    if "sample" in given:
        raise UsageError(f"--sample works with queries, not with {given.command}")
    from agent_history_mcp.cli.actions import ACTIONS

    ACTIONS[given.command](given)
    return 0


def _query(operation: Operation, given: "Namespace") -> int:
    values = {name: _value(getattr(given, name)) for name in operation.request.__struct_fields__}
    if operation.command == "show" and not given.json and given.max_chars is None:
        values["max_chars"] = limits.REPLY_BYTES  # people get the whole session
    result = client.ask(operation, values, sample="sample" in given)
    if isinstance(result, StatusResult) and "sample" not in given:
        from agent_history_mcp.setup.report import complete

        complete(result)
    if given.json:
        print(msgspec.json.format(msgspec.json.encode(result)).decode())
    elif isinstance(result, SessionResult):
        terminal.page(markdown(result) if given.markdown else operation.render(result, terminal.style()))
    else:
        print(operation.render(result, terminal.style()))
    return 1 if isinstance(result, StatusResult) and result.verified is False else 0


def _value(value: object) -> object:
    if value == ["-"]:
        return sys.stdin.read(limits.QUERY_CHARS + 1)
    text = " ".join(value) if isinstance(value, list) else value
    return os.fsencode(text).decode(errors="replace") if isinstance(text, str) and sys.platform != "win32" else text
