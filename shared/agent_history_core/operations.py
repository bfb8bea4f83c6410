"""The declared operations with their types. The MCP tools, their schemas and the CLI's commands are made from these."""

import re
from collections.abc import Callable
from importlib import import_module
from typing import Any

import msgspec
from msgspec import Struct

from agent_history_core.declaration import Declaration, declarations
from agent_history_core.errors import UsageError
from agent_history_core.queries.common.style import Printout, Style, clip
from agent_history_core.queries.common.types import Answer, Request


class Operation(Struct, frozen=True):
    """One thing that can be asked: its names, its types, and how its arguments are read and its result is shown."""

    command: str
    tool: str  # empty: the CLI alone has it
    request: type[Request]
    result: type[Answer]
    render: Callable[[Any, Style], str]
    description: str
    examples: tuple[str, ...]
    read_only: bool = True
    package: str = ""  # the folder that declares it

    @property
    def declaration(self) -> Declaration:
        return declarations()[self.package]

    @property
    def logic(self) -> Callable[..., Answer]:
        return _on_first_use(f"{self.package}.logic", self.declaration.logic)

    def markdown(self, result: Answer) -> str:
        """Only an operation that is declared `paged` or `markdown` has this form."""
        text: str = _on_first_use(f"{self.package}.text", "markdown")(result)
        return text

    def oneline(self, result: Answer, style: Style) -> Printout:
        """Only an operation that is declared `oneline` has this form."""
        printout: Printout = _on_first_use(f"{self.package}.text", "oneline")(result, style)
        return printout

    def parse(self, arguments: dict[str, Any]) -> Request:
        """Check arguments. A null stands for the default, as agents often send one."""
        fields = self.request.__struct_fields__
        if unknown := [name for name in arguments if name not in fields]:
            raise UsageError(f"unknown argument {clip(unknown[0], 60)!r}; the arguments are {', '.join(fields)}")
        given = {name: value for name, value in arguments.items() if value is not None}
        try:
            return msgspec.convert(given, self.request, strict=False)
        except (msgspec.ValidationError, UnicodeEncodeError) as error:
            message = re.sub(r"^(.*) - at `\$\.(\w+)`$", r"\2: \1", str(error))
            message = message.replace("Object missing required field", "missing argument")
            raise UsageError(clip(message, 300)) from None


def _on_first_use(module: str, function: str) -> Callable[..., Any]:
    """A function whose module is imported at the call, since the inline CLI pays for each module at each start."""
    return lambda *arguments: getattr(import_module(module), function)(*arguments)


def _operation(package: str, declared: Declaration) -> Operation:
    types = import_module(f"{package}.types")
    return Operation(
        command=declared.command,
        tool=declared.tool,
        request=getattr(types, declared.request),
        result=getattr(types, declared.result),
        render=_on_first_use(f"{package}.text", "render"),
        description=declared.description,
        examples=declared.examples,
        read_only=declared.read_only,
        package=package,
    )


OPERATIONS = tuple(_operation(package, declared) for package, declared in declarations().items())
BY_COMMAND = {operation.command: operation for operation in OPERATIONS}
BY_TOOL = {operation.tool: operation for operation in OPERATIONS if operation.tool}
BY_REQUEST = {operation.request: operation for operation in OPERATIONS}
