"""find_fix: when did this error happen before, and what cured it?"""

import re
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from agent_history_core.caller import Caller
from agent_history_core.index.store import provenance
from agent_history_core.queries.common.asking_turn import asking_blocks
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.precedence import Originals, led_by_people
from agent_history_core.queries.common.query_text import checked
from agent_history_core.queries.common.scope import Scope, Visible
from agent_history_core.queries.common.types import Filtered
from agent_history_core.queries.fixes.follow_up import Traced, as_fix, cure_key, trace
from agent_history_core.queries.fixes.occurrences import Finder, Occurrence, error_lines
from agent_history_core.queries.fixes.types import FindFix, FixResult

_TRACED = 40  # turns beyond the limit that are followed, to find cures and to count them
_TRACED_IN_A_TURN = 3
_LEAST_SHARE = 0.6  # of the best match, when several errors are pasted
_FILE_NAME = re.compile(r"/([\w.-]{3,99}+)(?!/)")
_OUTCOMES = ("cured", "changed", "unresolved")  # the most useful first
_Item = TypeVar("_Item")


def find_fix(history: History, request: FindFix, caller: Caller) -> FixResult:
    text = checked("error", request.error)
    scope = Scope(history.snapshot, Filtered(project=request.project), caller)
    lines = error_lines(text)
    if not lines:
        return FixResult(notes=["That text does not say what went wrong; paste the line with the error's own message."])
    visible = Originals(history, Visible(scope.blocks(), asking_blocks(history, caller, text))).visible
    notes, machine_run = list(scope.notes), provenance.machine_run_sessions(history.snapshot)
    finders = [Finder(history, visible)]
    if machine_run:  # a finder reads only the latest matches, which may all be theirs
        finders.append(Finder(history, led_by_people(history, visible)))
    found = _joined(finder.same_error(lines) or finder.containing(lines) for finder in finders)
    if not found and (found := _joined(finder.same_code(lines) for finder in finders)):
        notes.append("These share only the error's code with yours, so they may be about something else.")
    of_people = _by_turn([one for one in found if one.ref.session not in machine_run])
    of_programs = [turn for turn in _by_turn(found) if turn[0].ref.session in machine_run]
    turns = of_people + of_programs
    followed = [
        turn
        for side in (of_people, of_programs)
        for turn in _sessions_first(side, lambda turn: turn[0].ref.sid)[: request.limit + _TRACED]
    ]
    if len(followed) < len(turns):
        notes.append(f"The counts are of {len(followed)} of the {len(turns):,} turns with this error.")
    traced = _without_replays([_best_of(history, turn) for turn in followed])
    groups = _likeliest(_by_cure(history, traced), lines, machine_run)
    total = len(turns) - (len(followed) - len(traced))
    return FixResult(results=[as_fix(history, group) for group in groups[: request.limit]], total=total, notes=notes)


def _joined(findings: Iterable[list[Occurrence]]) -> list[Occurrence]:
    """The first finding, and what the others add to it."""
    found: list[Occurrence] = []
    for finding in findings:
        known = {(one.ref.id, one.position) for one in found}
        found += [one for one in finding if (one.ref.id, one.position) not in known]
    return found


def _by_turn(found: list[Occurrence]) -> list[list[Occurrence]]:
    """Each turn's occurrences that match well enough. The turn with the best comes first, and of equals the latest."""
    best = max((occurrence.weight for occurrence in found), default=0)
    turns: dict[tuple[int, int], list[Occurrence]] = {}
    for occurrence in sorted(found, key=lambda one: (-one.weight, one.ref.seq, one.position)):
        if occurrence.weight >= best * _LEAST_SHARE:
            turns.setdefault((occurrence.ref.file, occurrence.ref.turn), []).append(occurrence)
    return sorted(turns.values(), key=lambda turn: _recency(turn[0]))


def _recency(occurrence: Occurrence) -> tuple[object, ...]:
    return -occurrence.weight, -occurrence.ref.started, occurrence.ref.sid, occurrence.ref.order


def _best_of(history: History, turn: list[Occurrence]) -> Traced:
    """Of a turn's first occurrences and its last, the first that was cured, or else the one that came nearest."""
    tried = []
    for occurrence in turn if len(turn) <= _TRACED_IN_A_TURN else [*turn[: _TRACED_IN_A_TURN - 1], turn[-1]]:
        tried.append(trace(history, occurrence))
        if tried[-1].sequel.outcome == "cured":
            break
    return min(tried, key=lambda traced: _OUTCOMES.index(traced.sequel.outcome))


def _without_replays(traced: list[Traced]) -> list[Traced]:
    """A transcript may hold a call twice, as after a resumption."""
    calls: dict[Hashable, Traced] = {}
    for one in traced:
        calls.setdefault((one.occurrence.ref.sid, one.failure.call, one.failure.time, one.failure.text), one)
    return list(calls.values())


def _by_cure(history: History, traced: list[Traced]) -> list[list[Traced]]:
    groups: dict[Hashable, list[Traced]] = {}
    for one in traced:
        groups.setdefault(cure_key(history, one), []).append(one)
    return list(groups.values())


def _likeliest(groups: list[list[Traced]], lines: list[str], machine_run: set[int]) -> list[list[Traced]]:
    """Cures lead: a person's before a program's, then those in a file of the same name, then the most frequent."""
    files = {name for line in lines for name in _FILE_NAME.findall(line.replace("\\", "/"))}

    def is_in_another_file(traced: Traced) -> bool:
        return not any(name in traced.error for name in files)

    def is_a_programs(traced: Traced) -> bool:
        return traced.occurrence.ref.session in machine_run

    groups = [sorted(group, key=lambda one: (is_a_programs(one), is_in_another_file(one))) for group in groups]
    groups.sort(key=lambda group: (is_in_another_file(group[0]), -len(group)))
    groups = _sessions_first(groups, lambda group: (group[0].occurrence.ref.sid, group[0].sequel.outcome))
    return sorted(groups, key=lambda group: _standing(group[0].sequel.outcome, is_a_programs(group[0])))


def _standing(outcome: str, is_a_programs: bool) -> tuple[bool, bool, int]:
    """Only with a cure does a program's session go before a person's, which has none."""
    return outcome != "cured", is_a_programs, _OUTCOMES.index(outcome)


def _sessions_first(items: list[_Item], session_of: Callable[[_Item], Hashable]) -> list[_Item]:
    """One from each session before a second from any, so that one bad afternoon does not fill the page."""
    firsts: dict[Hashable, _Item] = {}
    further = []
    for item in items:
        if session_of(item) in firsts:
            further.append(item)
        else:
            firsts[session_of(item)] = item
    return [*firsts.values(), *further]
