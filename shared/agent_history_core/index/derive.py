"""What a block adds to the text index and the graph. A pure function, so workers can run it."""

from collections import Counter

from msgspec import Struct

from agent_history_core.extract import entities, failures, paths, shell, terms
from agent_history_core.index.blocks import blanked
from agent_history_core.index.store.schema import STEPS_PER_COMMAND, STRESSED, Field, slot
from agent_history_core.sources.events import Kind, Message, digest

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


class Derived(Struct, array_like=True):
    passages: list[tuple[int, str]] = []  # slot, terms
    words: str = ""
    mentions: dict[str, int] = {}  # entity to a bit for each message
    edits: list[tuple[int, str, str, str, int]] = []
    steps: list[tuple[int, str, str, str]] = []
    lookups: dict[str, str] = {}  # unanswered calls to this product
    messages: int = 0
    started: int = 0
    ended: int = 0
    echo: bool = False


def entity_id(name: str) -> int:
    return digest(name.lower() if name.startswith("topic:") else name) >> 16


def derive(messages: list[Message], skip: int, cwd: str, in_subagent: bool) -> Derived:
    """`skip` has a bit for each message to leave out."""
    found = Derived()
    vocabulary: set[bytes] = set()
    for position, message in enumerate(blanked(messages, skip)):
        if message.kind is Kind.LOOKUP:
            found.echo = True
            if not message.settled:
                found.lookups[message.call] = message.text[:2000]
        if message.kind not in _FIELDS:
            continue
        found.messages += 1
        found.started, found.ended = found.started or message.time, max(found.ended, message.time)
        field = max(_FIELDS[message.kind], Field.NOTE) if in_subagent else _FIELDS[message.kind]
        tokens = terms.tokens(
            f"{paths.relative(message.path, cwd)} {message.text} " if message.path else message.text + " "
        )
        vocabulary.update(tokens)
        _add_passage(found, position, False, field, tokens)
        if message.output:
            output, field = terms.tokens(message.output), _output_field(message)
            vocabulary.update(output if field is not Field.READING else ())
            _add_passage(found, position, True, field, output)
        errors = entities.errors(message)
        for name in entities.entities(message, tokens, errors, cwd):
            found.mentions[name] = found.mentions.get(name, 0) | 1 << position
        _add_work(found, position, message, errors)
    found.words = " ".join(terms.spellings(vocabulary))
    found.echo &= not found.edits
    return found


def _output_field(message: Message) -> Field:
    if message.kind is Kind.NOTE:
        return Field.NOTE
    if message.failed:
        return Field.FAILURE
    return Field.READING if message.kind is Kind.TOOL or shell.only_looks(message.text) else Field.OUTPUT


def _add_passage(found: Derived, position: int, is_output: bool, field: Field, tokens: list[bytes]) -> None:
    if not tokens:
        return
    text, length = terms.terms(dict.fromkeys(tokens) if field is Field.READING else tokens), len(tokens)
    if field <= Field.NOTE:
        # Stop words go last: they can be searched for, and they do not part the words around them.
        counts = Counter(text.split())
        stressed = [STRESSED + term for term, count in counts.items() if count > 1]
        text, length = " ".join([text, STRESSED, *stressed, *terms.stop_words(tokens)]), counts.total()
    found.passages.append((slot(position, is_output, field, max(1, length)), text))


def _add_work(found: Derived, position: int, message: Message, errors: list[str]) -> None:
    if message.kind is Kind.EDIT and message.path and not message.failed:
        path = paths.portable(message.path)
        found.edits.append((position, path.rpartition("/")[2], path, message.name, message.time))
    elif message.kind is Kind.COMMAND and not (message.failed and message.exit_code is None and not errors):
        working = [step for step in shell.steps(message.text) if not step.looks][:STEPS_PER_COMMAND]
        error = failures.signature(errors[0]) if errors and len(working) == 1 else ""
        for number, step in enumerate(working):
            command = "\x1f".join(word[:80] for word in step.words[:24])
            found.steps.append((position * STEPS_PER_COMMAND + number, shell.without_target(step.name), command, error))
