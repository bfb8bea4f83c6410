"""How the person wants the work done: what they laid down in words, and what they would not let the agent do."""

from collections.abc import Iterator

from agent_history_core.extract import paths, shell
from agent_history_core.extract.instructions import CHOICE, Force, Instruction, instructions, wishes
from agent_history_core.extract.text import one_line
from agent_history_core.queries.handoff.timeline import Exchange, Timeline
from agent_history_core.queries.handoff.types import Quote
from agent_history_core.sources.events import REFUSED_COMMAND, Kind, Message

_LISTED = 20
_REASON_CHARS = 200
_CALL_CHARS = 60


def standing_instructions(timeline: Timeline) -> list[Quote]:
    """The most binding first, and among equals the latest. One that was repeated has its last turn."""
    found = {}
    before: Message | None = None
    for number, exchange in enumerate(timeline.exchanges):
        for instruction in _given_in(exchange, before):
            quote = Quote(**timeline.place(exchange.opening.ref), quote=instruction.quote)
            found[instruction.quote.casefold()] = (instruction.force, number, quote)
        before = exchange.entries[-1].message
    ranked = sorted(found.values(), key=lambda item: item[:2], reverse=True)
    return [quote for _, _, quote in ranked[:_LISTED]]


def stated_wishes(timeline: Timeline) -> list[Quote]:
    """The latest first."""
    found = {
        wish: Quote(**timeline.place(exchange.opening.ref), quote=wish)
        for exchange in timeline.exchanges
        if exchange.opening.message.kind is not Kind.NOTE
        for wish in wishes(exchange.words)
    }
    return list(found.values())[::-1][:_LISTED]


def _given_in(exchange: Exchange, before: Message | None) -> Iterator[Instruction]:
    """The reason for refusing a call is an instruction, whatever its words."""
    kind, words = exchange.opening.message.kind, exchange.words
    is_refusal = kind is Kind.REMARK and not CHOICE.match(words) and not words.startswith("/")
    if is_refusal and before and before.call and before.failed and not before.output:
        yield Instruction(
            f"{one_line(words, _REASON_CHARS)} (refusing: {one_line(_named(before), _CALL_CHARS)})", Force.RULE
        )
    elif kind is not Kind.NOTE:
        yield from instructions(words)


def _named(call: Message) -> str:
    if call.name == REFUSED_COMMAND:
        return ", ".join(dict.fromkeys(step.name for step in shell.steps(call.text)))
    return "the plan" if call.plan else f"{call.name} {paths.file_name(call.path)}".strip()
