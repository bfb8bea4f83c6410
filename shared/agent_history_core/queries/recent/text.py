"""Recent work as text."""

from datetime import date, timedelta

from agent_history_core.queries.common.style import Style, clip, count
from agent_history_core.queries.recent.types import RecentResult, Work

_BARS = "▁▂▃▄▅▆▇█"


_CHART_DAYS = 28


def render(result: RecentResult, style: Style) -> str:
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
