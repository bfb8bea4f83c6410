"""What is taken for the cure of one failure, and what is not."""

import pytest

from agent_history_core.extract import entities
from agent_history_core.queries.common.curing.cures import sequel_of
from agent_history_core.queries.common.curing.failed_run import FailedRun
from agent_history_core.sources.events import Kind, Message

TEST_FAILED = "--- FAIL: TestMooring (0.01s)\n    dock_test.go:12: want 3, got 2\nFAIL"
NO_MODULE = "ModuleNotFoundError: No module named 'yaml'"
REFUSED = "open /home/me/.cache/go-build/a1: operation not permitted"
LOCKED = "fatal: Unable to create '/work/shop/.git/index.lock': File exists."


def run(command, output="", code=0, **marks):
    return Message(Kind.COMMAND, command, output=output, exit_code=code, failed=bool(code), settled=True, **marks)


def edit(path, diff="-a\n+b", action="update"):
    return Message(Kind.EDIT, diff, path=path, name=action)


def prompt(text):
    return Message(Kind.PROMPT, text)


def came_of(failure, *later):
    """The outcome, its kind, and the files and commands of its steps."""
    sequel = sequel_of(FailedRun(failure, entities.errors(failure)[0]), later)
    return sequel.outcome, sequel.kind, [step.path or step.text for step in sequel.steps]


@pytest.mark.parametrize(
    ("command", "error", "changed"),
    [
        ("pnpm test", "ERROR Unsupported engine: wanted Node 24", "fnm exec --using=24 pnpm test"),
        ("vitest run a.test.ts", "sh: 1: vitest: not found", "npx vitest run a.test.ts"),
        ("python sail.py", "bash: python: command not found", "python3 sail.py"),
        ("timeout 9 make all", "zsh: command not found: timeout", "make all"),
        ("go test ./...", REFUSED, "GOCACHE=/tmp/cache go test ./..."),
        ("go test ./...", TEST_FAILED, "export TZ=UTC; go test ./..."),
        ("dock show 7 --json", "Error: unknown flag: --json", "dock show 7"),
        ("gh api a/b?page=2", "zsh: no matches found: a/b?page=2", "gh api 'a/b?page=2' --jq .name"),
        ("git add web/a.ts", "fatal: pathspec 'web/a.ts' did not match any files", "cd /work/shop && git add web/a.ts"),
        ("gofmt -w a.go b.md", "b.md:1:1: illegal character U+0023 '#'", "gofmt -w a.go"),
        ("cd web && npm test", "bash: cd: web: No such file or directory", "npm test"),
        ("git pull", "error: Your local changes would be overwritten by merge", "git stash && git pull"),
        ("vite --port 3000", "Error: listen EADDRINUSE: address already in use :::3000", "vite --port 4100"),
        ("rtk bun run test", "error: unrecognized subcommand 'bun'", "bun test dock.test.ts"),
        ("ruff check .", "a.py:1:1: error: F401 unused import", "ruff check . --fix"),
    ],
)
def test_a_changed_command_that_works_is_the_cure(command, error, changed):
    assert came_of(run(command, error, 1), run("git status"), run(changed, "fine")) == ("cured", "changed_command", [])


@pytest.mark.parametrize(
    ("command", "error", "other"),
    [
        ("go test ./dock", TEST_FAILED, "go test ./quay"),
        ("go test ./dock", TEST_FAILED, "go test ./dock -run TestAnchor"),
        ("go test ./dock", TEST_FAILED, "go vet ./dock"),
        ("go test -race ./dock", TEST_FAILED, "go test ./dock"),
        ("E2E=1 go test ./dock", TEST_FAILED, "go test ./..."),
        ("cd api && go test ./...", TEST_FAILED, "cd web && go test ./..."),
        ("git commit -m 'Moor it'", TEST_FAILED, "git commit --no-verify -m 'Moor it'"),
        ("git rebase main", "CONFLICT (content): Merge conflict in dock.go", "git rebase --abort"),
        ("pytest", "bash: pytest: command not found", "pip install pytest"),
        ("pytest", "bash: pytest: command not found", "which pytest"),
        ("cat -n dock.md", "cat: dock.md: No such file or directory", "cat -n quay.md"),
        ("python sail.py", NO_MODULE, "python row.py"),
        ("python -c 'import yaml; print(yaml.load(a))'", NO_MODULE, "python -c 'print(1)'"),
    ],
)
def test_other_work_that_passes_shows_no_cure(command, error, other):
    assert came_of(run(command, error, 1), edit("dock.go"), run(other, "ok")) == ("unresolved", None, [])


