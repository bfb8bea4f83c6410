"""file_history, with its fact planted among decoys."""

from datetime import timedelta

import pytest

from agent_history_core.caller import Caller
from support.transcripts import START

pytestmark = pytest.mark.usefixtures("failing_decoys")


def test_file_history_covers_both_agents_and_worktrees(machine):
    machine.claude("first").prompt("Add the tide table for the harbour").call(
        "Write", {"file_path": "/work/shop/src/tide.py", "content": "x"}
    ).result("ok")
    machine.codex("second", cwd="/work/shop/.worktrees/b", start=START + timedelta(days=1)).prompt(
        "Fix the leap day in the tide table"
    ).edit("src/tide.py")
    machine.claude("namesake", cwd="/work/other").prompt("other").edit("src/tide.py").edit("src/riptide.py")
    machine.claude("refused").prompt("no").call("Edit", {"file_path": "/work/shop/src/tide.py"}).result(
        "no such text", failed=True
    )
    here = Caller(cwd="/work/shop")
    for arguments in (
        {"path": "/work/shop/src/tide.py"},
        {"path": "src/tide.py"},
        {"path": "tide.py", "project": "shop"},
    ):
        changes = machine.ask("file", here, **arguments)["results"]
        assert [(c["session_id"], c["action"], c["prompt"][:7]) for c in changes] == [
            ("second", "update", "Fix the"),
            ("first", "add", "Add the"),
        ]
    assert len(machine.ask("file", path="tide.py")["results"]) == 3
    assert machine.ask("file", path="/nowhere/tide.py")["results"] == []


@pytest.mark.parametrize("path", ["src/tides", "src/tides/", "/work/shop/src/tides", "tides"])
def test_a_folder_gives_each_turn_once(machine, path):
    machine.claude("both").prompt("Split the tables").edit("src/tides/low.py").edit("src/tides/sea/high.py")
    machine.codex("worktree", cwd="/work/shop/.worktrees/b", start=START + timedelta(days=1)).prompt("Fix it up").edit(
        "src/tides/low.py"
    )
    machine.claude("beside").prompt("other").edit("src/tidestwo/low.py")
    result = machine.ask("file", Caller(cwd="/work/shop"), path=path)
    assert [(change["session_id"], change["other_paths"]) for change in result["results"]] == [
        ("worktree", []),
        ("both", ["/work/shop/src/tides/sea/high.py"]),
    ]


def test_a_line_gives_the_turns_behind_it_and_its_earlier_forms(machine, tmp_path):
    (tmp_path / "tide.py").write_text("PERIOD_HOURS = 12.42\nPORT = 'Brest'\n")
    session = machine.claude("s", cwd=str(tmp_path)).prompt("Add the period").edit("tide.py", "", "PERIOD_HOURS = 12")
    session.prompt("Name the port").edit("tide.py", "", "PORT = 'Brest'")
    session.prompt("Be exact").edit("tide.py", "PERIOD_HOURS = 12", "PERIOD_HOURS = 12.42")
    here = Caller(cwd=str(tmp_path))
    assert [change["turn"] for change in machine.ask("file", here, path="tide.py:1")["results"]] == [3, 1]
    (tmp_path / "tide.py").unlink()
    gone = machine.ask("file", here, path="tide.py:1")
    assert gone["total"] == 3 and "not on disk" in gone["notes"][0]


@pytest.mark.parametrize(
    ("path", "expected"), [("a_b", ["plain"]), ("5%", ["share"]), ("%", []), ("long " * 15_000, [])], ids=range(4)
)
def test_a_folders_name_is_no_pattern(machine, path, expected):
    for name, folder in {"plain": "a_b", "alike": "axb", "share": "5%"}.items():
        machine.claude(name).prompt(f"Change {name}").edit(f"src/{folder}/low.py")
    assert [change["session_id"] for change in machine.ask("file", path=path)["results"]] == expected
