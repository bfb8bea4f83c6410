"""What the person asked for, which of it is the goal in hand, and how they want the work done."""

from agent_history_core.extract.go_aheads import begins_with_assent
from agent_history_core.extract.instructions import CHOICE, instructions
from agent_history_core.extract.text import gist, one_line
from agent_history_core.queries.common.progress.last_words import closing_answer, last_words
from agent_history_core.queries.common.requests_made import is_go_ahead, request_made
from agent_history_core.queries.handoff import wording
from agent_history_core.queries.handoff.shortening import bounded
from agent_history_core.queries.handoff.timeline import Entry, Timeline
from agent_history_core.queries.handoff.types import Asked, InTurn, Quote, Role
from agent_history_core.sources.events import Kind

_EARLIER_REQUESTS = 6
_LATEST_REQUESTS = 12
_LISTED_INSTRUCTIONS = 20
_PROPOSAL_CHARS = 400
_ANSWER_CHARS = 150
_QUESTION_CHARS = 70


def requests(timeline: Timeline, shipped: list[InTurn]) -> list[Asked]:
    """The goal with its context, the latest requests, and the first and last that said something before those.

    The goal is the last request that stands by itself. If a follow-up to it was worked on, that is the goal, and the
    request is its context. `shipped` are the places of the commits and pull requests.
    """
    said = _without_repeats(timeline.said)
    substantial = [number for number, entry in enumerate(said) if _says_something(entry)]
    first = next(iter(substantial), 0)
    context = next((number for number in reversed(substantial) if not _leans(timeline, said[number])), first)
    goal = context + _latest_follow_up(timeline, said[context:], set(map(timeline.position_of, shipped)))
    roles: dict[int, Role] = {context: "context", goal: "goal"}
    earlier = [number for number in substantial if number < context][-_EARLIER_REQUESTS:]
    chosen = {first, *earlier, *roles, *range(context, len(said))[-_LATEST_REQUESTS:]}
    return [
        _asked(timeline, entry, roles.get(number, "other")) for number, entry in enumerate(said) if number in chosen
    ]


def in_words(requests: list[Asked]) -> str:
    """The goal as a text that stands by itself."""
    return "\nThen: ".join(asked.words for asked in requests if asked.role != "other")


def standing_instructions(timeline: Timeline) -> list[Quote]:
    """The most binding first, and among equals the latest. One that was repeated has its last turn."""
    found = {}
    for number, entry in enumerate(timeline.said):
        for instruction in instructions(entry.message.text) if entry.message.kind is not Kind.NOTE else []:
            quote = Quote(**timeline.place(entry.ref), quote=instruction.quote)
            found[instruction.quote.casefold()] = (instruction.force, number, quote)
    ranked = sorted(found.values(), key=lambda item: item[:2], reverse=True)
    return [quote for _, _, quote in ranked[:_LISTED_INSTRUCTIONS]]


def _without_repeats(said: list[Entry]) -> list[Entry]:
    """A prompt that was sent again stands at its last place. Each go-ahead accepts something else."""
    last = {entry.message.text: entry for entry in said}
    return [entry for entry in said if last[entry.message.text] is entry or is_go_ahead(entry.message.text)]


def _says_something(entry: Entry) -> bool:
    """Inside a turn, only a slash command sets a task. Other remarks reply to the agent."""
    text = entry.message.text
    return (entry.message.kind is not Kind.REMARK or text.startswith("/")) and wording.says_something(text)


def _leans(timeline: Timeline, entry: Entry) -> bool:
    history, (message, ref) = timeline.history, entry
    if wording.leans(message.text):
        return True
    before = last_words(history, history.turn(ref.file, ref.turn - 1))
    return bool(before and wording.could_be_a_reply(message.text) and wording.ends_in_a_question(before.message.text))


def _latest_follow_up(timeline: Timeline, said: list[Entry], shipping: set[int]) -> int:
    """Of a request and what was said after it, the place of the last that asked for work, or got some.

    A go-ahead counts only after a commit or a pull request. Until then it goes on with the request.
    """
    positions = [timeline.position_at(entry.ref) for entry in said]
    editing = timeline.positions_with_edits
    busy = editing | shipping | timeline.position_cut_off
    for number in range(len(said) - 1, 0, -1):
        entry, position, text = said[number], positions[number], said[number].message.text
        if _says_something(entry):
            counts = position in busy or wording.is_plainly_a_request(text)
        elif is_go_ahead(text):
            follows_finished_work = not shipping.isdisjoint(range(positions[0], position))
            counts = position in editing and follows_finished_work and bool(_accepted(timeline, entry))
        else:
            is_terse_order = entry.message.kind is Kind.PROMPT and " " in text and not wording.is_errand(text)
            counts = position in busy and is_terse_order
        if counts:
            return number
    return 0


def _accepted(timeline: Timeline, entry: Entry) -> str:
    """The agent's proposal, if the prompt is a go-ahead for one."""
    if entry.message.kind is not Kind.PROMPT or not is_go_ahead(entry.message.text):
        return ""
    request = request_made(timeline.history, entry.ref, _PROPOSAL_CHARS)
    return request.text if request.is_proposal else ""


def _asked(timeline: Timeline, entry: Entry, role: Role) -> Asked:
    text = entry.message.text
    if entry.message.plan:
        text = entry.message.plan.proposal or text
    elif entry.message.kind is Kind.NOTE:
        text = f"(the agent's summary of earlier turns)\n{text}"
    elif entry.message.kind is Kind.REMARK:
        text = CHOICE.sub(lambda choice: f"{one_line(choice[1], _QUESTION_CHARS)} → {choice[2]}", text)
    elif begins_with_assent(text) and not is_go_ahead(text):
        text = request_made(timeline.history, entry.ref, len(text) + _PROPOSAL_CHARS).text
    turn = timeline.history.turn(entry.ref.file, entry.ref.turn) if entry.message.kind is Kind.PROMPT else []
    return Asked(
        **timeline.place(entry.ref),
        quote=bounded(text),
        accepted=_accepted(timeline, entry),
        answer=gist(closing_answer(timeline.history, turn), _ANSWER_CHARS),
        role=role,
    )
