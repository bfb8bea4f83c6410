"""The phrases that the text and the Markdown share. A list that is cut ends with how many are left out."""

from typing import NamedTuple

from agent_history_core.queries.common.style import clip, count
from agent_history_core.queries.recent.types import PullRequest, RecentResult, Work

NO_WORK = "No work in that period."
_OTHER_COMMITS = 5
_NAME_CHARS = 100


class Room(NamedTuple):
    """How much of each part of an entry one kind of reader gets."""

    goals: int
    goal_chars: int
    answer_chars: int
    commits: int
    files: int
    items: int


BRIEF = Room(goals=2, goal_chars=110, answer_chars=240, commits=4, files=3, items=2)
FULL = Room(goals=5, goal_chars=200, answer_chars=560, commits=20, files=6, items=4)


def first(items: list[str], most: int, total: int = 0) -> list[str]:
    more = max(total, len(items)) - len(items[:most])
    return [*items[:most], f"and {more:,} more"] if more else items


def latest(items: list[str], most: int, total: int) -> list[str]:
    more = total - len(items[-most:])
    return [*items[-most:], f"and {more:,} more before these"] if more > 0 else items


def ends(items: list[str], most: int, total: int) -> list[str]:
    """The first few and the last."""
    kept = items if len(items) <= most else [*items[: most - 1], items[-1]]
    return first(kept, most, total)


def extent(result: RecentResult) -> str:
    shown = sum(len(project.sessions) for project in result.projects)
    sentence = f"{shown} of {count(result.total, 'session')} since {(result.since or 'the start')[:10]}."
    return f"{sentence} For more, raise the limit or narrow the filters." if shown < result.total else sentence


def whereabouts(work: Work) -> list[str]:
    branch = f"branch {clip(work.branch, _NAME_CHARS)}" if work.branch not in ("", "HEAD") else ""
    return [fact for fact in (branch, "worktree" if work.worktree else "") if fact]


def outcome(work: Work) -> str:
    return f"(turn {work.outcome_turn}) {work.outcome}" if work.outcome_turn else work.outcome


def earlier(work: Work) -> str:
    return f"(turn {work.earlier_turn}) {work.earlier}" if work.earlier else ""


def files(work: Work, room: Room) -> str:
    """Nothing if they are all named as uncommitted."""
    if work.files_total == work.uncommitted_total:
        return ""
    return ", ".join(first(work.files, room.files, work.files_total))


def shipped(work: Work) -> list[str]:
    released = ["Published: " + ", ".join(work.releases)] if work.releases else []
    committed = [_commits(work)] if work.commits else ["Pushed, with no new commit"] if work.pushed else []
    if work.other_commits:
        others = ", ".join(first(work.other_commits, _OTHER_COMMITS))
        committed.append(f"Also committed, by a script or someone else: {others}")
    issues = [f"Opened issue {issue}" for issue in work.issues]
    return [*committed, *map(_pull_request, work.pull_requests), *released, *issues]


def _commits(work: Work) -> str:
    made = count(work.commits_total, "commit")
    if work.unpushed >= work.commits_total:
        return f"{made}, not pushed in this session"
    if work.unpushed:
        return f"{made}, {work.unpushed} of them not pushed in this session"
    return f"{made}, pushed" if work.pushed else made


def _pull_request(pull: PullRequest) -> str:
    name = f"PR #{pull.number}" if pull.number else "A pull request"
    title = f": {clip(pull.title, _NAME_CHARS)}" if pull.title else ""
    return f"{name} {pull.state}{title} {pull.url}".rstrip()


def failing(work: Work, mark: str = "") -> list[str]:
    """Each command between two marks, with the reason."""
    reasons = {command: f" ({reason})" for command, reason in work.failing_reasons.items() if reason}
    return [f"{mark}{command}{mark}{reasons.get(command, '')}" for command in work.failing]


def still_open(work: Work, room: Room) -> list[str]:
    items = first(work.open, room.items)
    if work.steps_left:
        items = [*items, "Not ticked off: " + ", ".join(first(work.steps_left, room.items, work.steps_left_total))]
    if work.uncommitted:
        label = "Edited since the last commit" if work.commits else "Edited, with no commit in this session"
        items = [*items, f"{label}: " + ", ".join(first(work.uncommitted, room.files, work.uncommitted_total))]
    return items
