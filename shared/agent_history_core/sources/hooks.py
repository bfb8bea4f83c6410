"""What an agent's hook says has happened, in terms that are the same for every agent. Standard library only."""

from enum import StrEnum


class Occasion(StrEnum):
    """When history may be brought up unasked. The values are the names of the settings under `[recall]`."""

    START = "start"
    COMPACTION = "compaction"
    FAILURE = "failure"
    PROMPT = "prompt"
