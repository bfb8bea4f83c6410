"""What a rewind cannot take back."""

from agent_history_core.extract.git.calls import calls_of
from agent_history_core.sources.events import Message


def outlasts_a_rewind(message: Message) -> bool:
    """Commits, pushes and pull requests stay. Whether edits were undone too is not on record."""
    return bool(calls_of(message, "git", "gh"))
