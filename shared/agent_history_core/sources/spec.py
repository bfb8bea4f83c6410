"""What must be known of an agent without reading its history. Standard library only: the shim imports every spec."""

import sys
from collections.abc import Callable
from typing import NamedTuple

_EDITORS = ("Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf")


class HomeVariable(NamedTuple):
    """An environment variable that moves an agent's home."""

    name: str
    below: str = ""  # the home is this folder below the variable's value
    adds: bool = False  # it names a further place, and the agent's other homes still count


class Registration(NamedTuple):
    """How `setup` registers the MCP server through the agent's own CLI, and where it then finds the entry."""

    program: str  # run as `PROGRAM mcp add OPTIONS NAME -- COMMAND`
    options: tuple[str, ...]
    account_variable: str  # chooses the home that the program writes to
    settings_file: str  # TOML or JSON, below the home that the variable names
    default_settings_file: str  # where it lies without the variable
    servers_key: str


class Retention(NamedTuple):
    """An agent that deletes its old transcripts."""

    usual_days: int
    setting: str  # the one that changes that


class AgentSpec(NamedTuple):
    """One agent's names, homes and commands. Its folder's `__init__.py` defines one, as `SPEC`."""

    name: str  # the `source` in results, filters and settings
    title: str
    source: str  # the class in the folder's source.py
    homes: tuple[str, ...]  # by default. The first is its usual one
    folders: tuple[str, ...] = ()  # in a home, those that hold history
    variables: tuple[HomeVariable, ...] = ()  # the first that is set, and does not add, replaces `homes`
    fixed_homes: tuple[str, ...] = ()  # no variable moves these
    holds_history: Callable[[str], bool] | None = None  # for a home that can have history without any of `folders`
    resume: str = ""  # the command that reopens a session, given its id
    never_opened: tuple[str, ...] = ()  # the names of its credentials files
    registration: Registration | None = None
    retention: Retention | None = None
    always_listed: bool = False  # `status` names its usual home even when nothing is there
    worktrees_in_project: str = ""  # it makes git worktrees at PROJECT/this/NAME
    worktrees_in_home: str = ""  # or at this/ID/PROJECT'S NAME
    call_id_key: str = ""  # in an MCP call's `_meta`, the key under which it names the call
    session_id_key: str = ""  # or the session
    start: str = ""  # the command that opens a new session with a person at it, given a first prompt


def editor_folders(below: str) -> tuple[str, ...]:
    """A path below the user folder of VS Code and of each of its common forks, on this system."""
    if sys.platform == "win32":
        settings = "~/AppData/Roaming"
    elif sys.platform == "darwin":
        settings = "~/Library/Application Support"
    else:
        settings = "~/.config"
    return tuple(f"{settings}/{editor}/User/{below}" for editor in _EDITORS)
