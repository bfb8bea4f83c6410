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


def test_a_command_outside_the_sandbox_says_so_in_each_form_of_call(machine):
    session, done = machine.codex("c1").prompt("fetch"), "Exit code: 0\nOutput:\n"
    session.function("exec_command", {"cmd": "curl a", "sandbox_permissions": "require_escalated"}, done)
    session.function("shell", {"command": ["curl", "b"], "with_escalated_permissions": True}, done)
    session.script(
        """tools.exec_command({cmd: "curl c", justification: "sandbox_permissions: 'require_escalated'"});
        tools.exec_command({cmd: "curl d", justification: "a } b", sandbox_permissions: "require_escalated"})""",
        "",
    )
    assert [run.get("unsandboxed") for run in turns(machine, "c1")[0]["commands"]] == [True, True, None, True]


def test_a_command_that_never_ran_is_marked_as_refused(machine):
    session = machine.codex("c1").prompt("tidy")
    session.function("shell", {"command": "rm a"}, "exec command rejected by user")
    rejected = 'exec_command failed for `rm b`: CreateProcess { message: "Rejected(\\"rejected by user\\")" }'
    session.function("exec_command", {"cmd": "rm b"}, rejected)
    session.script("tools.exec_command({cmd: 'rm c'})", "", {"command": "rm c", "status": "declined", "exit_code": -1})
    session.script("tools.exec_command({cmd: 'rm d'})", f"Script error:\n{rejected}")
    session.run("cat log", "exec command rejected by user")
    [turn] = turns(machine, "c1")
    assert [run["command"] for run in turn["commands"] if "refused" not in run] == ["cat log"]
    assert [run["command"] for run in turn["commands"] if "refused" in run] == ["rm a", "rm b", "rm c", "rm d"]


def test_a_scripts_command_gets_the_results_that_later_scripts_print(machine):
    session = machine.codex("c1").prompt("check")
    session.script("tools.exec_command({cmd: 'make'})", json.dumps({"session_id": 5, "output": "a\n"}, indent=2))
    machine.ask("refresh")
    session.script("tools.write_stdin({session_id: 5, chars: ''})", json.dumps({"exit_code": 2, "output": "b\n"}))
    assert turns(machine, "c1", turn=1)[0]["commands"] == [{"command": "make", "exit_code": 2, "output": "a\nb\n"}]
    machine.assert_equals_fresh_build("make")


def test_a_compaction_without_a_summary_adds_no_message_and_no_turn(machine):
    machine.codex("c1").compact("").prompt("one").compact("").answer("Done.")
    shown = machine.ask("show", session_id="c1")
    assert (shown["turn_count"], shown["messages"], shown["turns"][0]["compacted"]) == (1, 2, True)
