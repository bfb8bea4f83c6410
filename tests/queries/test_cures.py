"""What is taken for the cure of one failure, and what is not."""

import pytest

from agent_history_core.extract import entities
from agent_history_core.queries.common.curing.cures import sequel_of
from agent_history_core.queries.common.curing.failed_run import FailedRun
from agent_history_core.sources.events import REFUSED_COMMAND, Kind, Message

TEST_FAILED = "--- FAIL: TestMooring (0.01s)\n    dock_test.go:12: want 3, got 2\nFAIL"
NO_MODULE = "ModuleNotFoundError: No module named 'yaml'"
REFUSED = "open /home/me/.cache/go-build/a1: operation not permitted"
LOCKED = "fatal: Unable to create '/work/shop/.git/index.lock': File exists."
NO_CURE = ("unresolved", None, [])


def run(command, output="", code=0, **marks):
    return Message(Kind.COMMAND, command, output=output, exit_code=code, failed=bool(code), settled=True, **marks)


def edit(path, diff="-a\n+b", action="update"):
    return Message(Kind.EDIT, diff, path=path, name=action)


def prompt(text):
    return Message(Kind.PROMPT, text)


def came_of(failure, *later):
    """The outcome, its kind, and the files and commands that are named as what did it."""
    sequel = followed(failure, *later)
    return sequel.outcome, sequel.kind, names(sequel.steps) if sequel.kind else []


def followed(failure, *later, earlier=()):
    return sequel_of(FailedRun(failure, entities.errors(failure)[0], "/work/shop"), later, earlier)


def names(steps):
    return [step.path or step.text for step in steps]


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
        (
            "git push",
            "fatal: no upstream branch. Use\n  git push --set-upstream origin keel",
            "git push -u origin keel",
        ),
        ("git branch -d keel", "error: keel is not fully merged. Run 'git branch -D keel'", "git branch -D keel"),
        ("npm install", "npm error ERESOLVE; retry with --legacy-peer-deps", "npm install --legacy-peer-deps"),
        ("dock ls --json id,mast", 'Error: Unknown JSON field: "mast"', "dock ls --json id"),
        ("pytest t/a.py", "ERROR: file or directory not found: t/a.py", "pytest /work/shop/t/a.py"),
        ("cargo build", "error: could not find `Cargo.toml` in `/work/shop`", "cd core && cargo build"),
        ("mvn test", "'mvn' is not recognized as an internal or external command,", "./mvnw test"),
        ("grep -r keel --include=*.py", "zsh: no matches found: --include=*.py", "grep -r keel --include='*.py'"),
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
        ("jq", "bash: jq: command not found", "brew info jq"),
        ("cat a/dock.md", "cat: a/dock.md: No such file or directory", "cat b/a/dock.md"),
        ("npm view keel", "npm error 404 'keel' is not in this registry", "npm view keels"),
        ("gh pr view 7 --repo a/dock", "Error: could not resolve a/dock", "gh pr view 7 --repo b/dock"),
        ("git push origin keel", "error: failed to push some refs", "git push origin mast"),
        ("git pull", "fatal: refusing to merge unrelated histories", "git -C ../quay pull"),
        ("git pull", "fatal: refusing to merge unrelated histories", "cd ../quay && git pull"),
        ("cd api && npm test", "Error: Cannot find module 'keel'", "cd web && npm test"),
        ("pnpm test --run", TEST_FAILED, "pnpm --filter web test --run"),
        ("cargo test", TEST_FAILED, "cargo test -p quay"),
        ("pytest", "FAILED t/a.py::test_mooring", "pytest -k 'not test_mooring'"),
        ("pytest t/dock t/quay", "FAILED t/dock/a.py::test_mooring", "pytest t/quay"),
        ("python sail.py", NO_MODULE, "python row.py"),
        ("python -c 'import yaml; print(yaml.load(a))'", NO_MODULE, "python -c 'print(1)'"),
    ],
)
def test_other_work_that_passes_shows_no_cure(command, error, other):
    assert came_of(run(command, error, 1), edit("dock.go"), run(other, "ok")) == NO_CURE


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
    assert names(followed(failure, edit("a.go"), failure, edit("b.go"), passing).earlier_tries) == ["a.go"]
    in_vain = followed(failure, edit("a.go"), failure)
    assert (in_vain.outcome, in_vain.recurred, names(in_vain.steps)) == ("unresolved", True, ["a.go"])


