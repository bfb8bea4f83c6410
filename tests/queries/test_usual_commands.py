"""A project's usual commands: what counts as having passed, where it ran, and which form is shown."""

from datetime import timedelta

import pytest

from agent_history_core.extract.chore_runs import chore_runs
from agent_history_core.extract.chore_types import Ending
from agent_history_core.index.selection import Selection
from agent_history_core.queries.common.lessons.survey import Survey
from agent_history_core.queries.common.lessons.usual_commands import usual_commands
from agent_history_core.sources.events import Kind, Message
from support.transcripts import START


def passes(command, output="", code=0, folder=""):
    run = Message(Kind.COMMAND, command, output=output, exit_code=code, failed=bool(code), folder=folder)
    found = chore_runs(run, "/home/ann/shop")
    return [(run.chore.purpose, run.command, run.folder) for run in found if run.ending is Ending.PASSED]


@pytest.mark.parametrize(
    ("purpose", "command"),
    [
        ("test", "uv run pytest -q"),
        ("test", "mise exec -- go test ./..."),
        ("test", "GOCACHE=/tmp/cache go test -race ./..."),
        ("test", "source .venv/bin/activate && pytest"),
        ("test", "pnpm --filter api test"),
        ("build", "source ~/.nvm/nvm.sh && nvm use 22 && yarn build"),
        ("build", 'eval "$(fnm env)" && fnm use && yarn build'),
        ("test", "conda activate shop && unset DEBUG && pytest"),
        ("test", "set -a && . ./.env && set +a && pytest"),
        ("test", "source .venv/bin/activate && cd api && pytest"),
        ("test", "./run_tests.sh"),
        ("lint", "cargo clippy --all-targets"),
        ("typecheck", "npx tsc --noEmit"),
        ("typecheck", "uv run mypy"),
        ("format", "cargo fmt"),
        ("format", "npx prettier --write ."),
        ("format", "uv run ruff format"),
        ("check", "make check"),
        ("build", "dotnet build Shop.sln"),
        ("run", "npm run dev"),
        ("run", "docker compose up -d"),
        ("run", "python manage.py runserver"),
    ],
)
def test_purposes(purpose, command):
    assert passes(command) == [(purpose, command, "")]


@pytest.mark.parametrize(
    "command",
    [
        "pytest tests/test_basket.py",
        "pytest -v test_basket.py",
        "pytest -k coupon",
        "go test ./... -run TestCoupon",
        "cargo test coupon",
        "gofmt -w basket.go",
        "go build -o /tmp/shop .",
        "go build -o $OUT .",
        "./scripts/test-coupons-once.sh",
        "python fix_prices.py",
        "npm install prettier",
        "cd $COPY && make test",
        "source ~/tools.sh && pick_compiler 14 && make test",
        "source ~/tools.sh && pick_compiler 14 && cd /home/ann/shop && make test",
        "source .venv/bin/activate && cd ../blog && pytest",
    ],
)
def test_what_serves_one_task_is_no_chore(command):
    assert passes(command) == []


@pytest.mark.parametrize(
    ("command", "output", "code", "passed"),
    [
        ("npm test 2>&1 | tail -5", "12 passed", 0, ["npm test"]),
        ("npm test 2>&1 | tail -5", "1 failed, 11 passed", 0, []),
        ("npm test | grep FAIL", "", 0, []),
        ("go vet ./... 2>&1 | tail", "", 0, ["go vet ./..."]),
        ("go vet ./... 2>&1 | grep basket", "", 0, []),
        ("go vet ./... || true", "", 0, []),
        ("make lint | tail; make test | tail", "error: unused name\n12 passed", 0, []),
        ("timeout 9 npm run dev", "Listening on port 3000", 124, ["npm run dev"]),
        ("timeout 9 npm run dev", "", 124, []),
        ("make build &", "", 0, []),
        ("nohup make build 2>&1 &", "", 0, []),
        ("make lint && make build &", "", 0, []),
        ("(make lint; make build) & wait", "", 0, []),
        ("npm run dev & sleep 3", "Listening on port 3000", 0, []),
        ("npm run dev & npm test", "", 0, ["npm test"]),
        ("go run ./cmd/shop export --all", "", 0, ["go run ./cmd/shop"]),
        ("cargo run --bin shop -- export", "", 0, ["cargo run --bin shop"]),
    ],
)
def test_only_what_was_seen_to_pass(command, output, code, passed):
    assert [command for _, command, _ in passes(command, output, code)] == passed


@pytest.mark.parametrize(
    ("command", "recorded", "folders"),
    [
        ("cd api && make test", "", ["api"]),
        ("make test", "/home/ann/shop/api", ["api"]),
        ("cd .. && make test", "/home/ann/shop/api", [""]),
        ("cd ~/shop/api && make test", "", ["api"]),
        ("export CI=1 && cd api && make test", "", ["api"]),
        ("source .venv/bin/activate && cd api && make test", "", [""]),
        ("cd ../blog && make test", "", ["/home/ann/blog"]),
        ("(cd api && make test) && make lint", "", ["api"]),
    ],
)
def test_the_folder(command, recorded, folders):
    assert [folder for _, _, folder in passes(command, folder=recorded)] == folders


def on_day(machine, day, **options):
    return machine.claude(f"day{day}", start=START + timedelta(days=day), **options).prompt(f"Task {day}")


