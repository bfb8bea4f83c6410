"""find_fix: when did this error happen before, and what was done about it?"""

import re
from collections.abc import Callable, Iterator
from typing import TypeVar

from agent_history_core.caller import Caller
from agent_history_core.extract import failures
from agent_history_core.index.blocks import positions_in
from agent_history_core.index.passages import BLOCK_SHIFT, SLOT_MASK, Field, field_of
from agent_history_core.index.projections import entities
from agent_history_core.index.projections import text as text_index
from agent_history_core.queries.common import excerpts
from agent_history_core.queries.common.asking_turn import asking_blocks
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.question import checked, stems_of
from agent_history_core.queries.common.scope import Scope, Visible
from agent_history_core.queries.common.types import Filtered
from agent_history_core.queries.fixes.follow_up import Occurrence, line_with, trace
from agent_history_core.queries.fixes.types import FindFix, Fix, FixResult

_TRACED = 16  # beyond the limit; the latest occurrences are traced, to see which were fixed
_LEAST_SHARE = 0.6  # of the best match, when several errors are pasted
_FILE_NAME = re.compile(r"/([\w.-]{3,99}+)(?!/)")
_EXAMINED = 30
_SEARCHED_FIELDS = (Field.FAILURE, Field.OUTPUT, Field.PROMPT)
_Item = TypeVar("_Item")


def find_fix(history: History, request: FindFix, caller: Caller) -> FixResult:
    text = checked("error", request.error)
    scope = Scope(history.snapshot, Filtered(project=request.project), caller)
    visible = Visible(scope.blocks(), asking_blocks(history, caller, text))
    lines = _error_lines(text)
    signatures = [found for found in dict.fromkeys(map(failures.signature, lines)) if failures.is_specific(found)]
    if not signatures:
        return FixResult(notes=["That text does not say what went wrong; paste the line with the error's own message."])
    found = [occurrence for occurrence in _recorded(history, signatures) if occurrence.ref.id in visible]
    found = found or [occurrence for occurrence in _contained(history, signatures) if occurrence.ref.id in visible]
    turns = _one_for_each_turn(found)
    traced = _sessions_first(turns, lambda occurrence: occurrence.ref.sid)[: request.limit + _TRACED]
    fixes = _likeliest([trace(history, occurrence) for occurrence in traced], lines, request.limit)
    return FixResult(results=fixes, total=len(turns), notes=scope.notes)


def _one_for_each_turn(found: list[Occurrence]) -> list[Occurrence]:
    """Each turn's best occurrence, if that is good enough; the best first, and of equals the latest."""
    best = max((occurrence.weight for occurrence in found), default=0)
    turns: dict[tuple[int, int], Occurrence] = {}
    for occurrence in sorted(found, key=lambda one: (-one.weight, one.ref.seq, one.position)):
        if occurrence.weight >= best * _LEAST_SHARE:
            turns.setdefault((occurrence.ref.file, occurrence.ref.turn), occurrence)
    return sorted(turns.values(), key=lambda one: (-one.weight, -one.ref.started, one.ref.sid, one.ref.order))


def _likeliest(fixes: list[Fix], error_lines: list[str], limit: int) -> list[Fix]:
    """A recurrence in a file of the same name is chosen first. Of those chosen, the ones that passed lead."""
    files = {name for line in error_lines for name in _FILE_NAME.findall(line.replace("\\", "/"))}
    fixes = sorted(fixes, key=lambda fix: (not any(name in fix.error for name in files), not fix.rerun_passed))
    return sorted(_sessions_first(fixes, lambda fix: fix.session_id)[:limit], key=lambda fix: not fix.rerun_passed)


def _sessions_first(items: list[_Item], session_of: Callable[[_Item], str]) -> list[_Item]:
    """One from each session before a second from any, so that one bad afternoon does not fill the page."""
    firsts: dict[str, _Item] = {}
    further = []
    for item in items:
        if session_of(item) in firsts:
            further.append(item)
        else:
            firsts[session_of(item)] = item
    return [*firsts.values(), *further]


def _error_lines(text: str) -> list[str]:
    return failures.error_lines(text, failed=True) or [line for line in text.splitlines() if line.strip()][-3:]


def _recorded(history: History, signatures: list[str]) -> list[Occurrence]:
    """The messages that the graph links to these signatures. A rarer signature weighs more."""
    places: dict[tuple[int, int], dict[str, float]] = {}
    for signature in signatures:
        masks = entities.messages_mentioning(history.snapshot, f"error:{signature}")
        for block, mask in masks.items():
            for position in positions_in(mask):
                places.setdefault((block, position), {})[signature] = len(masks) ** -0.5
    refs = history.refs({block for block, _ in places})
    return [Occurrence(refs[block], position, weights) for (block, position), weights in places.items()]


def _contained(history: History, signatures: list[str]) -> Iterator[Occurrence]:
    """The messages with a line that holds all the words of a signature, for an error pasted in part."""
    for signature in signatures[:4]:
        stems = list(dict.fromkeys(stems_of(" ".join(failures.telling_words(signature)))))[:24]
        rows = text_index.passages_with_all(history.snapshot, stems) if stems else []
        rows = [row for row in rows if field_of(row) in _SEARCHED_FIELDS]
        refs = history.refs({row >> BLOCK_SHIFT for row in rows})
        rows.sort(key=lambda row: (field_of(row) != Field.FAILURE, -refs[row >> BLOCK_SHIFT].started, row & SLOT_MASK))
        for row in rows[:_EXAMINED]:
            passage = excerpts.passage(history, row)
            if line_with(passage.message, signature):
                yield Occurrence(refs[passage.block], passage.position, {signature: 1.0})
