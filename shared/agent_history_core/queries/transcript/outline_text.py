"""The turns of an outline as text, and as Markdown."""

from collections.abc import Iterator

from agent_history_core.extract.paths import file_name
from agent_history_core.queries.common.style import Style, count
from agent_history_core.queries.transcript.open_blocks import lines_of
from agent_history_core.queries.transcript.types import Turn, Work

_DAY_CHARS = len("2026-03-10")


def lines(turns: list[tuple[Turn, list[str]]], style: Style) -> list[str]:
    """Of turns with their marks: a line for each day, and below it one or two for each turn."""
    found, last_day = [], ""
    width = len(str(turns[-1][0].turn)) if turns else 0
    for turn, marks in turns:
        day = (turn.time or "")[:_DAY_CHARS]
        if day and day != last_day:
            found.append(style.paint(f"── {day}", "cyan"))
            last_day = day
        found += _hanging(f"{turn.turn:>{width}} > ", f"{_prompt(turn)}{_facts(turn, marks)}", style, "bold")
        if turn.answer:
            found += style.lines(turn.answer, " " * (width + len(" > ")))
    return found


def _hanging(label: str, text: str, style: Style, look: str) -> list[str]:
    """The label before the first line, and space before the others."""
    space = " " * len(label)
    first, *rest = style.lines(text, space, look)
    return [first.replace(space, label, 1), *rest]


def markdown_lines(turns: list[tuple[Turn, list[str]]]) -> Iterator[str]:
    for turn, marks in turns:
        yield f"- **Turn {turn.turn}:** {_prompt(turn)}{_facts(turn, marks)}"
        if turn.answer:
            yield from lines_of(f"  - {turn.answer}")


def _prompt(turn: Turn) -> str:
    return turn.prompt or "(no prompt)"


def _facts(turn: Turn, marks: list[str]) -> str:
    facts = list(_work(turn.work, turn.edited)) if turn.work else []
    if turn.work and not turn.work.answered and (turn.prompt or facts):
        facts.append("no closing answer")
    facts += marks
    return f" [{'; '.join(facts)}]" if facts else ""


def _work(work: Work, edited: list[str]) -> Iterator[str]:
    if work.commands:
        yield count(work.commands, "command")
    if edited:
        unnamed = work.files - len(edited)
        yield f"edited {', '.join(map(file_name, edited))}" + (f" +{unnamed}" if unnamed else "")
    elif work.files:
        yield count(work.files, "file")
    if work.commits:
        yield count(work.commits, "commit")
