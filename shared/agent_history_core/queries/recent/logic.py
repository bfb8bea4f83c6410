"""recent_work: what was worked on, how it ended, and what was left open."""

import re
from collections import Counter, defaultdict
from datetime import datetime

from agent_history_core.caller import Caller
from agent_history_core.extract import paths, shell
from agent_history_core.extract.text import gist, one_line
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common import command_runs, projects, times
from agent_history_core.queries.common.history import History, session_fields
from agent_history_core.queries.common.scope import Scope
from agent_history_core.queries.recent.types import ProjectWork, RecentResult, RecentWork, Work
from agent_history_core.sources.events import Kind, Message

_DEFAULT_SPAN = 7 * 86_400_000
_COMMITTED = re.compile(r"^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] (.+)$", re.MULTILINE)
_MESSAGE = re.compile(r"""-\w{0,3}m ["'](?:\$\(cat <<\S+\s+)?([^"\n]+)""")
_GOALS = 5
_FILES = 20


def recent_work(history: History, request: RecentWork, caller: Caller) -> RecentResult:
    snapshot = history.snapshot
    scope = Scope(snapshot, request, caller)
    since = scope.selection.since
    if since is None:  # the last week in which there was any work
        since = max(0, snapshot.latest_time(scope.selection) - _DEFAULT_SPAN)
    sessions: dict[int, list[BlockRef]] = defaultdict(list)
    for ref in snapshot.selected_blocks(scope.selection._replace(since=since)):
        sessions[ref.session].append(ref)
    latest = sorted(sessions.values(), key=lambda refs: (-max(ref.started for ref in refs), refs[0].sid))
    homes, grouped = projects.homes(snapshot), defaultdict(list)
    for refs in latest[: request.limit]:
        work = _work(history, sorted(refs, key=lambda ref: ref.order))
        grouped[homes[work.project]].append(work)
    return RecentResult(
        projects=[ProjectWork(project, found) for project, found in grouped.items()],
        total=len(sessions),
        since=times.iso(since),
        activity=_activity([ref for refs in sessions.values() for ref in refs], caller),
        notes=scope.notes,
    )


def _activity(refs: list[BlockRef], caller: Caller) -> dict[str, int]:
    zone = times.zone_of(caller)
    turns: dict[tuple[int, int], int] = {}
    for ref in sorted(refs, key=lambda ref: ref.seq):
        if ref.started and not ref.agent:
            turns.setdefault((ref.file, ref.turn), ref.started)
    days = Counter(datetime.fromtimestamp(time / 1000, zone).date().isoformat() for time in turns.values())
    return dict(sorted(days.items()))


def _work(history: History, blocks: list[BlockRef]) -> Work:
    session = history.session(blocks[0].session)
    goals: list[str] = []
    files: Counter[str] = Counter()
    commits: list[str] = []
    failing: list[Message] = []
    outcome = unanswered = ""
    for ref in blocks:
        for message in history.shown([ref]):
            if message.kind is Kind.EDIT and not message.failed:
                files[paths.relative(message.path, session.project)] += 1
            elif message.kind is Kind.COMMAND:
                commits += _commits(message)
                if not ref.agent:
                    failing = _still_failing(failing, message)
            elif message.kind is Kind.PROMPT and not ref.agent:
                goals.append(gist(message.text, 160))
                unanswered = "" if message.text.startswith("/") else goals[-1]
            elif message.kind is Kind.ANSWER and not ref.agent:
                outcome, unanswered = message.text, ""
    if not unanswered and outcome.rstrip().endswith("?"):
        unanswered = "The agent asked: " + one_line(outcome.rstrip().rpartition("\n")[2], 200)
    goals = list(dict.fromkeys(goals))
    return Work(
        **session_fields(session),
        goals=([goal for goal in goals if len(goal) > 15] or goals)[:_GOALS],
        outcome=gist(outcome, 300),
        files=[path for path, _ in files.most_common(_FILES)],
        commits=list(dict.fromkeys(commits))[-10:],
        failing=[one_line(run.text, 160) for run in failing[-3:]],
        unanswered=[unanswered] if unanswered else [],
    )


def _commits(run: Message) -> list[str]:
    if "commit" not in run.text or not any(step.name == "git commit" for step in shell.steps(run.text)):
        return []
    if made := _COMMITTED.findall(run.output):
        return [one_line(f"{commit[:7]} {subject}", 120) for commit, subject in made]
    quiet = _MESSAGE.search(run.text, run.text.find("commit")) if run.exit_code == 0 else None
    return [one_line(quiet[1].rstrip("'"), 120)] if quiet else []


def _still_failing(failing: list[Message], run: Message) -> list[Message]:
    """A later run of the same tool replaces an earlier one, since a retry often changes its arguments."""
    names = _tools(run)
    verdict = command_runs.passed(run) if names else None
    if verdict is None:
        return failing
    return [old for old in failing if not _tools(old) & names] + ([] if verdict else [run])


def _tools(run: Message) -> set[str]:
    return {step.name for step in shell.steps(run.text) if not step.looks}
