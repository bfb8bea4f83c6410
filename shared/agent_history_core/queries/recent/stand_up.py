"""The report as Markdown: for each project, what was shipped, what is open and what is blocked."""

import re
from collections import Counter

from agent_history_core.queries.common.style import Style, clip
from agent_history_core.queries.common.types import ID_CHARS
from agent_history_core.queries.recent import wording
from agent_history_core.queries.recent.types import ProjectWork, RecentResult, Work

_TITLE_CHARS = 100
_ROOM = wording.MEDIUM
_COMMITS = wording.FULL.commits
_HASH_CHARS = 7
_HASH = re.compile(r"^[0-9a-f]{7} ")
# A span of code, which is left alone, or a character with which quoted text could become HTML or an image.
_ACTIVE = re.compile(r"(`[^`]*`)|(<|!(?=\[))")


def markdown(result: RecentResult) -> str:
    days = sorted(result.activity)
    period = " to ".join(dict.fromkeys(days[:1] + days[-1:]))
    names = Counter(_name(project) for project in result.projects)
    sections = []
    for project in result.projects:
        name = _name(project) if names[_name(project)] == 1 else project.project
        sections += [[f"## {_inert(name)}"], *_project(project)]
    body = Style().page(result, sections, wording.NO_WORK, wording.extent(result))
    return f"# Stand-up{f': {period}' if period else ''}\n\n{body}"


def _name(project: ProjectWork) -> str:
    return project.project.rpartition("/")[2] or project.project or "(no project)"


def _project(project: ProjectWork) -> list[list[str]]:
    """A session is described once, under the first heading that it belongs to, and later only named."""
    parts: dict[str, list[str]] = {"Shipped": [], "Open": [], "Blocked": [], "Also worked on": []}
    for work in project.sessions:
        found = {"Shipped": _shipped(work), "Open": _open(work), "Blocked": _blocked(work)}
        filled = {heading: items for heading, items in found.items() if items} or {"Also worked on": []}
        for number, (heading, items) in enumerate(filled.items()):
            parts[heading] += _entry(work, items, is_first=number == 0)
    return [[f"### {heading}", "", *lines] for heading, lines in parts.items() if lines]


def _entry(work: Work, items: list[str], is_first: bool) -> list[str]:
    title = f"**{clip(_title(work), _TITLE_CHARS).replace('**', '')}**"
    if is_first:
        facts = ", ".join([*wording.whereabouts(work), f"{work.source} {work.session_id[:ID_CHARS]}"])
        title += f" ({facts})"
        items = [*_description(work), *items, *(f"Looked at {pull}" for pull in wording.viewed(work, _ROOM))]
    lines = [f"- {_inert(title)}"]
    for item in items:
        head, *details = item.split("\n")
        lines += [f"  - {_inert(head)}", *(f"    - {_inert(detail)}" for detail in details)]
    return lines


def _title(work: Work) -> str:
    """A title that only repeats the first prompt gives way to that of the session's one pull request or commit."""
    is_prompt = any(goal.startswith(work.title.removesuffix("…")) for goal in work.goals[:1])
    titles = [pull.title for pull in work.pull_requests if pull.state != "commented"]
    titles = titles or [_HASH.sub("", commit) for commit in work.commits]
    return titles[0] if is_prompt and len(titles) == 1 and titles[0] else work.title


def _description(work: Work) -> list[str]:
    """The last answer, and the work before it that no commit tells of. Without edits, the answers are the work."""
    is_all_committed = bool(work.commits) and not work.uncommitted
    told = [one for one in work.earlier if not one.committed and (one.edits or not work.files)]
    answers = [] if is_all_committed else [wording.shortened(one.answer, _ROOM.earlier_chars) for one in told]
    lines = wording.first(answers, _ROOM.earlier)
    if not (work.commits or work.uncommitted) and work.files:
        lines.append(f"Edited: {wording.files(work, _ROOM)}")
    asked = f' (to "{work.outcome_request}")' if work.outcome_request else ""
    outcome = wording.shortened(work.outcome, _ROOM.outcome_chars) if work.files else work.outcome
    return [*lines, f"Outcome{asked}: {outcome}"] if outcome and not _only_names_a_commit(work) else lines


def _only_names_a_commit(work: Work) -> bool:
    is_short = len(work.outcome) <= _ROOM.earlier_chars
    return is_short and any(commit[:_HASH_CHARS] in work.outcome for commit in work.commits)


def _shipped(work: Work) -> list[str]:
    """The first item counts the commits, if there are any. Each follows it on a line of its own."""
    items = wording.shipped(work, _ROOM)
    if work.commits:
        items[0] = "\n".join([items[0], *wording.latest(work.commits, _COMMITS, work.commits_total)])
    return items


def _open(work: Work) -> list[str]:
    unanswered = [f"Unanswered: {question}" for question in work.unanswered]
    return [*wording.still_open(work, _ROOM), *unanswered, *([] if _has_work_in_hand(work) else _failing(work))]


def _blocked(work: Work) -> list[str]:
    return [*(_failing(work) if _has_work_in_hand(work) else []), *wording.first(work.blocked, _ROOM.items)]


def _has_work_in_hand(work: Work) -> bool:
    """Otherwise a failing check blocks nothing, as in a review or after a commit."""
    return bool(work.uncommitted or (work.files and not work.commits))


def _failing(work: Work) -> list[str]:
    return wording.first([f"Left failing: {run}" for run in wording.failing(work, "`")], _ROOM.items)


def _inert(text: str) -> str:
    """On one line, and without markup that would load something where the report is pasted."""
    return _ACTIVE.sub(lambda found: found[1] or f"\\{found[2]}", " ".join(text.split()))
