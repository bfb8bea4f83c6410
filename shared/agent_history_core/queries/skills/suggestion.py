"""One workflow, described as a skill."""

from functools import cached_property

from agent_history_core.index.selection import Selection
from agent_history_core.queries.common.history import History, session_fields
from agent_history_core.queries.common.lessons.pitfalls import find_pitfalls
from agent_history_core.queries.common.lessons.rules import standing_rules
from agent_history_core.queries.common.lessons.survey import Survey
from agent_history_core.queries.common.types import Session
from agent_history_core.queries.skills import (
    chains,
    checks,
    corrections,
    outline,
    step_keys,
    troubles,
    wording,
)
from agent_history_core.queries.skills.actions import actions_of, project_name
from agent_history_core.queries.skills.alignment import align
from agent_history_core.queries.skills.runs import Run
from agent_history_core.queries.skills.substance import is_substantial
from agent_history_core.queries.skills.types import Skill, SkillRun, SkillStep
from agent_history_core.queries.skills.workflows import Workflow
from agent_history_core.sources.events import digest

_COMPARED_RUNS = 10
_NAMED = 3  # projects, and commands


def fingerprint_of(workflow: Workflow) -> int:
    """Of all that its suggestion is made from."""
    runs = [tuple(task.fingerprint for task in run.tasks) for run in workflow.runs]
    return hash((*runs, workflow.keys, workflow.terms, workflow.confidence))


def as_id(text: str) -> str:
    return f"{digest(text) % (1 << 32):08x}"


class Suggestion:
    """A workflow with its latest runs aligned, and its name."""

    def __init__(self, history: History, workflow: Workflow) -> None:
        self._history, self._workflow = history, workflow
        self._runs = workflow.runs[:_COMPARED_RUNS]
        self._sessions = [history.session(run.turns[0].session) for run in self._runs]
        self._projects = wording.project_names([session.project for session in self._sessions])
        self._actions = [actions_of(history, run) for run in self._runs]
        self._align()
        self._existing, self._arguments = wording.existing_command(workflow, self._actions)
        self._requests = wording.telling_requests(workflow)
        self._title = wording.title(workflow, self._requests, self._own_keys, self._goal)
        if len(self._projects) == 1 and self._projects[0].lower() not in self._title.lower():
            self._title += f" ({self._projects[0]})"
        first_session = history.session(workflow.runs[-1].turns[0].session)
        self.id = as_id(f"{self._goal}\n{project_name(first_session.project)}")  # which further runs seldom change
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
        agents = sorted({history.session(run.turns[0].session).source for run in workflow.runs})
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

    def add_lessons(self, skill: Skill) -> None:
        """The pitfalls and the rules of its projects that bear on it, which take long to find."""
        projects = Selection(sorted({session.project for session in self._sessions}))
        survey = Survey(self._history)
        pitfalls = [found.pitfall for found in find_pitfalls(survey, projects)]
        skill.pitfalls = troubles.pitfalls_of(self._workflow, self._columns, pitfalls)
        skill.rules = troubles.rules_of(self._workflow, standing_rules(survey, projects))
        _add_edits(skill, corrections.steps_of_rules(skill.rules, skill.outline))


def _add_edits(skill: Skill, edits: list[SkillStep]) -> None:
    """After the last edit, or else before all steps."""
    place = max((number for number, step in enumerate(skill.outline, 1) if step.file), default=0)
    skill.outline[place:place] = edits
    skill.steps[place:place] = map(wording.as_line, edits)
    if skill.check and skill.check > place:
        skill.check += len(edits)


def _as_run(run: Run) -> SkillRun:
    first, last = run.turns[0], run.turns[-1]
    return SkillRun(first.sid, first.number, last.number, run.request)