@pytest.mark.parametrize(
    ("listing", "install"),
    [
        ("pyproject.toml", "pip install -e ."),
        ("pyproject.toml", "uv sync"),
        ("requirements-dev.txt", "python -m pip install -r requirements-dev.txt"),
        ("package.json", "npm install"),
        ("go.mod", "go mod tidy"),
    ],
)
def test_an_install_from_a_list_of_packages_needs_the_edit_of_that_list(listing, install):
    failure, edits = run("./sail", NO_MODULE, 1), (edit(listing, "+pyyaml"), edit("banner.py"))
    assert came_of(failure, *edits, run(install), run("./sail")) == ("cured", "edit", [listing, install])
    assert came_of(failure, *edits, run("pip install pyyaml"), run("./sail"))[2] == ["pip install pyyaml"]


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
    assert came_of(run("go test", TEST_FAILED, 1), run("go test", "ok")) == NO_CURE


def test_a_lock_that_an_edit_may_have_ended_is_not_cured_by_trying_again():
    failure, rerun = run("python rush.py", "sqlite3.OperationalError: database is locked", 1), run("python rush.py")
    assert came_of(failure, rerun)[1] == came_of(failure, edit("README.md"), rerun)[1] == "retry"
    assert came_of(failure, edit("db.py"), rerun) == NO_CURE
    assert came_of(run("git add .", LOCKED, 128), edit("db.py"), run("git add ."))[1] == "retry"


def test_deleting_the_test_is_no_cure():
    later = edit("dock_test.go", action="delete"), run("go test", "ok")
    assert followed(run("go test", TEST_FAILED, 1), *later).retry is None


def test_after_a_new_request_only_what_the_error_names_counts():
    failure, later = run("go test", TEST_FAILED, 1), (edit("quay.go"), run("go test", "ok"))
    assert came_of(failure, prompt("yes"), *later) == ("cured", "edit", ["quay.go"])
    assert came_of(failure, prompt("Now rename the quay's fields"), *later) == NO_CURE


def test_an_error_that_passing_tests_log_has_no_cure():
    failure = run("bun test | tail", "error: Harbour is closed\n12 pass\n0 fail")
    assert came_of(failure, edit("dock.ts"), run("bun test", "12 pass\n0 fail")) == NO_CURE


def test_output_that_was_cut_short_or_never_ended_proves_nothing():
    failure = run("go test -v", TEST_FAILED, 1)
    cut = run("go test -v | head -2", "--- PASS: TestAnchor\n=== RUN TestMooring")
    unfinished = Message(Kind.COMMAND, "go test -v", output="=== RUN TestMooring")
    for retry in (cut, unfinished):
        assert came_of(failure, edit("dock.go"), retry) == NO_CURE


def test_logging_and_work_with_tests_of_its_own_are_no_cure():
    failure, passing = run("go test", TEST_FAILED, 1), run("go test", "ok")
    assert came_of(failure, edit("quay.go", "+fmt.Println(rope)"), edit("dock.go"), passing)[2] == ["dock.go"]
    assert came_of(failure, edit("quay.go"), edit("quay_test.go"), passing) == NO_CURE


@pytest.mark.parametrize("remedy", [". .venv/bin/activate", "./scripts/bootstrap.sh", "make deps"])
def test_setting_up_what_was_missing_is_a_cure(remedy):
    later = run("ls"), run(remedy), run("curl localhost"), run("python sail.py")
    assert came_of(run("python sail.py", NO_MODULE, 1), *later) == ("cured", "command", [remedy])


