"""Times as callers write them and as results give them."""

import io
import os
import re
import time
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import lru_cache

from agent_history_core.caller import Caller
from agent_history_core.errors import UsageError
from agent_history_core.system import zones

_AGO = re.compile(r"(\d{1,5}) ?([hdw])")  # 12h, 3d or 2w
_HOURS = {"h": 1, "d": 24, "w": 168}


def iso(milliseconds: int) -> str | None:
    if not milliseconds:
        return None
    return datetime.fromtimestamp(milliseconds // 1000, UTC).isoformat().replace("+00:00", "Z")


def zone_of(caller: Caller) -> tzinfo | None:
    """The caller's zone, by the rules that it sent. None stands for this process's own, where a system has no files."""
    rules = caller.zone_rules or (zones.rules_of(caller.zone) if caller.zone else b"")
    if rules and (zone := _zone_with(rules)):
        return zone
    if caller.zone == os.environ.get("TZ", "") and caller.utc_offset == time.localtime().tm_gmtoff:
        return None
    return timezone(timedelta(seconds=caller.utc_offset))


@lru_cache(maxsize=8)
def _zone_with(rules: bytes) -> tzinfo | None:
    from zoneinfo import ZoneInfo

    try:
        zone = ZoneInfo.from_file(io.BytesIO(rules + b"\n"))  # it would wait for ever for a last newline
        datetime.now(zone)
    except Exception:  # it reports bad rules in many ways
        return None
    return zone


def bound(name: str, text: str, caller: Caller) -> int:
    """`since` or `until` in milliseconds. As `until`, a day means its last moment."""
    zone = zone_of(caller)
    try:
        moment = _moment(text.strip().lower(), zone, end_of_day=name == "until")
        # Not every system can convert the years outside these.
        if moment.year < 1971:
            return 0
        if moment.year > 3000:
            return 1 << 60
        if not moment.tzinfo:
            moment = moment.replace(tzinfo=zone)
        return int(moment.timestamp() * 1000)
    except (ValueError, OverflowError):
        raise UsageError(
            f"{name}: cannot read {text[:40]!r} as a time; use 2026-03-14, 2026-03-14T09:30, today, yesterday, 3d or 2w"
        ) from None


def _moment(word: str, zone: tzinfo | None, end_of_day: bool) -> datetime:
    """The moment that a word names. One without a zone is on the caller's clock."""
    time_of_day = datetime.max.time() if end_of_day else datetime.min.time()
    if ago := _AGO.fullmatch(word):
        number, unit = ago.groups()
        moment = datetime.now(UTC) - timedelta(hours=int(number) * _HOURS[unit])
        if end_of_day and unit != "h":
            return datetime.combine(moment.astimezone(zone).date(), time_of_day)
        return moment
    if day := _day(word, today=datetime.now(zone).date()):
        return datetime.combine(day, time_of_day)
    return datetime.fromisoformat(word.upper())


def _day(word: str, today: date) -> date | None:
    if word == "today":
        return today
    if word == "yesterday":
        return today - timedelta(days=1)
    try:
        return date.fromisoformat(word)
    except ValueError:
        return None
