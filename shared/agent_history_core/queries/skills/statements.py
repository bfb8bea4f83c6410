"""A command line cut into the parts that can be run alone. A pipeline, a loop and an assignment each stay whole."""

import re
from collections import deque
from typing import NamedTuple

from agent_history_core.extract import shell
from agent_history_core.extract.here_documents import without_bodies
from agent_history_core.extract.shell import posix, powershell
from agent_history_core.extract.shell.step import KEYWORDS, SimpleCommand
from agent_history_core.index.projections.commands import kept_words

_LINE_CHARS = 4000
_PIPES = ("|", "|&")
_OPENING, _CLOSING = shell.word_set("for while until if"), shell.word_set("done fi")
_TRIMMING = shell.word_set("head tail cat less more tee echo")  # at the end, where they only look
_ASSIGNMENT = re.compile(r"(?:(?:export|local|set) )?(?:\[[\w.]{1,60}\])?(?:(\w+)=|\$(?i:env:)?(\w+) ?=)")
_VARIABLE = re.compile(r"\$\{?(?i:env:)?([A-Za-z_]\w*)")


class Statement(NamedTuple):
    """What is typed as one."""

    words: tuple[str, ...]
    steps: tuple[shell.Step, ...]  # never empty
    assigns: str = ""  # the variable that it sets


class _Part(NamedTuple):
    """A simple command, with its steps: none if it runs no program, and several if it starts a shell."""

    command: SimpleCommand
    steps: list[shell.Step]

    @property
    def text(self) -> str:
        return " ".join(self.command.words)


def statements(line: str) -> list[Statement]:
    text = without_bodies(line.replace("\r\n", "\n"), _LINE_CHARS)[:_LINE_CHARS]
    on_windows = powershell.is_spoken_in(text)
    left = deque(shell.steps(line))
    commands = (powershell if on_windows else posix).simple_commands(text)
    parts = [_Part(command, _take_steps(command, left, on_windows)) for command in commands]
    if left:  # a shell within the shell, with quoting of its own
        return [Statement(tuple(kept_words(step)), (step,)) for step in shell.steps(line)]
    groups = _grouped(_outermost(parts) if on_windows else parts, has_blocks=not on_windows)
    return [statement for group in groups if (statement := _statement(_trimmed(group)))]


def variables_in(text: str) -> list[str]:
    return list(dict.fromkeys(_VARIABLE.findall(text)))


def _take_steps(command: SimpleCommand, left: deque[shell.Step], on_windows: bool) -> list[shell.Step]:
    if left and set(left[0].typed) <= set(command.words):
        return [left.popleft()]
    text, taken = " ".join(command.words), []
    may_hold_steps = on_windows or not _ASSIGNMENT.match(text)
    while may_hold_steps and left and all(word in text for word in (*left[0].prefix, *left[0].typed)):
        taken.append(left.popleft())
    return taken


def _outermost(parts: list[_Part]) -> list[_Part]:
    """PowerShell's commands in brackets come before the one that holds them, which here takes their steps."""
    found: list[_Part] = []
    for part in parts:
        steps = part.steps
        bracketed = [word for word in part.command.words if "(" in word or "{" in word]
        ends_in_brackets = bool(found) and found[-1].command.after in (")", ";", "\n", "&&")
        while ends_in_brackets and found and any(found[-1].text in word for word in bracketed):
            steps = [*found.pop().steps, *steps]
        found.append(part._replace(steps=steps))
    return found


def _grouped(parts: list[_Part], has_blocks: bool) -> list[list[_Part]]:
    groups: list[list[_Part]] = []
    depth = 0
    for part in parts:
        if groups and (depth or part.command.before in (*_PIPES, "||")):
            groups[-1].append(part)
        else:
            groups.append([part])
        first = next((word for word in part.command.words if word in _OPENING or word not in KEYWORDS), "")
        depth = max(0, depth + (first in _OPENING) - (first in _CLOSING)) if has_blocks else 0
    return groups


def _trimmed(group: list[_Part]) -> list[_Part]:
    """Without what only shortens or comments on the output."""
    end = len(group)
    while end > 1 and (steps := group[end - 1].steps) and all(step.looks and step.name in _TRIMMING for step in steps):
        end -= 1
    return group[:end]


def _statement(group: list[_Part]) -> Statement | None:
    steps = tuple(step for part in group for step in part.steps)
    assigned = _ASSIGNMENT.match(group[0].text)
    is_a_prefix = bool(assigned and assigned[1] and group[0].steps and group[0].steps[0].prefix)  # `CI=1 make`
    assigns = (assigned[1] or assigned[2]) if assigned and not is_a_prefix else ""
    if not steps and not assigns:
        return None
    is_a_block = any(part.command.words[0] in KEYWORDS for part in group[1:])
    words: list[str] = []
    for part in group:
        if words and words[-1] not in KEYWORDS:
            words.append(";" if part.command.before in ("\n", "") else part.command.before)
        is_plain = len(part.steps) == 1 and not is_a_block and not (assigns and part is group[0])
        words += (
            part.steps[0].in_full if is_plain and part.steps[0].typed[0] in part.command.words else part.command.words
        )
    whole = shell.Step("export", tuple(words), looks=True, masked=False, typed=tuple(words))
    return Statement(tuple(kept_words(whole)), steps or (whole,), assigns)
