"""What the person asked for, which of it is the goal in hand, and how they want the work done."""

import re

from agent_history_core.extract.go_aheads import begins_with_assent
from agent_history_core.extract.instructions import instructions, is_mostly_printed
from agent_history_core.extract.proposals import has_offer
from agent_history_core.queries.common.last_words import closing_answer
from agent_history_core.queries.common.requests_made import is_go_ahead, request_made
from agent_history_core.queries.handoff.shortening import bounded, shortened
from agent_history_core.queries.handoff.timeline import Entry, Timeline, handed_over_from
from agent_history_core.queries.handoff.types import Asked, Commit, InTurn, PullRequest, Quote, Role
from agent_history_core.sources.events import Kind, Message

_LISTED_REQUESTS = 12
_LISTED_INSTRUCTIONS = 20
_PROPOSAL_CHARS = 400
_QUESTION_CHARS = 70
_TERSE_BYTES = 24
_FOLLOW_UP_BYTES = 70
_ERRAND_BYTES = 120
_REPLY_BYTES = 160
# An errand asks for work to be wrapped up, or says that it was. It has one of these words, and few but the next.
_ERRAND = re.compile(
    r"\b(?:com+it+\w{0,3}|push\w{0,2}|prs?|pull request|merged|amend\w{0,3})\b|提交|コミット|커밋|коммит"
)
_BESIDE_AN_ERRAND = re.compile(
    r"an?|the|and|then|now|also|please|pls|ok|okay|yes|yeah|yep|can|could|you|we|i|lets?|s|it|this|that|these|them|all"
    r"|everything|your|my|our|recent|changes?|work|with|to|for|in|into|on|of|as|first|go|ahead|do|did|make|create|open"
    r"|raise|new|branch|feature|main|master|origin|appropriate|message|meaningful|stage|put|up|have|just|directly|auto"
    r"|quick|both|each|update"
)
_FOLLOWING_ON = re.compile(
    r"\W*(?:and|but|so|also|then|or|no|not|oh|sorry|yes|yeah|yep|hmm+|really|thanks|well|actually|are you sure"
    r"|et|mais|und|aber|pero|mas)\b",
    re.IGNORECASE,
)
_POINTING_BACK = re.compile(
    r"\b(?:it|its|that|this|these|those|them|they|again|still|instead|too|next)\b"
    r"(?! (?:branch|repo|project|pr|file)\b)",
    re.IGNORECASE,
)
_POLITE = re.compile(r"\b(?:can|could|would|will) (?:you|we)\b|please", re.IGNORECASE)
_CHOICE = re.compile(r'"([^"]{1,600})"="([^"]{1,600})"')  # the agent's question, and the answer that was chosen


def requests(timeline: Timeline, commits: list[Commit], pulls: list[PullRequest]) -> list[Asked]:
    """The first request that says something, the goal with its context, and the latest ones."""
    said = [entry for entry in timeline.said if not _is_followed_brief(timeline, entry)]
    said = [entry for entry, later in zip(said, [*said[1:], None], strict=False) if not _repeats(entry, later)]
    asked_for_more = [number for number, entry in enumerate(said) if _asks_for_more(entry)]
    first = next(iter(asked_for_more), 0)
    context = next((number for number in reversed(asked_for_more) if not _leans(timeline, said[number])), first)
    goal = context + _latest_follow_up(timeline, said[context:], [*commits, *pulls])
    roles: dict[int, Role] = {context: "context", goal: "goal"}
    chosen = {first, *roles, *range(len(said) - _LISTED_REQUESTS, len(said))}
    return [
        _asked(timeline, entry, roles.get(number, "other")) for number, entry in enumerate(said) if number in chosen
    ]


def in_words(requests: list[Asked]) -> str:
    """The goal as a text that stands by itself."""
    return "\nThen: ".join(asked.words for asked in requests if asked.role != "other")


