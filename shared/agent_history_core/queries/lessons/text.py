"""Lessons as text, and as a section for an agent's file of instructions."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from agent_history_core.extract import paths
from agent_history_core.queries.common.lessons import phrases
from agent_history_core.queries.common.lessons.lesson_types import Pitfall, Rule, UsualCommand
from agent_history_core.queries.common.style import Style, code, count
from agent_history_core.queries.lessons.types import LessonsResult

_NOTHING = "No lessons yet: no cured failure recurs, and there is no standing rule or usual command."
_ERROR_CHARS = 160
_EVIDENCE = 3
_Lesson = TypeVar("_Lesson")


def render(result: LessonsResult, style: Style) -> str:
    def section(title: str, shown: int, total: int, lines: list[str]) -> list[str]:
        heading = title if shown == total else f"{title} ({shown} of {total}; for more, raise the limit)"
        return [*style.lines(heading, look="bold"), *lines] if shown else []

    pitfalls = [line for number, one in enumerate(result.pitfalls, 1) for line in _pitfall(number, one, result, style)]
    rules = [line for item in _items(result, result.rules, phrases.rule) for line in style.lines(item)]
    commands = [line for item in _items(result, result.commands, phrases.usual_command) for line in style.lines(item)]
    sections = [
        section("Pitfalls", len(result.pitfalls), result.pitfall_count, pitfalls),
        section("Rules, in the user's words", len(result.rules), result.rule_count, rules),
        section("Commands that passed", len(result.commands), result.command_count, commands),
    ]
    return style.page(result, [lines for lines in sections if lines], "" if result.notes else _NOTHING)


def _pitfall(number: int, pitfall: Pitfall, result: LessonsResult, style: Style) -> list[str]:
    evidence = (f"{phrases.short_id(place.session_id)} turn {place.turn}" for place in pitfall.evidence[:_EVIDENCE])
    return [
        *style.lines(f"{number}. {_by_its_ends(pitfall.error)}", look="red"),
        *style.field("Failed", pitfall.failed_command),
        *style.field("Worked", pitfall.change),
        *style.field("Cure", pitfall.cure, look="green"),
        *style.field("Seen", f"{_how_often(pitfall, result)}: {', '.join(evidence)}", look="dim"),
    ]


def _by_its_ends(error: str) -> str:
    """The middle of a long error is mostly a path or an address, and its cause stands last."""
    half = _ERROR_CHARS // 2
    return error if len(error) <= _ERROR_CHARS else f"{error[:half]}…{error[-half:]}"


def _how_often(pitfall: Pitfall, result: LessonsResult) -> str:
    where = ", machine-wide" if pitfall.machine_wide else ""
    if not result.project and not pitfall.machine_wide:
        where = f" of {paths.file_name(pitfall.projects[0])}"
    return f"{count(pitfall.sessions, 'session')}{where}, cured so in {pitfall.cured}"


def _items(result: LessonsResult, lessons: Sequence[_Lesson], phrase: Callable[[_Lesson], str]) -> list[str]:
    """Among several projects' lessons, each names its own."""
    return [f"- {'' if result.project else _label(lesson)}{phrase(lesson)}" for lesson in lessons]


def _label(lesson: object) -> str:
    return f"[{paths.file_name(lesson.project)}] " if isinstance(lesson, Rule | UsualCommand) else ""


def markdown(result: LessonsResult) -> str:
    def pitfall(one: Pitfall) -> str:
        error = code(_by_its_ends(one.error))
        failure = f"{phrases.command(one.failed_command)} failed with {error} ({_how_often(one, result)})"
        return f"{failure}. {phrases.what_helped(one, one.cure)}"

    sections = {
        "Pitfalls": _items(result, result.pitfalls, pitfall),
        "Rules, in the user's words": _items(result, result.rules, phrases.rule),
        "Commands": _items(result, result.commands, phrases.usual_command),
    }
    body = [[f"### {title}", "", *items] for title, items in sections.items() if items]
    if not body:
        return Style().page(result, [], "" if result.notes else _NOTHING)
    left_out = result.pitfall_count + result.rule_count + result.command_count - sum(map(len, sections.values()))
    footer = f"<!-- {left_out} more; raise --limit to see them -->" if left_out else ""
    return Style().page(result, [["## Lessons from earlier sessions"], *body], footer=footer)
