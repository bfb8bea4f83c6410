"""find_fix, with its fact planted among decoys."""

from datetime import timedelta

import pytest

from support.decoys import TRACEBACK
from support.transcripts import START

pytestmark = pytest.mark.usefixtures("failing_decoys")


def failing(session, command="pytest tests/test_app.py"):
    return session.prompt("make it work").run(command, TRACEBACK.format("/work/shop", 12, "berth"), 1)


def fixes(machine, error=None, **arguments):
    return machine.ask("fix", error=error or TRACEBACK.format("/tmp/x81/y", 907, "berth"), **arguments)["results"]


def test_a_fix_shows_what_was_done_without_the_looking_around(machine):
    session = failing(machine.codex("fixed")).run("rg berth").run("sed -n 1,20p app.py").answer("The key is optional.")
    session.edit("app.py", "ship['berth']", "ship.get('berth')").run("pip install -e .").run(
        "pytest tests/test_app.py -q", "3 passed"
    )
    session.edit("unrelated.py").answer("It passes now.")
    failing(machine.claude("given-up", start=START + timedelta(days=1))).answer("No idea.")
    fix, other = fixes(machine)
    assert (fix["session_id"], fix["rerun_passed"], other["rerun_passed"]) == ("fixed", True, None)
    assert (fix["error"], fix["failed_command"]) == ("KeyError: 'berth'", "pytest tests/test_app.py")
    assert (fix["commands"], fix["edited"]) == (
        ["pip install -e .", "pytest tests/test_app.py -q"],
        ["/work/shop/app.py"],
    )
    assert fix["diffs"][0]["diff"] == "-ship['berth']\n+ship.get('berth')"
    assert fix["solution"] == "The key is optional. … It passes now."
    assert fixes(machine, project="other") == []


@pytest.mark.parametrize(
    ("rerun", "output", "code", "verdict"),
    [
        ("pytest tests/test_app.py", "", 0, True),
        ("cd /work/shop && pytest tests/test_app.py 2>&1 | tail -3", "3 passed", 0, True),
        ("pytest tests/test_app.py", "boom", 1, False),
        ("pytest tests/test_app.py | tail -1", "1 failed, 2 passed", 0, False),
        ("pytest tests/test_app.py || true", "KeyError: 'berth'", 0, False),
        ("pytest tests/test_app.py | head -1", "collecting", 0, None),
        ("pytest tests/test_app.py; echo done", "done", 0, None),
        ("pytest tests/test_other.py", "3 passed", 0, None),
        ("echo pytest tests/test_app.py", "", 0, None),
    ],
)
def test_a_pass_is_claimed_only_on_evidence(machine, rerun, output, code, verdict):
    failing(machine.claude("s1")).edit("app.py").run(rerun, output, code)
    assert fixes(machine)[0]["rerun_passed"] is verdict


def test_a_fix_in_the_next_turn_counts_only_if_it_passes(machine):
    failing(machine.claude("later")).answer("Shall I fix it?").prompt("yes").edit("app.py").run(
        "pytest tests/test_app.py"
    )
    failing(machine.claude("moved-on")).answer("Shall I fix it?").prompt("no, write the docs").edit("docs.md")
    assert [(fix["session_id"], fix["edited"]) for fix in fixes(machine)] == [
        ("later", ["/work/shop/app.py"]),
        ("moved-on", []),
    ]


def test_an_error_never_seen_gives_nothing(machine):
    failing(machine.claude("s1")).run("make", "make: *** [all] Error 2\nBuild failed with exit code 2", 2)
    machine.claude("read").prompt("look").run("cat errors.md", "ValueError: only in a file")
    for error in (
        TRACEBACK.format("/work/shop", 12, "quay"),
        "IndexError: no\nBuild failed with exit code 2",
        "ValueError: only in a file",
    ):
        assert fixes(machine, error) == []


def test_an_error_is_found_in_part_or_where_the_person_pasted_it(machine):
    machine.claude("ran").prompt("go").run(
        "curl x", "curl: (7) Failed to connect to db port 5432 after 3 ms: Connection refused", 7
    )
    machine.claude("pasted").prompt("I get\nTypeError: keel is not a function\nwhy?").edit("keel.js").answer(
        "A bad import."
    )
    assert [fix["session_id"] for fix in fixes(machine, "connection refused")] == ["ran"]
    [fix] = fixes(machine, "TypeError: keel is not a function")
    assert (fix["failed_command"], fix["edited"], fix["rerun_passed"]) == (None, ["/work/shop/keel.js"], None)
