"""recent_work, with its fact planted among decoys."""

from datetime import UTC, datetime, timedelta

import pytest

pytestmark = pytest.mark.usefixtures("failing_decoys")


def test_recent_work_sums_up_yesterday(machine):
    yesterday = datetime.now(UTC).replace(hour=10) - timedelta(days=1)
    session = machine.claude("s1", start=yesterday - timedelta(days=5)).turn("An old goal from last week")
    session.now = yesterday
    session.prompt("Add the tide table to the site").edit("tide.py").run("ruff check", "E1", 1).run("ruff check .")
    session.run("git commit -m 'Add tides'", "[main 1a2b3c4] Add tides").run("pytest", "1 failed", 1).answer(
        "Added, but a test fails."
    )
    session.prompt("Can you also do the moon?")
    [project] = machine.ask("recent", since="yesterday", until="yesterday")["projects"]
    [work] = project["sessions"]
    assert work == work | {
        "goals": ["Add the tide table to the site", "Can you also do the moon?"], "files": ["tide.py"],
        "outcome": "Added, but a test fails.", "commits": ["1a2b3c4 Add tides"], "failing": ["pytest"],
        "project": "/work/shop", "unanswered": ["Can you also do the moon?"],
    }  # fmt: skip