def test_a_rerun_outside_the_sandbox_is_the_whole_cure_of_a_refusal():
    later = edit("dock.go"), run("go test ./...", "ok", unsandboxed=True)
    assert came_of(run("go test ./...", REFUSED, 1), *later) == ("cured", "outside_sandbox", [])
    compile_error = "dock.go:3:1: undefined: berth"
    assert came_of(run("go test ./...", f"{compile_error}\n{REFUSED}", 1), *later) == ("cured", "edit", ["dock.go"])


def test_every_edit_of_a_cure_is_named_but_no_document_or_formatter():
    later = edit("dock.go"), edit("README.md"), edit("quay.go"), run("gofmt -w ."), run("go test ./...", "ok")
    assert came_of(run("go test ./dock", TEST_FAILED, 1), *later) == ("cured", "edit", ["dock.go", "quay.go"])


def test_an_edit_for_another_error_of_the_run_is_left_out():
    failure = run("go build", "dock.go:3:1: undefined: Berth\nquay.go:9:1: missing return", 1)
    later = edit("quay.go"), edit("types.go", "+type Berth int"), edit("dock.go"), run("go build")
    assert came_of(failure, *later) == ("cured", "edit", ["types.go", "dock.go"])


def test_a_try_that_changed_nothing_is_no_part_of_the_cure():
    failure, passing = run("go test", TEST_FAILED, 1), run("go test", "ok")
    nearer = run("go test", TEST_FAILED.replace("want 3, got 2", "rope is slack"), 1)
    assert came_of(failure, edit("a.go"), failure, edit("b.go"), passing)[2] == ["b.go"]
    assert came_of(failure, edit("a.go"), nearer, edit("b.go"), passing) == ("changed", "edit", ["a.go"])
    assert came_of(failure, edit("a.go"), failure) == ("unresolved", None, ["a.go"])


def test_an_install_cures_a_missing_package_whatever_else_was_done():
    later = run("pip install pyyaml"), edit("banner.py"), run("git commit -am Banner"), run("python sail.py")
    assert came_of(run("python sail.py", NO_MODULE, 1), *later) == ("cured", "command", ["pip install pyyaml"])


def test_a_rerun_that_fails_differently_is_changed():
    later = edit("sail.py"), run("python sail.py", "KeyError: 'mast'", 1), edit("mast.py"), run("python sail.py")
    assert came_of(run("python sail.py", NO_MODULE, 1), *later) == ("changed", "edit", ["sail.py"])


def test_a_changed_command_that_is_only_refused_at_first_is_still_the_cure():
    later = run("npx vitest", REFUSED, 1), run("npx vitest", "3 passed", unsandboxed=True)
    assert came_of(run("vitest", "sh: vitest: not found", 127), *later) == ("cured", "changed_command", [])


def test_a_conflict_is_cured_by_the_edits_before_the_merge_goes_on():
    failure = run("git rebase main", "CONFLICT (content): Merge conflict in dock.go", 1)
    later = edit("dock.go"), run("git add dock.go && git rebase --continue", "done")
    assert came_of(failure, *later) == ("cured", "edit", ["dock.go"])


def test_trying_again_cures_only_what_was_busy():
    assert came_of(run("git add .", LOCKED, 128), run("git add .")) == ("cured", "retry", [])
    assert came_of(run("git add .", LOCKED, 128), run("rm .git/index.lock"), run("git add ."))[1] == "command"
    assert came_of(run("go test", TEST_FAILED, 1), run("go test", "ok")) == ("unresolved", None, [])


def test_deleting_the_test_is_no_cure():
    later = edit("dock_test.go", action="delete"), run("go test", "ok")
    assert came_of(run("go test", TEST_FAILED, 1), *later) == ("unresolved", None, [])


def test_after_a_new_request_only_what_the_error_names_counts():
    failure, later = run("go test", TEST_FAILED, 1), (edit("quay.go"), run("go test", "ok"))
    assert came_of(failure, prompt("yes"), *later) == ("cured", "edit", ["quay.go"])
    assert came_of(failure, prompt("Now rename the quay's fields"), *later) == ("unresolved", None, [])


def test_an_error_that_passing_tests_log_has_no_cure():
    failure = run("bun test | tail", "error: Harbour is closed\n12 pass\n0 fail")
    assert came_of(failure, edit("dock.ts"), run("bun test", "12 pass\n0 fail")) == ("unresolved", None, [])