def test_a_changed_command_that_was_given_up_is_no_part_of_the_cure():
    later = run("python3 sail.py", NO_MODULE, 1), run("pip install pyyaml"), run("python sail.py")
    assert came_of(run("python sail.py", NO_MODULE, 1), *later) == ("cured", "command", ["pip install pyyaml"])


def test_a_command_that_was_broken_off_is_no_cure():
    later = run("rm .git/index.lock", "aborted by user after 2s", None), run("git add .")
    assert came_of(run("git add .", LOCKED, 128), *later) == NO_CURE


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


def test_an_edit_that_left_the_error_in_fewer_places_stays_in_the_cure():
    second = "quay.go:9:1: undefined: berth"
    failure, nearer = run("go build", f"dock.go:3:1: undefined: berth\n{second}", 1), run("go build", second, 1)
    assert came_of(failure, edit("dock.go"), nearer, edit("quay.go"), run("go build"))[2] == ["dock.go", "quay.go"]


def test_an_edit_of_another_failing_tests_file_is_left_out():
    failure = run("go test", f"{TEST_FAILED}\n--- FAIL: TestAnchor (0s)\n    quay_test.go:4: adrift", 1)
    later = edit("quay_test.go"), edit("dock_test.go"), run("go test", "ok")
    assert came_of(failure, *later) == ("cured", "edit", ["dock_test.go"])


def test_a_wrapper_that_exits_with_0_does_not_make_an_error_harmless():
    failure = run("wrap git commit", "Error: cache is stale\n12 passed\nFAILED: git commit")
    later = run("rm -r cache"), run("wrap git commit", "done")
    assert came_of(failure, *later) == ("cured", "command", ["rm -r cache"])


def test_a_call_of_the_same_batch_is_no_retry_and_no_cure():
    failure = run("dock show --json", "Error: unknown flag: --json", 1, time=9000)
    assert came_of(failure, run("dock show", "fine", time=9400)) == NO_CURE
    assert came_of(failure, run("dock show", "fine", time=14000))[0] == "cured"
    failure = run("gh auth status", "Error: token is invalid", 1, time=9000)
    later = run("git fetch", time=9010), run("gh auth status", "fine", time=20000, unsandboxed=True)
    assert came_of(failure, *later) == ("cured", "outside_sandbox", [])


def test_a_run_in_another_folder_or_on_another_branch_is_no_retry():
    failure = run("go test", TEST_FAILED, 1)
    assert came_of(failure, edit("a.go"), run("go test", "ok", folder="/work/quay")) == NO_CURE
    assert came_of(failure, edit("a.go"), run("cd /work/shop && go test", "ok"))[0] == "cured"
    assert followed(failure, edit("a.go"), run("git checkout main"), run("go test", "ok")).retry is None


@pytest.mark.parametrize(
    ("command", "rerun"),
    [
        ("gh run view 7 --json name", "gh run view 7 --log"),
        ("git fetch && git rebase main", "git fetch"),
        ("go test ./dock", "go test ./..."),
    ],
)
def test_a_rerun_outside_the_sandbox_may_differ_and_come_late(command, rerun):
    others = [run(f"curl localhost/{number}") for number in range(9)]
    later = *others, run(rerun, "ok", unsandboxed=True)
    assert came_of(run(command, REFUSED, 1), *later) == ("cured", "outside_sandbox", [])


def test_an_option_that_the_error_does_not_call_for_is_no_cure():
    assert came_of(run("curl a.test", "Error: bad gateway", 1), run("curl a.test --silent", "fine")) == NO_CURE
    assert came_of(run("go test", TEST_FAILED, 1), run("timeout 60 go test", "ok")) == NO_CURE


def test_a_line_that_a_passing_test_logged_beside_a_failure_has_no_cure():
    output = "error: Harbour is closed\nerror: expect(berths).toBe(3)\n(fail) dock > moors\n12 pass\n1 fail"
    assert came_of(run("bun test", output, 1), edit("dock.ts"), run("bun test | tail -2", "13 pass\n0 fail")) == NO_CURE


