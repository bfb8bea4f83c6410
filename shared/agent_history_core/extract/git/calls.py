"""The calls of one program in a command line, with their subcommand and options."""

import re
import shlex
from typing import NamedTuple

from agent_history_core.extract import shell
from agent_history_core.sources.events import Kind, Message

_TAKES_VALUE = frozenset({"-C", "-c", "-R", "--repo", "--git-dir", "--work-tree", "--namespace"})
_WRAPPER_WORDS = 5  # how many words may stand before the program, as in `mise exec -- git`
_REHEARSALS = frozenset({"--dry-run", "--help", "-h"})
_HEREDOC = re.compile(r"""<<-? ?['"\\]?(\w{1,40})""")


class Call(NamedTuple):
    """One run of a program."""

    subcommand: str
    arguments: tuple[str, ...]  # those after the subcommand, still quoted
    succeeded: bool  # the exit code proves it

    def has(self, *options: str) -> bool:
        return any(word.partition("=")[0] in options for word in self.arguments)

    def value(self, letter: str, option: str) -> str:
        """The first value of an option. Its letter may end a cluster, as in `-am`."""
        short = re.compile(rf"-[a-zA-Z]{{0,4}}?{letter}(?=$|['\"])")
        for word, following in zip(self.arguments, [*self.arguments[1:], ""], strict=False):
            if word == option or word.startswith(option + "="):
                return unquoted(word[len(option) + 1 :] or following)
            if found := short.match(word):
                return unquoted(word[found.end() :] or following)
        return ""


def calls_of(run: Message, *programs: str) -> list[Call]:
    """The calls of the programs, also through a wrapper, in their order."""
    if run.kind is not Kind.COMMAND or not any(program in run.text for program in programs):
        return []
    calls = []
    for step in shell.steps(run.text):
        words = _after_program(step, programs)
        while words and words[0].startswith("-"):
            words = words[2 if words[0] in _TAKES_VALUE else 1 :]
        if words and not _REHEARSALS.intersection(words):
            calls.append(Call(words[0], words[1:], run.exit_code == 0 and not step.masked))
    return calls


def _after_program(step: shell.Step, programs: tuple[str, ...]) -> tuple[str, ...]:
    """A step that only looks, such as `echo git commit`, wraps nothing."""
    for number, word in enumerate(step.words[: 1 if step.looks else _WRAPPER_WORDS]):
        name = word.strip("\"'").replace("\\", "/").rpartition("/")[2]
        if name.removesuffix(".exe") in programs:
            return step.words[number + 1 :]
    return ()


def unquoted(word: str) -> str:
    if word.startswith(("@'", '@"')):  # PowerShell's here-string
        return word[2:-2].strip()
    if word.startswith("$'"):
        return word[2:-1].replace("\\n", "\n")
    try:
        return " ".join(shlex.split(word)).replace("\\`", "`")
    except ValueError:  # the command line was cut
        return word.strip("\"'")


def here_documents(command: str) -> list[tuple[str, str]]:
    """For each here-document, the line that opens it and its body."""
    found = []
    command = command.replace("\\\n", " ")
    position = 0
    while opening := _HEREDOC.search(command, position):
        body_start = command.find("\n", opening.end())
        if body_start < 0:
            break
        body_end = command.find(f"\n{opening[1]}", body_start)
        body_end = len(command) if body_end < 0 else body_end
        line_start = command.rfind("\n", 0, opening.start()) + 1
        found.append((command[line_start:body_start], command[body_start:body_end].strip()))
        position = body_end
    return found
