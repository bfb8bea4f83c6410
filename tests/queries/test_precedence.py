"""Originals go before imported copies, and before sessions that a program led."""

from datetime import timedelta

import pytest

from support.machine import ids
from support.transcripts import START, write_json

LATER = START + timedelta(days=3)
ERROR = "ModuleNotFoundError: No module named 'sluice'"
COPY = "00000000-0000-7000-8000-000000000001"


def scripted(machine, name, **options):
    return machine.codex(name, start=LATER, source="exec", **options)


def fail_and_cure(session):
    session.prompt("run the pump").run("python pump.py", ERROR, 1).run("pip install sluice")
    return session.run("python pump.py", "ok").answer("It runs.")


@pytest.mark.parametrize("command", ["search", "graph"])
def test_a_persons_session_goes_before_any_number_that_repeat_its_words(machine, command):
    machine.claude("person").turn("Please have a look: the millrace gate jams " + "now and then " * 40, "Greased.")
    for number in range(70):
        scripted(machine, f"bot{number}").turn("millrace gate jams, millrace gate jams", "The millrace gate jams.")
    hits = machine.ask(command, query="millrace gate jams")["results"]
    assert hits[0]["session_id"] == "person"
    assert hits[1]["session_id"].startswith("bot")
    assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)


@pytest.mark.parametrize("command", ["search", "graph"])
def test_a_session_goes_before_one_that_retells_it_in_better_words(machine, command):
    machine.claude("person").turn("The millrace will not open today", "Greased.")
    scripted(machine, "bot").turn('Sum up: {"asked": "The millrace will not open today"}', "Millrace sluice seizure.")
    assert ids(machine.ask(command, query="millrace sluice seizure")) == ["person", "bot"]


def test_rewordings_do_not_lift_a_programs_session(machine):
    machine.claude("person").turn("The millrace gate jams")
    scripted(machine, "bot").turn("millrace gate jams: sluice seizure, stuck hatch")
    assert machine.found("millrace gate jams", also=["sluice seizure", "stuck hatch"]) == ["person", "bot"]


@pytest.mark.parametrize("command", ["search", "graph"])
def test_a_scripted_run_that_matches_clearly_better_leads_and_is_listed(machine, command):
    machine.claude("person").turn("Paint the gate green")
    scripted(machine, "run").turn("Find out why the millrace gate jams")
    assert ids(machine.ask(command, query="millrace gate jams"))[0] == "run"
    assert ids(machine.ask("list")) == ["run", "person"]


def test_pages_hold_each_session_once(machine):
    for number in range(4):
        machine.claude(f"person{number}").turn("a long talk of this and that, and of the millrace")
        scripted(machine, f"bot{number}").turn("millrace millrace")
    paged = [key for offset in range(0, 9, 3) for key in machine.found("millrace", limit=3, offset=offset)]
    assert paged == [*(f"person{number}" for number in range(4)), *(f"bot{number}" for number in range(4))]


def test_a_persons_cure_goes_before_those_of_programs(machine):
    fail_and_cure(machine.claude("person"))
    for number in range(50):
        fail_and_cure(scripted(machine, f"bot{number}"))
    assert ids(machine.ask("fix", error=ERROR))[0] == "person"
    assert ids(machine.ask("fix", error="No module named"))[0] == "person"


@pytest.mark.parametrize(
    "header",
    [
        {"source": {"subagent": {"other": "guardian"}}},
        {"source": {"subagent": "memory_consolidation"}},
        {"source": {"internal": "tidying"}},
        {"thread_source": "memory_consolidation"},
    ],
)
def test_a_run_that_the_agent_began_for_itself_is_not_listed(machine, header):
    machine.codex("person").turn("The millrace gate jams")
    machine.codex("errand", start=LATER, **header).prompt("millrace gate jams").run("cat millrace").answer("Fine.")
    listed = machine.ask("list")
    assert (ids(listed), listed["total"]) == (["person"], 1)
    assert (machine.ask("recent")["total"], machine.ask("show", session_id="last")["session_id"]) == (1, "person")
    assert machine.found("millrace gate jams") == ["person", "errand"]
    assert machine.found("millrace", said_by="user") == ["person"]


def test_a_thread_that_a_program_began_is_the_persons_once_they_write_in_it(machine):
    machine.claude("person").turn("a long talk of this and that, and of the millrace")
    thread = machine.codex("thread", thread_source="automation").turn("millrace millrace")
    assert machine.found("millrace") == ["person", "thread"]
    thread.turn("Thanks, go on")
    assert machine.found("millrace") == ["thread", "person"]


def imported(machine, prompt, is_marked=True):
    copy = machine.codex(COPY, start=LATER, generation="legacy")
    if is_marked:
        copy.write("event_msg", {"type": "task_started", "turn_id": "external-import-turn-1"})
    return copy.repeat("user_message", "", prompt).message("user", prompt).answer("A reed blocks it.")


def list_the_import(machine):
    entry = {"source_path": "C:\\past\\original.jsonl", "imported_thread_id": COPY}
    write_json(machine.codex_home / "external_agent_session_imports.json", {"records": [entry]})


@pytest.mark.parametrize("sign", ["list", "turn ids", "both"])
def test_an_imported_copy_gives_way_to_its_original(machine, sign):
    machine.claude("original").turn("The millrace gate jams", "A reed blocks it.")
    copy = imported(machine, "The millrace gate jams", is_marked=sign != "list")
    copy.title("Millrace gate").turn("Now order a windlass", "Ordered.")
    if sign != "turn ids":
        list_the_import(machine)
    assert machine.found("millrace gate") == ids(machine.ask("graph", query="millrace gate")) == ["original"]
    assert machine.found("windlass") == [COPY]
    assert machine.found("reed", source="codex") == machine.found("reed", session=COPY) == [COPY]


def test_the_list_of_imports_may_come_later_and_the_original_may_go(machine):
    machine.configure("archive = false\n")
    original = machine.claude("original").turn("The millrace gate jams", "A reed blocks it.")
    imported(machine, "[Image] The millrace gate jams").answer("<EXTERNAL SESSION IMPORTED>")
    assert sorted(machine.found("reed")) == [COPY, "original"]
    list_the_import(machine)
    assert machine.found("reed") == ["original"]
    assert machine.ask("refresh")["files_changed"] == 0
    machine.assert_equals_fresh_build("reed")
    original.delete()
    assert machine.found("reed") == [COPY]
    assert machine.found("external session") == []


def test_recent_leaves_out_imported_turns_while_their_original_is_indexed(machine):
    machine.configure("archive = false\n")
    original = machine.claude("original").turn("The millrace gate jams", "A reed blocks it.")
    copy = imported(machine, "The millrace gate jams")

    def goals():
        projects = machine.ask("recent", since="2020-01-01")["projects"]
        return {work["session_id"]: work["goals"] for project in projects for work in project["sessions"]}

    assert list(goals()) == ["original"]
    copy.turn("Now order a windlass", "Ordered.")
    assert goals()[COPY] == ["Now order a windlass"]
    original.delete()
    assert "The millrace gate jams" in goals()[COPY]


def test_an_error_in_an_imported_copy_is_found_once(machine):
    machine.claude("original").turn(f"I get this:\n{ERROR}", "A reed blocks it.")
    imported(machine, f"I get this:\n{ERROR}")
    assert ids(machine.ask("fix", error=ERROR)) == ["original"]


def test_a_session_that_only_opens_with_the_same_prompt_is_no_original(machine):
    machine.claude("other").turn("Have a look", "All is well.")
    imported(machine, "Have a look")
    assert machine.found("reed") == [COPY]
