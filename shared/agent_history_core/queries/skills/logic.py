"""suggest_skills: work that was asked for again and again, and that is worth writing down."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from msgspec import Struct

from agent_history_core.caller import Caller
from agent_history_core.errors import HistoryError
from agent_history_core.index.store import fingerprints
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.memory import Era, PackedMemory
from agent_history_core.queries.common.scope import Scope
from agent_history_core.queries.skills import grouping
from agent_history_core.queries.skills.draft import draft
from agent_history_core.queries.skills.suggestion import Suggestion, as_id, fingerprint_of
from agent_history_core.queries.skills.tasks import tasks_in
from agent_history_core.queries.skills.turns import SelectedSession, selected_sessions
from agent_history_core.queries.skills.types import Skill, SkillsResult, SuggestSkills
from agent_history_core.queries.skills.workflows import Workflow

_MOST_SUGGESTIONS = 100


class _Judged(Struct):
    skill: Skill | None  # none if there is too little to it


class _Listed(Struct):
    limit: int
    skills: list[Skill]


_SKILLS, _LISTS = PackedMemory(1 << 18, _Judged, compressed=True), PackedMemory(1 << 18, _Listed, compressed=True)


def suggest_skills(history: History, request: SuggestSkills, caller: Caller) -> SkillsResult:
    scope, era = Scope(history.snapshot, request, caller), fingerprints.of_index(history.snapshot)
    sessions = selected_sessions(history.snapshot, scope.selection)
    if not request.draft:
        return SkillsResult(results=_best(history, era, sessions, request.limit), notes=scope.notes)
    for skill, workflow in _skills(history, era, sessions):
        if request.draft in (skill.id, skill.slug):
            Suggestion(history, workflow).add_lessons(skill)
            return SkillsResult(results=[skill], draft=draft(skill))
    raise HistoryError(f"no suggestion has the id {request.draft[:80]!r}; give the same filters as when it was listed")


def _best(history: History, era: Era, sessions: list[SelectedSession], limit: int) -> list[Skill]:
    """A list that is too long for one reply is at once asked for again, with a lower limit."""
    key = hash(tuple(sessions))
    listed = _LISTS.get(era, key)
    if listed is None or listed.limit < limit:
        listed = _Listed(limit, [skill for skill, _ in islice(_skills(history, era, sessions), limit)])
        _LISTS.put(era, key, listed)
    return listed.skills[:limit]


def _skills(history: History, era: Era, sessions: list[SelectedSession]) -> Iterator[tuple[Skill, Workflow]]:
    """Of two with one id or one slug, the later gets another."""
    taken: set[str] = set()
    for workflow in islice(grouping.find(era, tasks_in(history, era, sessions)), _MOST_SUGGESTIONS):
        skill = _SKILLS.recall(era, fingerprint_of(workflow), partial(_judged, history, workflow)).skill
        if skill is None:
            continue
        while skill.id in taken:
            skill.id = as_id(skill.id)
        if skill.slug in taken:
            skill.slug = f"{skill.slug[:55].rstrip('-')}-{skill.id}"
        taken |= {skill.id, skill.slug}
        yield skill, workflow


def _judged(history: History, workflow: Workflow) -> _Judged:
    suggestion = Suggestion(history, workflow)
    return _Judged(suggestion.skill() if suggestion.is_substantial else None)
