"""The calls of one program in a command line, with their subcommand and options."""

import re
import shlex
from functools import lru_cache
from typing import NamedTuple

from agent_history_core.extract import shell
from agent_history_core.sources.events import Kind, Message

_TAKES_VALUE = frozenset({"-C", "-c", "-R", "--repo", "--git-dir", "--work-tree", "--namespace"})
_WRAPPER_WORDS = 5  # how many words may stand before the program, as in `mise exec -- git`
_LONGEST_KEPT = 4000
_REHEARSALS = frozenset({"--dry-run", "--help", "-h"})
_CLUSTER = re.compile(r"-[a-zA-Z]{1,5}\b")
_PLAIN = re.compile(r"""[^\s"'\\]++|"([^"\\]*+)"|'([^'\\]*+)'""")  # without escapes, and quoted whole or not at all


class Call(NamedTuple):
    """One run of a program."""

    subcommand: str
    arguments: tuple[str, ...]  # those after the subcommand, still quoted
    succeeded: bool  # the exit code proves it
    folder: str  # where it was told to run; empty for the session's folder

    def has(self, *options: str) -> bool:
        return any(word.partition("=")[0] in options for word in self.arguments)

    def has_flag(self, letter: str, option: str) -> bool:
        """Its letter may stand in a cluster, as in `-am`."""
        clusters = (found[0] for found in map(_CLUSTER.match, self.arguments) if found)
        return self.has(option) or any(letter in cluster for cluster in clusters)

    def values(self, letter: str, option: str) -> list[str]:
        """The values of an option. Its letter may end a cluster."""
        values = []
        short = re.compile(rf"-[a-zA-Z]{{0,4}}?{letter}(?=$|['\"])")
        for word, following in zip(self.arguments, [*self.arguments[1:], ""], strict=False):
            if word == option or word.startswith(option + "="):
                values.append(unquoted(word[len(option) + 1 :] or following))
            elif found := short.match(word):
                values.append(unquoted(word[found.end() :] or following))
        return values

    def value(self, letter: str, option: str) -> str:
        return next(iter(self.values(letter, option)), "")


def mentions(run: Message, *programs: str) -> bool:
    """A quick test that rules out most commands. Windows takes a program's name in any case."""
    return any(map(run.text.lower().__contains__, programs))


def calls_of(run: Message, *programs: str) -> list[Call]:
    """The calls of the programs, also through a wrapper, in their order."""
    if run.kind is not Kind.COMMAND or not mentions(run, *programs):
        return []
    read = _calls if len(run.text) <= _LONGEST_KEPT else _calls.__wrapped__
    return list(read(run.text, run.folder, run.exit_code == 0, programs))


@lru_cache(maxsize=512)  # each thing that is asked of a command begins with its calls
def _calls(command: str, shell_folder: str, has_succeeded: bool, programs: tuple[str, ...]) -> tuple[Call, ...]:
    calls = []
    for step in shell.steps(command):
        if step.name == "cd" and len(step.words) > 1:
            shell_folder = unquoted(step.target)
        words, folder = _after_program(step, programs), shell_folder
        while words and words[0].startswith("-"):
            if words[0] == "-C" and len(words) > 1:
                folder = unquoted(words[1])
            words = words[2 if words[0] in _TAKES_VALUE else 1 :]
        if words and not _REHEARSALS.intersection(words):
            calls.append(Call(words[0], words[1:], has_succeeded and not step.masked, folder))
    return tuple(calls)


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
    if plain := _PLAIN.fullmatch(word):  # shlex is slow
        return plain[plain.lastindex or 0]
    try:
        return " ".join(shlex.split(word)).replace("\\`", "`")
    except ValueError:  # the command line was cut
        return word.strip("\"'")
