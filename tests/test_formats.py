"""What each agent writes, and what of it counts."""

import itertools
import json
import shutil
import subprocess
from datetime import timedelta

import pytest

from agent_history_core.caller import Caller
from agent_history_core.system import zstd
from support.machine import ids
from support.transcripts import START, line


def turns(machine, session_id, **arguments):
    return machine.ask("show", session_id=session_id, **arguments)["turns"]


def prompts(machine, session_id):
    return [turn["prompt"] for turn in turns(machine, session_id)]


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


def test_unknown_record_types_are_reported(machine):
    machine.claude("s1").raw({"type": "hologram", "beam": "hello"})
    machine.codex("c1").item(type="hologram")
    machine.claude("bookkeeping").raw({"type": "file-history-snapshot"})
    problem = machine.problems()["nothing_extracted"]
    assert "read, nothing extracted" in problem["message"]
    assert [path[-8:] for path in problem["paths"]] == ["s1.jsonl", "c1.jsonl"]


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


@pytest.mark.parametrize("kind", ["claude", "claude without hints", "codex"])
@pytest.mark.parametrize("order", list(itertools.permutations(range(4)))[::7])
def test_text_that_forks_copied_is_one_hit_and_survives_its_parent(machine, kind, order):
    parent = machine.codex("p", generation="legacy") if kind == "codex" else machine.claude("p")
    parent.prompt("calibrate the sextant").run("make stars").answer("Calibrated.")
    files = [parent]
    for name in ("f3", "f2", "f1"):
        parent.now += timedelta(days=1)
        files.append(
            (parent.fork(name, hinted=False) if "without" in kind else parent.fork(name)).turn(f"own words {name}x")
        )
    contents = [file.path.read_bytes() for file in files]
    for file in files:
        file.path.unlink()
    for number in order:
        files[number].path.write_bytes(contents[number])
        machine.ask("refresh")
    assert machine.found("sextant") == ["p"]
    assert prompts(machine, "f2") == ["own words f2x"]
    assert machine.ask("show", session_id="f2")["forked_from"] == "p"
    parent.path.unlink()
    assert len(machine.found("sextant")) == 1
    assert [machine.found(f"{name}x") for name in ("f1", "f2", "f3")] == [["f1"], ["f2"], ["f3"]]
    machine.assert_equals_fresh_build("sextant", "own words")


def test_a_fork_in_the_middle_of_a_turn_keeps_only_its_own_part(machine):
    parent = machine.claude("p").prompt("calibrate the sextant")
    parent.fork("f").answer("By the moon.")
    parent.answer("By the sun.")
    assert [machine.found(word) for word in ("sextant", "sun", "moon")] == [["p"], ["p"], ["f"]]


def test_a_fork_that_reorders_a_long_turn_inherits_all_of_it(machine):
    parent = machine.claude("p").prompt("calibrate the sextant")
    for number in range(70):
        parent.answer(f"step {number}")
    fork = parent.fork("f")
    lines = fork.path.read_bytes().splitlines(keepends=True)
    fork.path.write_bytes(b"".join([lines[0], lines[-1], *lines[1:-1]]))
    fork.turn("own words")
    assert (machine.found("step"), prompts(machine, "f")) == (["p"], ["own words"])


def test_copies_with_new_ids_and_dates_are_not_merged(machine):
    original = machine.claude("s1").turn("calibrate the sextant")
    original.path.with_name("s2.jsonl").write_text(
        original.path.read_text().replace('"s1"', '"s2"').replace("2026-", "2025-")
    )
    rollout = machine.codex("c1").turn("calibrate the sextant")
    rollout.path.with_name("rollout-c2.jsonl").write_text(rollout.path.read_text().replace('"c1"', '"c2"'))
    assert sorted(machine.found("sextant")) == ["c1", "c2", "s1", "s2"]


def test_boilerplate_is_neither_a_title_nor_a_hit(machine):
    for number in range(25):
        machine.codex(f"c{number}").turn(f"real request {number}")
        session = machine.claude(f"s{number}").prompt("Caveat: houserule", isMeta=True)
        session.prompt("<local-command-stdout>houserule</local-command-stdout>")
        session.turn(f"<system-reminder>houserule</system-reminder>real request {number}")
    assert {s["title"] for s in machine.ask("list", limit=99)["results"]} == {f"real request {n}" for n in range(25)}
    assert machine.found("houserule") == []


