"""search_graph, find_fix, file_history, recent_work and suggest_skills, each with its fact planted among decoys."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from agent_history_core.caller import Caller
from support.machine import ids
from support.transcripts import START

TRACEBACK = "Traceback (most recent call last):\n  File \"{}/app.py\", line {}, in <module>\nKeyError: '{}'"


@pytest.fixture(autouse=True)
def decoys(machine):
    for number in range(12):
        session = machine.claude(f"decoy{number}", cwd="/work/other", start=START - timedelta(days=30))
        session.prompt(f"Please tidy chapter {number}").run("git status").run("ls").run("cat README.md").edit(
            "README.md"
        )
        session.run(f"make part{number}", TRACEBACK.format("/work/other", 3, f"other{number}"), 1).run(
            "git add -A && git commit -m x && git push"
        ).answer("Tidied.")


def test_the_graph_finds_a_session_that_shares_no_word(machine):
    seed = machine.claude("seed").prompt("Redis hangs whenever checkout is busy").edit("README.md")
    seed.run("docker compose logs api", "TimeoutError: pool exhausted", 1).edit("cache/pool.py").answer(
        "Raised its size."
    )
    machine.codex("cousin").prompt("Basket loads slowly").edit("cache/pool.py").run("locust run").answer(
        "Reused sockets."
    )
    seed, cousin = machine.ask("graph", query="redis hangs")["results"]
    assert (seed["session_id"], seed["why"][0]) == ("seed", "topic:Redis")
    assert {"error:timeout", "command:docker compose logs api"} <= {*seed["why"], *seed["related"]}
    assert (cousin["session_id"], cousin["why"], cousin["text_match"]) == ("cousin", ["path:cache/pool.py"], False)
    assert "command:locust run" in cousin["related"]
    assert ids(machine.ask("graph", query="redis hangs", source="codex")) == ["cousin"]
    assert machine.ask("graph", query="zzzqqq")["results"] == []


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


def test_file_history_covers_both_agents_and_worktrees(machine):
    machine.claude("first").prompt("Add the tide table for the harbour").call(
        "Write", {"file_path": "/work/shop/src/tide.py", "content": "x"}
    ).result("ok")
    machine.codex("second", cwd="/work/shop/.worktrees/b", start=START + timedelta(days=1)).prompt(
        "Fix the leap day in the tide table"
    ).edit("src/tide.py")
    machine.claude("namesake", cwd="/work/other").prompt("other").edit("src/tide.py").edit("src/riptide.py")
    machine.claude("refused").prompt("no").call("Edit", {"file_path": "/work/shop/src/tide.py"}).result(
        "no such text", failed=True
    )
    here = Caller(cwd="/work/shop")
    for arguments in (
        {"path": "/work/shop/src/tide.py"},
        {"path": "src/tide.py"},
        {"path": "tide.py", "project": "shop"},
    ):
        changes = machine.ask("file", here, **arguments)["results"]
        assert [(c["session_id"], c["action"], c["prompt"][:7]) for c in changes] == [
            ("second", "update", "Fix the"),
            ("first", "add", "Add the"),
        ]
    assert len(machine.ask("file", path="tide.py")["results"]) == 3
    assert machine.ask("file", path="/nowhere/tide.py")["results"] == []


def test_recent_work_sums_up_yesterday(machine):
    yesterday = datetime.now(UTC).replace(hour=10) - timedelta(days=1)
    session = machine.claude("s1", start=yesterday - timedelta(days=5)).turn("An old goal from last week")
    session.now = yesterday
    session.prompt("Add the tide table to the site").edit("tide.py").run("ruff check", "E1", 1).run("ruff check .")
    session.run("git commit -m 'Add tides'", "[main 1a2b3c4] Add tides").run("pytest", "1 failed", 1).answer(
        "Added, but a test fails."
    )
    session.prompt("Can you also do the moon?")
    [project] = machine.ask("recent", since="yesterday", until="yesterday")["projects"]
    [work] = project["sessions"]
    assert work == work | {
        "goals": ["Add the tide table to the site", "Can you also do the moon?"], "files": ["tide.py"],
        "outcome": "Added, but a test fails.", "commits": ["1a2b3c4 Add tides"], "failing": ["pytest"],
        "project": "/work/shop", "unanswered": ["Can you also do the moon?"],
    }  # fmt: skip


def deploy(session, number, extra=False):
    session.prompt(f"Ship version {number} to staging").run("git status").run(f"docker build -t shop:{number} .").run(
        "ls"
    )
    session.run(f"docker push shop:{number}", "Error: denied by the registry", 1).run(f"docker push shop:{number}")
    if extra:
        session.run("helm lint chart")
    return session.run(f"kubectl rollout restart deploy/shop-{number}").answer("Shipped.")


def test_a_workflow_in_three_sessions_becomes_one_skill(machine):
    for number in range(4):
        deploy((machine.codex if number % 2 else machine.claude)(f"d{number}"), number, extra=number > 0)
    [skill] = machine.ask("skills")["results"]
    assert skill["steps"] == [
        "docker build -t <tag> .",
        "docker push <name:tag>",
        "kubectl rollout restart <path>",
    ]
    assert (skill["agents"], skill["failures"]) == (["claude", "codex"], ["docker push: Error: denied by the registry"])
    assert len(skill["evidence"]) == skill["sessions"] >= 3 and 0 < skill["confidence"] < 1
    deploy(machine.claude("d9"), 9, extra=True)
    assert machine.ask("skills")["results"][0]["id"] == skill["id"]
    draft = machine.cli("skills", "--draft", skill["id"]).stdout
    assert (
        re.match(r'---\nname: [a-z0-9-]{1,64}\ndescription: "[^\n]+"\n---\n', draft)
        and "1. `docker build -t <tag> .`" in draft
    )
    assert not list(machine.home.rglob("SKILL.md"))


def test_forks_and_everyday_commands_are_no_evidence(machine):
    parent = deploy(machine.claude("p"), 1)
    for number in range(3):
        deploy(parent.fork(f"f{number}"), number + 2)
    deploy(machine.claude("other"), 7)
    assert machine.ask("skills")["results"] == []
