"""The parts of a command line that a reader could run again."""

import re
from typing import NamedTuple

from agent_history_core.extract import shell
from agent_history_core.extract.check_steps import check_steps
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.graph.occurrences import is_a_chore, working_steps
from agent_history_core.sources.events import Message

_LONGEST_COMMAND = 200  # a longer one is a script that was written for its moment
_FOR_ITS_OUTPUT = re.compile(r"(?: 2>&1)?(?: ?(?:\| ?(?:tail|head|grep)|&& echo) [^;&]*)?$")
_VARIABLES = re.compile(r"(?<!\S)(?:[A-Z_]+=[^\s$;&]+ )+$")
# A temporary folder or a shell variable, without which a command cannot be run again.
_OF_ITS_MOMENT = re.compile(r"/te?mp/|/var/folders/|\$[\w{(]")


class Repeatable(NamedTuple):
    """A command line or one step of it."""

    text: str
    steps: list[shell.Step]


def repeatable(run: Message) -> list[Repeatable]:
    """A plain command as it was run. Of a more involved line each step, and of a script each check."""
    steps = working_steps(run)
    if not steps:
        return []
    if whole := _as_a_whole(run):
        return [Repeatable(whole, steps)]
    is_a_script = "\n" in run.text.strip()
    alone = {_as_typed(step): step for step in steps if _stands_alone(step, run)}
    wanted = [text for text in alone if not is_a_script or check_steps(text)]
    return [Repeatable(_with_variables(text, run), [alone[text]]) for text in wanted]


def _as_a_whole(run: Message) -> str:
    """Without what only shortens its output. Empty unless each of its steps is work or a change of folder."""
    if not _is_short(run.text):
        return ""
    text = _FOR_ITS_OUTPUT.sub("", run.text.strip())
    others = [step for step in shell.steps(text) if step.name != "cd"]
    is_plain = not any(step.looks or is_a_chore(step) for step in others)
    return text if is_plain and not _OF_ITS_MOMENT.search(text) else ""


def _as_typed(step: shell.Step) -> str:
    return " ".join(step.typed or step.words)


def _stands_alone(step: shell.Step, run: Message) -> bool:
    text = _as_typed(step)
    reads_a_script = bool(command_runs.script(run.text)) and step.words[1:] in ((), ("-",))
    needs_input = reads_a_script or f"| {text}" in run.text
    return _is_short(text) and not needs_input and not _OF_ITS_MOMENT.search(text)


def _with_variables(step: str, run: Message) -> str:
    before, found, _ = run.text.partition(step)
    variables = _VARIABLES.search(before[-_LONGEST_COMMAND:]) if found else None
    return variables[0] + step if variables else step


def _is_short(command: str) -> bool:
    return len(command) <= _LONGEST_COMMAND and "\n" not in command.strip()
