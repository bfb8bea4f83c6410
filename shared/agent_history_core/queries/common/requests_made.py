"""The request behind a turn, where a go-ahead gives way to the proposal that it accepted."""

from typing import NamedTuple

from agent_history_core.extract.go_aheads import begins_with_assent, is_go_ahead, only_goes_on, options_chosen
from agent_history_core.extract.proposals import has_offer, proposal_in
from agent_history_core.extract.text import gist
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common.history import History
from agent_history_core.sources.events import Kind

__all__ = ["RequestMade", "is_go_ahead", "request_made"]

_TURNS_BACK = 12
_GO_AHEAD_CHARS = 100


class RequestMade(NamedTuple):
    """What a turn was asked to do."""

    text: str  # the person's words, or the agent's proposal if `is_proposal`
    go_ahead: str = ""  # the turn's own prompt, if `text` stands in its place
    is_proposal: bool = False


def request_made(history: History, ref: BlockRef, limit: int) -> RequestMade:
    """For a block's turn, in at most `limit` characters. A subagent's block has the request of its parent's turn."""
    ref = history.parent(ref) or ref
    own_prompt = _prompt(history, ref.file, ref.turn)
    go_ahead = gist(own_prompt, _GO_AHEAD_CHARS) if is_go_ahead(own_prompt) else ""
    for turn in range(ref.turn, max(0, ref.turn - _TURNS_BACK), -1):
        prompt = _prompt(history, ref.file, turn)
        if not prompt:
            break
        if not is_go_ahead(prompt):
            return RequestMade(_with_what_it_answers(history, ref.file, turn, prompt, limit), go_ahead)
        said = _closing_words(history, ref.file, turn - 1)
        if said and (has_offer(said) or not only_goes_on(prompt)):
            return RequestMade(proposal_in(said, options_chosen(prompt), limit), go_ahead, is_proposal=True)
    return RequestMade(go_ahead or history.session(ref.session).title)


def _prompt(history: History, file: int, turn: int) -> str:
    first = next(history.shown(history.turn(file, turn)[:1]), None)
    return first.text if first and first.kind in (Kind.PROMPT, Kind.REMARK) else ""


def _with_what_it_answers(history: History, file: int, turn: int, prompt: str, limit: int) -> str:
    """A prompt such as "yes, and commit it" keeps its words, and the offer that it takes up follows them."""
    words = gist(prompt, limit)
    room = limit - len(words) - len(" (in reply to: )")
    said = _closing_words(history, file, turn - 1) if begins_with_assent(prompt) and room > limit // 3 else ""
    return f"{words} (in reply to: {proposal_in(said, [], room)})" if has_offer(said) else words


def _closing_words(history: History, file: int, turn: int) -> str:
    """The answer or the plan with which a turn ended; empty if it was cut short in the middle of its work."""
    for message in reversed(list(history.shown(history.turn(file, turn)[-1:]))):
        if message.kind is Kind.ANSWER:
            return message.text
        if message.kind in (Kind.COMMAND, Kind.EDIT, Kind.TOOL):
            break
    return ""
