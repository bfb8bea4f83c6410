"""Recent work as text, and as Markdown to send to a team."""

from datetime import date, timedelta

from agent_history_core.queries.common.style import Style, count
from agent_history_core.queries.recent import wording
from agent_history_core.queries.recent.stand_up import markdown
from agent_history_core.queries.recent.types import RecentResult, Work

__all__ = ["facts", "markdown", "render"]

_BARS = "▁▂▃▄▅▆▇█"
_MOST_BARS = 28
_AGENT_CHARS = 12_000
_NEXT_LINE = "\n      "


def render(result: RecentResult, style: Style) -> str:
    """An agent gets the fullest form that spares its context: a few sessions in full, and a busy week in brief."""
    for room in (wording.FULL, wording.MEDIUM):
        text = _report(result, style, room)
        if not style.agent or len(text) <= _AGENT_CHARS:
            return text
    return _report(result, style, wording.BRIEF)


def _report(result: RecentResult, style: Style, room: wording.Room) -> str:
    sections = [_chart(result.activity, style)] if style.width and result.activity else []
    for project in result.projects:
        sections.append(style.lines(f"## {style.path(project.project) or '(no project)'}", look="cyan"))
        for work in project.sessions:
            sections.append([*style.heading(None, work, *wording.whereabouts(work)), *facts(work, style, room)])
    return style.page(result, sections, wording.NO_WORK, wording.extent(result))


def facts(work: Work, style: Style, room: wording.Room) -> list[str]:
    needs_earlier = room is not wording.BRIEF or not work.commits  # the commits' subjects say what was done
    return [
        *style.field("Goals", wording.goal(work, room)),
        *style.field("Earlier", style.joined(wording.earlier(work, room), _NEXT_LINE) if needs_earlier else ""),
        *style.field("Outcome", wording.outcome(work, room)),
        *style.field("Shipped", style.joined(wording.shipped(work, room)), look="green"),
        *style.field("Commits", style.joined(wording.latest(work.commits, room.commits, work.commits_total))),
        *style.field("Looked at", style.joined(wording.viewed(work, room))),
        *style.field("Files", wording.files(work, room)),
        *style.field("Open", style.joined(wording.still_open(work, room)), look="yellow"),
        *style.field("Unanswered", style.joined(work.unanswered), look="yellow"),
        *style.field("Left failing", style.joined(wording.first(wording.failing(work), room.items)), look="red"),
        *style.field("Blocked", style.joined(wording.first(work.blocked, room.items)), look="red"),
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
