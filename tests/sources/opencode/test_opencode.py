"""What is opencode's own: its generations, its variables, and the outcomes that it records in its own way."""

import json
from datetime import timedelta

from agent_history_core.sources.formats import sqlite_rows
from sources.opencode.writers import Files, Rows, RowsV2
from support.machine import ids, prompts, turns
from support.transcripts import START


def commands(machine, session_id):
    return [(run["command"], run["exit_code"]) for turn in turns(machine, session_id) for run in turn["commands"]]


def test_after_each_upgrade_a_session_is_found_once_in_its_latest_generation(machine):
    home = machine.home_of("opencode")
    Files(home, "left").turn("never copied")
    said = []
    for generation in (Files, Rows, RowsV2):
        said.append(f"words in {generation.__name__}")
        session = generation(home, "s1")
        for prompt in said:
            session.turn(prompt)
        assert prompts(machine, "s1") == said
        assert sorted(ids(machine.ask("list"))) == ["left", "s1"]
    machine.assert_equals_fresh_build("words")


def test_its_variables_move_the_home_and_add_a_database(machine):
    Rows(machine.home_of("opencode"), "usual").turn("harbour")
    Rows(machine.home / "data" / "opencode", "moved").turn("harbour")
    lone = RowsV2(machine.home / "elsewhere", "added").turn("harbour wall").path
    env = {"XDG_DATA_HOME": str(machine.home / "data"), "OPENCODE_DB": str(lone.rename(lone.with_name("mine.sqlite")))}
    assert sorted(ids(machine.json("search", "harbour", env=env))) == ["added", "moved"]


def test_each_channel_has_its_own_database(machine):
    path = Rows(machine.home_of("opencode"), "beta").turn("harbour").path
    path.rename(path.with_name("opencode-beta.db"))
    Rows(machine.home_of("opencode"), "stable").turn("harbour wall")
    assert sorted(machine.found("harbour")) == ["beta", "stable"]


def test_a_command_in_the_background_gets_its_outcome_when_it_ends(machine):
    session = RowsV2(machine.home_of("opencode"), "s1").prompt("serve it").in_background("serve", "sh_1")
    assert commands(machine, "s1") == [("serve", None)]
    session.background_ended("sh_1", "fell over", 3)
    assert commands(machine, "s1") == [("serve", 3)]


def test_parts_may_lie_in_a_table_of_their_own(machine):
    session = RowsV2(machine.home_of("opencode"), "s1").prompt("build it").message("assistant")
    with session.connection() as db:
        part = json.dumps(session.tool_part("shell", {"command": "make"}, "broken", exit=2))
        db.execute("INSERT INTO session_part VALUES ('msg_s1_00001', 0, 's1', 1, 1, ?)", (part,))
    assert commands(machine, "s1") == [("make", 2)]


def test_a_refused_command_is_not_shown_as_run_and_the_reason_is_the_persons_words(machine):
    refusal = "The user rejected permission to use this specific tool call with the following feedback: keep the zebu"
    session = Rows(machine.home_of("opencode"), "s1").prompt("tidy up")
    session.tool("bash", {"command": "rm a"}, status="error", error=refusal)
    assert turns(machine, "s1")[0]["commands"] == [
        {"command": "rm a", "exit_code": None, "output": "", "refused": True}
    ]
    assert machine.search("zebu")["results"][0]["matched_in"] == "remark"


def test_an_output_keeps_why_it_ended_and_loses_the_advice_to_the_model(machine):
    session = Rows(machine.home_of("opencode"), "s1").prompt("run them")
    session.tool("bash", {"command": "slow"}, "began\n\n<shell_metadata>\nIt timed out. houserule\n</shell_metadata>")
    session.run("long", "lines\n\nThe tool call succeeded but the output was truncated. houserule")
    session.tool("read", {"filePath": "/a"}, "<content>1: first\n(Showing lines 1-1 of 9. houserule)\n</content>")
    [turn] = turns(machine, "s1", turn=1)
    assert [run["output"] for run in turn["commands"]] == ["began\nIt timed out", "lines"]
    assert not any(word in machine.stored_bytes() for word in (b"houserule", b"content>", b"1: first"))


def test_in_a_large_database_only_a_silent_change_to_an_idle_session_waits_for_verify(machine, monkeypatch):
    monkeypatch.setattr(sqlite_rows, "_SMALL_BYTES", 0)
    home = machine.home_of("opencode")
    sessions = [Rows(home, f"s{day}", start=START + timedelta(days=day)).turn("ask", "draft") for day in range(20)]
    assert machine.ask("refresh")["files_changed"] == 20
    for session in (sessions[0], sessions[-1]):
        session.replace(json.loads(json.dumps(session.records()).replace("draft", "final")))
    sessions[1].turn("final words")
    assert sorted(machine.found("final")) == ["s1", "s19"]
    assert not machine.ask("status", verify=True)["verified"]
    machine.ask("refresh", rebuild=True)
    assert sorted(machine.found("final")) == ["s0", "s1", "s19"]


def test_a_plugins_sections_are_no_words_and_a_file_alone_begins_a_turn(machine):
    session = Rows(machine.home_of("opencode"), "s1").turn("<mode-reminder>\nhouserule\n</mode-reminder>\nOil it")
    session.turn("<job_done>The kettle boiled.</job_done>").turn("<greeting>hello</greeting>")
    session.message("user", {"type": "file", "mime": "image/png", "filename": "a.png"}).answer("A gate.")
    assert prompts(machine, "s1") == ["Oil it", "<greeting>hello</greeting>", "[Image]"]
    assert (machine.found("houserule"), machine.found("kettle")) == ([], ["s1"])


def test_a_part_that_is_all_in_a_tag_beside_a_typed_one_is_a_plugins(machine):
    parts = [{"type": "text", "text": text} for text in ("<tide_table>\nhigh at noon\n</tide_table>", "Oil it")]
    Rows(machine.home_of("opencode"), "s1").message("user", *parts).answer("Oiled.")
    assert (prompts(machine, "s1"), machine.found("noon")) == (["Oil it"], ["s1"])


def test_a_skill_begins_a_turn_unless_words_come_with_it(machine):
    session = RowsV2(machine.home_of("opencode"), "s1").typed("skill", name="sand", text="houserule").answer("Sanded.")
    session.typed("skill", name="paint").turn("in green")
    session.typed("user", text="", files=[{"name": "plan.pdf", "mime": "application/pdf"}]).answer("Read.")
    assert prompts(machine, "s1") == ["/sand", "in green", "[plan.pdf]"]
