"""The brief as text, within a budget of characters."""

from collections.abc import Callable
from itertools import pairwise

from agent_history_core.queries.common.style import Style, clip, count
from agent_history_core.queries.handoff.budget import Claim, Section, bodies, listed
from agent_history_core.queries.handoff.shortening import shortened
from agent_history_core.queries.handoff.state_text import state
from agent_history_core.queries.handoff.types import BRIEF_CHARS, HEADING, IN_REPLY, Asked, HandoffResult
from agent_history_core.sources.events import StepState

_LONGEST_REQUEST = 450  # in a list
_WORTH_SHOWING = 120  # a quotation with less room is left out

_ENDING = Claim(least=0.06, usual=0.06, rank=0)
_OPEN_STEPS = Claim(least=0.1, usual=0.25, rank=1)
_GOAL = Claim(least=0.25, usual=0.4, rank=2)
_LAST_WORDS = Claim(least=0.2, usual=0.45, rank=3)
_INSTRUCTIONS = Claim(least=0.12, usual=0.2, rank=4)
_STATE = Claim(least=0.22, usual=0.3, rank=5)
_PROPOSAL = Claim(least=0.1, usual=0.35, rank=6)
_EARLIER_REQUESTS = Claim(least=0.08, usual=0.2, rank=7)
_EARLIER_ANSWER = Claim(least=0.08, usual=0.4, rank=8)
_FINISHED_STEPS = Claim(least=0, usual=0.1, rank=9)


def render(result: HandoffResult, style: Style) -> str:
    return brief(result, style, BRIEF_CHARS)


def brief(result: HandoffResult, style: Style, chars: int) -> str:
    """Unless a terminal's style wraps and paints it, the text has at most `chars` characters."""
    heading, footer = _heading(result, style), _footer(style)
    sections = [section for section in _sections(result) if section.body(chars)]
    frame = style.page(result, [[heading], *([f"{section.title}:", ""] for section in sections)], footer=footer)
    parts = [style.lines(heading, look="bold")]
    for section, body in zip(sections, bodies(sections, chars - len(frame)), strict=True):
        if body:
            parts.append([*style.lines(f"{section.title}:", look="cyan"), *style.lines(body, "  " * bool(style.width))])
    return style.page(result, parts, footer=footer)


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
    return f"Quoted from the transcript; … marks a cut, → a result. A whole turn: {command} {style.more(turn='N')}"


def _sections(result: HandoffResult) -> list[Section]:
    """In the order in which they are read."""
    start = next((number for number, asked in enumerate(result.requests) if asked.role != "other"), 0)
    earlier = [_request(asked) for asked in result.requests[:start]]
    in_the_goal = [asked.quote for asked in result.requests[start : start + 1] if len(asked.quote) <= _WORTH_SHOWING]
    instructions = [f"{said.label}: {said.quote}" for said in result.instructions if said.quote not in in_the_goal]
    return [
        *_goal(result, result.requests[start:]),
        Section("Asked before that", lambda room: listed(earlier, room, from_both_ends=True), _EARLIER_REQUESTS),
        Section("The user's instructions", lambda room: listed(instructions, room), _INSTRUCTIONS),
        *_plan(result),
        Section("State", lambda room: state(result, room), _STATE),
        *_closing(result),
    ]


def _quoting(text: str) -> Callable[[int], str]:
    return lambda room: shortened(text, room) if room >= min(len(text), _WORTH_SHOWING) else ""


def _request(asked: Asked) -> str:
    return f"{asked.label}: {shortened(asked.words, _LONGEST_REQUEST)}"


def _goal(result: HandoffResult, thread: list[Asked]) -> list[Section]:
    """The request that set the subject, and all that followed it, each with the start of its answer."""
    if not thread:
        return []
    first, *later = thread
    quoted_elsewhere = {place.label for place in (result.last_words_at, result.earlier_answer) if place}
    quoted_elsewhere |= {asked.label for asked, after in pairwise(thread) if IN_REPLY in after.words}

    def answer(asked: Asked) -> str:
        return f" → {asked.answer}" if asked.answer and asked.label not in quoted_elsewhere else ""

    def body(room: int) -> str:
        items = [f"then {_request(asked)}{answer(asked)}" for asked in later]
        for_the_first = min(len(first.words) + len(answer(first)), room * 2 // 5)
        if len("\n- ".join(["", *items])) >= room - for_the_first:  # the requests matter more than their answers
            items = [f"then {_request(asked)}" for asked in later]
        rest = listed(items, room - for_the_first - 1, from_both_ends=True)
        words = _quoting(first.words)(room - len(rest) - 1)
        outcome = answer(first) if len(words + answer(first) + rest) < room else ""
        return f"{words}{outcome}\n{rest}".strip()

    title = f"Goal, from {first.label} to the latest request" if later else f"Goal ({first.label})"
    return [Section(title, body, _GOAL)]


def _plan(result: HandoffResult) -> list[Section]:
    """Agents often forget to tick off their last step. So an old plan is shown only for steps that were not begun."""
    plan = result.plan
    if not plan or (plan.predates_goal and all(step.state != StepState.PENDING for step in plan.steps)):
        return []
    if plan.left:
        open_steps = [f"[{step.state}] {step.text}" for step in plan.steps if step.text in plan.left]
        name = "An older plan" if plan.predates_goal else "Plan"
        title = f"{name} as last updated ({plan.label}), {len(plan.left)} of {count(len(plan.steps), 'step')} left"
        return [Section(title, lambda room: listed(open_steps, room), _OPEN_STEPS)]
    if plan.steps:
        steps = "; ".join(step.text for step in plan.steps)
        return [Section(f"Plan ({plan.label}), with every step ticked off", _quoting(steps), _FINISHED_STEPS)]
    if any(asked.quote == plan.proposal for asked in result.requests) or plan.proposal in result.last_words:
        return []  # it is shown as the person's request, or as the last words
    title = f"Plan ({plan.label})" + ("" if plan.approved else ", not approved in this session")
    return [Section(title, _quoting(plan.proposal), _PROPOSAL)]


def _closing(result: HandoffResult) -> list[Section]:
    sections = []
    if answer := result.earlier_answer:
        sections.append(Section(f"Earlier answer ({answer.label})", _quoting(answer.quote), _EARLIER_ANSWER))
    if place := result.last_words_at:
        sections.append(Section(f"The agent's last words ({place.label})", _quoting(result.last_words), _LAST_WORDS))
    if (ending := result.ending) and not ending.finished:
        step = f"Its last step: {ending.last_step}" if ending.last_step else "It has no closing answer."
        sections.append(Section(f"Unfinished ({ending.label})", lambda room: clip(step, room), _ENDING))
    return sections