def test_titles_follow_their_records_and_side_files(machine):
    session, rollout = machine.claude("s1").turn("the opening request"), machine.codex("c1").turn("the opening request")

    def titles():
        return [machine.ask("show", session_id=key)["title"] for key in ("s1", "c1")]

    assert titles() == ["the opening request"] * 2
    leaf = json.loads(session.path.read_bytes().splitlines()[-1])["uuid"]
    machine.claude("s2").raw({"type": "summary", "summary": "Told elsewhere", "leafUuid": leaf})
    rollout.title("Named once").title("Named zebu")
    assert titles() == ["Told elsewhere", "Named zebu"]
    assert machine.found("zebu") == ["c1"]
    assert session.title("Generated") and titles()[0] == "Generated"
    session.path.with_suffix("").mkdir()
    (session.path.with_suffix("") / "custom-title.json").write_text('{"customTitle": "Chosen"}')
    (machine.codex_home / "session_index.jsonl").unlink()
    assert titles() == ["Chosen", "the opening request"]
    machine.assert_equals_fresh_build("opening")


def test_the_end_of_an_oversized_output_comes_from_its_side_file(machine):
    session = machine.claude("s1").prompt("run it").call("Bash", {"command": "make"})
    saved = session.path.with_suffix("") / "tool-results" / "out.txt"
    saved.parent.mkdir(parents=True)
    saved.write_text("noise\n" * 20_000 + "error: middleword\n" + "noise\n" * 20_000 + "endword")
    session.result("<persisted-output>\nFull output saved to: /elsewhere/tool-results/out.txt\n</persisted-output>")
    assert machine.found("endword") == machine.found("middleword") == ["s1"]


@pytest.mark.parametrize("how", ["mcp", "cli", "skill", "codex"])
def test_our_own_results_never_outrank_the_original(machine, how):
    machine.claude("original").turn(
        "The kiln overheats during glazing, please have a look", "The kiln thermostat was wired backwards."
    )
    echo = "1. kiln overheats. Solution: the kiln thermostat was wired backwards. resultword"
    for number in range(5):
        session = (machine.codex if how == "codex" else machine.claude)(f"echo{number}").prompt(
            "how did we fix the kiln overheats?"
        )
        if how == "mcp":
            session.call("mcp__memory__search_history", {"query": "kiln overheats"}).result(echo)
        elif how == "codex":
            session.script('text(await tools.mcp__memory__search_history({query: "kiln"}))', echo)
        else:
            session.run(
                "cd x && agent-history search kiln" if how == "cli" else "python3 '/a b/search_history.py' kiln", echo
            )
        session.answer("The kiln thermostat was wired backwards.")
    assert machine.found("kiln overheats")[0] == "original"
    assert machine.found("resultword") == []


def test_projects_are_distinct_and_equal_across_agents(machine):
    folders = ["/w/a-b", "/w/a/b", "/w/Проект"]
    for number, folder in enumerate(folders):
        machine.claude(f"s{number}", cwd=folder).turn("sweep the porch")
        machine.codex(f"c{number}", cwd=folder).turn("sweep the porch")
    machine.claude("tree", cwd="/w/a-b/.claude/worktrees/fix").turn("sweep the porch")
    machine.codex("ctree", cwd="/home/u/.codex/worktrees/1f2e/Проект").turn("sweep the porch")
    found = [sorted(machine.found("porch", project=folder)) for folder in folders]
    assert found == [["c0", "s0", "tree"], ["c1", "s1"], ["c2", "ctree", "s2"]]
    assert sorted(machine.found("porch", project="a-b")) == found[0]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_git_worktree_anywhere_joins_its_project(machine):
    main, tree = machine.home / "shop", machine.home / "elsewhere"
    for command in (
        ["init", str(main)],
        ["-C", str(main), "commit", "--allow-empty", "-m", "x"],
        ["-C", str(main), "worktree", "add", str(tree)],
    ):
        subprocess.run(
            ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *command], check=True, capture_output=True
        )
    machine.codex("c1", cwd=str(tree)).prompt("sweep the porch").edit("porch.py")
    here = Caller(cwd=str(main))
    assert ids(machine.ask("search", here, query="porch", project=".")) == ["c1"]
    assert ids(machine.ask("file", here, path=str(main / "porch.py"))) == ["c1"]
