"""One session's entry in the report."""

from collections import Counter
from itertools import takewhile

from agent_history_core.extract import git, paths
from agent_history_core.extract.git.calls import calls_of
from agent_history_core.extract.shell_changes import changing_steps
from agent_history_core.extract.text import one_line
from agent_history_core.index.selection import BlockRef
from agent_history_core.index.store import fingerprints
from agent_history_core.index.store.snapshot import SessionRow
from agent_history_core.queries.common.history import History, session_fields
from agent_history_core.queries.common.memory import PackedMemory
from agent_history_core.queries.common.progress import plans
from agent_history_core.queries.common.progress.commit_state import CommitState, is_outside, is_temporary
from agent_history_core.queries.common.progress.lasting import outlasts_a_rewind
from agent_history_core.queries.recent import other_commits, published, pull_requests
from agent_history_core.queries.recent.setbacks import add_setbacks
from agent_history_core.queries.recent.story import add_story
from agent_history_core.queries.recent.turns import Turn, own_turns
from agent_history_core.queries.recent.types import Work
from agent_history_core.sources.events import Kind, Message

_MOST_FILES = 20
_MOST_COMMITS = 100
_MOST_STEPS = 10
_SUBJECT_CHARS = 120
_ENTRIES = PackedMemory(2 << 20, Work)


def sum_up(history: History, blocks: list[BlockRef]) -> Work:
    """From those of a session's blocks that lie in the period. It is kept until the session changes."""
    snapshot, session = history.snapshot, history.session(blocks[0].session)
    key = hash((session, fingerprints.of_sessions(snapshot, [session.id])[session.id], frozenset(blocks)))
    work = _ENTRIES.recall(fingerprints.of_index(snapshot), key, lambda: _work(history, session, blocks))
    work.continues = session.forked_from if _is_on_record(history, session.forked_from) else ""
    return work


def _work(history: History, session: SessionRow, blocks: list[BlockRef]) -> Work:
    """It depends on no other session."""
    withdrawn = sorted((ref for ref in blocks if history.is_withdrawn(ref)), key=lambda ref: ref.order)
    blocks = [ref for ref in blocks if not history.is_withdrawn(ref)]
    turns = own_turns(history, blocks)
    actions = _actions(history, turns, blocks, session.project)
    if lasting := list(filter(outlasts_a_rewind, history.shown(withdrawn))):
        actions = sorted(lasting + actions, key=lambda message: message.time)
    state = CommitState(actions, session.project)
    files = _files(actions, session.project, state)
    standing = [state.standing.latest_form(commit) for commit in state.commits]
    commits = [_commit_line(commit) for commit in standing]
    is_repository = session.branch or any(run.exit_code == 0 and calls_of(run, "git") for run in actions)
    uncommitted = state.uncommitted if is_repository else []
    steps_left = _steps_left(history, blocks, turns) if blocks else []
    pulls = pull_requests.of_session(actions, session.sid)
    work = Work(
        **session_fields(session),
        goals=[],
        outcome="",
        files=files[:_MOST_FILES],
        files_total=len(files),
        commits=commits[-_MOST_COMMITS:],
        commits_total=len(commits),
        unconfirmed_commits=_unconfirmed_commits(actions, turns),
        pull_requests=[pull for pull in pulls if pull.state != "viewed"],
        viewed=[pull for pull in pulls if pull.state == "viewed"],
        other_commits=[_commit_line(seen) for seen in other_commits.among(actions, standing)],
        issues=published.issues_opened(actions),
        releases=published.releases(actions),
        pushed=state.has_pushed,
        unpushed=state.unpushed,
        uncommitted=uncommitted[:_MOST_FILES],
        uncommitted_total=len(uncommitted),
        unlisted_changes=bool(uncommitted) and _may_change_other_files(actions, blocks),
        steps_left=steps_left[:_MOST_STEPS],
        steps_left_total=len(steps_left),
        failing=[],
        unanswered=[],
    )
    if state.rebased:
        work.open.append("Rebased, and not pushed afterwards in this session: " + ", ".join(state.rebased))
    if turns:
        add_story(work, history, turns)
        add_setbacks(work, turns, actions)
    return work


