"""The brief as text, within a budget of characters."""

from collections.abc import Callable
from functools import partial

from agent_history_core.extract.instructions import is_mostly_printed
from agent_history_core.queries.common.style import Style, clip, count
from agent_history_core.queries.handoff import wording
from agent_history_core.queries.handoff.budget import Claim, Item, Section, bodies, listed
from agent_history_core.queries.handoff.shortening import essence, shortened
from agent_history_core.queries.handoff.state_text import state
from agent_history_core.queries.handoff.types import BRIEF_CHARS, HEADING, Asked, Ending, HandoffResult, Plan
from agent_history_core.sources.events import StepState

_WORTH_SHOWING = 120  # a quotation with less room is left out
_LATEST_REQUESTS = 3
_FEW_WORDS = 30  # such as "merged", which cost next to nothing
_WHOLE = 14  # the weight of an item that is cut only if it is very long
_LISTED_WISHES = 4
_SURE_SHARE = 0.8  # of its claim on all characters, what a section can count on once the titles have theirs

_ENDING = Claim(least=0.2, usual=0.2, rank=0)
_OPEN_STEPS = Claim(least=0.2, usual=0.25, rank=1)
_STATE = Claim(least=0.22, usual=0.33, rank=2)
_LAST_WORDS = Claim(least=0.25, usual=0.55, rank=3)
_INSTRUCTIONS = Claim(least=0.12, usual=0.2, rank=4)
_GOAL = Claim(least=0.34, usual=0.5, rank=5)
_OPEN_GOAL = Claim(least=0.42, usual=0.55, rank=5)
_PROPOSAL = Claim(least=0.35, usual=0.6, rank=6)
_EARLIER_ANSWERS = Claim(least=0.17, usual=0.4, rank=7)
_LESSER_ANSWERS = Claim(least=0.11, usual=0.11, rank=7)
_LATER_NOTE = Claim(least=0.07, usual=0.2, rank=8)
_PAST_PLAN = Claim(least=0, usual=0.08, rank=9)

_shorten_request = partial(shortened, matters=wording.binds)
_shorten_answer = partial(shortened, matters=wording.leaves_open)


def render(result: HandoffResult, style: Style) -> str:
    """A script that takes more bytes for a character takes more tokens too, and so gets fewer characters."""
    plain = brief(result, Style(agent=style.agent), BRIEF_CHARS)
    size = len(plain.encode())
    is_too_large = size > BRIEF_CHARS * 1.1
    return brief(result, style, int(BRIEF_CHARS * 1.1 * len(plain) / size) if is_too_large else BRIEF_CHARS)


def brief(result: HandoffResult, style: Style, chars: int) -> str:
    """Unless a terminal's style wraps and paints it, the text has at most `chars` characters."""
    heading, footer = _heading(result, style), _footer(style)
    sections = _sections(result, chars)
    frame = style.page(result, [[heading], *([f"{section.title}:", ""] for section in sections)], footer=footer)
    parts = [style.lines(heading, look="bold")]
    for section, body in zip(sections, bodies(sections, chars - len(frame)), strict=True):
        if body:
            parts.append([*style.lines(f"{section.title}:", look="cyan"), *style.lines(body, "  " * bool(style.width))])
    return style.page(result, parts, footer=footer)


def _heading(result: HandoffResult, style: Style) -> str:
    branch = f"last seen on branch {clip(result.branch, 100)}" if result.branch else ""
    facts = [
        clip(style.path(result.project), 160),
        branch,
        f"the last commands ran in {clip(style.path(result.last_folder), 160)}" if result.last_folder else "",
        style.date(result.updated),
    ]
    return f"{HEADING} {result.source} session {clip(result.session_id, 80)}\n{' · '.join(filter(None, facts))}"


def _footer(style: Style) -> str:
    command = "get_session" if style.agent else "agent-history show ID"
    return f"Quoted from the transcript; … marks a cut. A whole turn: {command} {style.more(turn='N')}"


def _sections(result: HandoffResult, chars: int) -> list[Section]:
    """In the order in which they are read."""
    goal = _goal(result)
    return [
        *goal,
        *_instructions(
            result, "".join(section.body(int(chars * section.claim.least * _SURE_SHARE)) for section in goal)
        ),
        *(_plan(result.plan, result) if result.plan else []),
        Section("State", lambda room: state(result, room), _STATE),
        *_earlier_answers(result),
        *_last_words(result),
        *(_unfinished(result.ending) if result.ending and not result.ending.finished else []),
    ]


def _quoting(text: str) -> Callable[[int], str]:
    return lambda room: _shorten_answer(text, room) if room >= min(len(text), _WORTH_SHOWING) else ""


def _goal(result: HandoffResult) -> list[Section]:
    """Which request is the goal is a guess. So it decides only who gets the room, and all stand in their order."""
    last, is_open = len(result.requests) - 1, bool(result.ending and not result.ending.finished)
    items = [_request(asked, last - number, is_open) for number, asked in enumerate(result.requests)]
    claim = _OPEN_GOAL if is_open else _GOAL
    title = "Goal: the user's requests, oldest first" if last else "Goal"
    return [Section(title, lambda room: listed(items, room, result.request_count), claim)] if items else []


