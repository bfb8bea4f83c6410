"""A project's chores: the steps of a command line that test, lint, type-check, format, build or start it."""

import re
from enum import IntEnum
from typing import NamedTuple

from agent_history_core.extract import shell
from agent_history_core.extract.check_steps import CheckStep, as_check_step

PURPOSES = ("test", "lint", "typecheck", "format", "check", "build", "run")  # in the order of their use to a newcomer


class Reach(IntEnum):
    """How much of the project a step takes in."""

    WHOLE = 0
    PART = 1  # some of its folders or packages


class Chore(NamedTuple):
    """One simple command that is of use beyond the task at hand."""

    purpose: str
    tool: str  # the program or the task, such as `pytest` or `test:unit`
    reach: Reach
    words: tuple[str, ...]  # what to type


_TYPE_CHECKER = re.compile(r"mypy|(?:based)?pyright|(?:vue-)?tsc|tsgo|svelte-check|.*type[:_-]?check.*|.*\btypes")
_FORMATTERS = shell.word_set(
    "black isort yapf prettier gofmt gofumpt goimports rustfmt clang-format swiftformat shfmt dprint stylua"
)
_FORMAT_TASK = re.compile(r"(?:fmt|format|prettier)(?:[:_-](?:all|fix|write))?|spotlessApply|ktlintFormat")
_SERVERS = shell.word_set("uvicorn gunicorn hypercorn nodemon")
_START_TASK = re.compile(r"(?:dev|start|serve|server|runserver|phx\.server|bootRun|spring-boot:run)(?::[\w-]+)?")
# What comes before the task's name, or before the program that does the work.
_LAUNCHERS = shell.word_set(
    """npm pnpm yarn bun deno node npx bunx pnpx corepack fnm volta turbo nx next vite astro ng nuxt wrangler hugo
    mkdocs jekyll uv uvx poetry pdm hatch pipenv pixi python python3 manage.py fastapi ruff biome go cargo dotnet mvn
    mvnw gradle gradlew make just task mise bundle rake rails composer php artisan mix dart zig terraform run exec"""
)
_STARTS_THE_PROJECT = re.compile(r"(?:cargo|dotnet|flask|flutter|swift|make|just) run|docker[ -]compose up")
_ENTRY_POINT = re.compile(
    r"(?:\./)?(?:(?:src/|app/|bin/)?(?:index|main|app|server|cli)\.(?:[cm]?[jt]s|py|go)|cmd/[\w-]+(?:/|/main\.go)?)|\.\Z"
)
_INTERPRETERS = shell.word_set("go bun deno node tsx python python3")
_CHOOSES_THE_PROGRAM = shell.word_set("--project --bin -p --package")
_WORDS_READ = 8

_NAMES_TESTS = re.compile(
    r"(?:--?(?:test\.)?(?:run|bench|fuzz)|-[kt]|--grep|--tests|-Dtest|--test-?(?:name|path)-?patterns?|--lf)(?:=|$)",
    re.IGNORECASE,
)
_NOT_A_RUN = shell.word_set("--markers --fixtures --no-run --init --showConfig -update --update --update-snapshots")
_FILE = re.compile(r"\.(?!sln|\w{0,3}proj)[A-Za-z]\w{0,5}$|::")
_ALL_OF_IT = re.compile(r"(?:\./)?(?:\.|\.\.\.|src|lib|tests?|specs?|[\w.-]+\.slnx?)?/?")


def as_chore(step: shell.Step) -> Chore | None:
    """None also for a step that is narrowed to single files or tests."""
    if step.looks or step.piped or not _NOT_A_RUN.isdisjoint(step.words):
        return None
    words = step._replace(redirections=()).in_full
    if check := as_check_step(step):
        purpose, targets = _purpose(check), _targets(check)
        reach = None if purpose == "test" and _names_tests(check) else _reach(targets)
        return None if reach is None else Chore(purpose, check.tool, reach, words)
    if length := _length_of_start(step):
        without_arguments = words[: len(words) - len(step.typed) + length]
        return Chore("run", step.words[length - 1].removeprefix("./").rstrip("/"), Reach.WHOLE, without_arguments)
    return _named_task(step, words)


def _purpose(check: CheckStep) -> str:
    if "ty" in check.step.words:
        return "typecheck"
    if check.tool in ("tsc", "vue-tsc", "tsgo") and "--noEmit" not in check.step.words:
        return "build"
    return "typecheck" if _TYPE_CHECKER.fullmatch(check.tool.lower()) else check.purpose


def _targets(check: CheckStep) -> list[str]:
    """With a file that follows a flag, which may as well be that flag's value."""
    last = check.step.words[-1].strip("\"'")
    is_a_test_file = check.purpose == "test" and _FILE.search(last) and "test" in last and last[0] != "-"
    return [*check.targets, last] if is_a_test_file and not last.endswith(check.tool) else list(check.targets)


def _names_tests(check: CheckStep) -> bool:
    """Before the task's name, `--filter` chooses a package. A bare word after it is a test's name."""
    words = check.step.words
    arguments = words[words.index(check.tool) + 1 :] if check.tool in words else words[1:]
    has_filter = any(_NAMES_TESTS.match(word) or word.startswith("--filter") for word in arguments)
    return has_filter or any("/" not in target and not _ALL_OF_IT.fullmatch(target) for target in check.targets)


def _reach(targets: list[str]) -> Reach | None:
    if any(map(_FILE.search, targets)):
        return None
    return Reach.WHOLE if all(map(_ALL_OF_IT.fullmatch, targets)) else Reach.PART


def _length_of_start(step: shell.Step) -> int:
    """How many words start the project's own program, before that program's arguments; 0 if they do not."""
    words = step.words
    if _STARTS_THE_PROJECT.match(step.name):
        if "up" in words:
            return len(words)
        chosen = [number + 2 for number, word in enumerate(words[:-1]) if word in _CHOOSES_THE_PROGRAM]
        ends_at = words.index("--") if "--" in words else len(words)
        return next((length for length in chosen if length <= ends_at), 2) if words[1] == "run" else 0
    for number, word in enumerate(words[:_WORDS_READ]):
        if word not in _LAUNCHERS and word not in _INTERPRETERS:
            is_interpreted = not _INTERPRETERS.isdisjoint(words[:number])
            return number + 1 if is_interpreted and _ENTRY_POINT.fullmatch(word) else 0
    return 0


def _named_task(step: shell.Step, words: tuple[str, ...]) -> Chore | None:
    """A formatter or a server, known by the first word that only launches nothing."""
    names = [word.strip("\"'").rpartition("/")[2] for word in step.words[:_WORDS_READ]]
    for number, name in enumerate(names):
        if name in _FORMATTERS or (number and _FORMAT_TASK.fullmatch(name)):
            targets = [word.strip("\"'") for word in step.words[number + 1 :] if not word.startswith("-")]
            return Chore("format", name, Reach.WHOLE, words) if _reach(targets) is Reach.WHOLE else None
        if name in _SERVERS or (number and _START_TASK.fullmatch(name)):
            return Chore("run", name, Reach.WHOLE, words)
        if name not in _LAUNCHERS and not name.startswith("-"):
            break
    return None
