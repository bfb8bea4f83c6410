"""Times as callers write them and as results give them."""

import os
import re
import time
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo

from agent_history_core.caller import Caller
from agent_history_core.errors import UsageError

_AGO = re.compile(r"(\d{1,5}) ?([hdw])")


def iso(milliseconds: int) -> str | None:
    if not milliseconds:
        return None
    return datetime.fromtimestamp(milliseconds // 1000, UTC).isoformat().replace("+00:00", "Z")


def zone_of(caller: Caller) -> tzinfo | None:
    """The caller's zone. None stands for this process's own, which knows its daylight saving rules."""
    if caller.zone == os.environ.get("TZ", "") and caller.utc_offset == time.localtime().tm_gmtoff:
        return None
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(caller.zone.lstrip(":"))
    except (KeyError, ValueError, OSError):
        return timezone(timedelta(seconds=caller.utc_offset))


def bound(name: str, text: str, caller: Caller) -> int:
    """`since` or `until` in milliseconds. As `until`, a day means its last moment."""
    zone, word = zone_of(caller), text.strip().lower()
    try:
        day = _day(word, datetime.now(zone).date())
        if ago := _AGO.fullmatch(word):
            hours = int(ago[1]) * {"h": 1, "d": 24, "w": 168}[ago[2]]
            moment = datetime.now(UTC) - timedelta(hours=hours)
            day = moment.astimezone(zone).date() if name == "until" and ago[2] != "h" else None
        elif day is None:
            moment = datetime.fromisoformat(word.upper())
        if day is not None:
            moment = datetime.combine(day, datetime.max.time() if name == "until" else datetime.min.time())
        if not 1971 <= moment.year <= 3000:  # beyond what every system can convert
            return 0 if moment.year < 1971 else 1 << 60
        return int((moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp() * 1000)
    except (ValueError, OverflowError):
        raise UsageError(
            f"{name}: cannot read {text[:40]!r} as a time; use 2026-03-14, 2026-03-14T09:30, today, yesterday, 3d or 2w"
        ) from None


def _day(word: str, today: date) -> date | None:
    if word in ("today", "yesterday"):
        return today - timedelta(days=word == "yesterday")
    try:
        return date.fromisoformat(word)
    except ValueError:
        return None
