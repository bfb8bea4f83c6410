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
