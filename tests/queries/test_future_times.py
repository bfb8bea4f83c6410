"""A session that a wrong clock dated in the future is not the latest for ever."""

from datetime import timedelta

import pytest

from support.machine import ids
from support.transcripts import START

FAR_AHEAD = START + timedelta(days=200 * 365)


@pytest.fixture(autouse=True)
def history(machine):
    machine.claude("earlier").turn("mend the ferry")
    machine.claude("latest", start=START + timedelta(days=2)).turn("paint the gangway")
    machine.claude("ahead", start=FAR_AHEAD).turn("grease the capstan")
    machine.claude("jumped", start=START + timedelta(days=1)).turn("fit the bollard")
    machine.claude("jumped", start=FAR_AHEAD, agent="a1").turn("measure the bollard")


def test_sessions_are_ordered_by_their_last_time_that_can_be_true(machine):
    assert ids(machine.ask("list")) == ["latest", "jumped", "earlier", "ahead"]
    assert machine.ask("show", session_id="last")["session_id"] == "latest"


def test_recent_reports_the_last_week_of_real_work_first(machine):
    report = machine.ask("recent", limit=3)
    assert [work["session_id"] for work in report["projects"][0]["sessions"]] == ["latest", "jumped", "earlier"]
    assert len(report["activity"]) == 3
    assert "paint the gangway" in machine.cli("recent").stdout
