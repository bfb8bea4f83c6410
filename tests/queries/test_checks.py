"""Which commands check the work, how they ended, and which are still failing."""

import pytest

from agent_history_core.extract.check_steps import check_steps
from agent_history_core.queries.common.progress.checks import as_check, last_check, still_failing
from agent_history_core.sources.events import Kind, Message

EDIT = Message(Kind.EDIT, "+x", path="/work/shop/tide.py")
TIDE_FAILS = "FAILED tests/test_tide.py::test_ebb - AssertionError: too low\n1 failed, 9 passed"


def run(command, output="", code=0):
    return Message(Kind.COMMAND, command, output=output, exit_code=code, failed=bool(code), settled=True)


@pytest.mark.parametrize(
    ("command", "purpose"),
    [
        ("uv run pytest -x", "test"),
        ("python3.12 -m unittest discover", "test"),
        ("fnm exec --using=22 -- corepack pnpm run test:unit", "test"),
        ("docker compose exec web bundle exec rspec", "test"),
        ("./gradlew :app:testDebugUnitTest", "test"),
        ("dotnet test Shop.sln", "test"),
        ("bash scripts/run_tests.sh", "test"),
        ("cargo clippy --all-targets", "lint"),
        ("npm run format:check", "lint"),
        ("npx tsc --noEmit", "build"),
        ("cargo check", "build"),
        ("cmake --build out", "build"),
        ("make -j8", "build"),
        ("mvn verify", "check"),
        ("npm ci", None),
        ("pip install pytest", None),
        ("ruff format .", None),
        ("go run ./cmd/shop test", None),
        ("python tools/check_version.py", None),
        ("git checkout test", None),
        ("grep -r pytest .", None),
    ],
)
def test_a_check_is_known_in_any_toolchain(command, purpose):
    assert [step.purpose for step in check_steps(command)] == ([purpose] if purpose else [])


@pytest.mark.parametrize(
    ("message", "passed"),
    [
        (run("pytest"), True),
        (run("pytest", code=1), False),
        (run("pytest | tail -3", TIDE_FAILS), False),
        (run("pytest | tail -3", "10 passed"), True),
        (run("pytest | tail -3", "..."), None),
        (run("dotnet build | grep 'error CS'", code=1), None),
        (run("pytest && git push", "10 passed\nfatal: no remote", 128), True),
        (run("pytest", code=137), None),
        (run("for i in 1 2; do pytest; done", "1 failed\n10 passed"), None),
    ],
)
def test_the_exit_code_counts_only_where_it_is_the_checks_own(message, passed):
    assert as_check(message).passed is passed


@pytest.mark.parametrize(
    ("later", "stays"),
    [
        (run("pytest -q"), False),
        (run("make test"), False),
        (run("make check"), False),
        (run("pytest tests/test_tide.py"), False),
        (run("pytest -k ebb"), False),
        (run("git commit -m Tides", "10 passed\n[main 1a2b3c4] Tides"), False),
        (run("pytest tests/test_moon.py"), True),
        (run("ruff check ."), True),
        (run("git commit -m Tides", "[main 1a2b3c4] Tides"), True),
    ],
)
def test_a_failure_stays_until_a_run_that_covers_it(later, stays):
    failing = still_failing([run("pytest", TIDE_FAILS, 1), later])
    assert [check.command for check in failing] == (["pytest"] if stays else [])


def test_the_last_check_prefers_tests_and_knows_of_later_edits():
    check = last_check([run("cd api && pytest 2>&1 | tail", TIDE_FAILS), EDIT, run("ruff check")])
    assert (check.command, check.passed, check.edited_since) == ("pytest", False, True)
    assert "test_ebb" in check.reason


def test_the_reason_is_the_verdict_and_not_what_a_passing_test_logged():
    assert as_check(run("bun test", "error: the harbour is closed\n 9 pass\n 2 fail", 1)).reason == "2 fail"


def test_an_edit_of_prose_leaves_a_failed_build_as_it_was():
    [check] = still_failing([run("npm run build", code=1), Message(Kind.EDIT, "+x", path="/work/shop/README.md")])
    assert not check.edited_since


def test_a_commit_whose_hook_ran_the_tests_ends_a_failure_whatever_they_logged():
    hook = run("git commit -m Tides", "Found 2 errors in the sample\n12 passed\n[main 1a2b3c4] Tides")
    assert still_failing([run("pytest", TIDE_FAILS, 1), hook]) == []


@pytest.mark.parametrize(("failures", "passed"), [(0, True), (2, False)])
def test_the_summary_of_dotnet_is_read_in_any_language(failures, passed):
    summary = f"Ergebnis!   - Fehler:     {failures}, erfolgreich:    12, gesamt:    14"
    assert as_check(run("dotnet test | tail -1", summary)).passed is passed


def test_a_numbered_attempt_that_failed_is_no_count_of_failures():
    assert as_check(run("pytest | tail", "Attempt 1 failed, retrying\n12 passed")).passed


def test_listing_the_tests_runs_none():
    assert check_steps("uv run pytest --collect-only -q") == []
