"""A background shell's output and exit code go to the command that began it."""

import pytest

from support.machine import ids, turns

ERROR = "KeyError: 'spring_tide'"
ENDED = (
    "<task-notification><task-id>k1</task-id><status>failed</status>"
    '<summary>Background command "Test" failed with exit code 2</summary></task-notification>'
)


def by_task_output(session):
    session.call("TaskOutput", {"task_id": "k1"}).result("<status>running</status><output>begun</output>")
    yield
    report = f"<status>failed</status><exit_code>2</exit_code><output>\nbegun\n{ERROR}\n</output>"
    session.call("TaskOutput", {"task_id": "k1"}).result(report)


def by_bash_output(session):
    session.call("BashOutput", {"bash_id": "k1"}).result("<status>running</status><stdout>begun</stdout>")
    yield
    report = f"<status>failed</status><exit_code>2</exit_code><stderr>{ERROR}</stderr>"
    session.call("BashOutput", {"bash_id": "k1"}).result(report)


def by_notification_and_file(session):
    session.answer("It runs.").prompt(ENDED)
    yield
    session.call("Read", {"file_path": "/tmp/x/tasks/k1.output"}).result(f"1\tbegun\n2\t{ERROR}")


def by_notification_and_cat(session):
    session.answer("It runs.").prompt(ENDED).run("tail -1 /tmp/x/tasks/k1.output", ERROR)
    yield
    session.run('cat "/tmp/x/tasks/k1.output"', f"begun\n{ERROR}")


def by_notification_and_tail(session):
    session.answer("It runs.").prompt(ENDED)
    yield
    session.run("sleep 5; tail -20 /tmp/x/tasks/k1.output 2>&1 | grep -E 'begun|Key'", f"begun\n{ERROR}")


def started(machine):
    session = machine.claude("s1").prompt("test the tides").call("Bash", {"command": "pytest tides"})
    return session.result("Command running in background with ID: k1")


@pytest.mark.parametrize(
    "report",
    [by_task_output, by_bash_output, by_notification_and_file, by_notification_and_cat, by_notification_and_tail],
)
def test_a_failure_in_the_background_is_its_commands(machine, report):
    session = started(machine)
    for _ in report(session):
        machine.ask("refresh")
    command = turns(machine, "s1", turn=1)[0]["commands"][0]
    assert (command["exit_code"], command["output"]) == (2, f"begun\n{ERROR}")
    check = machine.ask("handoff", session_id="s1")["last_check"]
    assert (check["command"], check["passed"]) == ("pytest tides", False)
    session.edit("tides.py").run("pytest tides", "3 passed").answer("Mended.")
    assert ids(machine.ask("fix", error=ERROR)) == ["s1"]
    machine.assert_equals_fresh_build("spring_tide")


def test_output_that_comes_many_turns_later_stays_with_the_call_that_fetched_it(machine):
    session = started(machine)
    for number in range(6):
        session.turn(f"question {number}")
    session.call("TaskOutput", {"task_id": "k1"}).result(f"<status>failed</status><output>{ERROR}</output>")
    assert machine.search("spring_tide")["results"][0]["turn"] == 7


def test_a_subagents_report_is_no_shells_output(machine):
    started(machine).call("TaskOutput", {"task_id": "other"}).result("<output>nine limpets</output>")
    assert machine.found("limpets") == ["s1"]
    assert turns(machine, "s1", turn=1)[0]["commands"][0]["exit_code"] is None


def test_a_command_that_does_more_than_print_the_file_keeps_its_output(machine):
    started(machine).run("cat /tmp/x/tasks/k1.output && make", ERROR)
    assert [ERROR in command["output"] for command in turns(machine, "s1", turn=1)[0]["commands"]] == [False, True]


@pytest.mark.parametrize(("does_other_work", "outcome"), [(False, "cured"), (True, "unresolved")])
def test_prompts_before_the_failure_is_seen_hide_its_cure_only_if_work_was_done(machine, does_other_work, outcome):
    session = started(machine).answer("It runs.").turn("how far is it?", "Halfway.").prompt("anything yet?")
    if does_other_work:
        session.edit("moon.py")
    list(by_task_output(session))
    session.edit("almanac.py").run("pytest tides", "3 passed").answer("Mended.")
    assert [found["outcome"] for found in machine.ask("fix", error=ERROR)["results"]] == [outcome]
