"""Where a workflow waits for the person, and which steps reach so far that they need the person's word."""

import re
from collections import Counter
from itertools import groupby

from agent_history_core.extract.text import one_line
from agent_history_core.queries.skills import step_keys
from agent_history_core.queries.skills.actions import Action
from agent_history_core.queries.skills.alignment import Column
from agent_history_core.queries.skills.types import SkillStep

_LINES_READ = 200  # from the end of a question
_MOST_LINES = 20
_LINE_CHARS = 240
_WORD = re.compile(r"[^\W\d_]+")
_GAP = "[…]"
_ASKED_SHARE = 1 / 3  # of the runs that took an outward step. From so many, it needs a request of its own


def mark(runs: list[list[Action]], columns: list[Column], steps: list[SkillStep]) -> None:
    """Gives each step its gate, or else its warning."""
    waiting = _waiting_runs(runs, columns)
    prompts_at_gate: dict[int, int] = {}  # by run
    for number, (column, step) in enumerate(zip(columns, steps, strict=True)):
        uses = column.uses(runs)
        going_on = {run for later in columns[number:] for run in later.places}
        has_waited, has_ended = waiting[number], len(runs) - len(going_on)
        if 2 * len(has_waited) >= len(uses) and 2 * (len(has_waited) + has_ended) > len(runs):
            step.after_go_ahead = True
            step.question = _typical([uses[run].dialogue.question for run in has_waited])
            prompts_at_gate |= {run: use.dialogue.prompts for run, use in uses.items()}
        step.outward = step_keys.is_outward(column.key, step.command)
        if step.outward:
            asked_apart = sum(use.dialogue.prompts > prompts_at_gate.get(run, 0) for run, use in uses.items())
            step.only_if_asked = step.optional or asked_apart >= _ASKED_SHARE * len(uses)


def _waiting_runs(runs: list[list[Action]], columns: list[Column]) -> list[list[int]]:
    """For each step, the runs in which it was the first after the person gave leave to go on."""
    found: list[list[int]] = [[] for _ in columns]
    for run, actions in enumerate(runs):
        given = 0
        for number, column in enumerate(columns):
            if run in column.places and (go_aheads := actions[column.places[run]].dialogue.go_aheads) > given:
                found[number].append(run)
                given = go_aheads
    return found


def _typical(questions: list[str]) -> str:
    """The one most like the others: its last line, and those that begin with a word that begins one in most."""
    worded = [[line for line in question.splitlines()[-_LINES_READ:] if _WORD.search(line)] for question in questions]
    if 2 * sum(map(bool, worded)) <= len(questions):
        return ""
    counts = Counter(opening for lines in worded for opening in set(map(_opening, lines)))
    usual = {opening for opening, count in counts.items() if 2 * count > len(questions)}
    *lines, last = min(filter(None, worded), key=lambda lines: len(usual.symmetric_difference(map(_opening, lines))))
    shown: list[str] = []
    for is_usual, alike in groupby(lines, key=lambda line: _opening(line) in usual):
        shown += alike if is_usual else [_GAP]
    shown = shown if len(shown) <= _MOST_LINES else [*shown[:_MOST_LINES], _GAP]
    return "\n".join(one_line(line, _LINE_CHARS) for line in (*shown, last))


def _opening(line: str) -> str:
    return next(_WORD.finditer(line))[0].lower()
