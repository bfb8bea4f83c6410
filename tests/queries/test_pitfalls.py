"""The pitfalls in `lessons`: what recurs, what cured it, and whether that still holds."""

import pytest

from agent_history_core.caller import Caller
from support.pitfalls import PASSED, PLAIN, REJECTED, WRAPPED, day, stumble


def pitfalls(machine, **arguments):
    return machine.ask("lessons", **arguments)["pitfalls"]


def twice(machine, *runs, projects=("/work/shop", "/work/shop")):
    for number, cwd in enumerate(projects):
        session = machine.claude(f"s{number}", cwd=cwd, start=day(number)).prompt(f"Work on part {number}")
        for run in runs:
            session.run(*run)


def test_a_failure_in_independent_sessions_is_a_pitfall_with_its_cure_and_count(machine):
    for number, agent in enumerate(["claude", "codex", "claude"]):
        stumble(machine, f"s{number}", number, agent=agent)
    machine.claude("s9", start=day(5)).prompt("Only try it").run(WRAPPED, REJECTED, 2)
    [pitfall] = pitfalls(machine, project="shop")
    assert (pitfall["error"], pitfall["failed_command"], pitfall["cure"]) == (REJECTED, WRAPPED, PLAIN)
    assert (pitfall["change"], pitfall["sessions"], pitfall["cured"]) == ("without `shim`", 4, 3)
    assert [place["session_id"] for place in pitfall["evidence"]] == ["s9", "s2", "s1", "s0"]
    assert not pitfall["machine_wide"]


def test_one_session_and_its_forks_are_no_recurrence(machine):
    parent = stumble(machine, "parent", 0)
    parent.fork("fork").prompt("Again").run(WRAPPED, REJECTED, 2).run(PLAIN, PASSED)
    assert pitfalls(machine) == []


@pytest.mark.parametrize(
    ("runs", "change", "cure"),
    [
        (
            [(f"{WRAPPED} 2>&1 | tail -20", REJECTED), (f"{PLAIN} 2>&1 | tail -20", PASSED)],
            "without `shim`",
            PLAIN,
        ),
        (
            [("pytest -q", "ModuleNotFoundError: No module named 'levy'", 1), ("uv run pytest -q", "3 passed")],
            "with `uv run` in front",
            "uv run pytest -q",
        ),
        (
            [("make check", "sh: 1: protoc: not found", 127), ("brew install protoc", "ok"), ("make check", "passed")],
            "after `brew install protoc`",
            "brew install protoc\nmake check",
        ),
        (
            [
                ("git add web/a.ts", "fatal: pathspec 'web/a.ts' did not match any files", 128),
                ("cd /work/shop && git add web/a.ts",),
            ],
            "when run from `/work/shop`",
            "cd /work/shop && git add web/a.ts",
        ),
        (
            [("grep -r tax --include=*.py . | head", "zsh:1: no matches found: --include=*.py"),
             ("grep -r levy --include='*.py' .", "a.py: levy")],
            "with the argument in quotes",
            "grep -r levy --include='*.py' .",
        ),
        (
            [("cat a; echo ===; cat b", "one\n(eval):1: == not found", 1), ("cat c; echo ---; cat d", "two")],
            "with `---` in place of `===`",
            "echo ---",
        ),
        (
            [("go test ./...", "--- FAIL: TestSign (0.01s)\n    sign_test.go:9: no signing key\nFAIL", 1),
             ("GIT_CONFIG_GLOBAL=/dev/null go test ./...", "ok  \tshop\t0.1s")],
            "with `GIT_CONFIG_GLOBAL=/dev/null` in front",
            "GIT_CONFIG_GLOBAL=/dev/null go test ./...",
        ),
        (
            [("make unit", "make: *** No rule to make target 'unit'.  Stop.", 2),
             ("cat Makefile", "a"), ("make check",)],
            "with `check` in place of `unit`",
            "make check",
        ),
        (
            [("npm run dev", "Error: listen EADDRINUSE: address already in use :::3000", 1),
             ("lsof -ti:3000 | xargs kill",), ("npm run dev", "ready")],
            "after `lsof -ti:3000 | xargs kill`",
            "lsof -ti:3000 | xargs kill\nnpm run dev",
        ),
        (
            [("yarn build", 'error app@1.0.0: The engine "node" is incompatible with this module.', 1),
             ("source ~/.nvm/nvm.sh && nvm use 20 && yarn build", "built")],
            "after `source ~/.nvm/nvm.sh && nvm use 20`",
            "source ~/.nvm/nvm.sh && nvm use 20 && yarn build",
        ),
        (
            [("npm test", "FAIL src/a.test.ts\n  The client has not been generated yet.", 1),
             ("npx orm generate",), ("npm test", "4 passed")],
            "after `npx orm generate`",
            "npx orm generate\nnpm test",
        ),
    ],
)  # fmt: skip
def test_each_kind_of_workaround_is_named(machine, runs, change, cure):
    twice(machine, *runs)
    assert [(one["change"], one["cure"], one["sessions"]) for one in pitfalls(machine)] == [(change, cure, 2)]


