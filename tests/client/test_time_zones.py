"""Days are the caller's, however its zone is given, and whatever zone the daemon has."""

import os
import shutil
from datetime import UTC, datetime

import pytest

from agent_history_core.caller import Caller, from_greeting
from agent_history_core.queries.common import times
from agent_history_core.system import zones
from agent_history_core.transport import protocol

ZONES = "/usr/share/zoneinfo"
pytestmark = pytest.mark.skipif(not os.path.exists(f"{ZONES}/Europe/Berlin"), reason="needs the system's zone files")


def offsets(caller):
    """Hours east of UTC, in January and in July."""
    days = [datetime(2026, month, 9, tzinfo=UTC) for month in (1, 7)]
    return [(day.timestamp() - times.bound("since", f"{day:%Y-%m-%d}", caller) / 1000) / 3600 for day in days]


@pytest.mark.parametrize(
    ("setting", "hours"),
    [
        ("Europe/Berlin", [1, 2]),
        (":Europe/Berlin", [1, 2]),
        (f"{ZONES}/Australia/Sydney", [11, 10]),
        (f":{ZONES}/Europe/Berlin", [1, 2]),
        ("EST5EDT,M3.2.0,M11.1.0", [-5, -4]),
        ("<+1030>-10:30<+11>-11,M10.1.0,M4.1.0", [11, 10.5]),
        ("AAA3BBB", [-3, -2]),
        ("AAA3BBB1", [-3, -1]),
        ("IST-5:30", [5.5, 5.5]),
        ("", [0, 0]),
        (None, [-8, -7]),
    ],
)
def test_a_greeting_carries_the_zone_to_a_process_with_another(monkeypatch, setting, hours):
    with monkeypatch.context() as theirs:
        theirs.setattr(zones, "_SYSTEM_ZONE", f"{ZONES}/America/Los_Angeles")
        theirs.delenv("TZ", raising=False) if setting is None else theirs.setenv("TZ", setting)
        greeting = protocol.decode(protocol.encode(protocol.greeting("cli")))
    assert offsets(from_greeting(greeting)) == hours


@pytest.mark.parametrize(
    "rules", [b"junk", b"TZif2", zones.rules_of("No/Where"), zones.rules_of("Europe/Berlin")[:900]]
)
def test_rules_that_cannot_be_read_leave_the_callers_offset(rules):
    assert offsets(Caller(zone="odd", utc_offset=1800, zone_rules=rules)) == [0.5, 0.5]


def test_answers_agree_with_and_without_a_daemon_in_another_zone(machine):
    for month in (1, 7):
        machine.claude(f"s{month}", start=datetime(2026, month, 9, 22, 30, tzinfo=UTC)).turn("ferry")
    shutil.copy(f"{ZONES}/Europe/Berlin", machine.home / "Harbour")

    def days():
        settings = [{"TZ": "CET-1CEST,M3.5.0,M10.5.0/3"}, {"TZ": "Harbour", "TZDIR": str(machine.home)}]
        return [list(machine.json("recent", "--since", "2026-01-09", env=env)["activity"]) for env in settings]

    assert days() == [["2026-01-09", "2026-07-10"]] * 2
    machine.daemon(env={"TZ": "Asia/Tokyo"})
    assert days() == [["2026-01-09", "2026-07-10"]] * 2
