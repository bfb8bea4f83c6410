"""suggest_skills: work that was asked for again and again, and that is worth writing down."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from agent_history_core.caller import Caller
from agent_history_core.errors import HistoryError
from agent_history_core.index.selection import Selection
from agent_history_core.queries.common.history import History, session_fields
from agent_history_core.queries.common.lessons.encounters import Encounters
from agent_history_core.queries.common.lessons.pitfalls import find_pitfalls, with_evidence
from agent_history_core.queries.common.lessons.rules import standing_rules
from agent_history_core.queries.common.project_roots import ProjectRoots
from agent_history_core.queries.common.scope import Scope
from agent_history_core.queries.common.types import Session
from agent_history_core.queries.skills import (
    chains,
    checks,
    corrections,
    grouping,
    outline,
    step_keys,
    troubles,
    wording,
)
from agent_history_core.queries.skills.actions import actions_of, project_name
from agent_history_core.queries.skills.alignment import align
from agent_history_core.queries.skills.draft import draft
from agent_history_core.queries.skills.runs import Run
from agent_history_core.queries.skills.substance import is_substantial
from agent_history_core.queries.skills.tasks import tasks_in
from agent_history_core.queries.skills.types import Skill, SkillRun, SkillsResult, SkillStep, SuggestSkills
from agent_history_core.queries.skills.workflows import Workflow
from agent_history_core.sources.events import digest

_COMPARED_RUNS = 10
_MOST_SUGGESTIONS = 100
_NAMED = 3  # projects, and commands


def suggest_skills(history: History, request: SuggestSkills, caller: Caller) -> SkillsResult:
    scope = Scope(history.snapshot, request, caller)
    found = _suggestions(history, grouping.find(tasks_in(history, scope.selection))[:_MOST_SUGGESTIONS])
    if not request.draft:
        return SkillsResult(results=[one.skill() for one in islice(found, request.limit)], notes=scope.notes)
    for suggestion in found:
        if request.draft in (suggestion.id, suggestion.slug):
            skill = suggestion.skill_with_lessons()
            return SkillsResult(results=[skill], draft=draft(skill))
    raise HistoryError(f"no suggestion has the id {request.draft[:80]!r}; give the same filters as when it was listed")


def _suggestions(history: History, found: list[Workflow]) -> Iterator["_Suggestion"]:
    """Of two with one id or one slug, the later gets another."""
    taken: set[str] = set()
    for workflow in found:
        suggestion = _Suggestion(history, workflow)
        if not suggestion.is_substantial:
            continue
        while suggestion.id in taken:
            suggestion.id = _as_id(suggestion.id)
        if suggestion.slug in taken:
            suggestion.slug = f"{suggestion.slug[:55].rstrip('-')}-{suggestion.id}"
        taken |= {suggestion.id, suggestion.slug}
        yield suggestion


def _as_id(text: str) -> str:
    return f"{digest(text) % (1 << 32):08x}"


class _Suggestion:
    """A workflow with its latest runs aligned, and its name."""

    def __init__(self, history: History, workflow: Workflow) -> None:
        self._history, self._workflow = history, workflow
        self._runs = workflow.runs[:_COMPARED_RUNS]
        self._sessions = [history.session(run.turns[0].ref.session) for run in self._runs]
        self._projects = wording.project_names([session.project for session in self._sessions])
        self._actions = [actions_of(history, run) for run in self._runs]
        self._align()
        self._existing, self._arguments = wording.existing_command(workflow, self._actions)
        self._requests = wording.telling_requests(workflow)
        self._title = wording.title(workflow, self._requests, self._own_keys, self._goal)
        if len(self._projects) == 1 and self._projects[0].lower() not in self._title.lower():
            self._title += f" ({self._projects[0]})"
        first_session = history.session(workflow.runs[-1].turns[0].ref.session)
        self.id = _as_id(f"{self._goal}\n{project_name(first_session.project)}")  # which further runs seldom change
        self.slug = wording.slug(self._title if self._title.isascii() else f"{self._title} {self._goal}") or self.id
        if f"/{self.slug}" == self._existing:  # a skill of that name would take the command's place
            self.slug = f"{self.slug[:55]}-steps"

    def _align(self) -> None:
        runs = self._actions
        asked_for = corrections.files_asked_for(runs)
        aligned = align(runs, asked_for)
        self._given_up = [column for column in aligned if not outline.ever_worked(runs, column)]
        self._columns, included = chains.folded(runs, [column for column in aligned if column not in self._given_up])
        self._steps = outline.outline(runs, self._columns)
        for column, step in zip(self._columns, self._steps, strict=True):
            step.asked_for, step.includes = asked_for.get(column.key, ""), included.get(column.key, [])
        self.is_substantial = is_substantial(runs, self._columns, self._steps)

    @cached_property
    def _own_keys(self) -> list[str]:
        """The steps that set it apart, in their order."""
        in_order = dict.fromkeys(column.key for column in self._columns)
        keys = [key for key in in_order if key in self._workflow.keys and step_keys.is_telling(key)]
        keys = keys or sorted(self._workflow.keys)
        return list(filter(step_keys.is_distinctive, keys)) or list(filter(step_keys.is_edit, keys))

    @property
    def _goal(self) -> str:
        """The last step that brings something about."""
        return ([key for key in self._own_keys if not step_keys.only_inspects(key)] or self._own_keys)[-1]

    def skill(self) -> Skill:
        history, workflow = self._history, self._workflow
        steps = list(self._steps)
        setbacks = troubles.failures_in(history, self._actions, self._columns, self._given_up)
        requests = wording.triggers(self._requests, self._own_keys)
        existing = f" Most runs began with {self._existing}, so compare the draft with that command."
        agents = sorted({history.session(run.turns[0].ref.session).source for run in workflow.runs})
        commands = [key for key in self._own_keys if not step_keys.is_edit(key) and not step_keys.is_call(key)]
        where = [f"In {', '.join(self._projects[:_NAMED])}"] if self._projects else []
        return Skill(
            id=self.id,
            slug=self.slug,
            title=self._title,
            confidence=round(workflow.confidence, 2),
            when_to_use=[*where, *(f'Requests like "{request}"' for request in requests)],
            why=f"This was done in {len(workflow.runs)} independent sessions ({' and '.join(agents)}),"
            f" and takes {sum(not step.optional for step in steps)} steps.{existing if self._existing else ''}",
            steps=list(map(wording.as_line, steps)),
            failures=[f"{setback.step}: {setback.error}" for setback in setbacks],
            sessions=len(workflow.runs),
            agents=agents,
            evidence=[Session(**session_fields(session)) for session in self._sessions],
            description=wording.description(self._title, requests, commands[-_NAMED:], self._existing),
            outline=steps,
            check=checks.success_check(self._actions, self._columns, steps),
            setbacks=setbacks,
            existing_command=self._existing,
            arguments=self._arguments,
            runs=list(map(_as_run, self._runs)),
        )

    def skill_with_lessons(self) -> Skill:
        """With the pitfalls and the rules of its projects that bear on it, which take long to find."""
        skill, projects = self.skill(), Selection(sorted({session.project for session in self._sessions}))
        history, roots = self._history, ProjectRoots(self._history.snapshot)
        pitfalls = [with_evidence(history, found) for found in find_pitfalls(Encounters(history, roots), projects)]
        skill.pitfalls = troubles.pitfalls_of(self._workflow, self._columns, pitfalls)
        skill.rules = troubles.rules_of(self._workflow, standing_rules(history, roots, projects))
        _add_edits(skill, corrections.steps_of_rules(skill.rules, skill.outline))
        return skill


def _add_edits(skill: Skill, edits: list[SkillStep]) -> None:
    """After the last edit, or else before all steps."""
    place = max((number for number, step in enumerate(skill.outline, 1) if step.file), default=0)
    skill.outline[place:place] = edits
    skill.steps[place:place] = map(wording.as_line, edits)
    if skill.check and skill.check > place:
        skill.check += len(edits)


def _as_run(run: Run) -> SkillRun:
    first, last = run.turns[0].ref, run.turns[-1].ref
    return SkillRun(first.sid, first.session_turn, last.session_turn, run.request)
