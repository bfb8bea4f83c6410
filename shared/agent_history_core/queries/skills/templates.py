"""One command for all the uses of a step: what they share stays as typed, and what varies becomes a placeholder."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from agent_history_core.index.projections.commands import CUT_MARK
from agent_history_core.queries.skills.forms import OPERATORS, Words, is_code, typical_form
from agent_history_core.queries.skills.placeholders import Placeholders, Values
from agent_history_core.queries.skills.step_keys import FIGURES, without_figures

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
_BEFORE_THE_PROGRAM = re.compile(r"\w+=|[<&]|sudo$|\$\w+$|=$")
# Redirections, variables and the like, which no placeholder stands for.
_SYNTAX = re.compile(r"[\d&*]?[<>]|(?:[&|;=]{1,2}|sudo|do|done|then|fi|\$\w+)$")
_DIVIDER = re.compile(r"""([/:.=@"']+)""")
_NAMED_VALUE = re.compile(r"(?:-[\w.:-]+|[A-Za-z_][\w.]*)=")
_REVISION = re.compile(r"(?=\d*+[a-f])[0-9a-f]{7,40}|\w[\w/^~-]*+\.{2,3}\w[\w/^~-]*+")
_OPTION = re.compile(r"-[\w-]*")


class Template(NamedTuple):
    """A command with placeholders, and what they stood for in one real use."""

    command: str
    examples: dict[str, str]


def template(uses: dict[int, Words], models: Collection[int], placeholders: Placeholders) -> Template:
    """It has the form of the most typical of the `models`, which are runs. The other uses only show what varies."""
    model, words = typical_form(uses, models)
    return _Filling({**uses, model: words}, model, placeholders).template()


class _Filling:
    """Gives one use its placeholders, and keeps their values."""

    def __init__(self, uses: dict[int, Words], model: int, placeholders: Placeholders) -> None:
        self._uses, self._model, self._placeholders = uses, model, placeholders
        self._counts = Counter(word for use in uses.values() for word in set(use))
        self._examples: dict[str, str] = {}

    def template(self) -> Template:
        use = self._uses[self._model]
        program_at = next((number for number, word in enumerate(use) if not _BEFORE_THE_PROGRAM.match(word)), 0)
        words: list[str] = []
        is_in_a_list = False
        for number, word in enumerate(use):
            is_a_program = number == program_at or use[number - 1] in OPERATORS
            is_usual_code = is_code(use[number - 1], word) and 2 * self._counts[word] >= len(self._uses)
            is_kept = self._counts[word] == len(self._uses) or is_a_program or is_usual_code or _SYNTAX.match(word)
            if word.startswith("<<") and not word.startswith("<<<"):
                words.append("<here-document>")
            elif is_kept and CUT_MARK not in word:
                words.append(word)
            elif not (is_in_a_list and _name_for(word, "") == "path" and not self._in_pieces(word)):
                words.append(self._varying(number))
            is_in_a_list = bool(re.fullmatch(r"<path[ \d]*>", words[-1]))
        return Template(" ".join(words), self._examples)

    def _varying(self, number: int) -> str:
        use = self._uses[self._model]
        word, before = use[number], use[number - 1]
        if CUT_MARK not in word and (shown := self._with_figures_named(word) or self._in_pieces(word)):
            return shown
        if named := _NAMED_VALUE.match(word):
            alike = {run: other for run, use in self._uses.items() for other in use if other.startswith(named[0])}
            values = {run: other[named.end() :] for run, other in {**alike, self._model: word}.items()}
            return named[0] + self._placeholder("value", values)
        if option := _OPTION.match(word):
            return f"{option[0]} <value>" if CUT_MARK in word else word
        return self._placeholder(_name_for(word, before), self._in_its_place(number))

    def _in_its_place(self, number: int) -> Values:
        """In each use, the word after the same word, or else the one with the same number."""
        model = self._uses[self._model]
        places = {
            run: use.index(model[number - 1]) + 1 if use.count(model[number - 1]) == 1 else number
            for run, use in self._uses.items()
        }
        found = {run: self._uses[run][place] for run, place in places.items() if place < len(self._uses[run])}
        found = {run: word for run, word in found.items() if not word.startswith("-")}
        return {**found, self._model: model[number]}

    def _with_figures_named(self, word: str) -> str:
        """As in `shop-<version>.tgz`, if most uses have a word of that form. A figure that never differs stays."""
        form = without_figures(word)
        alike = {run: other for run, use in self._uses.items() for other in use if without_figures(other) == form}
        if 2 * len(alike) <= len(self._uses):
            return ""
        alike[self._model] = shown = word
        for name, pattern in FIGURES.items():
            figures = {run: pattern.findall(other) for run, other in alike.items()}
            for place, match in reversed(list(enumerate(pattern.finditer(shown)))):
                values = {run: found[place] for run, found in figures.items() if place < len(found)}
                is_in_a_placeholder = shown[match.end() :].startswith(">")
                if len(set(values.values())) > 1 and not is_in_a_placeholder:
                    shown = shown[: match.start()] + self._placeholder(name, values) + shown[match.end() :]
            alike = {run: pattern.sub(f"<{name}>", other) for run, other in alike.items()} | {self._model: shown}
        return shown if shown != word else ""

    def _in_pieces(self, word: str) -> str:
        """As in `charts/<name>/values.yaml`, if every use has a word that is built like it and shares a piece."""
        pieces = _DIVIDER.split(word)
        alike = {run: _built_alike(pieces, use) for run, use in self._uses.items()} | {self._model: pieces}
        is_one_of_a_list = len({len(_with_dividers_of(pieces, use)) for use in self._uses.values()}) > 1
        if " " in word or is_one_of_a_list or not all(alike.values()):
            return ""
        values = [{run: other[place] for run, other in alike.items()} for place in range(len(pieces))]
        if not any(len(set(seen.values())) == 1 and seen[self._model][:1].isalpha() for seen in values):
            return ""
        return "".join(
            piece if len(set(seen.values())) == 1 else self._placeholder(_name_for(piece, ""), seen)
            for piece, seen in zip(pieces, values, strict=True)
        )

    def _placeholder(self, name: str, values: Values) -> str:
        whole = {run: value for run, value in values.items() if CUT_MARK not in value}
        placeholder = self._placeholders.name(name, whole)
        if CUT_MARK not in values[self._model]:
            self._examples.setdefault(placeholder, values[self._model])
        return placeholder


def _built_alike(pieces: list[str], use: Words) -> list[str]:
    """The pieces of the word with the same dividers that has most of them in common."""
    return max(_with_dividers_of(pieces, use), key=lambda other: sum(map(str.__eq__, other, pieces)), default=[])


def _with_dividers_of(pieces: list[str], use: Words) -> list[list[str]]:
    return [other for other in map(_DIVIDER.split, use) if other[1::2] == pieces[1::2]]


def _name_for(word: str, before: str) -> str:
    if before in _AFTER_FLAG:
        return _AFTER_FLAG[before]
    if _REVISION.fullmatch(word):
        return "commits" if ".." in word else "commit"
    if re.fullmatch(r"--[a-z-]+", before):
        return before.removeprefix("--")
    return next((name for pattern, name in _SHAPES if pattern.match(word)), "name")
