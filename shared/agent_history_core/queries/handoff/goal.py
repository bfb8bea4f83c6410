"""What the person asked for, which of it is the goal in hand, and how they want the work done."""

import re

from agent_history_core.extract.go_aheads import begins_with_assent
from agent_history_core.extract.instructions import instructions, is_mostly_printed
from agent_history_core.queries.common.requests_made import is_go_ahead, request_made
from agent_history_core.queries.handoff.shortening import shortened
from agent_history_core.queries.handoff.timeline import Entry, Timeline, handed_over_from
from agent_history_core.queries.handoff.types import Asked, Quote, Role
from agent_history_core.sources.events import Kind

_LISTED_REQUESTS = 12
_LISTED_INSTRUCTIONS = 20
_REQUEST_CHARS = 2000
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
    r"\b(?:it|its|that|this|these|those|them|they|again|still|instead|too|next)\b(?! (?:branch|repo|project|pr|file)\b)",
    re.IGNORECASE,
)
_POLITE = re.compile(r"\b(?:can|could|would|will) (?:you|we)\b|please", re.IGNORECASE)
_CHOICE = re.compile(r'"([^"]{1,600})"="')  # a question that the agent put, before the answer that the person chose


def requests(timeline: Timeline) -> list[Asked]:
    """The first request that says something, the goal with its context, and the latest ones."""
    said = [entry for entry in timeline.said if not _is_followed_brief(timeline, entry)]
    said = [entry for entry, later in zip(said, [*said[1:], None], strict=False) if not _repeats(entry, later)]
    asked_for_more = [number for number, entry in enumerate(said) if _asks_for_more(entry)]
    first = next(iter(asked_for_more), 0)
    context = max((number for number in asked_for_more if not _leans(said[number].message.text)), default=first)
    worked_on = (number for number in range(context, len(said)) if _was_worked_on(timeline, said[number]))
    roles: dict[int, Role] = {context: "context", max(worked_on, default=context): "goal"}
    chosen = {first, *roles, *range(len(said) - _LISTED_REQUESTS, len(said))}
    return [
        _asked(timeline, entry, roles.get(number, "other")) for number, entry in enumerate(said) if number in chosen
    ]


def in_words(requests: list[Asked]) -> str:
    """The goal as a text that stands by itself."""
    return "\nThen: ".join(asked.words for asked in requests if asked.role != "other")


def _was_worked_on(timeline: Timeline, entry: Entry) -> bool:
    """A follow-up or a go-ahead becomes the goal if files were changed for it."""
    text, turn = entry.message.text, (entry.ref.session, entry.ref.session_turn)
    if entry.message.kind is not Kind.PROMPT or turn not in timeline.turns_with_edits or _is_errand(text):
        return False
    return not is_go_ahead(text) or bool(_accepted(timeline, entry))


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


def _leans(text: str) -> bool:
    """Whether it means little by itself: a short follow-up or question, or what a program printed."""
    size = len(text.encode())
    if size <= _FOLLOW_UP_BYTES:
        is_question = text.endswith(("?", "？")) and not _POLITE.search(text)
        if is_question or _POINTING_BACK.search(text):
            return True
    if size <= _REPLY_BYTES and (_FOLLOWING_ON.match(text) or begins_with_assent(text) or _opens_as_errand(text)):
        return True
    return is_mostly_printed(text)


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
        text = _CHOICE.sub(lambda asked: f'{shortened(asked[1], _QUESTION_CHARS)} → "', text)
    elif begins_with_assent(text) and not is_go_ahead(text):
        text = request_made(timeline.history, entry.ref, len(text) + _PROPOSAL_CHARS).text
    quote = shortened(text, _REQUEST_CHARS)
    return Asked(**timeline.place(entry.ref), quote=quote, accepted=_accepted(timeline, entry), role=role)


def standing_instructions(timeline: Timeline) -> list[Quote]:
    """The most binding first, and among equals the latest. One that was repeated has its last turn."""
    found = {}
    for number, entry in enumerate(timeline.said):
        if not _is_followed_brief(timeline, entry):
            for instruction in instructions(entry.message.text):
                quote = Quote(**timeline.place(entry.ref), quote=instruction.quote)
                found[instruction.quote.casefold()] = (instruction.force, number, quote)
    ranked = sorted(found.values(), key=lambda item: item[:2], reverse=True)
    return [quote for _, _, quote in ranked[:_LISTED_INSTRUCTIONS]]
