"""The values by which chores are stored. They stand apart, so that reading those does not import the logic."""

from enum import IntEnum

PURPOSES = ("test", "lint", "typecheck", "format", "check", "build", "run")  # in the order of their use to a newcomer


class Reach(IntEnum):
    """How much of the project a step takes in."""

    WHOLE = 0
    PART = 1  # some of its folders or packages


class Ending(IntEnum):
    """What the transcript shows of a chore's end. The values are stored."""

    PASSED = 0
    FAILED = 1  # it ran, and summed up what it found
    NO_TASK = 2  # what it names does not exist
    NO_PROGRAM = 3  # nor does its first word, so no command that begins with that can run
    BROKEN = 4  # it failed with no such summary, as when an option is refused