def test_refusals_in_one_folder_are_one_pitfall_whichever_file_they_name(machine):
    for number, (command, file) in enumerate([("git fetch", "FETCH_HEAD"), ("git commit -m x", "index.lock")]):
        session = machine.claude(f"s{number}", start=day(number)).prompt("Go on")
        session.run(command, f"error: cannot open '.git/{file}': Operation not permitted", 1)
        session.call("Bash", {"command": command, "dangerouslyDisableSandbox": True}).result("done")
    assert [(one["cure_kind"], one["sessions"]) for one in pitfalls(machine)] == [("outside_sandbox", 2)]
    assert "- In the sandbox of claude, these errors came" in machine.cli("lessons", "--markdown").stdout


def test_red_tests_and_errors_that_passing_tests_log_are_none(machine):
    for number in range(3):
        session = machine.claude(f"s{number}", start=day(number)).prompt("Mend the tax")
        session.run("pytest", "FAILED test_tax.py::test_rate - AssertionError: assert 19 == 7\n1 failed", 1)
        session.edit("tax.py").run("pytest", "1 passed")
        session.run("bun test", "error: the database is down\n 8 pass\n 0 fail").run("CI=1 bun test", "8 pass\n 0 fail")
    assert pitfalls(machine) == []


@pytest.mark.parametrize(
    "later",
    [
        [(PLAIN, REJECTED, 2)],
        [(WRAPPED, REJECTED, 2), (PLAIN, REJECTED, 2)],
        [(PLAIN, "sh: 1: pnpm: not found", 127)],
        [(WRAPPED, PASSED)],
    ],
    ids=["it meets the error itself", "it is tried in vain", "its program is gone", "it is no longer needed"],
)
def test_a_cure_that_is_out_of_date_is_dropped(machine, later):
    stumble(machine, "s0", 0), stumble(machine, "s1", 1)
    assert len(pitfalls(machine)) == 1
    session = machine.claude("later", start=day(2)).prompt("Run the tests")
    for run in later:
        session.run(*run)
    assert pitfalls(machine) == []


def test_a_cure_stays_after_a_red_test_and_once_it_works_again(machine):
    stumble(machine, "s0", 0), stumble(machine, "s1", 1)
    machine.claude("red", start=day(2)).prompt("Test").run(PLAIN, "FAIL cart.test.ts > adds\n1 failed", 1)
    assert len(pitfalls(machine)) == 1
    machine.claude("gone", start=day(3)).prompt("Test it").run(PLAIN, "sh: 1: pnpm: not found", 127)
    machine.claude("back", start=day(4)).prompt("Test again").run(PLAIN, PASSED)
    assert [one["cure"] for one in pitfalls(machine)] == [PLAIN]


def test_only_a_machine_wide_pitfall_reaches_a_project_that_never_met_it(machine):
    machine.claude("blog", cwd="/work/blog", start=day(9)).prompt("Test").run(PLAIN, PASSED)
    machine.claude("other", cwd="/work/rusty", start=day(9)).prompt("Test").run("cargo test", "ok")
    stumble(machine, "s0", 0), stumble(machine, "s1", 1, cwd="/work/shop/web")
    assert pitfalls(machine, project="blog") == []
    assert [one["projects"] for one in pitfalls(machine)] == [["/work/shop"]]
    stumble(machine, "s2", 2, cwd="/work/diary")
    assert [(one["machine_wide"], one["sessions"]) for one in pitfalls(machine, project="blog")] == [(True, 3)]
    assert pitfalls(machine, project="rusty") == []
    stumble(machine, "s3", 3, cwd="/work/wiki")
    assert len(pitfalls(machine, project="rusty")) == 1


