"""What Codex writes, and what of it counts."""

import json

import pytest

from agent_history_core.system import zstd
from support.machine import ids, turns


@pytest.mark.parametrize("generation", ["bare", "legacy", "paginated"])
def test_each_codex_generation_gives_each_message_once(machine, generation):
    rollout = machine.codex("c1", generation=generation).prompt("polish the lantern").run("make shine", "too dull", 2)
    rollout.edit("src/lantern.c").answer("It gleams.").turn("again", "Done.").turn("again", "Done.")
    first, *rest = turns(machine, "c1")
    assert (first["prompt"], first["answer"], first["edited"]) == (
        "polish the lantern",
        "It gleams.",
        ["/work/shop/src/lantern.c"],
    )
    assert [(c["command"], c["exit_code"]) for c in first["commands"]] == [("make shine", 2)]
    assert [(turn["prompt"], turn["answer"]) for turn in rest] == [("again", "Done.")] * 2
    assert machine.found("dull") == ["c1"]


def test_a_codex_process_that_is_polled_gets_its_late_exit_code(machine):
    rollout = machine.codex("c1", generation="legacy").prompt("build it")
    rollout.function(
        "exec_command", {"cmd": "make"}, "Chunk ID: 1\nProcess running with session ID 7\nOutput:\nstarting\n"
    )
    machine.ask("refresh")
    rollout.function("write_stdin", {"session_id": 7}, "Chunk ID: 2\nProcess exited with code 3\nOutput:\nbroke\n")
    assert turns(machine, "c1", turn=1)[0]["commands"] == [
        {"command": "make", "exit_code": 3, "output": "starting\nbroke\n"}
    ]


def test_a_codex_script_without_its_own_record_claims_no_exit_code(machine):
    rollout = machine.codex("c1", generation="legacy").prompt("check")
    rollout.script("text((await tools.exec_command({cmd: 'make a'})).output)", "fine")
    rollout.script('text(await tools.exec_command({"cmd":"make b"}))', json.dumps({"exit_code": 1, "output": "bad"}))
    assert [(c["command"], c["exit_code"]) for c in turns(machine, "c1")[0]["commands"]] == [
        ("make a", None),
        ("make b", 1),
    ]


def test_a_rollout_is_one_session_through_archiving_compression_and_restoring(machine):
    rollout = machine.codex("c1").turn("tame the walrus")

    def check(count):
        assert machine.found("walrus") == ids(machine.ask("list")) == ["c1"]
        assert len(turns(machine, "c1")) == count

    check(1)
    (machine.codex_home / "archived_sessions").mkdir()
    rollout.path = rollout.path.rename(machine.codex_home / "archived_sessions" / rollout.path.name)
    check(1)
    data = rollout.path.read_bytes()
    rollout.path.with_suffix(".jsonl.zst").write_bytes(
        zstd.ZstdCompressor().compress(data, zstd.ZstdCompressor.FLUSH_FRAME)
    )
    rollout.path.unlink()
    check(1)
    rollout.path.write_bytes(data)
    check(1)
    rollout.turn("feed the walrus")
    check(2)
