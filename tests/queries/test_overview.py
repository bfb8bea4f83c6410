"""`overview`, and its agreement with `file` and `fix`."""

from datetime import timedelta

import pytest

from agent_history_core.queries.overview.choice import Columns
from agent_history_core.queries.overview.layout import crossings, untangled
from support.transcripts import START

MISSING = "ModuleNotFoundError: No module named 'tides'"


def on_day(number):
    return START + timedelta(days=number)


def overview(machine, **arguments):
    return machine.ask("overview", **{"project": "/work/shop", **arguments})


def test_files_are_counted_as_file_counts_them(machine):
    first = machine.claude("first").prompt("Add tides").edit("src/tide.py").edit("src/tide.py").edit("README.md")
    first.prompt("Again").edit("src/tide.py").edit("/work/barn/hay.py")
    first.call("Edit", {"file_path": "/work/shop/refused.py"}).result("no such text", failed=True)
    first.fork("fork").prompt("Only talk").answer("Yes.")
    machine.codex("tree", cwd="/work/shop/.worktrees/b", start=on_day(1)).prompt("Fix it").edit("src/tide.py")
    machine.claude("namesake", cwd="/work/other").prompt("Elsewhere").edit("src/tide.py")
    result = overview(machine)
    assert [(file["name"], file["turns"], file["sessions"]) for file in result["files"]] == [
        ("src/tide.py", 3, 2),
        ("/work/barn/hay.py", 1, 1),
        ("README.md", 1, 1),
    ]
    for file in result["files"]:
        changes = machine.ask("file", path=file["path"], project="/work/shop")
        assert (changes["total"], changes["results"][0]["time"]) == (file["turns"], file["updated"])
    cut = overview(machine, limit=1)
    assert (len(cut["files"]), cut["files_total"], cut["sessions_total"], cut["graph"]) == (1, 3, 3, result["graph"])


def test_a_file_is_dated_by_the_last_edit_of_a_turn(machine):
    session = machine.claude("one").prompt("Add tides").edit("tide.py")
    session.now += timedelta(days=1)
    session.edit("tide.py")
    assert overview(machine)["files"][0]["updated"].startswith(on_day(1).date().isoformat())


def test_an_agents_own_files_are_left_out_unless_they_lie_in_the_project(machine):
    session = machine.claude("one").prompt("Plan it").edit("docs/plans/tide.md").edit(".claude/settings.json")
    session.edit("/home/u/.claude/plans/tide.md").edit("/home/u/.claude/settings.json").edit("/tmp/try.py")
    assert [file["name"] for file in overview(machine)["files"]] == [".claude/settings.json", "docs/plans/tide.md"]


def test_among_several_projects_a_name_begins_with_its_own(machine):
    machine.claude("shop").prompt("Write it up").edit("README.md")
    machine.claude("barn", cwd="/work/barn").prompt("Write it down").edit("README.md")
    names = [file["name"] for file in overview(machine, project="/work")["files"]]
    assert names == ["barn/README.md", "shop/README.md"]


def test_an_error_connects_the_sessions_that_met_it_and_fix_finds_it(machine):
    machine.claude("one").prompt("Run it").run("python app.py", MISSING, code=1)
    machine.codex("two", start=on_day(1)).prompt("Test it").run("pytest", MISSING, code=1)
    machine.claude("elsewhere", cwd="/work/barn").prompt("Start it").run("python app.py", MISSING, code=1)
    machine.claude("idle").turn("Only talk")
    graph = overview(machine)["graph"]
    assert graph["errors"] == [{"error": MISSING, "sessions": 2, "session_ids": ["two", "one"]}]
    assert [session["session_id"] for session in graph["sessions"]] == ["two", "one"]
    assert machine.ask("fix", error=MISSING, project="/work/shop")["total"] == 2


@pytest.mark.parametrize(
    ("command", "output", "code"),
    [
        ("make", "", 1),
        ("yarn dev", "Error: command failed: vite serve", 1),
        ("bun run lint", 'error: script "lint" exited with code 1', 1),
        ("cat server.log", MISSING, 0),
        ("pytest", f"{MISSING}\n3 passed", 0),
        ("ls docs/old && make", "ls: docs/old: No such file or directory", 1),
        ("bun test", "error: expect(received).toBe(expected)", 1),
        ("git log --colour", "fatal: unrecognized argument: --colour", 128),
    ],
)
def test_noise_is_no_error(machine, command, output, code):
    machine.claude("one").prompt("Try it").run(command, output, code=code).edit("tide.py")
    graph = overview(machine)["graph"]
    assert (graph["errors"], len(graph["files"])) == ([], 1)


def test_one_failure_gives_one_line(machine):
    output = "npm error code E404\nnpm error 404 The package 'tides' is not in this registry"
    machine.claude("one").prompt("Install it").run("npm install tides", output, code=1)
    assert [error["error"] for error in overview(machine)["graph"]["errors"]] == [output.split("\n")[1]]


def test_a_busy_project_gives_a_small_true_graph(machine):
    changed = {f"s{number}": {f"part{(number + step) % 14}.py" for step in range(4)} for number in range(14)}
    for number, (key, names) in enumerate(changed.items()):
        session = machine.claude(key, start=on_day(number)).prompt(f"Task {number}")
        for name in sorted(names):
            session.edit(name)
        session.run("pytest", f"KeyError: 'tide_{'abcdefg'[number % 7]}'", code=1)
    machine.claude("loner", start=on_day(20)).prompt("Something else").edit("alone.py")
    graph = overview(machine)["graph"]
    drawn = [session["session_id"] for session in graph["sessions"]]
    links = [key for node in graph["files"] + graph["errors"] for key in node["session_ids"]]
    assert 4 <= len(drawn) <= 8 and 4 <= len(graph["files"]) <= 8 and 1 <= len(graph["errors"]) <= 6
    assert len(links) <= 30 and set(links) == set(drawn) and "loner" not in drawn
    for file in graph["files"]:
        assert file["session_ids"] == [key for key in drawn if file["name"] in changed[key]]
    assert overview(machine, index=machine.home / "again" / "index.sqlite")["graph"] == graph


def test_a_chain_is_drawn_without_crossings():
    tangled = Columns({"c": {3, 4}, "a": {1, 2}, "b": {2, 3}}, [2, 4, 1, 3], {"last": {4}, "first": {1}})
    assert crossings(tangled) > 0
    assert crossings(untangled(tangled)) == 0


def test_a_project_with_nothing_to_show_and_an_unknown_one(machine):
    machine.claude("one").turn("Only talk")
    result = overview(machine)
    assert (result["files"], result["graph"]) == ([], {"sessions": [], "files": [], "errors": []})
    assert machine.cli("overview", "--project", "shop").stdout.strip() == "No changed file and no error in 1 session."
    unknown = overview(machine, project="barn")
    assert (unknown["sessions_total"], unknown["notes"]) == (0, ["No indexed session belongs to the project 'barn'."])


def test_the_text_is_of_the_callers_project(machine):
    folder = machine.home / "shop"
    folder.mkdir()
    machine.claude("one", cwd=folder.as_posix()).prompt("Add tides").edit("tide.py").run("pytest", MISSING, code=1)
    text = machine.cli("overview", cwd=folder).stdout
    assert all(line in text for line in ("tide.py · 1 turn in 1 session", "1. Add tides", f"{MISSING} · in #1"))
    assert "Selected sessions (1 of 1)" in text and "Errors that these sessions met" in text
