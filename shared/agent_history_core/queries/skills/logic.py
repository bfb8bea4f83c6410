"""suggest_skills: workflows that recur often enough to be worth writing down."""

import re
from collections import Counter, defaultdict
from itertools import groupby

from agent_history_core.caller import Caller
from agent_history_core.errors import HistoryError
from agent_history_core.index.projections import commands
from agent_history_core.index.projections.commands import WORD_SEPARATOR, StepRow
from agent_history_core.index.store.snapshot import SessionRow
from agent_history_core.queries.common.history import History, session_fields
from agent_history_core.queries.common.scope import Scope
from agent_history_core.queries.common.types import Session
from agent_history_core.queries.skills import wording, workflows
from agent_history_core.queries.skills.types import Skill, SkillsResult, SuggestSkills
from agent_history_core.queries.skills.workflows import Run, Workflow
from agent_history_core.sources.events import digest

# Housekeeping, and interpreters given an inline script, are steps of no workflow.
_CHORES = re.compile(
    r"rm|cp|mv|mkdir|rmdir|touch|ln|chmod|p?kill|open|cat|echo|printf|tee|g?sed|g?awk|jq|sort|uniq|perl|python|node|bash|sh"
    r"|git (?:diff|log|show|reset|restore|rm|mv|config)|gh auth status|(?:npm|pnpm|yarn) (?:view|whoami|ls|list)"
)
_EVERYDAY = {"git add", "git commit", "git push", "git pull", "git fetch"}  # every agent does these unasked
_ALIKE = 0.5
_EVIDENCE = 10


_Repeats = list[StepRow]  # a step, and the runs of it that follow at once
_Steps = list[_Repeats]  # one transcript's


def suggest_skills(history: History, request: SuggestSkills, caller: Caller) -> SkillsResult:
    scope = Scope(history.snapshot, request, caller)
    steps, families = _steps_by_transcript(history, scope), _families(history)
    runs = [Run(families[run[0][0].session], [repeats[0].name for repeats in run]) for run in steps]
    found = _distinct(workflows.mine(runs))
    if not request.draft:
        return SkillsResult(
            results=[_skill(history, workflow, steps) for workflow in found[: request.limit]], notes=scope.notes
        )
    for workflow in found:
        if request.draft in (_id(workflow), wording.slug(wording.title(workflow.names))):
            skill = _skill(history, workflow, steps)
            return SkillsResult(results=[skill], draft=wording.draft(skill))
    raise HistoryError(f"no suggestion has the id {request.draft[:80]!r}; give the same filters as when it was listed")


def _steps_by_transcript(history: History, scope: Scope) -> list[_Steps]:
    steps = (step for step in commands.in_order(history.snapshot, scope.selection) if not _CHORES.fullmatch(step.name))
    return [
        [list(repeats) for _, repeats in groupby(of_one_transcript, key=lambda step: step.name)]
        for _, of_one_transcript in groupby(steps, key=lambda step: step.file)
    ]


def _families(history: History) -> dict[int, int]:
    """A fork is no further evidence, so it counts as the session that it came from."""
    rows = history.snapshot.lineage()
    parents = {sid: parent for _, sid, parent in rows if parent}
    families = {}
    for key, sid, _ in rows:
        line = [sid]
        while line[-1] in parents and parents[line[-1]] not in line:
            line.append(parents[line[-1]])
        families[key] = digest(line[-1])
    return families


def _distinct(found: list[Workflow]) -> list[Workflow]:
    """Drop what is everyday, and let the stronger of two near-duplicates stand for both."""
    kept: list[tuple[Workflow, set[str]]] = []
    titles = set()
    for workflow in found:
        purposes, title = wording.purposes(workflow.names), wording.title(workflow.names)
        own = {name for name in workflow.names if name not in _EVERYDAY}
        if not own or title in titles or len(own) + len(purposes) < 4:
            continue
        if not any(_are_alike(workflow, own, *other) for other in kept):
            kept.append((workflow, own))
            titles.add(title)
    return [workflow for workflow, _ in kept]


def _are_alike(one: Workflow, own: set[str], other: Workflow, others: set[str]) -> bool:
    """They share half of their own steps, or some of them and most of their sessions."""
    shared = len(own & others) / min(len(own), len(others))
    runs = [{run for run, _ in workflow.matches} for workflow in (one, other)]
    return shared >= _ALIKE or (shared > 0 and len(runs[0] & runs[1]) / min(map(len, runs)) > _ALIKE)


def _id(workflow: Workflow) -> str:
    return f"{digest(chr(10).join(workflow.names)) % (1 << 32):08x}"


def _skill(history: History, workflow: Workflow, steps: list[_Steps]) -> Skill:
    every_use = [[steps[run][place] for place in places] for run, places in sorted(workflow.matches)]
    uses: dict[int, _Steps] = {}  # one for each session, so that a long one does not outvote the rest
    for use in every_use:
        uses.setdefault(_first(use).session, use)
    sessions = sorted(map(history.session, uses), key=lambda session: (-session.updated, session.sid))
    title, agents = wording.title(workflow.names), sorted({session.source for session in sessions})
    return Skill(
        id=_id(workflow),
        slug=wording.slug(title),
        title=title,
        confidence=round(workflow.confidence, 2),
        when_to_use=_when_to_use(history, sessions, [_first(uses[session.id]).block for session in sessions[:6]]),
        why=f"These {len(workflow.names)} steps ran in this order in {workflow.families} independent sessions"
        f" ({' and '.join(agents)}).",
        steps=[_template(each_use) for each_use in zip(*uses.values(), strict=True)],
        failures=_usual_failures(every_use),
        sessions=workflow.families,
        agents=agents,
        evidence=[Session(**session_fields(session)) for session in sessions[:_EVIDENCE]],
    )


def _first(use: _Steps) -> StepRow:
    return use[0][0]


def _template(each_use: tuple[_Repeats, ...]) -> str:
    """One step of the workflow. Where it was repeated, its last run counts."""
    return wording.template([tuple(repeats[-1].command.split(WORD_SEPARATOR)) for repeats in each_use])


def _when_to_use(history: History, sessions: list[SessionRow], blocks: list[int]) -> list[str]:
    """The projects, and the shortest requests that still say something."""
    projects = Counter(session.project.replace("\\", "/").rpartition("/")[2] for session in sessions)
    requests = {history.request(ref, 100) for ref in history.refs(blocks).values()}
    telling = sorted(requests, key=lambda text: (len(text) < 20, len(text), text))
    where = f"In {', '.join(name for name, _ in projects.most_common(3))}"
    return [where, *(f'Requests like "{request}"' for request in telling[:2])]


def _usual_failures(uses: list[_Steps]) -> list[str]:
    sessions: dict[str, set[int]] = defaultdict(set)
    for use in uses:
        for step in (step for repeats in use for step in repeats if step.error):
            sessions[f"{step.name}: {step.error}"].add(step.session)
    return sorted(sessions, key=lambda error: (-len(sessions[error]), error))[:3]
