"""The brief as text, within a budget of characters."""

from collections.abc import Callable
from typing import NamedTuple

from agent_history_core.extract.text import gist, one_line
from agent_history_core.queries.common.style import Style, clip, count
from agent_history_core.queries.handoff.shortening import fair_share, shortened
from agent_history_core.queries.handoff.types import BRIEF_CHARS, HEADING, Asked, Check, HandoffResult, InTurn
from agent_history_core.sources.events import StepState

_SHORTEST_ITEM = 110
_LONGEST_ITEM = 450
_WORTH_SHOWING = 120  # a quotation with less room is left out
_ID_CHARS = 13
_MOST_COMMITS = 8
_VERDICTS = {True: "passed", False: "FAILED", None: "has no clear verdict"}


class _Section(NamedTuple):
    """A part of the brief. The shares are of the whole budget."""

    title: str
    body: Callable[[int], str]  # in at most so many characters
    first_share: float  # what it may take before any other takes more
    rank: int  # in which the sections then take what is left
    second_share: float = 1.0


def render(result: HandoffResult, style: Style) -> str:
    return brief(result, style, BRIEF_CHARS)


def brief(result: HandoffResult, style: Style, chars: int) -> str:
    """Unless a terminal's style wraps and paints it, the text has at most `chars` characters."""
    heading, footer = _heading(result, style), _footer(style)
    sections = [section for section in _sections(result) if section.body(chars)]
    frame = style.page(result, [[heading], *([f"{section.title}:", ""] for section in sections)], footer=footer)
    parts = [style.lines(heading, look="bold")]
    for section, body in zip(sections, _bodies(sections, chars - len(frame)), strict=True):
        if body:
            parts.append([*style.lines(f"{section.title}:", look="cyan"), *style.lines(body, "  " * bool(style.width))])
    return style.page(result, parts, footer=footer)


def _bodies(sections: list[_Section], room: int) -> list[str]:
    bodies = [section.body(int(room * section.first_share)) for section in sections]
    by_rank = sorted(range(len(sections)), key=lambda number: sections[number].rank)
    for is_last_round in (False, True):
        for number in by_rank:
            section = sections[number]
            free = room - sum(map(len, bodies)) + len(bodies[number])
            allowed = free if is_last_round else min(free, int(room * section.second_share))
            bodies[number] = max(bodies[number], section.body(allowed), key=len)
    return bodies


def _heading(result: HandoffResult, style: Style) -> str:
    branch = f"branch {clip(result.branch, 100)}" if result.branch else ""
    facts = [
        clip(style.path(result.project), 160),
        branch,
        count(result.turn_count, "turn"),
        style.date(result.updated),
    ]
    return f"{HEADING} {result.source} session {clip(result.session_id, 80)}\n{' · '.join(filter(None, facts))}"


def _footer(style: Style) -> str:
    command = "get_session" if style.agent else "agent-history show ID"
    return f"Quoted from the transcript; … marks a cut. A whole turn: {command} {style.more(turn='N')}"


def _sections(result: HandoffResult) -> list[_Section]:
    """In the order in which they are read. The first shares add up to no more than one."""
    goal = [asked for asked in result.requests if asked.role == "goal"]
    context = [asked for asked in result.requests if asked.role == "context"]
    place = result.requests.index(goal[0]) if goal else 0
    earlier = [asked for asked in result.requests[:place] if asked.role == "other"]
    later = result.requests[place + 1 :]
    instructions = [f"{_at(said)}: {said.quote}" for said in result.instructions]
    answer = result.earlier_answer
    return [
        *(_Section(f"Goal ({_at(asked)})", _quoting(asked.words), 0.1, 2, 0.25) for asked in goal),
        *(_Section(f"Background ({_at(asked)})", _quoting(asked.words), 0.06, 5, 0.15) for asked in context),
        _Section("Asked since", lambda room: _requests(later, room), 0.08, 1, 0.2),
        _Section("Asked before", lambda room: _requests(earlier, room), 0.1, 6, 0.22),
        _Section("The user's instructions", lambda room: _listed(instructions, room), 0.12, 3, 0.2),
        *_plan(result),
        _Section("State", lambda room: _state(result, room), 0.22, 4, 0.3),
        *([_Section(f"Earlier answer ({_at(answer)})", _quoting(answer.quote), 0, 7)] if answer else []),
        *_last_words(result),
    ]


def _at(place: InTurn) -> str:
    return f"turn {place.turn}" + (f" of {place.inherited_from[:_ID_CHARS]}" if place.inherited_from else "")


def _quoting(text: str) -> Callable[[int], str]:
    return lambda room: shortened(text, room) if room >= min(len(text), _WORTH_SHOWING) else ""


def _requests(requests: list[Asked], room: int) -> str:
    """If not all fit, the first and the latest are kept."""
    items = [f"{_at(asked)}: {gist(asked.words, _LONGEST_ITEM)}" for asked in requests]
    by_worth = [len(items) - 1, 0, *range(len(items) - 2, 0, -1)] if len(items) > 1 else [0]
    return _listed(items, room, by_worth)


