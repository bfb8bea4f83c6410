"""An operation as a command: flags made from its request type, and what it prints."""

import argparse
from functools import cache
from typing import Any, NoReturn, get_args

import msgspec

from agent_history_core.errors import UsageError
from agent_history_core.operations import BY_COMMAND, Operation
from agent_history_core.render.style import Style
from agent_history_core.results import Answer

_METAVARS = {"session_id": "ID", "session": "ID", "agent_id": "ID", "draft": "ID", "since": "TIME", "until": "TIME"}


def add_arguments(operation: Operation, parser: argparse.ArgumentParser) -> None:
    request: Any = operation.request
    hints = {name: hint for base in request.__mro__ for name, hint in getattr(base, "__annotations__", {}).items()}
    defaults = dict(zip(reversed(request.__struct_fields__), reversed(request.__struct_defaults__), strict=False))
    for name in request.__struct_fields__:
        kind, meta = get_args(hints[name])
        kind = next(iter(get_args(kind)), kind)  # the X of `X | None`
        default, flag = defaults.get(name, ...), "--" + name.replace("_", "-")
        text = meta.description.replace("`", "") + (f" (default {default})" if type(default) is int else "")
        if not isinstance(default, str | int | None):  # it is required
            many = name in ("query", "error")
            text += "; - reads standard input" * many
            parser.add_argument(name, nargs="+" if many else None, metavar=_METAVARS.get(name, name.upper()), help=text)
        elif kind is bool:
            parser.add_argument(flag, action="store_true", help=text)
        elif kind is int:
            parser.add_argument(flag, type=int, metavar="N", help=text)
        else:
            parser.add_argument(flag, choices=get_args(kind) or None, metavar=_METAVARS.get(name), help=text)
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="Print the result as JSON")
    if operation.command == "show":
        output.add_argument("--markdown", action="store_true", help="Print the whole session as Markdown")


def values(operation: Operation, given: argparse.Namespace) -> dict[str, Any]:
    found = {name: getattr(given, name) for name in operation.request.__struct_fields__}
    return {name: " ".join(value) if isinstance(value, list) else value for name, value in found.items()}


def output(operation: Operation, result: Answer, given: argparse.Namespace, style: Style) -> str:
    return msgspec.json.format(msgspec.json.encode(result)).decode() if given.json else operation.render(result, style)


class _Silent(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(message)


@cache
def parser_of(command: str) -> argparse.ArgumentParser:
    """A command's own flags, for the daemon. It never prints, and raises UsageError."""
    parser = _Silent(prog=command, add_help=False, allow_abbrev=False)
    add_arguments(BY_COMMAND[command], parser)
    return parser