def _request(asked: Asked, age: int, is_open: bool) -> Item:
    """One that is still to be carried out is needed whole. Of output that was dealt with, a glimpse will do."""
    if is_open and (asked.role == "goal" or not age):
        weight = _WHOLE
    elif is_mostly_printed(asked.quote):
        weight = 1
    else:
        weight = 3 if asked.is_goal or not age else 2 if asked.role in ("first", "fullest") else 1
    return Item(f"[{asked.label}] ", asked.words, (_standing(asked, age), age), weight, _shorten_request)


def _standing(asked: Asked, age: int) -> int:
    """The place of the first of these reasons for showing a request that holds."""
    is_request = asked.role == "request" and not is_mostly_printed(asked.quote)
    reasons = [
        asked.is_goal or not age,
        asked.role in ("first", "fullest"),
        age < _LATEST_REQUESTS or len(asked.words) <= _FEW_WORDS,
        is_request and asked.led_to_edits,
        asked.led_to_edits or (is_request and not asked.quote.endswith("?")),
        is_request,
        True,
    ]
    return reasons.index(True)


def _instructions(result: HandoffResult, requests_shown: str) -> list[Section]:
    """An instruction is worth repeating. A wish is shown only if the requests lost it."""
    whole_requests = [asked.quote for asked in result.requests if asked.is_goal]
    given = [said for said in result.instructions if said.quote not in whole_requests]
    lost = [said for said in result.wishes if said.quote not in " ".join(requests_shown.split())][:_LISTED_WISHES]
    items = [Item(f"[{said.label}] ", said.quote, weight=2) for said in [*given, *lost]]
    title = f"The user's instructions{' and wishes' if lost else ''}, each as of its turn"
    return [Section(title, lambda room: listed(items, room, len(items)), _INSTRUCTIONS)] if items else []


def _plan(plan: Plan, result: HandoffResult) -> list[Section]:
    return [*_proposal(plan, result), *_to_do_list(plan)]


def _proposal(plan: Plan, result: HandoffResult) -> list[Section]:
    if any(asked.quote == plan.proposal for asked in result.requests) or plan.proposal in result.last_words:
        return []  # there is none, or it is shown as the person's request or as the last words
    facts = [(plan.proposed_at or plan).label]
    if not plan.approved:
        facts.append("not approved in this session")
    if plan.work_followed:
        facts.append("edits followed it")
    is_past = plan.predates_goal or (plan.work_followed and bool(result.ending and result.ending.finished))
    return [Section(f"Plan ({'; '.join(facts)})", _quoting(plan.proposal), _PAST_PLAN if is_past else _PROPOSAL)]


def _to_do_list(plan: Plan) -> list[Section]:
    """Agents often forget their list. Once they have worked on without it, its open steps prove nothing."""
    if not plan.steps:
        return []
    if not plan.left:
        steps = "; ".join(step.text for step in plan.steps if step.state == StepState.COMPLETED)
        return [Section(f"To-do list ({plan.label}), all ticked off", _quoting(steps), _PAST_PLAN)]
    left = [step for step in plan.steps if step.text in plan.left]
    if plan.is_outdated:
        title = f"Plan ({plan.label}). The agent finished that turn without ticking these off, so they may be done"
        return [Section(title, _quoting("; ".join(plan.left)), _OPEN_STEPS)]
    items = [Item(f"[{step.state}] ", step.text) for step in left]
    title = f"Plan as last updated ({plan.label}), {len(left)} of {count(len(plan.steps), 'step')} left"
    return [Section(title, lambda room: listed(items, room, len(items)), _OPEN_STEPS)]


def _earlier_answers(result: HandoffResult) -> list[Section]:
    """They give way to last words that are a whole piece of work, such as a review."""
    claim = _LESSER_ANSWERS if len(result.last_words) > BRIEF_CHARS // 2 else _EARLIER_ANSWERS
    groups = {"report": (0, 4), "progress": (1, 1), "open": (2, 4), "other": (3, 4)}  # each with its rank and weight
    items = []
    for number, answer in enumerate(result.earlier_answers):
        group, weight = groups[answer.bearing]
        words = essence(answer.quote, wording.leaves_open) if answer.bearing == "open" else answer.quote
        items.append(Item(f"[{answer.label}] ", words, (group, -number), weight, _shorten_answer))
    title = "The agent said earlier (later turns may have settled or overruled it)"
    return [Section(title, lambda room: listed(items, room), claim)] if items else []


def _last_words(result: HandoffResult) -> list[Section]:
    sections = []
    if place := result.last_words_at:
        sections.append(Section(f"The agent's last words ({place.label})", _quoting(result.last_words), _LAST_WORDS))
    if note := result.later_note:
        sections.append(Section(f"A later report or recap ({note.label})", _quoting(note.quote), _LATER_NOTE))
    return sections


def _unfinished(ending: Ending) -> list[Section]:
    title = f"Unfinished: {ending.label} was interrupted or still runs"
    if not ending.last_steps:
        return [Section(title, lambda room: clip("No closing answer is recorded.", room), _ENDING)]
    items = [Item("- ", step, (0, -number), weight=4) for number, step in enumerate(ending.last_steps)]
    return [Section(f"{title}. Its last steps", lambda room: listed(items, room), _ENDING)]
