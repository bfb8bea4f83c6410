"""Which of the commands between a failure and its retry bear on it.

A command is *tied* to a failure if the error advises it, or if both name the same file, package or port.
"""

import re
from itertools import pairwise

from agent_history_core.extract import paths, shell
from agent_history_core.extract.causes import Cause
from agent_history_core.extract.file_names import file_names
from agent_history_core.queries.common.curing import effects
from agent_history_core.queries.common.curing.effects import Effect
from agent_history_core.queries.common.curing.failed_run import FailedRun
from agent_history_core.sources.events import Message

_STOPS = shell.word_set("kill pkill killall stop down")
_FORMATTING = re.compile(r"format(?:ter|ted|ting)|reformat|prettier|gofmt|goimports|un-?sorted", re.IGNORECASE)
_PACKAGE_LIST = re.compile(
    r"(?:pyproject|Cargo)\.toml|requirements[\w.-]*\.(?:txt|in)|setup\.(?:py|cfg)|Pipfile|environment\.ya?ml"
    r"|(?:package|composer)\.json|go\.mod|Gemfile|pom\.xml|.+\.csproj"
)
_SHORTEST_NAME = 4
_FILES_READ = 20
_FILE_EFFECTS = (Effect.MOVES, Effect.REWRITES)


def bearing(failure: FailedRun, run: Message) -> set[Effect]:
    """Those of a command's effects that the failed one could depend on."""
    return {effect for step, effect in effects.effects(run).items() if _bears_on(failure, step, effect, run)}


def _bears_on(failure: FailedRun, step: shell.Step, effect: Effect, run: Message) -> bool:
    if effects.runs_in_scratch(run) and not effects.runs_in_scratch(failure.run):
        return False
    if effect is Effect.REPOSITORY:
        may_matter = failure.cause is not Cause.BLOCKED or step.name.startswith(("git config", "git remote"))
        return failure.is_about_git and failure.cause is not Cause.BUSY and not failure.conflicts and may_matter
    if effect is Effect.BUILDS:
        return failure.cause is Cause.MISSING
    if effect is Effect.FORMATS:
        return failure.cause in (Cause.CODE, Cause.UNKNOWN) and not failure.is_a_failed_test and not failure.conflicts
    if step.name == "mkdir":
        return failure.cause is Cause.MISSING
    if step.name == "cd":
        return False  # a retry's own folder shows whether it changed
    return (
        effect not in _FILE_EFFECTS
        or _is_tied(failure, step, effect, run)
        or not effects.only_touches_scratch(step, run)
    )


def is_tied(failure: FailedRun, run: Message) -> bool:
    found = effects.effects(run).items()
    return any(_bears_on(failure, step, effect, run) and _is_tied(failure, step, effect, run) for step, effect in found)


def _is_tied(failure: FailedRun, step: shell.Step, effect: Effect, run: Message) -> bool:
    if _is_advised(failure, step) or (failure.cause is Cause.BUSY and effects.verbs(step) & _STOPS):
        return True
    if effect is Effect.FORMATS:
        return is_about_formatting(failure)
    if effect is Effect.REWRITES and not _fills_in_files(step):
        written = [path for path in file_names(run.text, _FILES_READ) if not effects.is_scratch(path)]
        return not effects.only_touches_scratch(step, run) and any(map(failure.complains_of, written))
    names = [
        word for word in effects.things_named(step, run) if len(paths.file_name(word.rstrip("/"))) >= _SHORTEST_NAME
    ]
    return effect is not Effect.BUILDS and any(map(failure.complains_of, names))


def _fills_in_files(step: shell.Step) -> bool:
    return step.words[0] in ("find", "fd", "xargs")


def installs_what_is_listed(run: Message) -> bool:
    """Whether it names no package, as `npm install` and `pip install -e .` do, and so depends on the project's list."""
    installs = [step for step, effect in effects.effects(run).items() if effect is Effect.PROVIDES]
    return any(
        all(word.startswith(".") or word == "tidy" or lists_packages(word) for word in effects.operands(step))
        for step in installs
    )


def lists_packages(path: str) -> bool:
    return bool(_PACKAGE_LIST.fullmatch(paths.file_name(path)))


def is_about_formatting(failure: FailedRun) -> bool:
    return bool(_FORMATTING.search(failure.error))


def _is_advised(failure: FailedRun, step: shell.Step) -> bool:
    """Whether the output spells out its first words, as in `Run "pnpm install"`."""
    plain = [word for word in step.words[:3] if word.replace("-", "").isalpha() and word[0] != "-"]
    phrases = [" ".join(pair) for pair in pairwise(plain)]
    advice = failure.run.output.replace("stash them", "git stash")
    return any(phrase in advice and phrase not in failure.run.text for phrase in phrases[-1:])