def test_the_tool_defaults_to_the_callers_project_and_the_command_to_all(machine):
    stumble(machine, "s0", 0), stumble(machine, "s1", 1)
    machine.claude("blog", cwd="/work/blog").turn("Write a post")
    assert len(pitfalls(machine, caller=Caller("/work/blog"))) == 1
    assert pitfalls(machine, caller=Caller("/work/blog", is_an_agent=True)) == []
    assert len(pitfalls(machine, caller=Caller("/work/blog", is_an_agent=True), project="*")) == 1
    assert len(pitfalls(machine, caller=Caller("/work/shop/web/src", is_an_agent=True))) == 1
    assert "No indexed session belongs" in machine.shim().call("project_lessons")


def test_the_markdown_has_each_kind_and_no_file_is_written(machine):
    stumble(machine, "s0", 0), stumble(machine, "s1", 1).turn("From now on never push to main")
    text = machine.cli("lessons", "--project", "shop", "--markdown").stdout
    assert (
        f"- `{WRAPPED}` failed with `{REJECTED}` (2 sessions, cured so in 2). The error went away without `shim`"
        in text
    )
    assert '- "From now on never push to main" (2026-03-11, session s1 turn 2)' in text
    assert f"- test: `{PLAIN}` (2 sessions)" in text
    assert not list(machine.home.rglob("*.md"))
    assert "limit" in machine.cli("lessons", "--limit", "0", code=2).stderr


@pytest.mark.parametrize(
    "runs",
    [
        [("make ship", "Error: no region is set", 2), ("REGION=eu make ship > ship.log 2>&1 &",)],
        [("git push", " ! [rejected] main -> main (non-fast-forward)", 1), ("git push --force",)],
        [("git add plan.md", "The following paths are ignored:\nplan.md\nhint: Use -f", 1), ("git add -f plan.md",)],
        [("pytest", "FAILED test_tax.py::test_rate\n1 failed", 1), ("pytest test_cart.py", "3 passed")],
        [("pytest", "FAILED test_tax.py::test_rate\n1 failed", 1), ("git stash",), ("pytest", "3 passed")],
    ],
    ids=["its outcome is unknown", "it discards work", "it overrides", "it looks at less", "the change is set aside"],
)
def test_what_is_no_cure_is_not_taught(machine, runs):
    twice(machine, *runs)
    assert pitfalls(machine) == []


@pytest.mark.parametrize(
    ("failure", "cure", "complaint"),
    [
        (("mvn package", "[ERROR] invalid target release: 21", 1),
         "JDK_HOME=/opt/21 mvn package", "JDK_HOME is not valid"),
        (("cargo build", "error: could not find `Cargo.toml`", 1),
         "cd api && cargo build", "bash: cd: api: No such file or directory"),
    ],
)  # fmt: skip
def test_a_cure_is_dropped_once_the_error_is_about_the_cure(machine, failure, cure, complaint):
    twice(machine, failure, (cure, "Finished"))
    assert len(pitfalls(machine)) == 1
    machine.claude("later", start=day(5)).prompt("Build").run(*failure).run(cure, complaint, 1)
    assert pitfalls(machine) == []


def test_another_persons_machine_adds_nothing_to_a_projects_count(machine):
    for number, cwd in enumerate(["/home/ann/shop", "/Users/ann/blog", "/home/bob/diary"]):
        stumble(machine, f"s{number}", number, cwd=cwd)
    assert [one["sessions"] for one in pitfalls(machine, project="shop")] == [2]
    assert pitfalls(machine, project="diary") == []


def test_the_shells_quirks_stay_out_of_a_projects_markdown(machine):
    twice(machine, ("cat a; echo ===", "(eval):1: == not found", 1), ("cat a; echo ---", "---"))
    assert "echo ---" in machine.cli("lessons", "--markdown").stdout
    text = machine.cli("lessons", "--project", "shop", "--markdown").stdout
    assert "echo" not in text and "1 pitfall of this machine's shell" in text
