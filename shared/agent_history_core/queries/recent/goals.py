"""What the person asked for in a session."""

import re

from agent_history_core.extract import failures
from agent_history_core.extract.text import gist, one_line
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.requests_made import is_go_ahead, request_made
from agent_history_core.queries.recent.turns import Turn

_MOST_GOALS = 5
_GOAL_CHARS = 180
_OPENING_CHARS = 60  # what is kept of a prompt's start if its point comes later
_CHARS_READ = 4000
_TERSE_BYTES = 24  # a prompt this short, such as "commit and push", names no goal
_KEY_BYTES = 8  # and one this short, such as a choice from a menu, names none even if edits follow
_PASTED = ("---", "===", "```", "{", "$ ")
_ASKING = re.compile(
    r"\b(?:(?:can|could) (?:you|we)|I(?: want|['\u2019]d like| would like)|let['\u2019]s)\b", re.IGNORECASE
)


def requested(history: History, turns: list[Turn]) -> dict[str, int]:
    """Each request, with the number of edits that followed from it."""
    goals: dict[str, int] = {}
    goal = ""
    for turn in turns:
        if turn.prompt and not goal:  # the period may begin with a go-ahead for something older
            goal = _late_point(turn.prompt) or request_made(history, turn.first, _GOAL_CHARS).text
        elif not is_go_ahead(turn.prompt) and len(turn.prompt.encode()) >= (_KEY_BYTES if turn.edits else _TERSE_BYTES):
            goal = _late_point(turn.prompt) or gist(turn.prompt, _GOAL_CHARS)
        if goal:
            goals[goal] = goals.get(goal, 0) + turn.edits
    return goals


def chief(goals: dict[str, int]) -> list[str]:
    """The first, the last, and between them those that led to the most edits."""
    asked = list(goals)
    between = sorted(asked[1:-1], key=lambda goal: -goals[goal])
    left_out = set(between[_MOST_GOALS - 2 :])
    return [goal for goal in asked if goal not in left_out]


def _late_point(prompt: str) -> str:
    """Of a long prompt whose start would not show what it asks: that start, and then the point. Otherwise nothing."""
    if len(prompt) <= _GOAL_CHARS:
        return ""
    point = _point_of_paste(prompt[-_CHARS_READ:]) if prompt.startswith(_PASTED) else _late_request(prompt)
    return f"{one_line(prompt, _OPENING_CHARS)} {gist(point, _GOAL_CHARS - _OPENING_CHARS)}" if point else ""


def _point_of_paste(text: str) -> str:
    """The error in a log or a document, or else the words at its end."""
    worded = (paragraph for paragraph in reversed(text.split("\n\n")) if paragraph[:1].isalpha())
    return next(iter(failures.error_lines(text, failed=False)), "") or next(worded, "")


def _late_request(prompt: str) -> str:
    """In a prompt short enough to have been typed, the words from the first that ask for something."""
    asking = _ASKING.search(prompt) if len(prompt) <= _CHARS_READ // 4 else None
    return prompt[asking.start() :] if asking and asking.start() > _GOAL_CHARS - _OPENING_CHARS else ""
