"""Comparing the words of two steps: which program each really runs, and how its arguments were changed."""

import re
from functools import lru_cache
from typing import NamedTuple

from agent_history_core.extract import paths, shell
from agent_history_core.queries.common import command_runs

# Words that only start the real program or task, as in `uv run python -m pytest` or `corepack pnpm exec vitest`.
_LAUNCHERS = shell.word_set(
    """npm pnpm yarn bun npx bunx pnpx corepack node deno tsx uv uvx poetry pipenv python py bash sh zsh bundle
    run exec dlx"""
)
_WRAPPERS = {"mvnw": "mvn", "gradlew": "gradle"}
_WORD = re.compile(r"\w+")
_QUOTING = re.compile(r"""["'\\]""")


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

    def old_option(self, value: str) -> str:
        """The option that an old word follows, and so may be the value of."""
        return _option_before(self.old, value)

    def new_option(self, value: str) -> str:
        return _option_before(self.new, value)


def _option_before(words: list[str], value: str) -> str:
    before = ["", *words][words.index(value)]
    return before if is_an_option(before) and before != "--" and "=" not in before else ""


def compared(old_step: shell.Step, new_step: shell.Step) -> Arguments | None:
    """None unless both run one program, whatever either wraps around it."""
    (old, old_names), (new, new_names) = _words_and_names(old_step), _words_and_names(new_step)
    if old_names[0] in new_names:
        start = new_names.index(old_names[0])
        only_names_it = start and len(new) == start + 1 and _LAUNCHERS.isdisjoint(new[:start])  # `brew info jq`
        return None if only_names_it else Arguments(old[1:], new[start + 1 :])
    if new_names[0] in old_names and len(new) > 1:
        return Arguments(old[old_names.index(new_names[0]) + 1 :], new[1:])
    return None


@lru_cache(maxsize=256)  # a failed step is compared with every later one
def _words_and_names(step: shell.Step) -> tuple[list[str], list[str]]:
    words = _from_the_program_on(step)
    return words, list(map(program, words))


def _from_the_program_on(step: shell.Step) -> list[str]:
    """The value of a launcher's option is taken for the program, so that `--filter web` and `--filter api` differ."""
    words = command_runs.plain_words(step)
    start = 0
    while start < len(words) - 1 and (program(words[start]) in _LAUNCHERS or is_an_option(words[start])):
        start += 1
    return [program(words[start] if start else step.program), *map(unquoted, words[start + 1 :])]


def program(word: str) -> str:
    """A program's name without its folder, version and extension."""
    name = paths.file_name(word.strip("\"'"))
    return _WRAPPERS.get(name) or name.rstrip("0123456789.") or name


def unquoted(word: str) -> str:
    return _QUOTING.sub("", word)


def is_an_option(word: str) -> bool:
    return word.startswith("-")


def is_same_path(one: str, other: str) -> bool:
    """Whether two words name one file from different folders, as `web/a.ts` and `/work/shop/web/a.ts` do."""
    shorter, longer = sorted((f"/{word.lstrip('./')}" for word in (one, other)), key=len)
    return shorter != "/" and longer.endswith(shorter)


def words_in(text: str) -> set[str]:
    return set(_WORD.findall(text))


def likeness(one: str, other: str) -> float:
    """The share of their words that two texts have in common."""
    words, other_words = words_in(one), words_in(other)
    return len(words & other_words) / max(1, len(words | other_words))
