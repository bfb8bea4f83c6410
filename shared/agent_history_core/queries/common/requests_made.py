"""The request behind a turn, where a go-ahead gives way to the proposal that it accepted."""

from typing import NamedTuple

from agent_history_core.extract.go_aheads import (
    begins_with_assent,
    is_go_ahead,
    only_goes_on,
    only_praises,
    options_chosen,
)
from agent_history_core.extract.proposals import has_offer, passage_named, proposal_in
from agent_history_core.extract.prose import quoted
from agent_history_core.extract.text import gist
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.progress.last_words import closing_answer
from agent_history_core.sources.events import Kind, Message

__all__ = ["RequestMade", "is_go_ahead", "request_made", "words_before"]

_TURNS_BACK = 12
_GO_AHEAD_CHARS = 100
_TERSE_CHARS = 40


class RequestMade(NamedTuple):
    """What a turn was asked to do."""

    text: str  # the person's words, or the agent's proposal if `is_proposal`
    go_ahead: str = ""  # the person's words, if `text` stands in their place
    is_proposal: bool = False


def request_made(history: History, ref: BlockRef, limit: int, position: int | None = None) -> RequestMade:
    """For a block's turn, in at most `limit` characters. A subagent's block has the request of its parent's turn.

    Given a message's position, what was settled within the turn before that follows the request.
    """
    then = "" if position is None or ref.agent else _settled_within(history.messages_before(ref, position), limit)
    request = _opening_request(history, history.parent(ref) or ref, limit - len(then))
    return request if request.is_proposal else request._replace(text=request.text + then)


def _settled_within(earlier: list[Message], limit: int) -> str:
    """The person's last remark in a turn; or where its prompt was terse, the plan that they approved."""
    for message in reversed(earlier[1:]):
        is_questionnaire = message.text.startswith('"')
        if message.kind is Kind.REMARK and not is_go_ahead(message.text) and not is_questionnaire:
            return f" (then: {gist(message.text, limit // 3)})"
        if message.plan and message.plan.proposal and not message.failed and len(earlier[0].text) < _TERSE_CHARS:
            return f" (the agent's plan: {quoted(message.plan.proposal, limit // 2)})"
    return ""


def _opening_request(history: History, ref: BlockRef, limit: int) -> RequestMade:
    go_ahead = ""
    for turn in range(ref.turn, max(0, ref.turn - _TURNS_BACK), -1):
        prompt = _prompt(history, ref.file, turn)
        if not prompt:  # a notice began the turn, and the work goes on
            continue
        if not is_go_ahead(prompt):
            return RequestMade(_with_what_it_answers(history, ref.file, turn, prompt, limit), go_ahead)
        if proposal := _accepted(history, ref.file, turn, prompt, limit):
            return RequestMade(proposal, gist(prompt, _GO_AHEAD_CHARS), is_proposal=True)
        if only_praises(prompt):
            return RequestMade(gist(prompt, limit), go_ahead)
        go_ahead = go_ahead or gist(prompt, _GO_AHEAD_CHARS)
        if options_chosen(prompt) and turn > 1:  # a step of a workflow, to which the last free words do not apply
            return RequestMade(history.session(ref.session).title, go_ahead)
    return RequestMade(go_ahead or history.session(ref.session).title)


def _accepted(history: History, file: int, turn: int, go_ahead: str, limit: int) -> str:
    """What a go-ahead accepted. "Continue" and "great" accept nothing unless something was offered."""
    if plan := _closing_plan(history, file, turn - 1):
        return quoted(plan, limit)
    said = closing_answer(history, history.turn(file, turn - 1))
    needs_an_offer = only_goes_on(go_ahead) or only_praises(go_ahead)
    return "" if needs_an_offer and not has_offer(said) else proposal_in(said, options_chosen(go_ahead), limit)


def _prompt(history: History, file: int, turn: int) -> str:
    first = next(history.shown(history.turn(file, turn)[:1]), None)
    return first.text if first and first.kind in (Kind.PROMPT, Kind.REMARK) else ""


def _with_what_it_answers(history: History, file: int, turn: int, prompt: str, limit: int) -> str:
    """A prompt such as "yes, and commit it" keeps its words, and the offer that it takes up follows them."""
    words = gist(prompt, limit)
    room = limit - len(words) - len(" (in reply to: )")
    if not begins_with_assent(prompt) or room <= limit // 3:
        return words
    said = closing_answer(history, history.turn(file, turn - 1))
    if not _closing_plan(history, file, turn - 1) and not has_offer(said):
        return words
    offer = quoted(passage_named(said, prompt), room) or _accepted(history, file, turn, "yes", room)
    return f"{words} (in reply to: {offer})"


def words_before(history: History, ref: BlockRef) -> str:
    """The words that a block's turn said yes to; empty if its prompt asked for something of its own."""
    prompt, turn = _prompt(history, ref.file, ref.turn), ref.turn - 1
    if not is_go_ahead(prompt) and not begins_with_assent(prompt):
        return ""
    return _closing_plan(history, ref.file, turn) or closing_answer(history, history.turn(ref.file, turn))


def _closing_plan(history: History, file: int, turn: int) -> str:
    """The plan that a turn set out, if it did no work after that."""
    for message in reversed(list(history.shown(history.turn(file, turn)[-1:]))):
        if message.plan and message.plan.proposal:
            return message.plan.proposal
        if message.kind in (Kind.COMMAND, Kind.EDIT):
            break
    return ""
