"""A project's chores: the steps of a command line that test, lint, type-check, format, build or start it."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from agent_history_core.extract import shell
from agent_history_core.extract.check_steps import CheckStep, as_check_step
from agent_history_core.extract.chore_types import Reach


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
_CHOOSES_A_PACKAGE = {
    **dict.fromkeys(("pnpm", "turbo", "bun"), shell.word_set("--filter -F")),
    "npm": shell.word_set("--workspace -w"),
    "yarn": shell.word_set("workspace"),
    "cargo": shell.word_set("--package -p"),
}
_WORDS_READ = 8

_NAMES_TESTS = re.compile(
    r"(?:--?(?:test\.)?(?:run|bench|fuzz)|-[kt]|--grep|--tests|-Dtest|--test-?(?:name|path)-?patterns?|--lf)(?:=|$)",
    re.IGNORECASE,
)
_NOT_A_RUN = shell.word_set("-version --markers --fixtures --no-run --init -update --update --update-snapshots")
_FILE = re.compile(r"\.(?!sln|\w{0,3}proj)[A-Za-z]\w{0,5}$|::")
_ALL_OF_IT = re.compile(r"(?:\./)?(?:\.|\.\.\.|src|lib|specs?|(?:\w+\.)?[Tt]ests?|[\w.-]+\.slnx?)?/?")
_WHOLE_SUITE_SCRIPT = re.compile(r"(?:run[_-]?)?(?:all[_-])?tests?\.\w+")


@lru_cache(maxsize=256)
def as_chore(step: shell.Step) -> Chore | None:
    """None also for a step that is narrowed to single files or tests."""
    if step.looks or step.piped or not _NOT_A_RUN.isdisjoint(step.words):
        return None
    if "format" not in step.words and (check := as_check_step(step)):
        reach = _reach_of_tests(check) if check.purpose == "test" else _reach(check.targets)
        if reach is None:
            return None
        return Chore(_purpose(check), check.tool, Reach.PART if _chooses_a_package(step) else reach, _typed(step))
    if length := _length_of_start(step):
        words = _typed(step)
        without_arguments = words[: len(words) - len(step.typed) + length]
        return Chore("run", step.words[length - 1].removeprefix("./").rstrip("/"), Reach.WHOLE, without_arguments)
    return _named_task(step)


def _typed(step: shell.Step) -> tuple[str, ...]:
    return step._replace(redirections=()).in_full


def _chooses_a_package(step: shell.Step) -> bool:
    options = {word.partition("=")[0] for word in step.words}
    return any(program in step.words and options & choosing for program, choosing in _CHOOSES_A_PACKAGE.items())


def _purpose(check: CheckStep) -> str:
    if "ty" in check.step.words:
        return "typecheck"
    if check.tool in ("tsc", "vue-tsc", "tsgo") and "--noEmit" not in check.step.words:
        return "build"
    return "typecheck" if _TYPE_CHECKER.fullmatch(check.tool.lower()) else check.purpose


def _reach_of_tests(check: CheckStep) -> Reach | None:
    """Before the task's name, `--filter` chooses a package. After it, a bare word is a test's name."""
    words = [word.strip("\"'") for word in check.step.words]
    arguments = words[words.index(check.tool) + 1 :] if check.tool in words else []
    has_filter = any(_NAMES_TESTS.match(word) or word.startswith("--filter") for word in arguments)
    has_name = any("/" not in target and not _ALL_OF_IT.fullmatch(target) for target in check.targets)
    has_file = any(_FILE.search(word) and "test" in word and not word.startswith("-") for word in arguments)
    is_one_script = _FILE.search(check.tool) and not _WHOLE_SUITE_SCRIPT.fullmatch(check.tool)
    return None if has_filter or has_name or has_file or is_one_script else _reach(check.targets)


def _reach(targets: Collection[str]) -> Reach | None:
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


def _named_task(step: shell.Step) -> Chore | None:
    """A formatter or a server, known by the first word that is no launcher."""
    for number, name in enumerate(word.strip("\"'").rpartition("/")[2] for word in step.words[:_WORDS_READ]):
        if name in _FORMATTERS or (number and _FORMAT_TASK.fullmatch(name)):
            targets = [word.strip("\"'") for word in step.words[number + 1 :] if not word.startswith("-")]
            return Chore("format", name, Reach.WHOLE, _typed(step)) if _reach(targets) is Reach.WHOLE else None
        if name in _SERVERS or (number and _START_TASK.fullmatch(name)):
            return Chore("run", name, Reach.WHOLE, _typed(step))
        if name not in _LAUNCHERS and not name.startswith("-"):
            break
    return None