def test_an_error_in_a_log_is_not_cured_by_reading_the_log_again():
    later = edit("app.py"), run("docker logs api", "listening")
    assert came_of(run("docker logs api", "KeyError: 'mast'"), *later) == NO_CURE


def test_making_a_folder_cures_only_the_lack_of_that_folder():
    assert came_of(run("go test", REFUSED, 1), run("mkdir -p /tmp/go-build"), run("go test", "ok")) == NO_CURE
    failure = run("dock export", "Error: ENOENT: no such file or directory, open 'charts/a.png'", 1)
    assert came_of(failure, run("mkdir logs"), run("dock export")) == NO_CURE
    assert came_of(failure, run("mkdir logs"), run("mkdir charts"), run("dock export"))[2] == ["mkdir charts"]


def test_an_edit_that_the_cure_needs_is_named_with_it():
    failure = run("golangci-lint run", "dock.go:3:1: string `tide` has 3 occurrences", 1)
    later = edit("names.go", "+const DefaultTide = 1"), edit("dock.go", "-use(1)\n+use(DefaultTide)"), edit("quay.go")
    assert came_of(failure, *later, run("golangci-lint run"))[2] == ["names.go", "dock.go"]


def test_of_several_faults_in_one_file_each_gets_its_own_edit():
    output = "a.ts(3,1): error TS2304: Cannot find name 'keel'.\na.ts(9,1): error TS2304: Cannot find name 'mast'."
    keel, mast = edit("a.ts", "+const keel = 1"), edit("a.ts", "+const mast = 2")
    assert followed(run("tsc", output, 2), mast, keel, run("tsc")).steps == (keel,)
    assert came_of(run("tsc", output, 2), edit("a.ts", "+one"), edit("a.ts", "+two"), run("tsc")) == NO_CURE


def test_edits_that_cannot_be_shared_out_among_several_failures_are_listed_but_not_named():
    failure = run("go test", f"{TEST_FAILED}\n--- FAIL: TestAnchor (0s)", 1)
    later = edit("dock.go"), edit("quay.go"), run("go test", "ok")
    sequel = followed(failure, *later)
    assert (sequel.outcome, sequel.passed, names(sequel.steps)) == ("unresolved", True, ["dock.go", "quay.go"])
    linted = run("golangci-lint run", "quay.go:3:1: unused variable", 1)
    assert followed(run("go test", TEST_FAILED, 1), *later, earlier=[linted]).outcome == "unresolved"


@pytest.mark.parametrize(
    "unaccounted",
    [
        run("git stash"),
        run("python - <<'EOF'\nopen('quay.go', 'w').write(text)\nEOF"),
        run("docker compose restart db"),
        Message(Kind.NOTE, "Mend the tests", call="c1", name="Agent"),
    ],
)
def test_an_edit_is_not_named_beside_a_change_that_may_be_the_cure_as_well(unaccounted):
    assert came_of(run("go test", TEST_FAILED, 1), edit("dock.go"), unaccounted, run("go test", "ok")) == NO_CURE


def test_a_cure_ends_at_the_first_run_without_the_error():
    failure = run("tsc | tail -9", "a.ts(3,1): error TS2304: Cannot find name 'keel'.")
    later = edit("b.ts"), run("tsc"), edit("a.ts"), run("tsc")
    assert came_of(failure, edit("a.ts"), run("tsc | tail -5", "done"), *later)[2] == ["a.ts"]
    assert came_of(failure, edit("c.ts"), run("tsc | grep quay"), *later) == NO_CURE


def test_skipping_the_test_is_no_cure():
    later = edit("dock_test.go", '+t.Skip("later")'), run("go test", "ok")
    assert came_of(run("go test", TEST_FAILED, 1), *later) == NO_CURE


