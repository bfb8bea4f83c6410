"""What Claude Code writes, and what of it counts."""

from datetime import timedelta

import pytest

from agent_history_core.index.store.transcripts import decode_facts
from support.machine import ids, prompts, sql, turns
from support.transcripts import START, line


def test_a_workflow_agent_belongs_to_its_session_even_once_that_is_gone(machine):
    parent = machine.claude("s1").turn("first request").turn("survey the reef")
    agent = machine.claude("s1", agent="a1", below="subagents/workflows/wf_1", start=START + timedelta(seconds=16))
    agent.turn("count the corals", "Nine nudibranchs.")
    (agent.path.parent / "journal.jsonl").write_bytes(line(parent.record("user", "journalword")))
    [hit] = machine.search("nudibranchs")["results"]
    assert (hit["session_id"], hit["turn"], hit["agent_id"], hit["title"]) == ("s1", 2, "a1", "first request")
    assert prompts(machine, "s1") == ["first request", "survey the reef"]
    assert prompts(machine, "a1") == ["count the corals"]
    assert turns(machine, "s1", turn=2, agent_id="a1")[0]["answer"] == "Nine nudibranchs."
    assert (ids(machine.ask("list")), machine.found("journalword")) == (["s1"], [])
    parent.path.unlink()
    [hit] = machine.search("nudibranchs")["results"]
    assert (hit["session_id"], hit["resume"]) == ("s1", None)


@pytest.mark.parametrize("forms", ["attachment", "remove", "remove attachment", "dequeue", "still queued"])
def test_a_prompt_typed_mid_turn_is_found_once(machine, forms):
    session, text = machine.claude("s1").prompt("start").call("Bash", {"command": "sleep 1"}), "also oil the hinges"
    steps = [] if forms == "attachment" else [lambda: session.queue("enqueue", text)]
    steps += [lambda: session.queue("remove")] * ("remove" in forms) + [lambda: session.result("")]
    steps += [lambda: session.queued_command(text)] * ("attachment" in forms)
    steps += [lambda: session.queue("dequeue").prompt(text)] * (forms == "dequeue") + [lambda: session.answer("Oiled.")]
    for step in steps:
        step()
        machine.ask("refresh")
    assert prompts(machine, "s1") == ["start", text]
    assert turns(machine, "s1")[0]["commands"][0]["exit_code"] == 0
    assert machine.search("hinges")["results"][0]["matched_in"] == "prompt"
    machine.assert_equals_fresh_build("hinges")


def test_the_end_of_an_oversized_output_comes_from_its_side_file(machine):
    session = machine.claude("s1").prompt("run it").call("Bash", {"command": "make"})
    saved = session.path.with_suffix("") / "tool-results" / "out.txt"
    saved.parent.mkdir(parents=True)
    saved.write_text("noise\n" * 20_000 + "error: middleword\n" + "noise\n" * 20_000 + "endword")
    session.result("<persisted-output>\nFull output saved to: /elsewhere/tool-results/out.txt\n</persisted-output>")
    assert machine.found("endword") == machine.found("middleword") == ["s1"]


@pytest.mark.parametrize(
    ("result", "more"),
    [
        ("The user doesn't want to proceed with this tool use.", {}),
        ("PreToolUse:Bash hook error: not allowed", {}),
        ("Permission to use Bash with command rm a has been denied.", {}),
        ("<tool_use_error>Cancelled: parallel tool call errored</tool_use_error>", {}),
        ("The judge is away.", {"toolDenialKind": "automode-unavailable"}),
    ],
)
def test_a_command_that_never_ran_is_marked_as_refused(machine, result, more):
    session = machine.claude("s1").prompt("tidy").call("Bash", {"command": "rm a"})
    machine.ask("refresh")
    session.result(result, failed=True, **more).run("rm b", "Permission to use b was denied", 1)
    [turn] = turns(machine, "s1")
    assert [(run["command"], run["exit_code"], "refused" in run) for run in turn["commands"]] == [
        ("rm a", None, True),
        ("rm b", 1, False),
    ]
    machine.assert_equals_fresh_build("tidy")


def test_a_command_outside_the_sandbox_says_so(machine):
    session = machine.claude("s1").prompt("fetch").run("curl a")
    session.call("Bash", {"command": "curl a", "dangerouslyDisableSandbox": True}).result("ok")
    assert [run.get("unsandboxed") for run in turns(machine, "s1")[0]["commands"]] == [None, True]


@pytest.mark.parametrize(
    "move",
    [
        {"type": "relocated", "relocatedCwd": "/work/yard"},
        {"type": "worktree-state", "worktreeSession": {"worktreePath": "/work/yard"}},
    ],
)
def test_a_move_adds_a_folder_but_gives_no_project(machine, move):
    machine.claude("s1").raw(move).turn("rig the mast").raw(move)
    assert machine.ask("list")["results"][0]["project"] == "/work/shop"
    [(facts,)] = sql(machine.index, "SELECT facts FROM files")
    assert decode_facts(facts).later_folders == ("/work/yard",)
