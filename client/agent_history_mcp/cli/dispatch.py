"""Parsing the command line and running a command. Whatever a query does not need is imported where it is used."""

import os
import sys
from argparse import Namespace

from agent_history_core import commandline, limits, locations
from agent_history_core.errors import UsageError
from agent_history_core.operations import BY_COMMAND, Operation
from agent_history_core.render.sessions import markdown
from agent_history_core.render.style import Style
from agent_history_core.results import SessionResult, StatusResult
from agent_history_mcp.cli import arguments, client, terminal


def run(argv: list[str], try_daemon: bool) -> int:
    parser = arguments.build(argv[0] if argv else "")
    given = parser.parse_args(argv)
    if "index" in given:
        os.environ[locations.INDEX_VARIABLE] = locations.expand(given.index)
    if given.command is None:
        parser.print_help(sys.stderr)
        return 2
    if given.command in BY_COMMAND:
        return _query(BY_COMMAND[given.command], given, try_daemon)
    if "sample" in given:
        raise UsageError(f"--sample works with queries, not with {given.command}")
    from agent_history_mcp.cli.actions import ACTIONS

    ACTIONS[given.command](given)
    return 0


def _query(operation: Operation, given: Namespace, try_daemon: bool) -> int:
    values = commandline.values(operation, given)
    for name in ("query", "error"):
        if values.get(name) == "-":
            values[name] = sys.stdin.read(limits.QUERY_CHARS + 1)
    if operation.command == "show" and not given.json and given.max_chars is None:
        values["max_chars"] = limits.REPLY_BYTES  # people get the whole session
    result = client.ask(operation, values, sample="sample" in given, try_daemon=try_daemon)
    if isinstance(result, StatusResult) and "sample" not in given:
        from agent_history_mcp.setup.report import complete

        complete(result)
    if isinstance(result, SessionResult) and not given.json:
        terminal.page(markdown(result) if given.markdown else operation.render(result, Style(*terminal.looks())))
    else:
        print(commandline.output(operation, result, given, Style(*terminal.looks())))
    return 1 if isinstance(result, StatusResult) and result.verified is False else 0