def test_output_that_was_cut_short_or_never_ended_proves_nothing():
    failure = run("go test -v", TEST_FAILED, 1)
    cut = run("go test -v | head -2", "--- PASS: TestAnchor\n=== RUN TestMooring")
    unfinished = Message(Kind.COMMAND, "go test -v", output="=== RUN TestMooring")
    for retry in (cut, unfinished):
        assert came_of(failure, edit("dock.go"), retry) == ("unresolved", None, [])


def test_logging_and_work_with_tests_of_its_own_are_no_cure():
    failure, passing = run("go test", TEST_FAILED, 1), run("go test", "ok")
    assert came_of(failure, edit("quay.go", "+fmt.Println(rope)"), edit("dock.go"), passing)[2] == ["dock.go"]
    assert came_of(failure, edit("quay.go"), edit("quay_test.go"), passing) == ("unresolved", None, [])


@pytest.mark.parametrize("remedy", [". .venv/bin/activate", "cd /work/shop", "./scripts/bootstrap.sh", "make deps"])
def test_setting_up_what_was_missing_is_a_cure(remedy):
    later = run("ls"), run(remedy), run("curl localhost"), run("python sail.py")
    assert came_of(run("python sail.py", NO_MODULE, 1), *later) == ("cured", "command", [remedy])


def test_a_changed_command_that_was_given_up_is_no_part_of_the_cure():
    later = run("python3 sail.py", NO_MODULE, 1), run("pip install pyyaml"), run("python sail.py")
    assert came_of(run("python sail.py", NO_MODULE, 1), *later) == ("cured", "command", ["pip install pyyaml"])


def test_a_command_that_was_broken_off_is_no_cure():
    later = run("rm .git/index.lock", "aborted by user after 2s", None), run("git add .")
    assert came_of(run("git add .", LOCKED, 128), *later) == ("cured", "retry", [])


def test_a_summary_line_that_returns_for_another_reason_is_not_followed_further():
    first, second = (run("act", f"Step {step} failed\nError: Job 'deploy' failed", 1) for step in ("format", "types"))
    assert came_of(first, run("ruff format"), second, edit("ci.yml"), run("act"))[0] == "unresolved"


def test_a_search_that_finds_nothing_is_rid_of_its_usage_error():
    failure = run("rg --mast src", "rg: unrecognized flag --mast", 2)
    assert came_of(failure, run("rg -- --mast src", "", 1)) == ("cured", "changed_command", [])


def test_an_edit_of_another_test_in_the_same_file_is_left_out():
    failure = run("pytest", "dock_test.py\n>   assert berths() == 3\nE   AssertionError: 2 != 3", 1)
    mended = edit("dock_test.py", "-assert berths() == 3\n+assert berths() == 2")
    tidied = edit("dock_test.py", "-assert anchors() > 0\n+assert anchors()")
    sequel = sequel_of(FailedRun(failure, "E   AssertionError: 2 != 3"), [mended, tidied, run("pytest")])
    assert sequel.steps == (mended,)


def test_a_try_that_the_cure_builds_upon_is_part_of_it():
    failure = run("go test", TEST_FAILED, 1)
    first = edit("dock.go", "+func moor(ship Ship) {\n+rope.Tighten(ship)\n+ship.Engine.Stop()")
    second = edit("dock.go", " rope.Tighten(ship)\n+rope.Knot(ship)")
    assert came_of(failure, first, failure, second, run("go test"))[2] == ["dock.go", "dock.go"]


def test_an_edit_that_helped_stays_in_the_cure_after_one_that_did_not():
    failure, nearer = run("go test", f"{TEST_FAILED}\n--- FAIL: TestAnchor (0s)", 1), run("go test", TEST_FAILED, 1)
    later = edit("a.go"), nearer, edit("b.go"), nearer, edit("c.go"), run("go test", "ok")
    assert came_of(failure, *later)[2] == ["a.go", "c.go"]


def test_an_edit_of_another_failing_tests_file_is_left_out():
    failure = run("go test", f"{TEST_FAILED}\n--- FAIL: TestAnchor (0s)\n    quay_test.go:4: adrift", 1)
    later = edit("quay_test.go"), edit("dock_test.go"), run("go test", "ok")
    assert came_of(failure, *later) == ("cured", "edit", ["dock_test.go"])


def test_a_wrapper_that_exits_with_0_does_not_make_an_error_harmless():
    failure = run("wrap git commit", "Error: cache is stale\n12 passed\nFAILED: git commit")
    later = run("rm -r cache"), run("wrap git commit", "done")
    assert came_of(failure, *later) == ("cured", "command", ["rm -r cache"])
