"""Lessons as text, and as a section for an agent's file of instructions."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from msgspec.structs import replace

from agent_history_core.extract import paths
from agent_history_core.extract.symptoms import misread_word
from agent_history_core.queries.common.lessons import phrases
from agent_history_core.queries.common.lessons.lesson_types import Pitfall, Rule, UsualCommand
from agent_history_core.queries.common.lessons.workarounds import OUTSIDE_THE_SANDBOX
from agent_history_core.queries.common.style import Style, code, count
from agent_history_core.queries.lessons.types import LessonsResult

_NOTHING = "No lessons yet: no cured failure recurs, and there is no standing rule or usual command."
_ERROR_CHARS = 160
_EVIDENCE = 3
_Said = TypeVar("_Said", Rule, UsualCommand)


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


def _items(result: LessonsResult, lessons: Sequence[_Said], phrase: Callable[[_Said], str]) -> list[str]:
    """Among several projects' lessons, each names its own."""
    labels = ["" if result.project else f"[{paths.file_name(lesson.project)}] " for lesson in lessons]
    return [f"- {label}{phrase(lesson)}" for label, lesson in zip(labels, lessons, strict=True)]


def _pitfall_items(result: LessonsResult) -> list[str]:
    """All that a sandbox forbids is one lesson."""

    def failure(one: Pitfall) -> str:
        error = code(_by_its_ends(one.error))
        return f"{phrases.command(one.failed_command)} failed with {error} ({_how_often(one, result)})"

    sandboxed = [one for one in result.pitfalls if one.change == OUTSIDE_THE_SANDBOX]
    items = [
        f"- {failure(one)}. {phrases.what_helped(one, one.cure)}" for one in result.pitfalls if one not in sandboxed
    ]
    if sandboxed:
        agents = " and ".join(sorted({place.source for one in sandboxed for place in one.evidence}))
        lines = [f"- In the sandbox of {agents}, these errors came, and went away outside it:"]
        items.append("\n".join(lines + [f"  - {failure(one)}" for one in sandboxed]))
    return items


def markdown(result: LessonsResult) -> str:
    """A project's file is shared, so the quirks of this machine's shell have no place in it."""
    quirks = [one for one in result.pitfalls if result.project and misread_word(one.error)]
    shown = len(result.pitfalls) + len(result.rules) + len(result.commands)
    left_out = result.pitfall_count + result.rule_count + result.command_count - shown
    result = replace(result, pitfalls=[one for one in result.pitfalls if one not in quirks])
    sections = {
        "Pitfalls": _pitfall_items(result),
        "Rules, in the user's words": _items(result, result.rules, phrases.rule),
        "Commands": _items(result, result.commands, phrases.usual_command),
    }
    body = [[f"### {title}", "", *items] for title, items in sections.items() if items]
    if not body and not quirks:
        return Style().page(result, [], "" if result.notes else _NOTHING)
    remarks = [f"{left_out} more; raise --limit to see them"] if left_out else []
    if quirks:
        remarks.append(f"{count(len(quirks), 'pitfall')} of this machine's shell: leave out --project to see such")
    footer = "\n".join(f"<!-- {remark} -->" for remark in remarks)
    return Style().page(result, [["## Lessons from earlier sessions"], *body], footer=footer)