def _listed(items: list[str], room: int, by_worth: list[int] | None = None) -> str:
    """As many items as can each say something, in their order, and how many are left out."""
    order = by_worth or list(range(len(items)))
    for kept in range(len(items), 0, -1):
        lines = [f"- {items[number]}" for number in sorted(order[:kept])]
        rest = [f"({len(items) - kept} more)"] if kept < len(items) else []
        share = fair_share([len(line) + 1 for line in lines], room - len("".join(rest)))
        if share > min(_SHORTEST_ITEM, max(map(len, lines))):
            return "\n".join([*(one_line(line, share - 1) for line in lines), *rest])
    return ""


def _plan(result: HandoffResult) -> list[_Section]:
    """Agents often forget to tick off their last step. So an old plan is shown only for steps that were not begun."""
    plan = result.plan
    if not plan or (plan.predates_goal and all(step.state != StepState.PENDING for step in plan.steps)):
        return []
    if plan.left:
        open_steps = [f"[{step.state}] {step.text}" for step in plan.steps if step.text in plan.left]
        name = "An older plan" if plan.predates_goal else "Plan"
        title = f"{name} as last updated ({_at(plan)}), {len(plan.left)} of {count(len(plan.steps), 'step')} left"
        return [_Section(title, lambda room: _listed(open_steps, room), 0.1, 0, 0.25)]
    if plan.steps:
        steps = "; ".join(step.text for step in plan.steps)
        return [_Section(f"Plan ({_at(plan)}), with no step left", _quoting(steps), 0.06, 8, 0.1)]
    if any(asked.quote == plan.proposal for asked in result.requests):
        return []  # the person gave it, and it is shown as their request
    title = f"Plan ({_at(plan)})" + ("" if plan.approved else ", not approved in this session")
    return [_Section(title, _quoting(plan.proposal), 0.1, 5, 0.35)]


def _state(result: HandoffResult, room: int) -> str:
    fixed = [
        *([f"Last check ({_check(result.last_check)}"] if result.last_check else []),
        *(f"Other check ({_check(check)}" for check in result.other_checks),
    ]
    pulls = [f"{pull.url or pull.number or 'one'} {pull.action} ({_at(pull)})" for pull in result.pull_requests[::-1]]
    made = [f"{commit.hash[:9]} {clip(commit.subject, 72)}".strip() for commit in result.commits[::-1][:_MOST_COMMITS]]
    edited = "Edited since the last commit" if made else "Edited, with no commit seen"
    lists = [
        (_commits_label(result), made, result.commit_count),
        ("Pull requests", pulls, len(pulls)),
        (edited, result.uncommitted[::-1], result.uncommitted_count),
        ("Edits that failed or were refused", result.failed_edits, len(result.failed_edits)),
        ("Also run, and may have changed files", result.changed_by[::-1], len(result.changed_by)),
        ("Also in the last git status", result.also_in_status, len(result.also_in_status)),
    ]
    lists = [entry for entry in lists if entry[1]]
    share = fair_share([len(line) + 1 for line in [*(_series(*entry, room) for entry in lists), *fixed]], room) - 1
    return "\n".join([*(_series(*entry, share) for entry in lists), *(one_line(line, share) for line in fixed)])


def _commits_label(result: HandoffResult) -> str:
    facts = ["latest first"] if result.commit_count > 1 else []
    if not result.unpushed:
        facts.append("pushed")
    elif result.unpushed < result.commit_count:
        facts.append(f"no push seen for the latest {result.unpushed}")
    else:
        facts.append("no push seen")
    if result.rebased:
        facts.append("a later rebase may have changed hashes")
    return f"Commits ({'; '.join(facts)})"


def _series(label: str, items: list[str], total: int, room: int) -> str:
    for kept in range(len(items), 0, -1):
        line = f"{label}: {'; '.join(items[:kept])}" + (f"; and {total - kept} more" if kept < total else "")
        if len(line) <= room:
            return line
    return clip(f"{label}: {total}", room)


def _check(check: Check) -> str:
    stale = ", and files changed after it" if check.edited_since else ""
    output = f" → {check.output}" if check.output else ""
    return f"{_at(check)}) {_VERDICTS[check.passed]}{stale}: {check.command}{output}"


def _last_words(result: HandoffResult) -> list[_Section]:
    sections = []
    if result.last_words_at:
        title = f"The agent's last words ({_at(result.last_words_at)})"
        sections.append(_Section(title, _quoting(result.last_words), 0.17, 2, 0.45))
    if (ending := result.ending) and not ending.finished:
        step = f"Its last step: {ending.last_step}" if ending.last_step else "It has no closing answer."
        sections.append(_Section(f"Unfinished ({_at(ending)})", lambda room: clip(step, room), 0.05, 0))
    return sections
