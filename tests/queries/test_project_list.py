"""`projects`, and its agreement with `list` and `recent`."""

from datetime import UTC, datetime, timedelta

import pytest

from agent_history_core.caller import Caller
from support.transcripts import START


def on_day(number):
    return START + timedelta(days=number)


def rows(result, *fields):
    return [tuple(project[field] for field in fields) for project in result["results"]]


def test_worktrees_and_subfolders_stand_under_their_project(machine):
    machine.claude("main").turn("sweep the porch").turn("paint the door")
    machine.claude("below", cwd="/work/shop/web").turn("oil the hinge")
    machine.codex("tree", cwd="/work/shop/.worktrees/fix/gate", start=on_day(1)).turn("mend the gate")
    machine.claude("beside", cwd="/work/shopping", start=on_day(2)).turn("buy nails")
    result = machine.ask("projects")
    assert rows(result, "project", "name", "sessions", "turns", "agents") == [
        ("/work/shopping", "shopping", 1, 1, ["claude"]),
        ("/work/shop", "shop", 3, 4, ["claude", "codex"]),
    ]
    assert result["results"][1]["updated"] == machine.ask("list", project="/work/shop")["results"][0]["updated"]


@pytest.mark.parametrize("filters", [{}, {"source": "codex"}, {"since": on_day(1).date().isoformat()}])
def test_each_path_selects_as_many_sessions_as_it_says(machine, filters):
    folders = ["/home/ana", "/home/ana/shop", "/srv/shop", "C:\\Code\\Shop", "c:\\code\\shop\\web", "/mnt/c/Code/Shop"]
    for number, folder in enumerate([*folders, "/home/ana/.codex/worktrees/1f2e/shop", "notes/drafts"]):
        machine.claude(f"s{number}", cwd=folder).turn(f"sweep porch {number}")
        machine.codex(f"c{number}", cwd=folder, start=on_day(1)).turn(f"paint door {number}")
    found = machine.ask("projects", **filters)["results"]
    assert len({project["name"] for project in found}) == len(found) >= 6
    for project in found:
        assert project["sessions"] == machine.ask("list", project=project["project"], **filters)["total"]


def test_a_folder_of_projects_counts_them_but_is_dated_by_its_own_work(machine):
    machine.claude("home", cwd="/home/ana").turn("tidy up")
    machine.claude("shop", cwd="/home/ana/shop", start=on_day(1)).turn("sweep the porch")
    machine.claude("other", cwd="/srv/shop", start=on_day(2)).turn("paint the door")
    assert rows(machine.ask("projects"), "name", "sessions") == [("srv/shop", 1), ("ana/shop", 1), ("ana", 2)]


def test_a_session_that_moves_counts_in_both_projects(machine):
    machine.claude("there", cwd="/work/barn").turn("feed the hens")
    moving = machine.claude("moving", start=on_day(1)).turn("sweep the porch")
    moving.cwd = "/work/barn"
    moving.turn("stack the hay")
    assert rows(machine.ask("projects"), "name", "sessions", "turns") == [("shop", 1, 2), ("barn", 2, 2)]
    assert rows(machine.ask("projects", project="barn"), "name", "sessions") == [("barn", 2)]


def test_forks_and_subagents_add_no_turns(machine):
    first = machine.claude("first").turn("sweep the porch")
    first.subagent("helper").turn("find the broom")
    first.fork("second").turn("paint the door")
    result = machine.ask("projects")
    assert rows(result, "sessions", "turns") == [(2, 2)]
    assert sum(result["activity"].values()) == 2


def test_the_limit_cuts_only_the_list_and_a_session_without_a_folder_is_noted(machine):
    machine.claude("old").turn("sweep the porch")
    machine.claude("new", cwd="/work/barn", start=on_day(1)).turn("feed the hens")
    machine.codex("nowhere", cwd="").turn("think aloud")
    result = machine.ask("projects", limit=1)
    assert (rows(result, "name"), result["total"], result["agents"]) == ([("barn",)], 2, ["claude", "codex"])
    assert sum(result["activity"].values()) == 3
    assert result["notes"] == ["In no project, since no folder is on record: 1 session."]


def test_each_day_agrees_with_recent_in_the_callers_zone(machine):
    machine.claude("late", start=datetime(2026, 3, 1, 18, 20, tzinfo=UTC)).turn("before midnight")
    machine.claude("early", start=datetime(2026, 3, 1, 18, 40, tzinfo=UTC)).turn("after midnight")
    long = machine.claude("long", start=datetime(2026, 3, 4, 9, tzinfo=UTC)).prompt("count the nails")
    for number in range(200):
        long.now += timedelta(days=number == 100)
        long.run(f"count --box {number}")
    here = Caller(zone="Nowhere", utc_offset=5 * 3600 + 1800, patient=True)
    activity = machine.ask("projects", here)["activity"]
    assert (activity["2026-03-01"], activity["2026-03-02"], activity["2026-03-04"]) == (1, 1, 1)
    for day in ("2026-03-01", "2026-03-02", "2026-03-04", "2026-03-05"):
        assert machine.ask("recent", here, since=day, until=day)["activity"].get(day) == activity.get(day)


def test_the_text(machine):
    assert machine.cli("projects").stdout.endswith("No projects.\n")
    machine.claude("one").turn("sweep the porch")
    machine.claude("two", cwd="/work/yard").turn("rake the leaves")
    text = machine.cli("projects").stdout
    assert "/work/shop\n   1 session · 1 turn · claude · " in text and len(text.splitlines()) == 4
    assert "No indexed session belongs" in machine.cli("projects", "--project", "barn").stdout
