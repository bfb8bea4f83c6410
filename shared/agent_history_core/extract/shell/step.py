"""What a command line is cut into."""

import re
from itertools import pairwise
from typing import NamedTuple


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


KEYWORDS = word_set("do then else if while until ! {")  # those of a POSIX shell that a command follows
_ONLY_WATCHING = word_set("time timeout gtimeout nice rtk")
_SWITCH = re.compile(r"-|/[a-zA-Z]$")
_NAMING_A_TARGET = ("-destination", "-filepath", "-literalpath", "-path")


class SimpleCommand(NamedTuple):
    """The words between two operators, as they were typed."""

    words: list[str]
    before: str  # the operator; empty at the start
    after: str


class Step(NamedTuple):
    """One simple command. Its name and its words are those of a POSIX shell, whichever shell ran it."""

    name: str  # the program and its subcommands, such as `docker compose logs api`; `rm` for `Remove-Item`
    words: tuple[str, ...]  # without assignments, wrappers and redirections
    looks: bool  # it only looks around
    masked: bool  # the command line's exit code need not be this command's
    prefix: tuple[str, ...] = ()  # the assignments and wrappers before the program
    typed: tuple[str, ...] = ()  # the words as they were typed
    redirections: tuple[str, ...] = ()  # those from and to files, each followed by its file
    piped: bool = False  # it reads what the command before it prints

    @property
    def program(self) -> str:
        return self.name.partition(" ")[0]

    @property
    def target(self) -> str:
        """The file or folder that a command for files works on: the one that a parameter names, or else the last."""
        if self.words[0] == "find":
            return self.words[1] if len(self.words) > 1 else "."
        operands = [word for word in self.words if not _SWITCH.match(word)] or self.words
        given = {option.lower(): value for option, value in pairwise(self.words)}
        named = (given[option] for option in _NAMING_A_TARGET if option in given)
        return next(named, operands[1] if self.name == "tee" and len(operands) > 1 else operands[-1])

    @property
    def in_full(self) -> tuple[str, ...]:
        """What to type to run it again."""
        prefix = tuple(word for word in self.prefix if word not in KEYWORDS)
        only_watches = all(word in _ONLY_WATCHING or word[0] in "-0123456789" for word in prefix)
        return (*(() if only_watches else prefix), *self.typed, *self.redirections)
