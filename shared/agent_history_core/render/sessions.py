"""Sessions: their list, their transcripts, and recent work."""

import re
from datetime import date, timedelta

from agent_history_core.render.style import Style, clip, count
from agent_history_core.results import Command, ListResult, RecentResult, SessionResult, Turn, Work

_BARS = "▁▂▃▄▅▆▇█"
_CHART_DAYS = 28


def listing(result: ListResult, style: Style) -> str:
    sections = [style.heading(None, session, count(session.turn_count, "turn")) for session in result.results]
    footer = f"{len(sections)} of {count(result.total, 'session')}."
    footer += f" More: {style.more(offset=result.next_offset)}." if result.next_offset else ""
    return style.page(
        result,
        [[line for lines in sections for line in lines]] if sections and style.agent else sections,
        "No sessions.",
        footer,
    )


def transcript(result: SessionResult, style: Style) -> str:
    head = [
        *style.heading(
            None, result, count(result.turn_count, "turn"), result.branch and f"branch {clip(result.branch, 80)}"
        ),
        *style.field("Forked from", result.forked_from or ""),
        *style.field("Subagent run", result.agent_id or ""),
        *style.field("Subagents", "" if result.agent_id else clip(", ".join(result.agents), 300)),
        *style.field("Resume", result.resume or ""),
    ]
    footer = f"Cut here. Go on with {style.more(cursor=result.next)}" if result.next else ""
    return style.page(result, [head, *(_turn(turn, style) for turn in result.turns)], footer=footer)


def _turn(turn: Turn, style: Style) -> list[str]:
    lines = [style.paint(f"── Turn {turn.turn} · {style.date(turn.time)}{' · continued' * turn.continued}", "cyan")]
    if turn.prompt:
        lines += style.lines(turn.prompt, "> ", "bold")
    for command in turn.commands:
        lines += style.lines(command.command + _exit(command), "$ ", "red" if command.exit_code else "yellow")
        lines += style.lines(command.output.rstrip(), "│ ", "dim") if command.output else []
    for detail in turn.details:
        lines += [style.paint(f"[{detail.kind}] {detail.name}".rstrip(), "dim"), *style.lines(detail.text, "│ ")]
    lines += [line for path in turn.edited for line in style.lines(style.path(path), "edited ", "green")]
    if turn.answer:
        lines += [style.paint("Answer:", "dim"), *style.lines(turn.answer, "  ")]
    return lines


def _exit(command: Command) -> str:
    return "" if command.exit_code is None else f"  [exit {command.exit_code}]"


def markdown(result: SessionResult) -> str:
    facts = {"Session": result.session_id, "Agent": result.source, "Project": result.project, "Branch": result.branch}
    lines = [f"# {result.title}", "", *(f"- {name}: `{value}`" for name, value in facts.items() if value)]
    lines += [f"- Time: {result.started} to {result.updated}"] * bool(result.started)
    lines += [f"- Forked from: `{result.forked_from}`"] * bool(result.forked_from)
    for turn in result.turns:
        lines += ["", f"## Turn {turn.turn}"]
        if turn.prompt:
            lines += ["", *(f"> {line}".rstrip() for line in turn.prompt.split("\n"))]
        if turn.commands:
            runs = (f"$ {c.command}{_exit(c)}\n{c.output}".rstrip() for c in turn.commands)
            lines += ["", _fenced("\n".join(runs), "console")]
        for detail in turn.details:
            lines += [
                "",
                f"*{detail.kind}* {detail.name}".rstrip(),
                "",
                _fenced(detail.text, "diff" * ("diff" in detail.kind)),
            ]
        if turn.edited:
            lines += ["", "Edited:", "", *(f"- `{path}`" for path in turn.edited)]
        if turn.answer:
            lines += ["", turn.answer]
    return "\n".join(lines + ["", f"*Cut here; go on with `--cursor {result.next}`.*"] * bool(result.next))


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def recent(result: RecentResult, style: Style) -> str:
    sections = [_chart(result.activity, style)] if style.width and result.activity else []
    for project in result.projects:
        sections.append(style.lines(f"## {style.path(project.project) or '(no project)'}", look="cyan"))
        sections += [_work(work, style) for work in project.sessions]
    shown = sum(len(project.sessions) for project in result.projects)
    footer = f"{shown} of {count(result.total, 'session')} since {(result.since or 'the start')[:10]}."
    footer += " For more, raise the limit or narrow the filters." * (shown < result.total)
    return style.page(result, sections, "No work in that period.", footer)


def _work(work: Work, style: Style) -> list[str]:
    files = ", ".join(work.files[:6]) + (f" and {len(work.files) - 6} more" if len(work.files) > 6 else "")
    return [
        *style.heading(None, work),
        *style.field("Goals", style.joined([clip(goal, 120) for goal in work.goals[:3]])),
        *style.field("Outcome", clip(work.outcome, 240)),
        *style.field("Files", files),
        *style.field("Commits", style.joined(work.commits[-4:]), look="green"),
        *style.field("Left failing", style.joined(work.failing), look="red"),
        *style.field("Unanswered", style.joined(work.unanswered), look="yellow"),
    ]


def _chart(activity: dict[str, int], style: Style) -> list[str]:
    """Turns per day; over a long period, each bar is several days."""
    first, last = date.fromisoformat(min(activity)), date.fromisoformat(max(activity))
    first = min(first, last - timedelta(days=6))
    step = (last - first).days // _CHART_DAYS + 1
    bars = [0] * ((last - first).days // step + 1)
    for day, turns in activity.items():
        bars[(date.fromisoformat(day) - first).days // step] += turns
    chart = "".join(
        style.paint(_BARS[(n * len(_BARS) - 1) // max(bars)], "green") if n else style.paint("·", "dim") for n in bars
    )
    return [f"{first:%b %d} {chart} {last:%b %d}  {count(sum(bars), 'turn')}"]
