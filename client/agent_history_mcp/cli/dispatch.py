"""Parsing the command line and running a command. Whatever a query does not need is imported where it is used."""

import os
import sys
from argparse import Namespace
from importlib import import_module

from agent_history_core import locations
from agent_history_core.errors import UsageError
from agent_history_core.frontends import commandline
from agent_history_core.operations import BY_COMMAND, Operation
from agent_history_core.queries.common.style import Style
from agent_history_core.queries.status.types import StatusResult
from agent_history_core.system import limits
from agent_history_mcp.cli import arguments, client, terminal

# The commands that stay open, each with the module whose `run` takes its arguments and returns its exit code.
_FRONT_ENDS = {"pick": "agent_history_mcp.picker.command", "web": "agent_history_mcp.web.command"}


def run(argv: list[str], try_daemon: bool) -> int:
    parser = arguments.build(argv[0] if argv else "")
    given = parser.parse_args(argv)
    if "index" in given:
        os.environ[locations.INDEX_VARIABLE] = locations.expand(given.index)
    if given.command is None:
        parser.print_help(sys.stderr)
        return 2
    if given.command in _FRONT_ENDS:
        code: int = import_module(_FRONT_ENDS[given.command]).run(given)
        return code
    starts_an_agent = "to" in given
    if given.command in BY_COMMAND and not starts_an_agent:
        return _query(BY_COMMAND[given.command], given, try_daemon)
    if "sample" in given:
        refused = "--to" if starts_an_agent else given.command
        raise UsageError(f"--sample works with queries, pick and web, not with {refused}")
    from agent_history_mcp.cli.actions import ACTIONS

    ACTIONS[given.command](given)
    return 0


def _query(operation: Operation, given: Namespace, try_daemon: bool) -> int:
    values = commandline.values(operation, given)
    for name in commandline.word_parameters(operation):
        if values[name] == "-":
            values[name] = sys.stdin.read(limits.QUERY_CHARS + 1)
    for_the_pager = operation.declaration.paged and not given.json
    if for_the_pager and given.max_chars is None:
        values["max_chars"] = limits.REPLY_BYTES
    result = client.ask(operation, values, sample="sample" in given, try_daemon=try_daemon)
    if isinstance(result, StatusResult) and "sample" not in given:
        from agent_history_mcp.setup.report import complete

        complete(result)
    text, remarks = commandline.output(operation, result, given, Style(*terminal.looks()))
    if for_the_pager:
        terminal.page(text)
    else:
        terminal.show(text, remarks)
    return 1 if isinstance(result, StatusResult) and result.verified is False else 0
