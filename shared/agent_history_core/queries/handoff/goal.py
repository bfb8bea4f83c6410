"""What the person asked for, and which of it is the goal in hand."""

from agent_history_core.extract.go_aheads import begins_with_assent, is_go_ahead, options_chosen
from agent_history_core.extract.instructions import choices_in_short, own_words
from agent_history_core.extract.text import gist
from agent_history_core.queries.common.requests_made import request_made
from agent_history_core.queries.handoff import wording
from agent_history_core.queries.handoff.shortening import bounded
from agent_history_core.queries.handoff.timeline import Exchange, Timeline
from agent_history_core.queries.handoff.types import Asked, InTurn, Role
from agent_history_core.sources.events import COMPACTION_SUMMARY, Kind

_EARLIER_REQUESTS = 20
_LATEST_REQUESTS = 12
_PROPOSAL_CHARS = 260
_FULL_STATEMENT = 300
_SAME_START_CHARS = 60


def requests(timeline: Timeline, shipped: list[InTurn]) -> list[Asked]:
    """The goal with its context, the latest requests, and the first and last that said something before those.

    The goal is the last request that stands by itself. If a follow-up to it was worked on, that is the goal, and the
    request is its context. `shipped` are the places of the commits and pull requests.
    """
    said = _without_repeats(timeline.exchanges)
    substantial = [number for number, exchange in enumerate(said) if _says_something(exchange)]
    first = next(iter(substantial), 0)
    context = next((number for number in reversed(substantial) if not _leans(said[number])), first)
    goal = context + _latest_follow_up(timeline, said[context:], set(map(timeline.position_of, shipped)))
    roles = _lesser_roles(said, [number for number in substantial if number not in (first, context, goal)])
    roles |= {first: "first", context: "context"}
    roles[goal] = "goal"
    latest = [
        number for number in range(len(said))[-_LATEST_REQUESTS:] if number > context or not _only_agrees(said[number])
    ]
    chosen = {
        first,
        context,
        goal,
        *(number for number in roles if roles[number] == "fullest"),
        *substantial[-_EARLIER_REQUESTS:],
        *latest,
    }
    return [
        _asked(timeline, exchange, roles.get(number, "reply"))
        for number, exchange in enumerate(said)
        if number in chosen
    ]


def _lesser_roles(said: list[Exchange], numbers: list[int]) -> dict[int, Role]:
    """Where a session opens with a greeting or a question, its purpose is often set out later, and at length."""
    roles: dict[int, Role] = dict.fromkeys(numbers, "request")
    lengths = {number: len(own_words(said[number].words)) for number in numbers}
    fullest = max(numbers, key=lengths.__getitem__, default=None)
    if fullest is not None and lengths[fullest] >= _FULL_STATEMENT:
        roles[fullest] = "fullest"
    return roles


def in_words(requests: list[Asked]) -> str:
    """The goal as a text that stands by itself."""
    return "\nThen: ".join(asked.words for asked in requests if asked.is_goal)


def _without_repeats(exchanges: list[Exchange]) -> list[Exchange]:
    """A prompt that was sent again, or reworded, stands at its last place. Each go-ahead accepts something else."""
    last = {exchange.words: exchange for exchange in exchanges}
    kept = []
    for exchange, following in zip(exchanges, [*exchanges[1:], None], strict=True):
        start = exchange.words[:_SAME_START_CHARS]
        is_draft = following and not exchange.closing_answer and following.words.startswith(start)
        if exchange.words and not is_draft and (last[exchange.words] is exchange or is_go_ahead(exchange.words)):
            kept.append(exchange)
    return kept


def _says_something(exchange: Exchange) -> bool:
    """Inside a turn, only a slash command sets a task. Other remarks reply to the agent."""
    is_reply = exchange.opening.message.kind is Kind.REMARK and not exchange.words.startswith("/")
    return not is_reply and wording.says_something(exchange.words)


def _only_agrees(exchange: Exchange) -> bool:
    return is_go_ahead(exchange.words) and not exchange.has_edits and not options_chosen(exchange.words)


def _leans(exchange: Exchange) -> bool:
    return wording.leans(exchange.words) or _answers_a_question(exchange)


def _answers_a_question(exchange: Exchange) -> bool:
    is_short = wording.could_be_a_reply(exchange.words) or begins_with_assent(exchange.words)
    return is_short and wording.ends_in_a_question(exchange.said_before)


def _latest_follow_up(timeline: Timeline, said: list[Exchange], shipping: set[int]) -> int:
    """Of a request and what was said after it, the place of the last that asked for work, or got some.

    A go-ahead counts only after a commit or a pull request. Until then it goes on with the request.
    """
    positions = [timeline.position_at(exchange.opening.ref) for exchange in said]
    editing = timeline.positions_with_edits
    busy = editing | shipping | ({positions[-1]} if said and not said[-1].closing_answer else set())
    for number in range(len(said) - 1, 0, -1):
        exchange, position, text = said[number], positions[number], said[number].words
        if _says_something(exchange):
            counts = position in busy or wording.is_plainly_a_request(text)
        elif is_go_ahead(text):
            follows_finished_work = not shipping.isdisjoint(range(positions[0], position))
            counts = position in editing and follows_finished_work and bool(_replied_to(timeline, exchange))
        else:
            is_prompt = exchange.opening.message.kind is Kind.PROMPT
            counts = position in busy and is_prompt and " " in text and not wording.is_errand(text)
        if counts:
            return number
    return 0


def _replied_to(timeline: Timeline, exchange: Exchange) -> str:
    """The agent's proposal or question, if the prompt means little without it."""
    if exchange.opening.message.kind is not Kind.PROMPT or not exchange.said_before:
        return ""
    if is_go_ahead(exchange.words):
        request = request_made(timeline.history, exchange.opening.ref, _PROPOSAL_CHARS)
        return request.text if request.is_proposal else ""
    if wording.takes_up(exchange.words) and _answers_a_question(exchange) and not wording.is_errand(exchange.words):
        return gist(wording.closing_question(exchange.said_before), _PROPOSAL_CHARS)
    return ""


def _asked(timeline: Timeline, exchange: Exchange, role: Role) -> Asked:
    message, ref = exchange.opening
    text = message.text
    if message.plan:
        text = message.plan.proposal or text
    elif message.kind is Kind.REMARK:
        text = choices_in_short(text)
    elif message.kind is Kind.NOTE:
        what = "summary of earlier turns" if message.name == COMPACTION_SUMMARY else "own words; no prompt is recorded"
        text = f"(the agent's {what})\n{text}"
    return Asked(
        **timeline.place(ref),
        quote=bounded(text, wording.binds),
        replied_to=_replied_to(timeline, exchange),
        role=role,
        led_to_edits=timeline.position_at(ref) in timeline.positions_with_edits,
    )
