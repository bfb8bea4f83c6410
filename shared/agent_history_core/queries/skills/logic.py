"""suggest_skills: work that was asked for again and again, and that is worth writing down."""

from collections.abc import Iterable, Iterator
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
from agent_history_core.queries.skills.types import Skill, SkillsResult, SuggestSkills
from agent_history_core.queries.skills.workflows import Workflow

_MOST_SUGGESTIONS = 100


class _Judged(Struct):
    skill: Skill | None  # none if there is too little to it


_SKILLS = PackedMemory(1 << 19, _Judged)


def suggest_skills(history: History, request: SuggestSkills, caller: Caller) -> SkillsResult:
    scope, era = Scope(history.snapshot, request, caller), fingerprints.of_index(history.snapshot)
    workflows = islice(grouping.find(era, tasks_in(history, era, scope.selection)), _MOST_SUGGESTIONS)
    found = _skills(history, era, workflows)
    if not request.draft:
        return SkillsResult(results=[skill for skill, _ in islice(found, request.limit)], notes=scope.notes)
    for skill, workflow in found:
        if request.draft in (skill.id, skill.slug):
            Suggestion(history, workflow).add_lessons(skill)
            return SkillsResult(results=[skill], draft=draft(skill))
    raise HistoryError(f"no suggestion has the id {request.draft[:80]!r}; give the same filters as when it was listed")


def _skills(history: History, era: Era, workflows: Iterable[Workflow]) -> Iterator[tuple[Skill, Workflow]]:
    """Of two with one id or one slug, the later gets another."""
    taken: set[str] = set()
    for workflow in workflows:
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
