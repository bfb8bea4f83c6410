"""A session as text, and as Markdown."""

import re

from agent_history_core.queries.common.style import Style, clip, count
from agent_history_core.queries.common.types import WITHDRAWN
from agent_history_core.queries.transcript import outline_text
from agent_history_core.queries.transcript.open_blocks import lines_of
from agent_history_core.queries.transcript.types import Command, Detail, SessionResult, Step, Turn


def render(result: SessionResult, style: Style) -> str:
    branch = f"branch {clip(result.branch, 80)}" if result.branch else ""
    head = [
        *style.heading(None, result, count(result.turn_count, "turn"), branch),
        *style.field("Forked from", result.forked_from or ""),
        *style.field("Subagent run", result.agent_id or ""),
        *style.field("Subagents", "" if result.agent_id else clip(", ".join(result.agents), 300)),
        *style.field("Resume", result.resume or ""),
    ]
    footer = f"Cut here. Go on with {_same_form(result)}{style.more(cursor=result.next)}" if result.next else ""
    if not result.outline:
        turns = [_turn(turn, marks, style) for turn, marks in _with_marks(result)]
        return style.page(result, [head, *turns], footer=footer)
    advice = f"Read a turn in full with {style.more(turn='N')}." if result.turns and not result.agent_id else ""
    return style.page(result, [head, outline_text.lines(_with_marks(result), style)], footer=footer or advice)


def _same_form(result: SessionResult) -> str:
    return "--steps " if any(turn.steps for turn in result.turns) else ""


def _with_marks(result: SessionResult) -> list[tuple[Turn, list[str]]]:
    """Each turn with what stands beside its number. A branch is named where it is not the one named last."""
    marked, branch = [], result.branch
    for turn in result.turns:
        marks = ["continued"] if turn.continued else []
        if turn.withdrawn:
            marks.append(WITHDRAWN)
        if turn.branch and turn.branch != branch:
            branch = turn.branch
            marks.append(f"on branch {clip(branch, 80)}")
        if turn.compacted:
            marks.append("context compacted")
        marked.append((turn, marks))
    return marked


def _turn(turn: Turn, marks: list[str], style: Style) -> list[str]:
    lines = style.lines(" · ".join([f"── Turn {turn.turn}", style.date(turn.time), *marks]), look="cyan")
    return lines + [line for part in _parts(turn) for line in _content(part, style)]


def _parts(turn: Turn) -> list[Turn]:
    """A turn's content is shown kind by kind. To keep their order, each step is shown like a turn that has no more."""
    return [_alone(step) for step in turn.steps] or [turn]


def _alone(step: Step) -> Turn:
    part = Turn(0, None)
    if step.kind == "prompt":
        part.prompt = step.text
    elif step.kind == "answer":
        part.answer = step.text
    elif step.kind == "command":
        stopped = step.failed and step.exit_code is None and not step.refused
        part.commands = [Command(step.text, step.exit_code, step.output, stopped, step.unsandboxed, step.refused)]
    elif step.kind == "edit":
        part.details = [Detail("failed diff" if step.failed else "diff", step.path, step.text)]
    else:
        part.details = [Detail(step.kind, step.name, step.text)]
    if step.output and step.kind != "command":
        part.details.append(Detail("output", step.name, step.output))
    part.details += [Detail("subagent", run.agent_id, run.task) for run in step.subagents]
    return part


def _content(turn: Turn, style: Style) -> list[str]:
    lines = []
    if turn.prompt:
        lines += style.lines(turn.prompt, "> ", "bold")
    for command in turn.commands:
        lines += style.lines(command.command + _ending(command), "$ ", "red" if command.exit_code else "yellow")
        if command.output:
            lines += style.lines(command.output.rstrip(), "│ ", "dim")
    for detail in turn.details:
        lines += [style.paint(f"[{detail.kind}] {detail.name}".rstrip(), "dim"), *style.lines(detail.text, "│ ")]
    for path in turn.edited:
        lines += style.lines(style.path(path), "edited ", "green")
    if turn.answer:
        lines += [style.paint("Answer:", "dim"), *style.lines(turn.answer, "  ")]
    return lines


def _ending(command: Command) -> str:
    facts = [] if command.exit_code is None else [f"exit {command.exit_code}"]
    if command.refused is True:
        facts.append("refused, never run")
    if command.stopped is True:
        facts.append("failed or was stopped")
    if command.unsandboxed is True:
        facts.append("outside the sandbox")
    return f"  [{', '.join(facts)}]" if facts else ""


def markdown(result: SessionResult) -> str:
    facts = {"Session": result.session_id, "Agent": result.source, "Project": result.project, "Branch": result.branch}
    lines = [f"# {result.title}", "", *(f"- {name}: `{value}`" for name, value in facts.items() if value)]
    if result.started:
        lines.append(f"- Time: {result.started} to {result.updated}")
    if result.forked_from:
        lines.append(f"- Forked from: `{result.forked_from}`")
    if result.outline:
        lines += ["", "## Outline", "", *outline_text.markdown_lines(_with_marks(result))]
    else:
        lines += [line for turn, marks in _with_marks(result) for line in _markdown_turn(turn, marks)]
    if result.next:
        lines += ["", f"*Cut here; go on with `{_same_form(result)}--cursor {result.next}`.*"]
    return "\n".join(lines)


def _markdown_turn(turn: Turn, marks: list[str]) -> list[str]:
    lines = ["", f"## Turn {turn.turn}"]
    if marks:
        lines += ["", f"*({'; '.join(marks)})*"]
    return lines + [line for part in _parts(turn) for line in _markdown_content(part)]


def _markdown_content(turn: Turn) -> list[str]:
    lines = []
    if turn.prompt:
        lines += ["", *(f"> {line}".rstrip() for line in lines_of(turn.prompt))]
    if turn.commands:
        runs = (f"$ {command.command}{_ending(command)}\n{command.output}".rstrip() for command in turn.commands)
        lines += ["", _fenced("\n".join(runs), "console")]
    for detail in turn.details:
        language = "diff" if "diff" in detail.kind else ""
        lines += [
            "",
            " ".join([f"*{detail.kind}*", *detail.name.splitlines()]).rstrip(),
            "",
            _fenced(detail.text, language),
        ]
    if turn.edited:
        lines += ["", "Edited:", "", *(f"- `{' '.join(path.splitlines())}`" for path in turn.edited)]
    if turn.answer:
        lines += ["", *lines_of(turn.answer)]
    return lines


def _fenced(text: str, language: str) -> str:
    """A code block whose fence is longer than any run of backticks inside it."""
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return f"{fence}{language}\n{text}\n{fence}"
