"""An operation as a command: flags made from its request type, and what it prints."""

import argparse
from functools import cache
from typing import Annotated, Any, NamedTuple, NoReturn, get_args, get_origin

import msgspec
from msgspec import Meta

from agent_history_core.errors import UsageError
from agent_history_core.operations import BY_COMMAND, Operation
from agent_history_core.queries.common.style import Printout, Style
from agent_history_core.queries.common.types import Answer


class _Parameter(NamedTuple):
    """One field of a request, as the command line needs it."""

    name: str
    kind: Any  # without its `| None`; of a list, that of its items
    default: Any  # `msgspec.NODEFAULT` if it is required
    description: str
    metavar: str | None
    takes_words: bool
    is_positional: bool  # although it has a default
    repeats: bool


def _parameters(operation: Operation) -> list[_Parameter]:
    """Read from the annotations directly, since `msgspec.structs.fields` would slow each start."""
    request: Any = operation.request
    hints = {name: hint for base in request.__mro__ for name, hint in getattr(base, "__annotations__", {}).items()}
    defaults = dict(zip(reversed(request.__struct_fields__), reversed(request.__struct_defaults__), strict=False))
    parameters = []
    for name in request.__struct_fields__:
        annotated, meta = get_args(hints[name]) if get_origin(hints[name]) is Annotated else (hints[name], Meta())
        kind = next(iter(get_args(annotated)), annotated)
        kind = get_args(kind)[0] if get_origin(kind) is Annotated else kind
        extra = meta.extra or {}
        default = defaults.get(name, msgspec.NODEFAULT)
        description = (meta.description or "").replace("`", "")
        manner = ("words" in extra, "positional" in extra, get_origin(annotated) is list)
        parameters.append(_Parameter(name, kind, default, description, extra.get("metavar"), *manner))
    return parameters


def _add_parameter(parameter: _Parameter, parser: argparse.ArgumentParser) -> None:
    flag, text = "--" + parameter.name.replace("_", "-"), parameter.description
    if parameter.default is msgspec.NODEFAULT:
        metavar = parameter.metavar or parameter.name.upper()
        if parameter.takes_words:
            parser.add_argument(parameter.name, nargs="+", metavar=metavar, help=f"{text}; - reads standard input")
        else:
            parser.add_argument(parameter.name, metavar=metavar, help=text)
    elif parameter.is_positional:
        parser.add_argument(parameter.name, nargs="?", metavar=parameter.metavar, help=text)
    elif parameter.repeats:
        parser.add_argument(flag, action="append", metavar=parameter.metavar, help=f"{text}; may be repeated")
    elif parameter.kind is bool:
        parser.add_argument(flag, action="store_true", help=text)
    elif parameter.kind is int:
        default = "" if parameter.default is None else f" (default {parameter.default})"
        parser.add_argument(flag, type=int, metavar="N", help=text + default)
    else:
        parser.add_argument(flag, choices=get_args(parameter.kind) or None, metavar=parameter.metavar, help=text)


def add_arguments(operation: Operation, parser: argparse.ArgumentParser) -> None:
    for parameter in _parameters(operation):
        _add_parameter(parameter, parser)
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="Print the result as JSON")
    if operation.declaration.paged or operation.declaration.markdown:
        output.add_argument("--markdown", action="store_true", help="Print it as Markdown")
    if operation.declaration.oneline:
        output.add_argument("--oneline", action="store_true", help="Print one line for each result, its id first")


def word_parameters(operation: Operation) -> list[str]:
    """The parameters that can be given as several words, or as `-` for standard input."""
    return [parameter.name for parameter in _parameters(operation) if parameter.takes_words]


def values(operation: Operation, given: argparse.Namespace) -> dict[str, Any]:
    found = {name: getattr(given, name) for name in operation.request.__struct_fields__}
    return found | {name: " ".join(found[name]) for name in word_parameters(operation)}


def output(operation: Operation, result: Answer, given: argparse.Namespace, style: Style) -> Printout:
    if given.json:
        return Printout(msgspec.json.format(msgspec.json.encode(result)).decode())
    if getattr(given, "markdown", False):
        return Printout(operation.markdown(result))
    if getattr(given, "oneline", False):
        return operation.oneline(result, style)
    return Printout(operation.render(result, style))


class _Silent(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(message)


@cache
def parser_of(command: str) -> argparse.ArgumentParser:
    """A command's own flags, for the daemon. It never prints, and raises UsageError."""
    parser = _Silent(prog=command, add_help=False, allow_abbrev=False)
    add_arguments(BY_COMMAND[command], parser)
    return parser
