"""A session as text, and as Markdown."""

import re

from agent_history_core.queries.common.style import Style, clip, count
from agent_history_core.queries.transcript.types import Command, SessionResult, Turn


def render(result: SessionResult, style: Style) -> str:
    branch = f"branch {clip(result.branch, 80)}" if result.branch else ""
    head = [
        *style.heading(None, result, count(result.turn_count, "turn"), branch),
        *style.field("Forked from", result.forked_from or ""),
        *style.field("Subagent run", result.agent_id or ""),
        *style.field("Subagents", "" if result.agent_id else clip(", ".join(result.agents), 300)),
        *style.field("Resume", result.resume or ""),
    ]
    footer = f"Cut here. Go on with {style.more(cursor=result.next)}" if result.next else ""
    return style.page(result, [head, *(_turn(turn, style) for turn in result.turns)], footer=footer)


def _turn(turn: Turn, style: Style) -> list[str]:
    heading = f"── Turn {turn.turn} · {style.date(turn.time)}"
    if turn.continued:
        heading += " · continued"
    lines = [style.paint(heading, "cyan")]
    if turn.prompt:
        lines += style.lines(turn.prompt, "> ", "bold")
    for command in turn.commands:
        lines += style.lines(command.command + _exit(command), "$ ", "red" if command.exit_code else "yellow")
        if command.output:
            lines += style.lines(command.output.rstrip(), "│ ", "dim")
    for detail in turn.details:
        lines += [style.paint(f"[{detail.kind}] {detail.name}".rstrip(), "dim"), *style.lines(detail.text, "│ ")]
    for path in turn.edited:
        lines += style.lines(style.path(path), "edited ", "green")
    if turn.answer:
        lines += [style.paint("Answer:", "dim"), *style.lines(turn.answer, "  ")]
    return lines


def _exit(command: Command) -> str:
    return "" if command.exit_code is None else f"  [exit {command.exit_code}]"


def markdown(result: SessionResult) -> str:
    facts = {"Session": result.session_id, "Agent": result.source, "Project": result.project, "Branch": result.branch}
    lines = [f"# {result.title}", "", *(f"- {name}: `{value}`" for name, value in facts.items() if value)]
    if result.started:
        lines.append(f"- Time: {result.started} to {result.updated}")
    if result.forked_from:
        lines.append(f"- Forked from: `{result.forked_from}`")
    for turn in result.turns:
        lines += _markdown_turn(turn)
    if result.next:
        lines += ["", f"*Cut here; go on with `--cursor {result.next}`.*"]
    return "\n".join(lines)


def _markdown_turn(turn: Turn) -> list[str]:
    lines = ["", f"## Turn {turn.turn}"]
    if turn.prompt:
        lines += ["", *(f"> {line}".rstrip() for line in turn.prompt.split("\n"))]
    if turn.commands:
        runs = (f"$ {command.command}{_exit(command)}\n{command.output}".rstrip() for command in turn.commands)
        lines += ["", _fenced("\n".join(runs), "console")]
    for detail in turn.details:
        language = "diff" if "diff" in detail.kind else ""
        lines += ["", f"*{detail.kind}* {detail.name}".rstrip(), "", _fenced(detail.text, language)]
    if turn.edited:
        lines += ["", "Edited:", "", *(f"- `{path}`" for path in turn.edited)]
    if turn.answer:
        lines += ["", turn.answer]
    return lines


def _fenced(text: str, language: str) -> str:
    """A code block whose fence is longer than any run of backticks inside it."""
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return f"{fence}{language}\n{text}\n{fence}"