@pytest.mark.parametrize(
    ("command", "error", "remedy"),
    [
        ("corepack pnpm test", 'ERROR Dependencies are stale\nRun "pnpm install"', "corepack pnpm install --frozen"),
        ("vite", "Error: listen EADDRINUSE: address already in use", "lsof -ti:3000 | xargs kill"),
        ("psql -l", "psql: error: connection refused", "docker compose up -d"),
        ("git push", "! [rejected] main -> main (fetch first)", "git pull --rebase"),
        ("make lint", "Error: dock.ts is not formatted", "npx prettier --write ."),
        ("cargo build", "error[E0425]: cannot find value `keel`\n --> src/a.rs:3:1", "sed -i s/keel/mast/ src/a.rs"),
    ],
)
def test_a_command_before_an_unchanged_rerun_is_the_cure(command, error, remedy):
    assert came_of(run(command, error, 1), run("ls"), run(remedy), run(command, "ok")) == ("cured", "command", [remedy])


def test_an_edit_after_which_fewer_tests_of_one_file_failed_stays_in_the_cure():
    anchor = "--- FAIL: TestAnchor (0s)\n    dock_test.go:30: adrift"
    failure, nearer = run("go test", f"{TEST_FAILED}\n{anchor}", 1), run("go test", TEST_FAILED, 1)
    assert came_of(failure, edit("a.go"), nearer, edit("b.go"), run("go test", "ok"))[2] == ["a.go", "b.go"]


def test_each_failed_test_gets_the_edit_of_the_file_that_it_is_named_after():
    failure = run("go test", f"{TEST_FAILED}\n--- FAIL: TestAnchor (0s)\n    quay_test.go:4: adrift", 1)
    assert came_of(failure, edit("quay.go"), edit("dock.go"), run("go test", "ok"))[2] == ["dock.go"]


def test_a_login_before_a_rerun_outside_the_sandbox_is_named_with_it():
    failure = run("dock show", "Error: not logged in. Run 'dock login'", 1)
    later = run("dock help login"), run("dock login"), run("dock show", "fine", unsandboxed=True)
    assert came_of(failure, *later) == ("cured", "outside_sandbox", ["dock login"])


def test_a_run_that_did_not_reach_the_failed_test_proves_nothing():
    failure = run("go test ./...", f"ok  shop/anchor\n{TEST_FAILED}", 1)
    unfinished = Message(Kind.COMMAND, "go test ./...", output="ok  shop/anchor")
    for retry in (unfinished, run("go test ./...", "ok  shop/dock [no tests to run]")):
        assert came_of(failure, edit("dock.go"), retry) == NO_CURE


def test_an_edit_that_git_does_not_speak_of_does_not_cure_its_error():
    failure = run("git push", "fatal: the remote end hung up", 1)
    assert came_of(failure, edit("dock.go"), run("git push", "done")) == NO_CURE


def test_a_lock_that_a_call_of_the_same_batch_held_is_cured_by_waiting():
    failure, rival = run("git commit -m Moor", LOCKED, 128, time=9000), run("git add .", time=8990)
    later = run("rm -f .git/index.lock", time=20000), run("git commit -m Moor", "done", time=20010)
    assert followed(failure, *later, earlier=[rival]).kind == "retry"
    assert followed(failure, *later).kind == "command"


@pytest.mark.parametrize(
    "refusal", [prompt("No, I need it. Stash it"), Message(Kind.TOOL, "rm a", name=REFUSED_COMMAND)]
)
def test_a_proposal_that_was_turned_down_is_not_quoted(refusal):
    failure = run("git pull", "error: Please commit your changes or stash them", 1)
    sequel = followed(failure, Message(Kind.ANSWER, "Delete the file."), refusal, run("git stash && git pull"))
    assert (sequel.outcome, sequel.words) == ("cured", ())


def test_an_error_that_is_only_reworded_has_not_changed():
    error = "a.py:3:1 - error: Type of the first argument is {}unknown"
    later = edit("a.py"), run("pyright", error.format("partially "), 1)
    assert followed(run("pyright", error.format(""), 1), *later).recurred


