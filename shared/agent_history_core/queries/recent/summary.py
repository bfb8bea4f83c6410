"""One session's entry in the report."""

from collections import Counter
from itertools import takewhile

from agent_history_core.extract import git, paths, shell
from agent_history_core.extract.git.calls import calls_of
from agent_history_core.extract.text import gist, one_line
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common.history import History, session_fields
from agent_history_core.queries.common.progress import plans
from agent_history_core.queries.common.progress.commit_state import CommitState, is_outside, is_temporary
from agent_history_core.queries.recent import goals, other_commits, published, pull_requests, quotations
from agent_history_core.queries.recent.setbacks import add_setbacks
from agent_history_core.queries.recent.turns import Turn, own_turns
from agent_history_core.queries.recent.types import Work
from agent_history_core.sources.events import Kind, Message

_MOST_FILES = 20
_MOST_COMMITS = 100
_MOST_STEPS = 10
_LINE_CHARS = 160
_SUBJECT_CHARS = 120
_OUTCOME_CHARS = 520
_EARLIER_CHARS = 300
_REPORT_CHARS = 800  # an answer this long, without edits, is a review or a finding


def sum_up(history: History, blocks: list[BlockRef]) -> Work:
    """From those of a session's blocks that lie in the period."""
    session = history.session(blocks[0].session)
    turns = list(own_turns(history, blocks))
    actions = _actions(history, turns, blocks, session.project)
    state = CommitState(actions, session.project)
    requested = goals.requested(history, turns)
    files = _files(actions, session.project, state)
    standing = [state.standing.latest_form(commit) for commit in state.commits]
    commits = [_commit_line(commit) for commit in standing]
    is_repository = session.branch or any(run.exit_code == 0 and calls_of(run, "git") for run in actions)
    uncommitted = state.uncommitted if is_repository else []
    steps_left = _steps_left(history, blocks, turns)
    work = Work(
        **session_fields(session),
        goals=goals.chief(requested),
        goals_total=len(requested),
        outcome="",
        files=files[:_MOST_FILES],
        files_total=len(files),
        commits=commits[-_MOST_COMMITS:],
        commits_total=len(commits),
        pull_requests=pull_requests.of_session(actions, session.sid),
        other_commits=[_commit_line(seen) for seen in other_commits.among(actions, standing)],
        issues=published.issues_opened(actions),
        releases=published.releases(actions),
        pushed=state.has_pushed,
        unpushed=state.unpushed,
        uncommitted=uncommitted[:_MOST_FILES],
        uncommitted_total=len(uncommitted),
        steps_left=steps_left[:_MOST_STEPS],
        steps_left_total=len(steps_left),
        failing=[],
        unanswered=[],
    )
    if state.is_rebase_unpushed:
        work.open.append("A branch was rebased, and not pushed afterwards in this session")
    if turns:
        _add_outcome(work, turns)
        _add_ending(work, turns[-1])
        add_setbacks(work, turns, actions)
    return work


def _actions(history: History, turns: list[Turn], blocks: list[BlockRef], project: str) -> list[Message]:
    """The session's messages and its subagents' calls, in their order, without edits of scratch files."""
    own = [message for turn in turns for message in turn.messages]
    subagents = history.shown(sorted((ref for ref in blocks if ref.agent), key=lambda ref: ref.order))
    delegated = [message for message in subagents if message.kind in (Kind.COMMAND, Kind.EDIT, Kind.TOOL)]
    messages = sorted(own + delegated, key=lambda message: message.time) if delegated else own
    return [
        message
        for message in messages
        if message.kind is not Kind.EDIT or not is_temporary(paths.relative(message.path, project))
    ]


def _commit_line(commit: git.Commit | git.Sighting) -> str:
    return one_line(f"{commit.hash[:7]} {commit.subject}", _SUBJECT_CHARS)


def _files(actions: list[Message], project: str, state: CommitState) -> list[str]:
    """The project's own first, and of those the most edited. Those that the session undid are left out."""
    edits = (message for message in actions if message.kind is Kind.EDIT and not message.failed)
    counts = Counter(paths.relative(edit.path, project) for edit in edits)
    kept = (path for path, _ in counts.most_common() if path not in state.undone and not _is_agents_note(path))
    return sorted(kept, key=lambda path: (is_outside(path), path in state.settled_elsewhere))


def _is_agents_note(path: str) -> bool:
    """A plan or a memory that an agent keeps in its own home."""
    return is_outside(path) and "/." in path and ("/plans/" in path or "/memory/" in path)


def _steps_left(history: History, blocks: list[BlockRef], turns: list[Turn]) -> list[str]:
    """Of a to-do list that was last changed in the period. One that later work passed by was merely not kept up."""
    plan = plans.latest_plan(history, history.session(blocks[0].session))
    if not plan or plan.ref not in blocks or any(turn.edits for turn in turns if turn.number > plan.ref.session_turn):
        return []
    return [one_line(step.text, _SUBJECT_CHARS) for step in plan.left]


def _add_outcome(work: Work, turns: list[Turn]) -> None:
    closed = [turn for turn in turns if turn.closing]
    if not closed:
        return
    last = closed[-1]
    work.outcome = quotations.main_points(last.closing, _OUTCOME_CHARS)
    if last is not turns[-1]:
        work.outcome_turn = last.number
    # A last answer such as "Committed." does not say what was done. That of the turn which did the most does.
    telling = max(reversed(closed), key=lambda turn: turn.weight)
    if telling is last and not closed[0].edits and len(closed[0].closing) > _REPORT_CHARS:
        telling = closed[0]  # the review or the diagnosis from which the work followed
    if telling is not last:
        work.earlier, work.earlier_turn = quotations.lasting_points(telling.closing, _EARLIER_CHARS), telling.number


def _add_ending(work: Work, last: Turn) -> None:
    """What the last turn leaves to be answered or done."""
    if last.closing:
        if asked := quotations.question(last.closing):
            work.unanswered.append(f"The agent asked: {asked}")
        work.open += [f"The agent said: {said}" for said in quotations.loose_ends(last.closing)]
        work.blocked += [f"The agent said: {said}" for said in quotations.obstacles(last.closing)]
    elif last.goes_on:
        work.open.append(f"Turn {last.number} was still under way")
    elif last.was_taken_up:
        work.open.append(_unfinished(last))
    elif last.prompt and not last.prompt.startswith("/"):
        work.unanswered.append(gist(last.prompt, _LINE_CHARS))


def _unfinished(turn: Turn) -> str:
    last = turn.messages[-1]
    if last.plan and last.plan.proposal:
        return f"A plan was proposed, and not begun in this session: {gist(last.plan.proposal, _LINE_CHARS)}"
    asked = f' ("{gist(turn.prompt, _LINE_CHARS // 2)}")' if turn.prompt else ""
    parts = [f"Turn {turn.number}{asked} has no closing answer."]
    if turn.narration:
        parts.append(f'Last said: "{quotations.main_points(turn.narration, _LINE_CHARS)}"')
    awaited = takewhile(_lacks_result, reversed(turn.messages))
    if lines := [f"`{one_line(run.text, _LINE_CHARS)}`" for run in awaited if not shell.only_looks(run.text)]:
        parts.append(f"No result is recorded for {' or '.join(reversed(lines[:2]))}")
    return " ".join(parts)


def _lacks_result(message: Message) -> bool:
    return message.kind is Kind.COMMAND and not (message.settled or message.output)
