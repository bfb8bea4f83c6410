"""suggest_skills: workflows that recur often enough to be worth writing down."""

import re
from collections import Counter, defaultdict
from itertools import groupby
from typing import NamedTuple

from agent_history_core.caller import Caller
from agent_history_core.errors import HistoryError
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.scope import BLOCKS, Scope
from agent_history_core.queries.common.types import Session
from agent_history_core.queries.skills import wording, workflows
from agent_history_core.queries.skills.types import Skill, SkillsResult, SuggestSkills
from agent_history_core.queries.skills.workflows import Run, Workflow
from agent_history_core.sources.events import digest

# Housekeeping, and interpreters given an inline script, are steps of no workflow.
_CHORES = re.compile(
    r"rm|cp|mv|mkdir|rmdir|touch|ln|chmod|p?kill|open|cat|echo|printf|sed|awk|jq|perl|python|node|bash|sh"
    r"|git (?:reset|restore|rm|mv|config)|gh auth status|(?:npm|pnpm|yarn) (?:view|whoami|ls|list)"
)
_EVERYDAY = {"git add", "git commit", "git push", "git pull", "git fetch"}  # every agent does these unasked
_ALIKE = 0.5
_EVIDENCE = 10


class _Step(NamedTuple):
    session: int
    file: int
    block: int
    name: str
    command: str
    error: str


def suggest_skills(history: History, request: SuggestSkills, caller: Caller) -> SkillsResult:
    scope = Scope(history.db, request, caller)
    rows = history.db.execute(
        f"SELECT s.id, f.id, b.id, t.name, command, t.error FROM steps t JOIN {BLOCKS}"
        f" WHERE b.id = t.block AND {scope.where} ORDER BY s.sid, f.agent, f.born, f.id, b.seq, position",
        scope.values,
    )
    steps = [
        [list(repeats) for _, repeats in groupby(found, key=lambda step: step.name)]
        for _, found in groupby(
            (_Step._make(row) for row in rows if not _CHORES.fullmatch(row[3])), key=lambda step: step.file
        )
    ]
    families = _families(history)
    found = _distinct(workflows.mine([Run(families[run[0][0].session], [s[0].name for s in run]) for run in steps]))
    if not request.draft:
        return SkillsResult(results=[_skill(history, w, steps) for w in found[: request.limit]], notes=scope.notes)
    for workflow in found:
        if request.draft in (_id(workflow), wording.slug(wording.title(workflow.names))):
            skill = _skill(history, workflow, steps)
            return SkillsResult(results=[skill], draft=wording.draft(skill))
    raise HistoryError(f"no suggestion has the id {request.draft[:80]!r}; give the same filters as when it was listed")


def _families(history: History) -> dict[int, int]:
    """A fork is no further evidence, so it counts as the session that it came from."""
    rows = history.db.execute("SELECT id, sid, forked_from FROM sessions").fetchall()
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


def _skill(history: History, workflow: Workflow, steps: list[list[list[_Step]]]) -> Skill:
    uses: dict[int, list[list[_Step]]] = {}  # one for each session, so that a long one does not outvote the rest
    errors: dict[str, set[int]] = defaultdict(set)
    for run, places in sorted(workflow.matches):
        use = [steps[run][place] for place in places]
        uses.setdefault(use[0][0].session, use)
        for step in (step for repeats in use for step in repeats if step.error):
            errors[f"{step.name}: {step.error}"].add(step.session)
    sessions = sorted(map(history.session, uses), key=lambda session: (-session.updated, session.sid))
    title, agents = wording.title(workflow.names), sorted({session.source for session in sessions})
    projects = Counter(session.project.replace("\\", "/").rpartition("/")[2] for session in sessions)
    refs = history.refs(uses[session.id][0][0].block for session in sessions[:6])
    asked = sorted(
        {history.request(ref, 100) for ref in refs.values()}, key=lambda text: (len(text) < 20, len(text), text)
    )
    return Skill(
        id=_id(workflow),
        slug=wording.slug(title),
        title=title,
        confidence=round(workflow.confidence, 2),
        when_to_use=[
            f"In {', '.join(name for name, _ in projects.most_common(3))}",
            *(f'Requests like "{a}"' for a in asked[:2]),
        ],
        why=f"These {len(workflow.names)} steps ran in this order in {workflow.families} independent sessions"
        f" ({' and '.join(agents)}).",
        steps=[
            wording.template([tuple(use[number][-1].command.split("\x1f")) for use in uses.values()])
            for number in range(len(workflow.names))
        ],
        failures=sorted(errors, key=lambda error: (-len(errors[error]), error))[:3],
        sessions=workflow.families,
        agents=agents,
        evidence=[Session(**session.fields()) for session in sessions[:_EVIDENCE]],
    )