def _actions(history: History, turns: list[Turn], blocks: list[BlockRef], project: str) -> list[Message]:
    """The session's messages and its subagents' calls, in their order, without edits of scratch files."""
    own = [message for turn in turns for message in turn.messages]
    told = {turn.first.file for turn in turns if turn.first.agent}
    runs = (ref for ref in blocks if ref.agent and ref.file not in told)
    subagents = history.shown(sorted(runs, key=lambda ref: ref.order))
    delegated = [message for message in subagents if message.kind in (Kind.COMMAND, Kind.EDIT, Kind.TOOL)]
    messages = sorted(own + delegated, key=lambda message: message.time) if delegated else own
    return [
        message
        for message in messages
        if message.kind is not Kind.EDIT or not is_temporary(paths.relative(message.path, project))
    ]


def _is_on_record(history: History, session_id: str) -> bool:
    return bool(session_id and history.snapshot.sessions_beginning(session_id))


def _unconfirmed_commits(actions: list[Message], turns: list[Turn]) -> int:
    """Without the session's last command, which the ending tells of."""
    confirmed = {position for position, _ in git.commits_among(actions)}
    ending = turns[-1].messages[-1] if turns else None
    return sum(
        any(call.subcommand == "commit" and not call.has("--amend") for call in calls_of(run, "git"))
        for position, run in enumerate(actions)
        if run.exit_code is None and not run.failed and position not in confirmed and run is not ending
    )


def _commit_line(commit: git.Commit | git.Sighting) -> str:
    return one_line(f"{commit.hash[:7]} {commit.subject}", _SUBJECT_CHARS)


def _files(actions: list[Message], project: str, state: CommitState) -> list[str]:
    """The project's own first, and of those the most edited. Those that the session undid are left out."""
    edits = (message for message in actions if message.kind is Kind.EDIT and not message.failed)
    counts = Counter(paths.relative(edit.path, project) for edit in edits)
    kept = (path for path, _ in counts.most_common() if path not in state.undone and not _is_agents_note(path))
    return sorted(kept, key=lambda path: (is_outside(path), path in state.settled_elsewhere))


def _may_change_other_files(actions: list[Message], blocks: list[BlockRef]) -> bool:
    """Whether, since the last commit, a command rewrote files or a subagent ran whose transcript is missing."""
    lacks_subagents = not any(ref.agent for ref in blocks)
    for message in takewhile(lambda message: not git.commits_made(message), reversed(actions)):
        if lacks_subagents and message.kind is Kind.NOTE and message.call and not message.plan:
            return True
        if message.kind is Kind.COMMAND and not message.failed and changing_steps(message.text):
            return True
    return False


def _is_agents_note(path: str) -> bool:
    """A plan or a memory that an agent keeps in its own home."""
    return is_outside(path) and "/." in path and ("/plans/" in path or "/memory/" in path)


def _steps_left(history: History, blocks: list[BlockRef], turns: list[Turn]) -> list[str]:
    """Of a to-do list that was last changed in the period. One that later work passed by was merely not kept up."""
    plan = plans.latest_plan(history, history.session(blocks[0].session))
    if not plan or plan.ref not in blocks or _was_plan_passed_by(turns):
        return []
    return [one_line(step.text, _SUBJECT_CHARS) for step in plan.left]


def _was_plan_passed_by(turns: list[Turn]) -> bool:
    """Whether a turn that came to its end edited files after the list was last changed."""
    for turn in reversed(turns):
        for message in reversed(turn.messages):
            if message.plan:
                return False
            if message.kind is Kind.EDIT and turn.closing:
                return True
    return False