def test_a_conflict_in_the_next_commit_is_another():
    conflict = "CONFLICT (content): Merge conflict in dock.go\nerror: could not apply {}"
    later = edit("dock.go"), edit("dock.go", "+c"), run("git rebase --continue", conflict.format("Furl"), 1)
    assert came_of(run("git rebase main", conflict.format("Moor"), 1), *later)[:2] == ("changed", "edit")


STALE = "ImportError: bad magic number in 'dock': b'\\x03'"


@pytest.mark.parametrize(
    ("error", "remedy"),
    [
        (STALE, "find . -name '*.pyc' -delete"),
        (STALE, "find . -name __pycache__ -exec rm -r {} +"),
        (STALE, "find . -name '*.pyc' | xargs rm"),
        (STALE, "Get-ChildItem -Recurse -Filter *.pyc | Remove-Item -Force"),
        (STALE, "cmd /c del /s /q *.pyc"),
        (LOCKED, "find .git -name '*.lock' -print0 | xargs -0 rm"),
        (LOCKED, r"Remove-Item .git\index.lock -Force"),
        ("Error: listen EADDRINUSE: address already in use :::80", "Get-Process node | Stop-Process"),
        ("Error: no such file or directory: dock.ini", "echo '[dock]' | tee dock.ini"),
        ("Error: no such file or directory: dock.ini", "'[dock]' | Out-File dock.ini"),
        ("Error: berths.txt is not sorted", "sort -o berths.txt berths.txt"),
    ],
)
def test_a_remedy_counts_however_it_changes_the_files(error, remedy):
    steps = run(remedy), run("python sail.py", "fine")
    assert came_of(run("python sail.py", error, 1), *steps) == ("cured", "command", [remedy])


def powershell_record(message):
    return f"{message}\nAt line:1 char:1\n+ npm\n+ ~~~\n    + CategoryInfo : NotSpecified: (:) []"


NO_SCRIPTS = powershell_record(r"npm : File D:\node\npm.ps1 cannot be loaded because running scripts is disabled.")


@pytest.mark.parametrize(
    ("command", "error", "changed"),
    [
        ("npm test", NO_SCRIPTS, "npm.cmd test"),
        ("npm run build", NO_SCRIPTS, "cmd /c npm run build"),
        ("python sail.py", "python: The term 'python' is not recognized as a name of a cmdlet.", "py sail.py"),
        ("pytest", "pytest: The term 'pytest' is not recognized as a name of a cmdlet.", r"env\Scripts\pytest.exe"),
        ("go test ./...", TEST_FAILED, "$env:TZ = 'UTC'; go test ./..."),
        (
            "cd web && npm test",
            "At line:1 char:8\n+ cd web && npm test\n+        ~~\nThe token '&&' is not a valid statement separator.",
            "cd web; npm test",
        ),
        (
            "rm -rf out",
            "Remove-Item: A parameter cannot be found that matches parameter name 'rf'.",
            "Remove-Item -Recurse -Force out",
        ),
    ],
)
def test_a_changed_command_is_the_cure_on_windows_too(command, error, changed):
    assert came_of(run(command, error, 1), run("Get-Location"), run(changed, "fine")) == (
        "cured",
        "changed_command",
        [],
    )


def test_a_changed_policy_is_the_cure():
    remedy = "Set-ExecutionPolicy -Scope CurrentUser RemoteSigned"
    assert came_of(run("npm test", NO_SCRIPTS, 1), run(remedy), run("npm test", "fine")) == (
        "cured",
        "command",
        [remedy],
    )


def test_a_run_that_powershell_cut_short_proves_nothing():
    later = run("go test ./... | Select-Object -First 2", "ok a\nok b")
    assert came_of(run("go test ./...", TEST_FAILED, 1), edit("dock.go"), later) == NO_CURE
