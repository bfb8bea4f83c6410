"""How an operation declares itself, and the list of those that do.

An operation is one folder in `queries/`:

    __init__.py   DECLARATION, a `Declaration`
    types.py      its request and its result
    logic.py      the function that answers
    text.py       `render(result, style)`

Standard library only: the shim, the CLI's way to the daemon and the parsers all read the declarations.
"""

from functools import cache
from typing import NamedTuple

from agent_history_core.system.plugins import folders_of


class Declaration(NamedTuple):
    """All that must be known of an operation without importing its types, logic or text."""

    command: str
    tool: str  # its name over MCP; empty if the CLI alone has it
    description: str
    examples: tuple[str, ...]
    request: str  # a class in types.py
    result: str  # a class in types.py
    logic: str  # a function in logic.py, called with a `History`, the request and the caller
    hint: str = ""  # a sentence for the server's instructions: when an agent should use it
    position: int = 1000  # in the lists of commands and tools
    read_only: bool = True
    manages_index: bool = False  # its logic gets the `Engine` and the deadline, and sees to freshness itself
    leaves_out_asking_turn: bool = False  # so the record of the call that asks is worth a short wait
    takes_much_memory: bool = False  # so a process answers one such request at a time
    paged: bool = False  # `max_chars` cuts it. A person gets all of it through a pager, or as `text.markdown`
    output_is_history: bool = False  # what its command prints is indexed like any other command's
    markdown: bool = False  # its command takes `--markdown`, and then prints `text.markdown(result)`
    oneline: bool = False  # its command takes `--oneline`, and then prints `text.oneline(result, style)`

    @property
    def is_plain(self) -> bool:
        """Whether the CLI can hand it to the daemon as it was typed, and print what comes back."""
        return not self.manages_index and not self.paged


@cache
def declarations() -> dict[str, Declaration]:
    """Each operation's package and its declaration, in the order in which they are listed."""
    found: dict[str, Declaration] = folders_of("agent_history_core.queries", "DECLARATION")
    return dict(sorted(found.items(), key=lambda item: (item[1].position, item[1].command)))
