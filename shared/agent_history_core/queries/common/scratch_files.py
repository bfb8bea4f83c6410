"""Which changed files are no part of a project. Each path is as `paths.relative` gives it."""

import re

from agent_history_core.queries.common.progress import commit_state
from agent_history_core.sources import SPECS

_NOTES = re.compile(r"/(?:plans|memory|todos)/[^/]+$")
_AGENTS_HOMES = [f"{home[1:]}/" for spec in SPECS.values() for home in spec.homes if home.startswith("~/")]


def is_outside(path: str) -> bool:
    return commit_state.is_outside(path) or path.startswith(("~", "../"))


def is_scratch(path: str) -> bool:
    """A temporary file, or one of an agent's own notes."""
    return commit_state.is_temporary(path) or (is_outside(path) and bool(_NOTES.search(path)))


def is_in_an_agents_home(path: str) -> bool:
    """Such as its settings, or a script that it wrote for itself."""
    return is_outside(path) and any(home in path for home in _AGENTS_HOMES)
