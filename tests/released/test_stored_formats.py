"""What earlier releases stored."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from agent_history_core.index.store import schema
from support.frozen import FROZEN
from support.machine import ids


@pytest.mark.parametrize("keep_index", [True, False])
@pytest.mark.parametrize("release", sorted(path.name for path in FROZEN.glob("v*")))
def test_frozen_samples_of_each_stored_format_open_whole(machine, release, keep_index):
    shutil.copytree(FROZEN / release, machine.data)
    with closing(sqlite3.connect(machine.index)) as db:
        assert db.execute("PRAGMA user_version").fetchone()[0] <= schema.VERSION
    if not keep_index:
        machine.index.unlink()
    machine.claude("forgotten-1").turn("zanzibarqx")
    machine.claude("excluded-1", cwd="/work/vault").turn("zanzibarqx")
    assert sorted(ids(machine.ask("list"))) == ["archived-1", "live-1"]
    [turn] = machine.ask("show", session_id="archived-1")["turns"]
    assert (turn["prompt"], turn["commands"][0]["exit_code"], turn["edited"]) == (
        "chart the fjord",
        1,
        ["/work/shop/fjord.py"],
    )
    assert machine.found("lagoon") == ["live-1"]
    assert machine.ask("status", verify=True)["verified"]
