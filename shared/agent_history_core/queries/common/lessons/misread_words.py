"""The workaround for a word that the shell misread, such as a pattern without quotes.

The shell objects to the word whatever the command is for. So the same program with the word spelled otherwise is
evidence, even where it is no retry of the same work.
"""

from collections.abc import Iterable
from itertools import islice

from agent_history_core.extract import shell
from agent_history_core.extract.symptoms import misread_word
from agent_history_core.queries.common.curing.arguments import unquoted
from agent_history_core.queries.common.curing.failed_run import FailedRun
from agent_history_core.queries.common.lessons.workarounds import IN_QUOTES, Workaround, spelled
from agent_history_core.queries.common.style import code
from agent_history_core.sources.events import Kind, Message

_COMMANDS_AHEAD = 4
_WILDCARDS = "*?["


def respelling(failure: FailedRun, later: Iterable[Message]) -> Workaround | None:
    word = misread_word(failure.error)
    failed = next((step for step in shell.steps(failure.run.text) if word in step.typed), None) if word else None
    if failed is None or not failure.suspects:
        return None
    for run in islice((message for message in later if message.kind is Kind.COMMAND), _COMMANDS_AHEAD):
        if run.failed or any(map(misread_word, run.output.split("\n"))):
            continue
        for step in shell.steps(run.text):
            if step.name == failed.name and (change := _change(word, failed, step)):
                key = IN_QUOTES if change == IN_QUOTES else "with another word"
                return Workaround("changed_command", key, change, spelled([failed]), spelled([step]))
    return None


def _change(word: str, failed: shell.Step, step: shell.Step) -> str:
    signs = set(word) & set(_WILDCARDS) or {word[0]}
    quoted = [unquoted(other) for other in step.typed if unquoted(other) != other]
    if any(other[:2] == word[:2] and signs <= set(other) for other in quoted):
        return IN_QUOTES
    differing = [(old, new) for old, new in zip(failed.typed, step.typed, strict=False) if old != new]
    is_replaced = word[0] == "=" and len(failed.typed) == len(step.typed) and [old for old, _ in differing] == [word]
    return f"with {code(differing[0][1])} in place of {code(word)}" if is_replaced else ""
