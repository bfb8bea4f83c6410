"""A cure as something that can be done again: what was run otherwise, and the command that then got past the error."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from agent_history_core.extract import paths, shell
from agent_history_core.extract.shell.step import KEYWORDS
from agent_history_core.extract.text import one_line
from agent_history_core.queries.common.command_runs import sets_up
from agent_history_core.queries.common.curing.arguments import unquoted
from agent_history_core.queries.common.curing.cure_types import CureKind
from agent_history_core.sources.events import Message

# The keys of the workarounds that name no word of a command.
OUTSIDE_THE_SANDBOX = "outside the sandbox"
IN_QUOTES = "with the argument in quotes"
SECOND_TRY = "on a second try, unchanged"
BY_ITSELF = "when it was not run in parallel with another call of that program"
ANY_FILE = "*."  # in other keys, stands for the name of a file before its extension

_COMMAND_CHARS = 300
_WORD_CHARS = 120
_MOST_STEPS = 5
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=|--?[\w-]+=")


class Workaround(NamedTuple):
    """What got a command past an error. Two with the same `key` are one, whatever their files and values."""

    kind: CureKind
    key: str
    change: str  # reads on from "the error went away"
    failed: str  # the step that failed
    command: str  # the retry, without what was done around it or with its output
    before: tuple[str, ...] = ()  # the commands that came first
    added: frozenset[str] = frozenset()  # words, without their values
    dropped: frozenset[str] = frozenset()
    folder: str = ""  # the name of the one that it was run from

    @property
    def in_full(self) -> str:
        remark = {"outside_sandbox": f"  # {OUTSIDE_THE_SANDBOX}", "retry": f"  # {self.change}"}.get(self.kind, "")
        return "\n".join([*self.before, self.command + remark])

    @property
    def first_command(self) -> str:
        return self.before[0] if self.before else self.command

    @property
    def sets_a_variable(self) -> bool:
        return any(word.endswith("=") and not word.startswith("-") for word in self.added)

    def is_used_in(self, run: Message) -> bool:
        """As far as the run's own words show."""
        if self.kind == "outside_sandbox":
            return run.unsandboxed
        if self.folder:
            targets = (unquoted(step.target).rstrip("/") for step in shell.steps(run.text) if step.name == "cd")
            return self.folder in map(paths.file_name, targets)
        words = _bare_words(run)
        return bool(self.added or self.dropped) and self.added <= words and self.dropped.isdisjoint(words)

    def could_help(self, run: Message) -> bool:
        """A word can be left out only of a command that has it."""
        return not self.is_used_in(run) and not (self.dropped and self.dropped.isdisjoint(_bare_words(run)))


def spelled(steps: Sequence[shell.Step], line: str = "") -> str:
    """On one line, each with what is piped into it in the given command line. A long text is left out and marked."""
    every = shell.steps(line)
    pipelines = (" | ".join(map(_spelled, _pipeline(step, every))) for step in steps[:_MOST_STEPS])
    distinct = list(dict.fromkeys(pipelines))
    whole = [one for one in distinct if not any(other.startswith(f"{one} | ") for other in distinct)]
    return one_line(" && ".join(whole), _COMMAND_CHARS)


def working_part(line: str) -> str:
    """A command line without what only looks. Changes of folder and of the environment stay."""
    return spelled([step for step in shell.steps(line) if not step.looks or sets_up(step)], line)


def _pipeline(step: shell.Step, every: Sequence[shell.Step]) -> Sequence[shell.Step]:
    if step not in every:
        return [step]
    start = end = every.index(step)
    while start and every[start].piped:
        start -= 1
    return every[start : end + 1]


def _spelled(step: shell.Step) -> str:
    return " ".join(map(_shown, words_of(step)))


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
