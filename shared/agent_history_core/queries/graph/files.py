"""The files of a subject. Its turns vote for those that they used; `benchmark_replay.py` measures how well."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.query_text import stems_of
from agent_history_core.queries.common.ranking import rounded
from agent_history_core.queries.common.scope import Visible
from agent_history_core.queries.graph import file_uses
from agent_history_core.queries.graph.file_uses import Uses
from agent_history_core.queries.graph.project_files import File
from agent_history_core.queries.graph.shares import Spot
from agent_history_core.queries.graph.subject import Stretch, Subject
from agent_history_core.queries.graph.topic_files import for_a_topic
from agent_history_core.queries.graph.types import SubjectFile

_NEAR_THE_BEST = 0.35  # a task's file with less of the best one's weight is a guess
_TURN_POWER, _USE_POWER = 0.7, 0.3
# What a file's weight gains, as multiples of itself.
_FOR_ITS_NAME = 6
_FOR_BEING_FRESH = 3
_HALF_LIFE = 7 * 86_400_000  # of freshness, in milliseconds
_AUXILIARY, _NEVER_CHANGED = 0.4, 0.1
_SPELLED_OUT = 1.5  # times the best weight of any file, for one that was changed
_TEST_WORDS = frozenset({"test", "spec"})


class FoundFile(NamedTuple):
    """A file of the subject, with its uses in the subject's sessions."""

    file: File
    uses: Uses
    weight: float


def subject_files(history: History, subject: Subject, voters: list[Stretch], visible: Visible) -> list[FoundFile]:
    """The closest first."""
    found = _voted_for(history, subject, voters, visible)
    best = max((voted.weight for voted in found.values()), default=1)
    spelled = file_uses.spelled_out(history, subject.question, visible)
    namesakes = Counter(file.name for file in spelled)
    for file, uses in spelled.items():
        votes = found[file].weight if file in found else 0
        if votes or namesakes[file.name] == 1 or _has_its_folder(file, subject.question.text):
            found[file] = FoundFile(file, uses, votes + best * (_SPELLED_OUT if uses.edits else 1))
    ranked = sorted(found.values(), key=lambda voted: (-rounded(voted.weight), voted.file))
    least = _NEAR_THE_BEST if subject.is_a_task else 0
    by_path: dict[str, FoundFile] = {}  # each clone of a repository would name a file again
    for voted in ranked:
        is_astray = subject.is_a_task and voted.file.project != ranked[0].file.project and voted.file not in spelled
        if voted.weight >= least * ranked[0].weight and not is_astray and not _abbreviates(voted, found):
            by_path.setdefault(voted.file.path, voted)
    return list(by_path.values())


def described(history: History, subject: Subject, found: FoundFile) -> SubjectFile:
    """Its place is its last edit, or else its last mention, in the best of the subject's turns that has one."""
    times = {Spot(edit.ref, edit.position): edit.time for edit in found.uses.edits}
    spots = set(times) or found.uses.spots
    stretches = [*subject.core, *subject.stretches]
    closest = next((inside for stretch in stretches if (inside := stretch.among(spots))), spots)
    last = max(closest, key=lambda spot: (spot.ref.order, spot.ref.sid, spot.position))
    return SubjectFile(
        **history.place(last.ref, times.get(last, 0)),
        path=found.file.path,
        edits=len(found.uses.edits),
        sessions=len({spot.ref.session for spot in spots}),
    )


def _voted_for(history: History, subject: Subject, voters: list[Stretch], visible: Visible) -> dict[File, FoundFile]:
    found = {}
    blocks = [ref for stretch in voters for ref in stretch.blocks]
    if subject.is_a_task:
        blocks += file_uses.blocks_near(history, voters, visible)
    used = file_uses.in_blocks(history, blocks)
    for file, uses in (_for_a_task(used) if subject.is_a_task else for_a_topic(history, subject, used)).items():
        weight = _votes(subject, voters, uses) * (1 + _FOR_ITS_NAME * _name_share(file, subject.stems))
        if not uses.edits:
            weight *= _NEVER_CHANGED
        if file.is_auxiliary and not subject.is_a_task:
            weight *= _AUXILIARY
        found[file] = FoundFile(file, uses, weight)
    return found


def _for_a_task(used: dict[File, Uses]) -> dict[File, Uses]:
    return {file: uses for file, uses in used.items() if uses.edits and not file.is_outside}


def _votes(subject: Subject, voters: list[Stretch], uses: Uses) -> float:
    """Of the sessions and the turns that used a file. It gains by much use, recent use, and use beside the query."""
    sessions = {spot.ref.session for spot in uses.spots}
    session_weights = {stretch.ref.session: stretch.weight for stretch in reversed(voters)}
    inside = [(stretch, stretch.among(uses.spots)) for stretch in voters if stretch.ref.session in sessions]
    by_sessions = 1 + sum(session_weights[session] for session in sessions)
    by_turns = 1 + sum(stretch.weight for stretch, spots in inside if spots)
    own_share = max((subject.shares.at(spot) for _, spots in inside for spot in spots), default=0)
    age = max(stretch.ref.started for stretch in voters) - max(spot.ref.started for spot in uses.spots)
    freshness = 0.5 ** (max(0, age) / _HALF_LIFE)
    weight = by_sessions * by_turns**_TURN_POWER * len(uses.spots) ** _USE_POWER
    return float(weight * (1 + own_share) * (1 + _FOR_BEING_FRESH * freshness))


def _name_share(file: File, stems: set[str]) -> float:
    """How many of the words in a file's name the query has, as a share."""
    words = set(stems_of(file.name.rpartition(".")[0] or file.name)) - _TEST_WORDS
    return len(words & stems) / max(1, len(words))


def _abbreviates(found: FoundFile, others: Iterable[File]) -> bool:
    """Prose and commands name a file by the end of its path."""
    return not found.uses.edits and any(other.path.endswith("/" + found.file.path) for other in others)


def _has_its_folder(file: File, text: str) -> bool:
    """A bare name such as `README.md` could be any project's."""
    return "/" in file.path and "/".join(file.path.split("/")[-2:]) in text
