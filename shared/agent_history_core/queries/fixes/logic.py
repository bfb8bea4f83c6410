"""find_fix: when did this error happen before, and what was done about it?"""

import re
from collections.abc import Callable, Iterator
from typing import TypeVar

from agent_history_core.caller import Caller
from agent_history_core.extract import failures
from agent_history_core.index.derive import entity_id
from agent_history_core.index.store.schema import BLOCK_SHIFT, Field, field_of
from agent_history_core.queries.common import excerpts
from agent_history_core.queries.common.asking_turn import asking_blocks
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.question import checked, expression, matches, stems_of
from agent_history_core.queries.common.scope import Scope
from agent_history_core.queries.common.types import Filtered
from agent_history_core.queries.fixes.follow_up import Occurrence, line_with, trace
from agent_history_core.queries.fixes.types import FindFix, FixResult

_TRACED = 16  # beyond the limit; the latest occurrences are traced, to see which were fixed
_T = TypeVar("_T")
_LEAST_SHARE = 0.6  # of the best match, when several errors are pasted
_PATH = re.compile(r"/[\w.-]{3,99}+(?!/)")  # a recurrence in a file of the same name is the likelier one
_EXAMINED = 30
_SEARCHED_FIELDS = (Field.FAILURE, Field.OUTPUT, Field.PROMPT)


def find_fix(history: History, request: FindFix, caller: Caller) -> FixResult:
    text = checked("error", request.error)
    scope = Scope(history.db, Filtered(project=request.project), caller)
    allowed, omitted = scope.blocks(), asking_blocks(history, caller, text)
    lines = _error_lines(text)
    marks = [mark for mark in dict.fromkeys(map(failures.signature, lines)) if failures.is_specific(mark)]
    if not marks:
        return FixResult(notes=["That text does not say what went wrong; paste the line with the error's own message."])
    found: list[Occurrence] = []
    for lookup in (_recorded, _contained):
        found = found or [
            o for o in lookup(history, marks) if o.ref.id not in omitted and (allowed is None or o.ref.id in allowed)
        ]
    best = max((occurrence.weight for occurrence in found), default=0)
    turns: dict[tuple[int, int], Occurrence] = {}
    for occurrence in sorted(found, key=lambda o: (-o.weight, o.ref.seq, o.position)):
        if occurrence.weight >= best * _LEAST_SHARE:
            turns.setdefault((occurrence.ref.file, occurrence.ref.turn), occurrence)
    latest = sorted(turns.values(), key=lambda o: (-o.weight, -o.ref.started, o.ref.sid, o.ref.order))
    fixes = [
        trace(history, occurrence)
        for occurrence in _sessions_first(latest, lambda o: o.ref.sid)[: request.limit + _TRACED]
    ]
    files = {path.rpartition("/")[2] for line in lines for path in _PATH.findall(line.replace("\\", "/"))}
    fixes.sort(key=lambda fix: (not any(name in fix.error for name in files), not fix.rerun_passed))
    fixes = sorted(
        _sessions_first(fixes, lambda fix: fix.session_id)[: request.limit], key=lambda fix: not fix.rerun_passed
    )
    return FixResult(results=fixes, total=len(turns), notes=scope.notes)


def _sessions_first(items: list[_T], session: Callable[[_T], str]) -> list[_T]:
    """One from each session before a second from any, so that one bad afternoon does not fill the page."""
    firsts = {session(item): number for number, item in reversed(list(enumerate(items)))}
    return [item for number, item in sorted(enumerate(items), key=lambda pair: firsts[session(pair[1])] != pair[0])]


def _error_lines(text: str) -> list[str]:
    return failures.error_lines(text, failed=True) or [line for line in text.splitlines() if line.strip()][-3:]


def _recorded(history: History, marks: list[str]) -> list[Occurrence]:
    """The messages that the graph links to these signatures."""
    places: dict[tuple[int, int], dict[str, float]] = {}
    for mark in marks:
        rows = history.db.execute(
            "SELECT block, messages FROM mentions WHERE entity = ?", (entity_id(f"error:{mark}"),)
        ).fetchall()
        for block, bits in rows:
            for position in (position for position in range(bits.bit_length()) if bits >> position & 1):
                places.setdefault((block, position), {})[mark] = len(rows) ** -0.5
    refs = history.refs({block for block, _ in places})
    return [Occurrence(refs[block], position, found) for (block, position), found in places.items()]


def _contained(history: History, marks: list[str]) -> Iterator[Occurrence]:
    """The messages with a line that holds all the words of a signature, for an error pasted in part."""
    for mark in marks[:4]:
        stems = list(dict.fromkeys(stems_of(" ".join(failures.telling_words(mark)))))[:24]
        rows = matches(history.db, " AND ".join(expression([stem]) for stem in stems)) if stems else []
        rows = [row for row in rows if field_of(row) in _SEARCHED_FIELDS]
        refs = history.refs({row >> BLOCK_SHIFT for row in rows})
        rows.sort(
            key=lambda row: (
                field_of(row) != Field.FAILURE,
                -refs[row >> BLOCK_SHIFT].started,
                row % (1 << BLOCK_SHIFT),
            )
        )
        for row in rows[:_EXAMINED]:
            passage = excerpts.passage(history, row)
            if line_with(passage.message, mark):
                yield Occurrence(refs[passage.block], passage.position, {mark: 1.0})
