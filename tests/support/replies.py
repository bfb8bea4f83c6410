"""A result as an agent reads it."""

import msgspec

from agent_history_core.operations import BY_COMMAND
from agent_history_core.queries.common.style import Style


def agent_text(machine, command, **arguments):
    operation = BY_COMMAND[command]
    return operation.render(msgspec.convert(machine.ask(command, **arguments), operation.result), Style(agent=True))
