"""The phrases that the text and the Markdown share. A list that is cut ends with how many are left out."""

import re
from typing import NamedTuple

from agent_history_core.extract.text import one_line
from agent_history_core.queries.common.style import clip, count
from agent_history_core.queries.recent.types import PullRequest, RecentResult, Work

NO_WORK = "No work in that period."
_STATES = {"commented": "commented on", "merging": "sent to be merged, with no result on record"}
_PAUSE = re.compile(r"(?<!\d)[.!…] |\N{IDEOGRAPHIC FULL STOP}|(?<!:) (?=- |\d\. )")
_OTHER_COMMITS = 5
_NAME_CHARS = 100


class Room(NamedTuple):
    """How much of each part of an entry one kind of reader gets."""

    request_chars: int
    outcome_chars: int
    earlier: int
    earlier_chars: int
    commits: int
    files: int
    items: int


FULL = Room(request_chars=250, outcome_chars=1100, earlier=12, earlier_chars=560, commits=20, files=6, items=5)
MEDIUM = Room(request_chars=120, outcome_chars=400, earlier=4, earlier_chars=200, commits=10, files=4, items=3)
BRIEF = Room(request_chars=80, outcome_chars=220, earlier=1, earlier_chars=140, commits=4, files=3, items=2)


def first(items: list[str], most: int, total: int = 0) -> list[str]:
    more = max(total, len(items)) - len(items[:most])
    return [*items[:most], f"and {more:,} more"] if more else items


def latest(items: list[str], most: int, total: int) -> list[str]:
    more = total - len(items[-most:])
    return [*items[-most:], f"and {more:,} more before these"] if more > 0 else items


def shortened(quotation: str, limit: int) -> str:
    """It ends with a whole sentence or item, unless that would leave half of the room unused."""
    if len(quotation) <= limit:
        return quotation
    ends = [pause.end() for pause in _PAUSE.finditer(quotation, limit // 2, limit)]
    return (quotation[: ends[-1]].rstrip(" …") + " …") if ends else one_line(quotation, limit).replace("……", "…")


def extent(result: RecentResult) -> str:
    shown = sum(len(project.sessions) for project in result.projects)
    sentence = f"{shown} of {count(result.total, 'session')} since {(result.since or 'the start')[:10]}."
    return f"{sentence} For more, raise the limit or narrow the filters." if shown < result.total else sentence


def whereabouts(work: Work) -> list[str]:
    has_branch = work.branch not in ("", "HEAD") and not work.subagents_only  # each run may have had another
    branch = f"branch {clip(work.branch, _NAME_CHARS)}" if has_branch else ""
    fork = (
        f"continues session {clip(work.continues, _NAME_CHARS)}, which has the earlier work" if work.continues else ""
    )
    origin = "only its subagents' transcripts are on record" if work.subagents_only else ""
    return [fact for fact in (branch, "worktree" if work.worktree else "", origin, fork) if fact]


def goal(work: Work, room: Room) -> str:
    return one_line(work.goals[0], room.request_chars) if work.goals else ""


def outcome(work: Work, room: Room) -> str:
    place = _place(work.outcome_turn, work.outcome_request, room) if work.outcome_turn else ""
    return f"{place} {shortened(work.outcome, room.outcome_chars)}".strip()


def earlier(work: Work, room: Room) -> list[str]:
    """Where there is not room for all, those with the most edits that no commit tells of."""
    ranked = sorted(work.earlier, key=lambda one: (one.committed, -one.edits, -one.turn))
    kept = [one for one in work.earlier if one in ranked[: room.earlier]]
    lines = [f"{_place(one.turn, one.request, room)} {shortened(one.answer, room.earlier_chars)}" for one in kept]
    more = work.earlier_total - len(kept)
    return [*lines, f"and {count(more, 'more request')}"] if more else lines


def _place(turn: int, request: str, room: Room) -> str:
    return f'(turn {turn}, "{one_line(request, room.request_chars)}")' if request else f"(turn {turn})"


def files(work: Work, room: Room) -> str:
    """Nothing if they are all named as uncommitted."""
    if work.files_total == work.uncommitted_total:
        return ""
    return ", ".join(first(work.files, room.files, work.files_total))


def shipped(work: Work, room: Room) -> list[str]:
    released = ["Published: " + ", ".join(work.releases)] if work.releases else []
    committed = [_commits(work)] if work.commits else ["Pushed, with no new commit"] if work.pushed else []
    if work.unconfirmed_commits:
        committed.append(f"{count(work.unconfirmed_commits, 'commit')} begun with no result on record, not counted")
    if work.other_commits:
        others = ", ".join(first(work.other_commits, _OTHER_COMMITS))
        committed.append(f"Also committed, by a script, a subagent or a person: {others}")
    pulls = [_pull_request(pull) for pull in work.pull_requests]
    return [*committed, *first(pulls, room.commits), *released, *_issues(work.issues, room)]


def _issues(issues: list[str], room: Room) -> list[str]:
    """Those for which there is no room keep their numbers."""
    lines = [f"Opened issue {issue}" for issue in issues[: room.items]]
    numbers = [issue.partition(" ")[0] for issue in issues[room.items :]]
    return [*lines, "Also opened " + ", ".join(first(numbers, room.commits))] if numbers else lines


def _commits(work: Work) -> str:
    made = count(work.commits_total, "commit")
    if work.unpushed >= work.commits_total:
        return f"{made}, not pushed in this session"
    if work.unpushed:
        return f"{made}, {work.unpushed} of them not pushed in this session"
    return f"{made}, pushed" if work.pushed else made


def _pull_request(pull: PullRequest) -> str:
    name = f"PR #{pull.number}" if pull.number else "A pull request"
    state = "opened as a draft" if pull.draft and pull.state == "opened" else _STATES.get(pull.state, pull.state)
    title = f": {clip(pull.title, _NAME_CHARS)}" if pull.title else ""
    return f"{name} {state}{title} {pull.url}".rstrip()


def viewed(work: Work, room: Room) -> list[str]:
    names = [
        " ".join(filter(None, [f"PR #{pull.number}", clip(pull.title, _NAME_CHARS), pull.url])) for pull in work.viewed
    ]
    return first(names, room.items)


def failing(work: Work, mark: str = "") -> list[str]:
    """Each command between two marks, with the reason."""
    reasons = {command: f" ({reason})" for command, reason in work.failing_reasons.items() if reason}
    return [f"{mark}{command}{mark}{reasons.get(command, '')}" for command in work.failing]


def still_open(work: Work, room: Room) -> list[str]:
    items = first(work.open, room.items)
    if work.steps_left:
        items = [*items, "Not ticked off: " + ", ".join(first(work.steps_left, room.items, work.steps_left_total))]
    if work.uncommitted:
        label = "Edited, and not in these commits" if work.commits else "Edited, with no commit in this session"
        listed = ", ".join(first(work.uncommitted, room.files, work.uncommitted_total))
        others = " (besides any that commands or subagents changed)" if work.unlisted_changes else ""
        items = [*items, f"{label}: {listed}{others}"]
    return items