def ran(machine, *commands):
    for day, command in enumerate(commands):
        on_day(machine, day).run(command)


def usual(machine, folders=None):
    with machine.history() as history:
        return usual_commands(Survey(history), Selection(folders))


def lines(machine):
    return [(found.command, found.sessions) for found in usual(machine)]


def test_the_form_of_most_sessions_stands_for_its_task(machine):
    ran(
        machine, "pytest -q", "pytest -q", "pytest -x -vv", "pytest tests/api", "ruff check", "ruff check", "make build"
    )
    assert lines(machine) == [("pytest -q", 2), ("ruff check", 2)]


def test_one_session_is_enough_in_a_young_project(machine):
    ran(machine, "make build && make test")
    assert lines(machine) == [("make test", 1), ("make build", 1)]


def test_a_purpose_has_two_lines_at_most_and_second_lines_come_last(machine):
    ran(machine, *["npm test && npm run test:e2e && npm run test:smoke && npm run lint"] * 2)
    assert lines(machine) == [("npm test", 2), ("npm run lint", 2), ("npm run test:e2e", 2)]


def test_a_task_that_is_gone_is_dropped_but_a_red_one_stays(machine):
    ran(machine, *["npm test && npm run lint"] * 2)
    on_day(machine, 5).run("npm test && npm run lint", 'npm error Missing script: "lint"', 1)
    on_day(machine, 6).run("npm test", "2 failed", 1)
    assert lines(machine) == [("npm test", 2)]


def test_a_program_that_is_gone_takes_all_its_commands_along(machine):
    ran(machine, *["go vet ./... && go test ./..."] * 2)
    on_day(machine, 5).run("go test ./...", "zsh: command not found: go", 127).run("mise exec -- go test ./...")
    assert lines(machine) == [("mise exec -- go test ./...", 1)]


def test_a_variable_that_became_necessary_is_shown(machine):
    ran(machine, *["make test"] * 3)
    for day in (5, 6):
        on_day(machine, day).run("make test", "3 failed", 2).run("TZ=UTC make test")
    assert lines(machine) == [("TZ=UTC make test", 2)]


def test_worktrees_and_subfolders_belong_to_their_project(machine):
    on_day(machine, 0).run("cd api && make test").run("cd /tmp/copy && make lint")
    on_day(machine, 1, cwd="/work/shop/.worktrees/coupons").run("cd api && make test")
    on_day(machine, 2, cwd="/work/shop/api").run("make test")
    on_day(machine, 3, cwd="/work/blog").run("hugo serve")
    found = [(one.project, one.folder, one.command, one.sessions) for one in usual(machine)]
    assert found == [("/work/shop", "api", "make test", 3), ("/work/blog", "", "hugo serve", 1)]
    assert [one.command for one in usual(machine, ["/work/blog"])] == ["hugo serve"]


def test_a_fork_is_no_second_session(machine):
    on_day(machine, 0).run("make test").fork("forked").prompt("Again").run("make test")
    assert lines(machine) == [("make test", 1)]


@pytest.mark.parametrize(
    ("command", "later", "output", "code"),
    [
        ("tox --quick", "tox --quick", "tox: error: unrecognized arguments: --quick", 2),
        ("yarn build", "yarn build 2>&1 | tail -5", "Error: unsupported digest", 0),
        ("cd api && make build", "cd api && make build", "bash: cd: api: No such file or directory", 1),
        ("npm run dev", "npm run dev", "Error: Cannot find module 'express'", 1),
    ],
)
def test_a_command_that_broke_in_two_sessions_is_dropped_until_it_passes(machine, command, later, output, code):
    ran(machine, *[command] * 3)
    on_day(machine, 5).run(later, output, code)
    assert len(lines(machine)) == 1
    on_day(machine, 6).run(later, output, code)
    assert lines(machine) == []
    on_day(machine, 7).run(command)
    assert [sessions for _, sessions in lines(machine)] == [4]


def test_tests_that_stay_red_are_still_the_tests(machine):
    ran(machine, "npm test", "npm test")
    for day in (5, 6):
        on_day(machine, day).run("npm test", "2 failed", 1)
    assert lines(machine) == [("npm test", 2)]


def test_the_widest_scope_that_passed_of_late_is_shown(machine):
    ran(machine, "pnpm test", *["cd web && pnpm test", "pnpm --filter api test"] * 3)
    assert [(one.command, one.folder) for one in usual(machine)] == [("pnpm test", "")]


def test_a_wide_scope_of_long_ago_is_not(machine):
    ran(machine, "pnpm test", *["cd web && pnpm test"] * 12)
    assert [(one.command, one.folder) for one in usual(machine)] == [("pnpm test", "web")]


def test_a_wrapper_that_became_necessary_outdates_the_bare_commands(machine):
    ran(machine, *["npm test && npm run lint && npm run build"] * 2)
    on_day(machine, 5).run("npm test", "error: unsupported engine", 1).run("mise exec -- npm test")
    assert ("npm run lint", 2) in lines(machine)
    on_day(machine, 6).run("mise exec -- npm test && mise exec -- npm run build")
    assert lines(machine) == [("mise exec -- npm test", 2)]


def test_a_check_task_stands_for_the_linters_that_ran_no_more_often(machine):
    ran(machine, "make check && make lint && make typecheck && make test", "make check && make lint", "make lint")
    assert lines(machine) == [("make test", 1), ("make lint", 3), ("make check", 2)]
