"""How many turns there were on each day."""

from collections import Counter
from datetime import date, datetime
from functools import cache

from agent_history_core.caller import Caller
from agent_history_core.index.selection import Selection
from agent_history_core.index.store import project_work
from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.queries.common import times
from agent_history_core.system import clock

_QUARTER_HOUR = 900_000  # milliseconds. In every zone a day begins with one


def turns_by_day(snapshot: Snapshot, selection: Selection, copies: set[int], caller: Caller) -> dict[str, int]:
    """By the caller's days, without the blocks that are `copies`.

    A turn that is taken up again on a later day counts there too, so a day has the same number in every period.
    """
    zone, horizon = times.zone_of(caller), int(clock.horizon() * 1000)

    @cache
    def day_of(quarter: int) -> date:
        return datetime.fromtimestamp(quarter * _QUARTER_HOUR // 1000, zone).date()

    days: Counter[date] = Counter()
    last_turn, last_end = None, 0
    for turn, started, ended in project_work.times_of_turns(snapshot, selection, copies):
        day = day_of(started // _QUARTER_HOUR)
        if turn != last_turn or day > day_of(min(last_end, horizon) // _QUARTER_HOUR):
            days[day] += 1
        last_turn, last_end = turn, ended
    return {day.isoformat(): turns for day, turns in sorted(days.items())}
