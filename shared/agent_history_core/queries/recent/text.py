"""Recent work as text."""

from datetime import date, timedelta

from agent_history_core.queries.common.style import Style, clip, count
from agent_history_core.queries.recent.types import RecentResult, Work

_BARS = "▁▂▃▄▅▆▇█"
_MOST_BARS = 28
_MOST_FILES = 6


def render(result: RecentResult, style: Style) -> str:
    sections = [_chart(result.activity, style)] if style.width and result.activity else []
    for project in result.projects:
        sections.append(style.lines(f"## {style.path(project.project) or '(no project)'}", look="cyan"))
        sections += [_work(work, style) for work in project.sessions]
    shown = sum(len(project.sessions) for project in result.projects)
    footer = f"{shown} of {count(result.total, 'session')} since {(result.since or 'the start')[:10]}."
    if shown < result.total:
        footer += " For more, raise the limit or narrow the filters."
    return style.page(result, sections, "No work in that period.", footer)


def _work(work: Work, style: Style) -> list[str]:
    files = ", ".join(work.files[:_MOST_FILES])
    if len(work.files) > _MOST_FILES:
        files += f" and {len(work.files) - _MOST_FILES} more"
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
    first = min(first, last - timedelta(days=6))  # a week at least
    days = (last - first).days
    days_per_bar = days // _MOST_BARS + 1
    totals = [0] * (days // days_per_bar + 1)
    for day, turns in activity.items():
        totals[(date.fromisoformat(day) - first).days // days_per_bar] += turns
    chart = "".join(_bar(turns, max(totals), style) for turns in totals)
    return [f"{first:%b %d} {chart} {last:%b %d}  {count(sum(totals), 'turn')}"]


def _bar(turns: int, most: int, style: Style) -> str:
    if not turns:
        return style.paint("·", "dim")
    height = (turns * len(_BARS) - 1) // most
    return style.paint(_BARS[height], "green")