def _latest_follow_up(timeline: Timeline, said: list[Entry], shipped: list[InTurn]) -> int:
    """Of a request and what was said after it, the place of the last for which work was done or begun.

    A go-ahead counts only after a commit or a pull request. Until then it goes on with the request.
    """
    positions = [timeline.position_of(InTurn(**timeline.place(entry.ref))) for entry in said]
    with_edits, with_shipping = timeline.positions_with_edits, set(map(timeline.position_of, shipped))
    busy = with_edits | with_shipping | timeline.position_cut_off
    for number in range(len(said) - 1, 0, -1):
        entry, position = said[number], positions[number]
        if position not in busy or entry.message.kind is not Kind.PROMPT or _is_errand(entry.message.text):
            continue
        if is_go_ahead(entry.message.text):
            is_new_work = position in with_edits and not with_shipping.isdisjoint(range(positions[0], position))
            if is_new_work and _accepted(timeline, entry):
                return number
        elif _asks_for_more(entry) or " " in entry.message.text:
            return number
    return 0


def _is_followed_brief(timeline: Timeline, entry: Entry) -> bool:
    """The turns that such a brief describes are on the timeline themselves."""
    return entry.ref != timeline.turns[0][0] and bool(handed_over_from(entry.message.text))


def _repeats(entry: Entry, later: Entry | None) -> bool:
    return later is not None and later.message.text == entry.message.text and not is_go_ahead(entry.message.text)


def _asks_for_more(entry: Entry) -> bool:
    """Whether it asks for something in words of its own: it is no go-ahead, no errand and no reply to a question."""
    text = entry.message.text
    if entry.message.kind is Kind.REMARK and not text.startswith("/"):
        return False
    is_terse = len(text.encode()) < _TERSE_BYTES and not text.startswith("/")
    return not (is_terse or is_go_ahead(text) or _is_errand(text))


def _is_errand(text: str) -> bool:
    plain = text.lower()
    if len(plain.encode()) > _ERRAND_BYTES or not _ERRAND.search(plain):
        return False
    words = re.findall(r"\w+", _ERRAND.sub(" ", plain))
    return sum(not _BESIDE_AN_ERRAND.fullmatch(word) for word in words) <= 1


def _leans(timeline: Timeline, entry: Entry) -> bool:
    """Whether it means little by itself: a short follow-up, question or reply, or what a program printed."""
    text = entry.message.text
    size = len(text.encode())
    if size <= _FOLLOW_UP_BYTES:
        is_full_request = size > _FOLLOW_UP_BYTES * 2 // 3 and _POLITE.search(text)
        is_question = text.endswith(("?", "？")) and not _POLITE.search(text)
        if is_question or text.startswith("/") or _opens_as_errand(text):
            return True
        if not is_full_request and (_POINTING_BACK.search(text) or _is_reply(timeline, entry)):
            return True
    if size <= _REPLY_BYTES and (_FOLLOWING_ON.match(text) or begins_with_assent(text)):
        return True
    return is_mostly_printed(text)


def _is_reply(timeline: Timeline, entry: Entry) -> bool:
    """Whether the agent had just put a question."""
    history, ref = timeline.history, entry.ref
    return has_offer(closing_answer(history, history.turn(ref.file, ref.turn - 1)))


def _opens_as_errand(text: str) -> bool:
    return bool(_ERRAND.search(" ".join(text.lower().split()[:2])))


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
    elif entry.message.kind is Kind.REMARK:
        text = _CHOICE.sub(lambda choice: f"{shortened(choice[1], _QUESTION_CHARS)} → {choice[2]}", text)
    elif begins_with_assent(text) and not is_go_ahead(text):
        text = request_made(timeline.history, entry.ref, len(text) + _PROPOSAL_CHARS).text
    quote = bounded(text)
    return Asked(**timeline.place(entry.ref), quote=quote, accepted=_accepted(timeline, entry), role=role)


def standing_instructions(timeline: Timeline) -> list[Quote]:
    """The most binding first, and among equals the latest. One that was repeated has its last turn."""
    found = {}
    for number, entry in enumerate(timeline.said):
        if not _is_followed_brief(timeline, entry):
            for instruction in instructions(_persons_part(entry.message)):
                quote = Quote(**timeline.place(entry.ref), quote=instruction.quote)
                found[instruction.quote.casefold()] = (instruction.force, number, quote)
    ranked = sorted(found.values(), key=lambda item: item[:2], reverse=True)
    return [quote for _, _, quote in ranked[:_LISTED_INSTRUCTIONS]]


def _persons_part(message: Message) -> str:
    choices = _CHOICE.findall(message.text) if message.kind is Kind.REMARK else []
    return "\n".join(answer for _, answer in choices) or message.text
