"""Comparing the words of two steps: which program each really runs, and how its arguments were changed."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from agent_history_core.extract import shell
from agent_history_core.queries.common import command_runs

# Words that only start the real program or task, as in `uv run python -m pytest` or `corepack pnpm exec vitest`.
_LAUNCHERS = shell.word_set(
    """npm pnpm yarn bun npx bunx pnpx corepack node deno tsx uv uvx poetry pipenv python py bash sh zsh bundle
    run exec dlx"""
)
_WORD = re.compile(r"\w+")
_QUOTING = re.compile(r"""["'\\]""")
_RESPELLED = 0.8  # the share of characters that two spellings of one word have in common
_LONGEST_COMPARED = 200
_MOST_PAIRS = 16


class Arguments(NamedTuple):
    """What two steps give to one program, without the quotes."""

    old: list[str]
    new: list[str]

    @property
    def dropped(self) -> list[str]:
        return [word for word in self.old if word not in self.new]

    @property
    def added(self) -> list[str]:
        return [word for word in self.new if word not in self.old]

    @property
    def kept(self) -> list[str]:
        return [word for word in self.old if word in self.new]

    @property
    def only_change_a_value(self) -> bool:
        """Whether all that differs is the value of one option, as with `--port 3000` and `--port 3001`."""
        pairs = enumerate(zip(self.old, self.new, strict=False))
        places = [number for number, (old, new) in pairs if old != new]
        follows_an_option = len(places) == 1 and places[0] > 0 and self.old[places[0] - 1].startswith("-")
        return len(self.old) == len(self.new) and follows_an_option and len(operands(self.dropped)) == 1


def compared(old_step: shell.Step, new_step: shell.Step) -> Arguments | None:
    """None unless both run one program, whatever either wraps around it."""
    old, new = _from_the_program_on(old_step), _from_the_program_on(new_step)
    old_names, new_names = list(map(program, old)), list(map(program, new))
    if old_names[0] in new_names:
        return Arguments(old[1:], new[new_names.index(old_names[0]) + 1 :])
    if new_names[0] in old_names and len(new) > 1:
        return Arguments(old[old_names.index(new_names[0]) + 1 :], new[1:])
    return None


def _from_the_program_on(step: shell.Step) -> list[str]:
    words = command_runs.plain_words(step)
    start = 0
    while start < len(words) - 1 and (program(words[start]) in _LAUNCHERS or words[start].startswith("-")):
        start += 1
    return [program(words[start]), *map(unquoted, words[start + 1 :])]


def program(word: str) -> str:
    """A program's name without its folder, version and extension."""
    name = file_name(word.strip("\"'")).removesuffix(".exe")
    return name.rstrip("0123456789.") or name


def file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def unquoted(word: str) -> str:
    return _QUOTING.sub("", word)


def operands(words: list[str]) -> list[str]:
    """The words that are neither options nor free text."""
    return [word for word in words if not word.startswith("-") and " " not in word]


def free_text(words: list[str]) -> str:
    return " ".join(word for word in words if " " in word)


def respelled(dropped: list[str], added: list[str]) -> list[str]:
    """The dropped words that an added one stands for: a file by another path, or a name with a slip mended."""
    names = set(map(file_name, added))
    candidates = added if len(dropped) * len(added) <= _MOST_PAIRS else []
    return [old for old in dropped if file_name(old) in names or any(is_alike(old, new) for new in candidates)]


def is_alike(old: str, new: str) -> bool:
    if "?" not in old:  # the folders that two files share do not make them alike
        old, new = file_name(old), file_name(new)
    return SequenceMatcher(None, old[:_LONGEST_COMPARED], new[:_LONGEST_COMPARED]).ratio() >= _RESPELLED


def likeness(one: str, other: str) -> float:
    """The share of their words that two texts have in common."""
    words, other_words = set(_WORD.findall(one)), set(_WORD.findall(other))
    return len(words & other_words) / max(1, len(words | other_words))
