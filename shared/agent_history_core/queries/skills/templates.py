"""One command for all the uses of a step: what they share stays as typed, and what varies becomes a placeholder."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from agent_history_core.index.projections.commands import CUT_MARK
from agent_history_core.queries.skills.step_keys import FIGURES, without_figures

Words = tuple[str, ...]

# A placeholder's name, by what the argument looks like. The first match counts.
_SHAPES = [
    (re.compile(pattern), name)
    for pattern, name in (
        (r"[\"']?\w+://", "url"),
        (r"#?\d+$", "number"),
        (r"[\w./-]+:[\w.-]+$", "name:tag"),
        (r"v?\d+\.\d+", "version"),
        (r"[\"']", "text"),
        (r".*[/.]", "path"),
    )
]
# A placeholder's name, by the word before the argument.
_AFTER_FLAG = {"-m": "message", "-am": "message", "-b": "branch", "origin": "branch", "-t": "tag"}
_BEFORE_THE_PROGRAM = re.compile(r"\w+=|[<&]|sudo$")
_SYNTAX = re.compile(r"[\d&*]?[<>]|&$|sudo$")  # redirections and the like, which no placeholder stands for
_NAMED_VALUE = re.compile(r"(?:-[\w.:-]+|[A-Za-z_][\w.]*)=")
_REVISION = re.compile(r"(?=\d*+[a-f])[0-9a-f]{7,40}|\w[\w/^~-]*+\.{2,3}\w[\w/^~-]*+")
_OPTION = re.compile(r"-[\w-]*")


class Template(NamedTuple):
    """A command with placeholders, and what they stood for in one real use."""

    command: str
    examples: dict[str, str]


def template(uses: Sequence[Words], others: Sequence[Words] = ()) -> Template:
    """It has the form of the most typical use; of equally typical ones, the first. `others` only show what varies."""
    forms = [frozenset(map(without_figures, use)) for use in uses]
    counts = Counter(word for form in forms for word in form)

    def typicality(number: int) -> tuple[int, float]:
        form = forms[number]
        rare_options = sum(word.startswith("-") and 2 * counts[word] <= len(uses) for word in form)
        return -rare_options, round(sum(len(form & other) / len(form | other) for other in forms), 6)

    return _Filling([*uses, *others]).of(uses[max(range(len(uses)), key=typicality)])


class _Filling:
    """Gives one use its placeholders, and keeps their values."""

    def __init__(self, uses: Sequence[Words]) -> None:
        self._uses = uses
        self._counts = Counter(word for use in uses for word in set(use))
        self._forms = Counter(form for use in uses for form in set(map(without_figures, use)))
        self._examples: dict[str, str] = {}

    def of(self, use: Words) -> Template:
        program_at = next((number for number, word in enumerate(use) if not _BEFORE_THE_PROGRAM.match(word)), 0)
        words: list[str] = []
        for number, word in enumerate(use):
            is_kept = self._counts[word] == len(self._uses) or number == program_at or _SYNTAX.match(word)
            shown = word if is_kept and CUT_MARK not in word else self._varying(word, use[number - 1])
            shown = "<here-document>" if word.startswith("<<") and not word.startswith("<<<") else shown
            if shown == word or shown not in words[-1:]:
                words.append(shown)
        return Template(" ".join(words), self._examples)

    def _varying(self, word: str, before: str) -> str:
        has_a_usual_form = CUT_MARK not in word and self._forms[without_figures(word)] > len(self._uses) / 2
        if has_a_usual_form and (shown := self._with_figures_named(word)) != word:
            return shown
        if named := _NAMED_VALUE.match(word):
            return named[0] + self._placeholder("value", word[named.end() :])
        if option := _OPTION.match(word):
            return f"{option[0]} <value>" if CUT_MARK in word else word
        return self._as_address(word) or self._placeholder(_name_for(word, before), word)

    def _with_figures_named(self, word: str) -> str:
        """As in `shop-<version>.tgz`. A figure that is the same in every use stays."""
        alike = [other for use in self._uses for other in use if without_figures(other) == without_figures(word)]
        for name, pattern in FIGURES.items():
            values = [set(place) for place in zip(*map(pattern.findall, alike), strict=False)]
            pieces, figures = pattern.split(word), pattern.findall(word)
            shown = [
                self._placeholder(name, figure) if len(seen) > 1 else figure
                for figure, seen in zip(figures, values, strict=False)
            ]
            if len(shown) == len(figures) and shown != figures:
                word = "".join(piece + figure for piece, figure in zip(pieces, [*shown, ""], strict=True))
                alike = [pattern.sub(f"<{name}>", other) for other in alike]
        return word

    def _as_address(self, word: str) -> str:
        """As in `repos/<name>/issues/<number>`, if every use has a path that begins and ends as this one does."""
        parts = word.split("/")
        if len(parts) < 3 or CUT_MARK in word:
            return ""
        alike = [[other.strip("\"'").split("/") for other in use if _has_ends_of(other, word)] for use in self._uses]
        if not all(alike):
            return ""
        inner = [
            part
            if all(any(other[number : number + 1] == [part] for other in use) for use in alike)
            else self._placeholder(_name_for(part, ""), part)
            for number, part in enumerate(parts[1:-1], 1)
        ]
        return "/".join([parts[0], *inner, parts[-1]])

    def _placeholder(self, name: str, value: str) -> str:
        """Different values get different placeholders, except the files of a list."""
        if CUT_MARK in value:
            return f"<{name}>"
        number, placeholder = 1, f"<{name}>"
        while name != "path" and self._examples.get(placeholder, value) != value:
            number += 1
            placeholder = f"<{name} {number}>"
        self._examples.setdefault(placeholder, value)
        return placeholder


def _has_ends_of(word: str, other: str) -> bool:
    ours, theirs = (text.strip("\"'").partition("?")[0].split("/") for text in (word, other))
    return (ours[0], ours[-1]) == (theirs[0], theirs[-1])


def _name_for(word: str, before: str) -> str:
    if before in _AFTER_FLAG:
        return _AFTER_FLAG[before]
    if _REVISION.fullmatch(word):
        return "commits" if ".." in word else "commit"
    if re.fullmatch(r"--[a-z-]+", before):
        return before.removeprefix("--")
    return next((name for pattern, name in _SHAPES if pattern.match(word)), "name")
