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


def test_without_a_cure_it_says_so_and_shows_nothing_that_came_next(machine):
    failing(machine.claude("s1")).edit("banner.py").run("npm run dev").answer("The app is complete!")
    [fix] = fixes(machine)
    assert (fix["outcome"], fix["cure"], fix["solution"]) == ("unresolved", None, "")
    assert fix["commands"] == fix["edited"] == fix["diffs"] == []
    assert "no cure can be named" in machine.cli("fix", "KeyError: 'berth'").stdout


def test_a_changed_error_is_shown_with_the_next_one(machine):
    failing(machine.claude("s1")).edit("app.py").run("pytest tests/test_app.py", "TypeError: no mast", 1)
    [fix] = fixes(machine)
    assert (fix["outcome"], fix["cure"], fix["rerun_passed"]) == ("changed", None, False)
    assert (fix["changed_by"], fix["next_error"]) == ("Edit app.py", "TypeError: no mast")


def test_one_cure_is_shown_once_with_its_count_whatever_the_shell(machine):
    wordings = {"a": "zsh: command not found: vitest", "b": "sh: 1: vitest: not found"}
    for name, error in wordings.items():
        machine.claude(name).prompt("test").run(f"vitest {name}.ts", error, 127).run(f"npx vitest {name}.ts", "ok")
    machine.claude("other").prompt("test").run("jest", "zsh: command not found: jest", 127).run("npx jest", "ok")
    result = machine.ask("fix", error="'vitest' is not recognized as an internal or external command,")
    [fix] = result["results"]
    assert (fix["cure"], fix["count"], fix["sessions"], result["total"]) == ("npx vitest a.ts", 2, ["a", "b"], 2)
    assert fixes(machine, "bash: make: command not found") == []


def test_a_rerun_outside_the_sandbox_says_so(machine):
    session = machine.codex("s1").prompt("update").run("git fetch", "error: FETCH_HEAD: Operation not permitted", 255)
    escalated = {"cmd": "git fetch", "sandbox_permissions": "require_escalated"}
    session.function("exec_command", escalated, "Process exited with code 0\nOutput:\n").edit("app.py")
    [fix] = fixes(machine, "Operation not permitted")
    assert (fix["cure"], fix["cure_kind"], fix["diffs"]) == ("git fetch  # outside the sandbox", "outside_sandbox", [])


def test_an_error_matches_by_its_code_in_another_language(machine):
    for name in ("Hafen", "Anker"):
        error = f'A.cs(3,1): error CS0246: Der Typ- oder Namespacename "{name}" wurde nicht gefunden.'
        machine.claude(name).prompt("bau").run("dotnet build", error, 1).edit("A.cs", "", name).run("dotnet build")
    english = "B.cs(9,9): error CS0246: The type or namespace name '{}' could not be found"
    assert [fix["session_id"] for fix in fixes(machine, english.format("Hafen"))] == ["Hafen"]
    other_name = machine.ask("fix", error=english.format("Keel"))
    assert len(other_name["results"]) == 2
    assert "only the error's code" in other_name["notes"][0]
    assert "Der Typ" in fixes(machine, "CS0246")[0]["error"]
    assert fixes(machine, english.format("Hafen").replace("CS0246", "CS0103")) == []


def test_the_curing_command_is_never_cut(machine):
    cure = "pip install \\\n  " + " ".join(f"package{number}" for number in range(200))
    failing(machine.claude("s1")).run(cure).run("pytest tests/test_app.py")
    [fix] = fixes(machine)
    assert fix["cure"] == fix["commands"][0] == cure
    assert cure in machine.cli("fix", "KeyError: 'berth'").stdout
    assert cure in machine.shim().call("find_fix", error="KeyError: 'berth'")


def test_a_diff_shows_a_line_that_moved_but_not_those_that_stayed(machine):
    old, new = "moor()\nload()\nsail()\nfurl()\nberth = 1", "berth = 1\nmoor()\nload()\nsail()\nfurl()"
    failing(machine.claude("s1")).edit("app.py", old, new).run("pytest tests/test_app.py")
    assert fixes(machine)[0]["diffs"][0]["diff"] == "+berth = 1\n-berth = 1"


def test_a_cure_leaves_out_what_the_next_error_needed(machine):
    session = machine.claude("s1").prompt("test").run("vitest", "sh: 1: vitest: not found", 127)
    session.run("npx vitest", "Error: EACCES: permission denied", 1).run("TMPDIR=/tmp npx vitest", "3 passed")
    [fix] = fixes(machine, "bash: vitest: command not found")
    assert (fix["cure"], fix["next_error"]) == ("npx vitest", "Error: EACCES: permission denied")


def test_an_error_that_a_passing_command_printed_is_called_harmless(machine):
    machine.claude("s1").prompt("test").run("bun test", "error: Harbour is closed\n12 pass\n0 fail")
    [fix] = fixes(machine, "error: Harbour is closed")
    assert (fix["outcome"], fix["harmless"]) == ("unresolved", True)


def test_where_no_step_can_be_singled_out_it_says_what_lay_between(machine):
    failing(machine.claude("s1")).edit("app.py").run("git pull").run("pytest tests/test_app.py", "3 passed")
    [fix] = fixes(machine)
    assert (fix["outcome"], fix["cure"], fix["rerun"]) == ("unresolved", None, "pytest tests/test_app.py")
    assert "In between: app.py ; git pull" in machine.shim().call("find_fix", error="KeyError: 'berth'")


def test_a_long_diff_is_shown_from_where_it_touches_what_the_error_names(machine):
    new = "\n".join([*(f"load({number})" for number in range(60)), "ship['berth'] = 1"])
    failing(machine.claude("s1")).edit("app.py", "", new).run("pytest tests/test_app.py")
    assert fixes(machine)[0]["diffs"][0]["diff"] == "…\n+load(57)\n+load(58)\n+load(59)\n+ship['berth'] = 1"


def test_a_call_that_a_transcript_holds_twice_counts_once(machine):
    session = failing(machine.claude("s1")).edit("app.py").run("pytest tests/test_app.py")
    records = session.records()
    session.replace(records + [record | {"uuid": f"again{number}"} for number, record in enumerate(records)])
    result = machine.ask("fix", error="KeyError: 'berth'")
    assert (result["results"][0]["count"], result["total"]) == (1, 1)
