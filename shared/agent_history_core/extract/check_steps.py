"""Which steps of a command line check the work: tests, linters and builds, in any toolchain."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from agent_history_core.extract import shell

# A `check` is a task that may run any of the others, such as `make check` or `npm run ci`.
Purpose = Literal["test", "lint", "build", "check"]


def _each(purpose: Purpose, names: str) -> dict[str, Purpose]:
    return dict.fromkeys(names.split(), purpose)


# Programs that do nothing but check.
_CHECKERS = {
    **_each("test", "pytest py.test unittest tox nox jest vitest mocha ava karma rspec phpunit pest ctest bats"),
    **_each("test", "gotestsum ginkgo nextest busted prove behave invoke-pester"),
    **_each("lint", "ruff flake8 pylint mypy pyright basedpyright eslint oxlint biome stylelint golangci-lint"),
    **_each("lint", "staticcheck govulncheck rubocop phpstan psalm phpcs shellcheck swiftlint ktlint clang-tidy"),
    **_each("lint", "markdownlint markdownlint-cli2 hadolint yamllint actionlint tflint svelte-check pre-commit"),
    **_each("build", "tsc vue-tsc tsgo msbuild ninja javac rustc"),
}
# Programs whose subcommand or task says what they do, or that only start another program.
_RUNNERS = frozenset(
    """npm pnpm yarn bun deno node npx bunx pnpx corepack fnm nvm volta turbo nx lerna next vite astro ng playwright
    uv uvx poetry pdm hatch pipenv pixi conda python coverage manage.py ty go cargo dotnet mvn mvnw gradle gradlew sbt
    make gmake just task mise asdf direnv nix bazel bazelisk cmake meson bundle rake rails composer php artisan
    bash sh zsh pwsh mix swift xcodebuild flutter dart zig stack cabal dune lein terraform
    docker podman docker-compose""".split()  # noqa: SIM905
)
# The words in a task's name that give its purpose.
_TASK_WORDS = {
    **_each("test", "test tests spec specs e2e"),
    **_each("lint", "lint vet clippy typecheck analyze credo validate"),
    **_each("build", "build compile assemble"),
    **_each("check", "check checks ci verify precommit"),
}
# After one of these, the remaining words name packages or files and nothing that runs.
_OTHER_WORK = shell.INSTALLS | frozenset(
    """remove uninstall update upgrade which where why view info show list ls tasks init new create mod use help version
    clean format dev serve watch start logs pull push rm cp -c -e --eval""".split()  # noqa: SIM905
)
_ONLY_LISTING = frozenset({"--list", "-list", "--list-tests", "--listTests", "--dry-run", "--collect-only", "--co"})
_WORDS_READ = 10
_NAME_PARTS = re.compile(r"[A-Z]?[a-z0-9]+")
_TASK = re.compile(r":?[A-Za-z][\w:-]*")
_SCRIPT = re.compile(r"[\w-]+\.(?:sh|py|[cm]?[jt]s|rb|ps1|bat|cmd)")
_VERSION = re.compile(r"(?<=python)[\d.]+$|(?<=.)@[\w.^~-]+$|\.exe$")
# Options that choose some of the tests by name.
_FILTERS = frozenset({"-run", "-k", "-t", "--filter", "--grep", "--tests", "--test-name-pattern", "--testNamePattern"})
_EVERYTHING = frozenset({"", ".", "./", "./...", "...", "//..."})


class CheckStep(NamedTuple):
    """One simple command that checks the work."""

    step: shell.Step
    purpose: Purpose
    tool: str  # the checker or the task, such as `pytest` or `test:unit`
    targets: frozenset[str]  # the files, packages or test names that it is narrowed to


def check_steps(command: str) -> list[CheckStep]:
    """The checks in a command line, in their order."""
    return [check for step in shell.steps(command) if not step.looks and (check := as_check_step(step))]


@lru_cache(maxsize=128)  # a failed step is compared with each later one
def as_check_step(step: shell.Step) -> CheckStep | None:
    program = _bare_name(step.words[0]).lower()
    if program not in _RUNNERS and program not in _CHECKERS and not _SCRIPT.fullmatch(program):
        return None
    if not _ONLY_LISTING.isdisjoint(step.words):
        return None
    names = list(map(_bare_name, step.words[:_WORDS_READ]))
    if names[:2] == ["npm", "ci"] or (program in _CHECKERS and _OTHER_WORK.intersection(names[1:2])):
        return None
    for number, name in enumerate(names):
        if name in _OTHER_WORK:
            return None
        if name in _RUNNERS:
            continue
        if name == "check" and program == "cargo":  # it only compiles
            return CheckStep(step, "build", name, frozenset())
        if purpose := _CHECKERS.get(name.lower()) or _purpose_of_task(name, step.words[number]):
            return CheckStep(step, purpose, name, _targets(step.words[number + 1 :]))
        if _SCRIPT.fullmatch(name) or (names[number - 1] == "run" and program in ("go", "cargo", "dotnet")):
            return None  # what follows are that program's own arguments
    is_bare_make = program in ("make", "gmake") and all(name.startswith("-") for name in names[1:])
    return CheckStep(step, "build", program, frozenset()) if is_bare_make else None


def _bare_name(word: str) -> str:
    return _VERSION.sub("", word.strip("\"'").rpartition("/")[2])


def _purpose_of_task(name: str, word: str) -> Purpose | None:
    """By its name: `test:unit`, `assembleDebug`, `run_tests.sh`."""
    if name in ("--test", "--build"):
        name = name.removeprefix("--")
    elif _SCRIPT.fullmatch(name):
        # A script named `check_version.py` or `build-index.js` is more often a tool than a check.
        return "test" if {"test", "tests"}.intersection(_NAME_PARTS.findall(name)) else None
    elif "/" in word or not _TASK.fullmatch(name):
        return None
    purposes = [_TASK_WORDS[part] for part in map(str.lower, _NAME_PARTS.findall(name)) if part in _TASK_WORDS]
    is_one_check_of_many = purposes == ["check"] and name not in _TASK_WORDS  # `format:check`
    return "lint" if is_one_check_of_many else next(iter(purposes), None)


def _targets(arguments: tuple[str, ...]) -> frozenset[str]:
    found = set()
    for before, argument in zip(("", *arguments), arguments, strict=False):
        word = argument.strip("\"'")
        option, _, value = word.partition("=")
        if option in _FILTERS and value:
            found.add(value.strip("\"'"))
        elif word.startswith("-") or word in ("run", "check"):
            continue
        elif before in _FILTERS or not before.startswith("-") or "/" in word or before == "--":
            found.add(word)
    return frozenset(found - _EVERYTHING)
