"""A cure as something that can be done again: what was run otherwise, and the command that then worked."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from agent_history_core.extract import shell
from agent_history_core.extract.shell.step import KEYWORDS
from agent_history_core.extract.text import one_line
from agent_history_core.queries.common.curing.cure_types import CureKind
from agent_history_core.sources.events import Message

# The keys of the workarounds that name no word of a command.
OUTSIDE_THE_SANDBOX = "outside the sandbox"
IN_QUOTES = "with the argument in quotes"
SECOND_TRY = "on a second try, unchanged"
FROM_ANOTHER_FOLDER = "from another folder"
ANY_FILE = "*."  # in other keys, stands for the name of a file before its extension

_COMMAND_CHARS = 300
_WORD_CHARS = 120
_MOST_STEPS = 3
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=|--?[\w-]+=")


class Workaround(NamedTuple):
    """What got a command past an error. Two with the same `key` are one, whatever their files and values."""

    kind: CureKind
    key: str
    change: str  # reads on from "it worked"
    failed: str  # the step that failed
    command: str  # the retry, without what was done around it or with its output
    before: tuple[str, ...] = ()  # the commands that came first
    added: frozenset[str] = frozenset()  # words, without their values
    dropped: frozenset[str] = frozenset()

    @property
    def in_full(self) -> str:
        remark = f"  # {self.change}" if self.kind in ("outside_sandbox", "retry") else ""
        return "\n".join([*self.before, self.command + remark])

    @property
    def sets_a_variable(self) -> bool:
        return any(word.endswith("=") and not word.startswith("-") for word in self.added)

    def is_used_in(self, run: Message) -> bool:
        """As far as the run's own words show."""
        if self.kind == "outside_sandbox":
            return run.unsandboxed
        words = _bare_words(run)
        return bool(self.added or self.dropped) and self.added <= words and self.dropped.isdisjoint(words)

    def could_help(self, run: Message) -> bool:
        """A word can be left out only of a command that has it."""
        return not self.is_used_in(run) and not (self.dropped and self.dropped.isdisjoint(_bare_words(run)))


def spelled(steps: Sequence[shell.Step]) -> str:
    """On one line. A long text, such as a commit's message, is left out and marked."""
    lines = (" ".join(map(_shown, words_of(step))) for step in steps[:_MOST_STEPS])
    return one_line(" && ".join(dict.fromkeys(lines)), _COMMAND_CHARS)


def _shown(word: str) -> str:
    is_a_long_text = word[0] in "'\"" and (len(word) > _WORD_CHARS or "\n" in word)
    return f"{word[0]}…{word[0]}" if is_a_long_text else word


def words_of(step: shell.Step) -> list[str]:
    """As they were typed, with the variables and wrappers before the program."""
    return [word for word in step.prefix if word not in KEYWORDS] + list(step.typed)


def bare(word: str) -> str:
    """Without a value that it gives to a variable or an option."""
    named = _ASSIGNMENT.match(word)
    return named[0] if named else word


def _bare_words(run: Message) -> set[str]:
    return {bare(word) for step in shell.steps(run.text) for word in words_of(step)}
