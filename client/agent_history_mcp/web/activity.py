"""Laying out a calendar: a column for each week of a year."""

from datetime import date, timedelta
from typing import NamedTuple

_WEEKS = 53
_SHADES = 4
_WEEK = 7


class Day(NamedTuple):
    """A square of the calendar."""

    date: date
    turns: int
    shade: int  # 0 for no work, and up to 4 by its rank among the days with some


class Week(NamedTuple):
    """A column, from Monday on."""

    month: str  # named above the first week that begins in it
    days: list[Day]


class Calendar(NamedTuple):
    """The year that ends with the latest work."""

    weeks: list[Week]
    last: date
    turns: int
    active_days: int
    earlier: date | None  # the latest day with work that is left out


def calendar(activity: dict[str, int]) -> Calendar | None:
    if not activity:
        return None
    turns = {date.fromisoformat(day): number for day, number in activity.items()}
    last = max(turns)
    first = last - timedelta(days=last.weekday(), weeks=_WEEKS - 1)
    shown = sorted(number for day, number in turns.items() if day >= first)
    ranks = {number: rank for rank, number in enumerate(shown)}

    def square(day: date) -> Day:
        number = turns.get(day, 0)
        return Day(day, number, 1 + ranks[number] * _SHADES // len(shown) if number else 0)

    days = [square(first + timedelta(days=offset)) for offset in range((last - first).days + 1)]
    weeks = [_week(days[start : start + _WEEK]) for start in range(0, len(days), _WEEK)]
    return Calendar(weeks, last, sum(shown), len(shown), max((day for day in turns if day < first), default=None))


def _week(days: list[Day]) -> Week:
    monday = days[0].date
    return Week(f"{monday:%b}" if monday.day <= _WEEK else "", days)
