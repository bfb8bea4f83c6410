"""Finding where an error was seen: by its signature, by its code, or by a part of its words."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from agent_history_core.extract import causes, entities, failures, shell, shell_errors
from agent_history_core.index.blocks import positions_in
from agent_history_core.index.passages import BLOCK_SHIFT, SLOT_MASK, Field, field_of
from agent_history_core.index.projections import entities as entity_index
from agent_history_core.index.projections import text as text_index
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common import command_runs, excerpts
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.query_text import stems_of
from agent_history_core.queries.common.scope import Visible
from agent_history_core.sources.events import Kind, Message

_EXAMINED = 60  # the most passages that are read for one line
_LINES_SOUGHT = 4
_MOST_STEMS = 24
_LINES_EXAMINED = 20
_SHORTEST_LONE_WORD = 9
_VERDICT_WORTH = 0.2  # a test fails for many reasons, so its name says less than the error below it
_SEARCHED_FIELDS = (Field.FAILURE, Field.OUTPUT, Field.PROMPT)


class Occurrence(NamedTuple):
    """A message that shows the error."""

    ref: BlockRef
    position: int
    signature: str  # that of the message's own line
    weight: float  # a rarer error weighs more, and so do several of those that were pasted


def error_lines(text: str) -> list[str]:
    """The lines of a pasted text to look for."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    coded = [line for line in lines if failures.error_codes(line)]
    found = failures.error_lines(text, failed=True) or coded[:_LINES_SOUGHT] or lines[-3:]
    return [line for line in found if failures.is_specific(failures.signature(line)) or _is_a_path(line)]


def _is_a_path(line: str) -> bool:
    return failures.signature(line) == "<path>"


class Finder:
    """Looks for the occurrences that a request may see."""

    def __init__(self, history: History, visible: Visible) -> None:
        self._history, self._visible = history, visible

    def same_error(self, lines: list[str]) -> list[Occurrence]:
        """With the same signature, or in another language: with the same code and the same quoted names."""
        found = self._recorded(lines)
        weight = max((occurrence.weight for occurrence in found), default=1.0)
        known = {(occurrence.ref.id, occurrence.position) for occurrence in found}
        for line in lines[:_LINES_SOUGHT]:
            codes, names = failures.error_codes(line), failures.quoted_names(line)
            if codes and names:
                translated = self._holding(f"{codes[0]} {names[0]}", partial(_has_code, codes[0], names), weight)
                found += [one for one in translated if (one.ref.id, one.position) not in known]
        return found

    def containing(self, lines: list[str]) -> list[Occurrence]:
        """With a line that holds all the words of an error that was pasted in part."""
        found: list[Occurrence] = []
        for line in lines[:_LINES_SOUGHT]:
            words = failures.telling_words(failures.signature(line))
            if common := shell_errors.common_wording(line):
                found += self._holding(common.rpartition(": ")[2], partial(_begins_like, common))
            elif len(words) > 2 or (words and "not" not in words):  # little is left of `command not found`
                found += self._holding(" ".join(words), partial(_has_words, set(words)))
            else:
                found += self._holding(line, partial(_has_text, line))
        return found

    def same_code(self, lines: list[str]) -> list[Occurrence]:
        codes = failures.error_codes("\n".join(lines))[:_LINES_SOUGHT]
        return [found for code in codes for found in self._holding(code, partial(_has_code, code, []))]

    def _recorded(self, lines: list[str]) -> list[Occurrence]:
        """The messages that the graph links to the lines' signatures."""
        places: dict[tuple[int, int], dict[str, float]] = {}
        for line in lines:
            signature, worth = failures.signature(line), _VERDICT_WORTH if causes.is_a_verdict(line) else 1
            masks = entity_index.messages_mentioning(self._history.snapshot, f"error:{signature}")
            for block, mask in masks.items():
                for position in positions_in(mask) if block in self._visible else ():
                    places.setdefault((block, position), {})[signature] = worth * len(masks) ** -0.5
        refs = self._history.refs({block for block, _ in places})
        return [
            Occurrence(refs[block], position, max(weights, key=weights.__getitem__), round(sum(weights.values()), 6))
            for (block, position), weights in places.items()
        ]

    def _holding(self, words: str, fits: Callable[[str], bool], weight: float = 1.0) -> Iterator[Occurrence]:
        """Of the latest passages with all of some words, those in which an error's line fits."""
        stems = list(dict.fromkeys(stems_of(words)))[:_MOST_STEMS]
        rows = text_index.passages_with_all(self._history.snapshot, stems) if stems else []
        rows = [row for row in rows if field_of(row) in _SEARCHED_FIELDS and row >> BLOCK_SHIFT in self._visible]
        refs = self._history.refs({row >> BLOCK_SHIFT for row in rows})
        rows.sort(key=lambda row: (field_of(row) != Field.FAILURE, -refs[row >> BLOCK_SHIFT].started, row & SLOT_MASK))
        for row in rows[:_EXAMINED]:
            passage = excerpts.passage(self._history, row)
            if line := next(filter(fits, reported_lines(passage.message, words)), ""):
                yield Occurrence(refs[passage.block], passage.position, failures.signature(line), weight)


def reported_lines(message: Message, words: str) -> list[str]:
    """A message's error lines. Where a run did not pass, any line with the longest of some words may be one too."""
    lines = entities.errors(message)
    sought = words.lower().split()
    longest = max(sought, key=len, default="")
    is_telling = len(sought) > 1 or len(longest) >= _SHORTEST_LONE_WORD or bool(failures.error_codes(words))
    if message.kind is Kind.PROMPT and failures.error_codes(words):
        text = message.text
    elif is_telling and _may_have_failed(message):
        text = message.output
    else:
        return lines
    further = [line.strip() for line in text.split("\n") if longest in line.lower()]
    return lines + [line for line in further[:_LINES_EXAMINED] if message.failed or failures.may_report(line)]


def _may_have_failed(message: Message) -> bool:
    if message.kind is Kind.COMMAND and not message.failed:
        return not shell.only_looks(message.text) and not command_runs.passed(message)
    return message.failed and message.kind in (Kind.COMMAND, Kind.TOOL)


def _has_code(code: str, names: list[str], line: str) -> bool:
    return code in failures.error_codes(line) and failures.quoted_names(line)[: len(names[:1])] == names[:1]


def _has_words(words: set[str], line: str) -> bool:
    return words <= set(failures.telling_words(line))


def _has_text(text: str, line: str) -> bool:
    return text.lower() in line.lower()


def _begins_like(common: str, line: str) -> bool:
    """A program's name must be the same, but a path or a pattern may have been pasted in part."""
    wording = shell_errors.common_wording(line)
    return wording == common or (common.endswith("/") and wording.startswith(common))
