"""A block as the projections see it, with the work that several of them need done once."""

from typing import NamedTuple

from agent_history_core.extract import entities, paths, shell, terms
from agent_history_core.index.blocks import blanked
from agent_history_core.index.passages import Field
from agent_history_core.sources.events import Kind, Message

_FIELDS = {
    Kind.PROMPT: Field.PROMPT,
    Kind.REMARK: Field.PROMPT,
    Kind.ANSWER: Field.ANSWER,
    Kind.THOUGHT: Field.NOTE,
    Kind.NOTE: Field.NOTE,
    Kind.COMMAND: Field.COMMAND,
    Kind.EDIT: Field.CHANGE,
    Kind.TOOL: Field.CHANGE,
}


class Analysed(NamedTuple):
    """A message that is indexed, with its tokens and its error lines."""

    position: int
    message: Message
    field: Field
    tokens: list[bytes]
    output_field: Field
    output_tokens: list[bytes]
    errors: list[str]


class Summary(NamedTuple):
    """What the table of blocks itself keeps of a block's content."""

    messages: int = 0
    started: int = 0
    ended: int = 0
    only_consulted: bool = False


class BlockContent:
    """A block's messages, without those that are forgotten or credited to another transcript."""

    def __init__(self, messages: list[Message], mask: int, cwd: str, in_subagent: bool) -> None:
        self.cwd, self.in_subagent = cwd, in_subagent
        kept = blanked(messages, mask)
        errors = {place: entities.errors(message) for place, message in enumerate(kept) if message.kind in _FIELDS}
        self.messages = [self._analyse(place, kept[place], lines) for place, lines in errors.items()]
        self.own_calls = [message for message in kept if message.kind is Kind.LOOKUP]
        self.switches = [branch for message in kept for branch in message.switches]

    def _analyse(self, position: int, message: Message, errors: list[str]) -> Analysed:
        field = _FIELDS[message.kind]
        if self.in_subagent:  # its prompts and answers are one agent's words to another
            field = max(field, Field.NOTE)
        text = f"{paths.relative(message.path, self.cwd)} {message.text} " if message.path else message.text + " "
        output_field, output_tokens = Field.OUTPUT, []
        if message.output:
            output_field, output_tokens = _output_field(message), terms.tokens(message.output)
        return Analysed(position, message, field, terms.tokens(text), output_field, output_tokens, errors)

    def summary(self) -> Summary:
        times = [found.message.time for found in self.messages]
        only_consulted = bool(self.own_calls) and not any(changed_a_file(found.message) for found in self.messages)
        return Summary(len(times), next(filter(None, times), 0), max(times, default=0), only_consulted)


def changed_a_file(message: Message) -> bool:
    return message.kind is Kind.EDIT and bool(message.path) and not message.failed


def _output_field(message: Message) -> Field:
    if message.kind is Kind.NOTE:
        return Field.NOTE
    if message.failed:
        return Field.FAILURE
    return Field.READING if message.kind is Kind.TOOL or shell.only_looks(message.text) else Field.OUTPUT
