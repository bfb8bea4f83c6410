"""Whether a later command tries again what a failed one tried, and how it differs."""

import posixpath
import re
from enum import Enum
from itertools import takewhile
from typing import NamedTuple

from agent_history_core.extract import paths, shell
from agent_history_core.extract.causes import Cause
from agent_history_core.extract.check_steps import CheckStep, check_steps
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.curing import arguments, corrections, coverage
from agent_history_core.queries.common.curing.arguments import Arguments
from agent_history_core.queries.common.curing.failed_run import FailedRun
from agent_history_core.sources.events import Message

# With one of these options, a command no longer tries to do its work, or leaves out the part that failed.
EVASIONS = shell.word_set(
    """--abort --quit --help -h --version --dry-run --list --collect-only --no-verify --ignore --deselect --exclude
    -skip --skip -short -DskipTests --passWithNoTests --exit-zero"""
)
_MENDING_OPTIONS = shell.word_set("--fix --write --unsafe --unsafe-fixes -u --updateSnapshot --snapshot-update")
# What stands before a program only to time it or to have it say more.
_WATCHING = re.compile(r"time|g?timeout|\d+[sm]?|\w*(?:COLOR|DEBUG|BACKTRACE|VERBOSE|RUST_LOG)=.*")
_CONCLUDES_A_MERGE = re.compile(r"git (?:-[cC] \S+ )*(?:commit\b|(?:merge|rebase|cherry-pick|revert) --continue)")
_ABSOLUTE = re.compile(r"[/~$]|[A-Za-z]:")
_LOST = re.compile(
    r"no such file|enoent|did not match any|not a git repo|missing script|cannot find main|could not find `|no rule"
    r"|cannot find (?:the )?(?:path|file)"
)
_SAME_SCRIPT = 0.75  # the share of their words that two versions of one script have in common


class Match(Enum):
    """How a later step stands to a failed one."""

    SAME_WORK = "same work"
    COVERS = "covers"  # other work that includes what failed: it can show that a cure worked, but cannot be one


class Retry(NamedTuple):
    """A later run that tries again."""

    run: Message
    match: Match
    change: frozenset[str] = frozenset()  # the words that it adds and drops, as `+word` and `-word`
    preparation: str = ""  # the new steps before it on its own line, as in `rm app.lock && make`


def as_retry(failure: FailedRun, run: Message) -> Retry | None:
    pairs = _conclusions(run) if failure.conflicts else _counterparts(failure, run)
    if not pairs or not failure.suspects or failure.is_from_a_log:
        return None
    steps = [step for step, _ in pairs]
    old_folder, new_folder = _folder(failure, failure.run, failure.suspects[0]), _folder(failure, run, steps[0])
    preparation = _preparation(failure, run, steps[0])
    if any(match is Match.COVERS for _, match in pairs):
        return Retry(run, Match.COVERS, preparation=preparation) if old_folder == new_folder else None
    before, after = _spelling(failure, failure.run, failure.suspects), _spelling(failure, run, steps)
    change = {f"+{word}" for word in after - before} | {f"-{word}" for word in before - after}
    if old_folder != new_folder:
        if not _was_in_the_wrong_folder(failure, old_folder, new_folder):
            return None
        change.add(f"+cd {new_folder}")
    elif _is_lost(failure) and _begins_with_cd(run) and not _begins_with_cd(failure.run):
        change.add(f"+cd {new_folder}")  # not every agent records where its shell had got to
    return Retry(run, Match.SAME_WORK, frozenset(change), preparation)


def _begins_with_cd(run: Message) -> bool:
    return any(step.name == "cd" for step in shell.steps(run.text)[:1])


def leaves_the_sandbox(failure: FailedRun, run: Message) -> bool:
    return run.unsandboxed and not failure.run.unsandboxed


def _conclusions(run: Message) -> list[tuple[shell.Step, Match]]:
    return [(step, Match.COVERS) for step in shell.steps(run.text) if _CONCLUDES_A_MERGE.match(" ".join(step.words))]


def _counterparts(failure: FailedRun, run: Message) -> list[tuple[shell.Step, Match]]:
    """One for each step that may have failed. Whoever leaves the sandbox with only some of them knows which it was."""
    if _answers_a_refusal(failure, run):
        steps = shell.steps(failure.run.text)
        candidates = [step for step in steps if step in failure.suspects or (failure.is_about_git and not step.looks)]
        return [pair for step in candidates if (pair := _counterpart(failure, step, run))]
    found = [pair for suspect in failure.suspects if (pair := _counterpart(failure, suspect, run))]
    return found if len(found) == len(failure.suspects) else []


def _answers_a_refusal(failure: FailedRun, run: Message) -> bool:
    return leaves_the_sandbox(failure, run) and failure.follows_from_a_refusal


def _folder(failure: FailedRun, run: Message, step: shell.Step) -> str:
    """Where a step runs, after the `cd`s before it."""
    folder = paths.portable(run.folder or failure.session_folder or "/")
    for earlier in takewhile(lambda other: other != step, shell.steps(run.text)):
        if earlier.name in ("cd", "pushd"):
            target = paths.portable(earlier.target.strip("\"'"))
            folder = posixpath.normpath(target if _ABSOLUTE.match(target) else f"{folder}/{target}")
    return folder


def _was_in_the_wrong_folder(failure: FailedRun, old: str, new: str) -> bool:
    """The same command in another package or repository is other work. One further up or down may be the same."""
    is_nested = paths.is_within(old, new) or paths.is_within(new, old)
    return failure.missed_its_folder or (is_nested and _is_lost(failure))


def _is_lost(failure: FailedRun) -> bool:
    """Whether the error is one that a command meets in the wrong folder."""
    return bool(_LOST.search(failure.error.lower())) and not failure.is_a_failed_test


def _preparation(failure: FailedRun, run: Message, first_retried: shell.Step) -> str:
    known = {step.words for step in shell.steps(failure.run.text)}
    before = takewhile(lambda step: step != first_retried, shell.steps(run.text))
    new = [step for step in before if not step.looks and (step.words not in known or command_runs.script(run.text))]
    if any(command_runs.runs_a_script(step, run) or step.name in command_runs.WRITERS or step.piped for step in new):
        return run.text  # their words do not show what they change
    return " && ".join(" ".join(step.in_full) for step in new)


def _spelling(failure: FailedRun, run: Message, steps: list[shell.Step]) -> set[str]:
    """The words that decide how some steps of a command line run."""
    prefixes = {
        word for step in steps for word in step.prefix if not _WATCHING.fullmatch(word) or word in failure.error
    }
    words = {word for step in steps for word in command_runs.typed_words(step)}
    if any(command_runs.runs_a_script(step, run) for step in steps) or failure.cause is Cause.USAGE:
        words.update(filter(None, command_runs.script(run.text).split("\n")))
    else:  # how a message is worded cannot be what is wrong
        words = {word for word in words if " " not in word}
    words.update(word for step in shell.steps(run.text) if step.name in command_runs.SETTINGS for word in step.words)
    complaint, _, token = failure.shell_complaint.partition(": ")
    if complaint == "parse error near" and token in run.text:
        words.add(token)
    return prefixes | words


def _counterpart(failure: FailedRun, failed: shell.Step, run: Message) -> tuple[shell.Step, Match] | None:
    candidates = [step for step in shell.steps(run.text) if failed.looks or not step.looks]
    matches = [(step, match) for step in candidates if (match := _match(failure, failed, step, run))]
    return min(matches, key=lambda pair: (pair[1] is Match.COVERS, pair[0].words != failed.words), default=None)


def _match(failure: FailedRun, failed: shell.Step, later: shell.Step, run: Message) -> Match | None:
    if command_runs.runs_a_script(failed, failure.run):
        if not command_runs.runs_a_script(later, run):
            return None
        return Match.SAME_WORK if arguments.likeness(failure.run.text, run.text) >= _SAME_SCRIPT else None
    if not (given := arguments.compared(failed, later)):
        return None
    added = {word.partition("=")[0] for word in set(later.words) - set(failed.words)}
    if added & EVASIONS or added & shell.INSTALLS:
        return None
    if corrections.named_targets(failed) != corrections.named_targets(later) and not _is_lost(failure):
        return None
    if old_check := _check(failure.run, failed):
        return _match_of_checks(failure, old_check, run, later, given)
    if _answers_a_refusal(failure, run) and corrections.has_same_targets(given):
        return Match.SAME_WORK
    if corrections.is_now_quoted(failure, later) or corrections.is_corrected(failure, given, failed.looks):
        return Match.SAME_WORK
    return Match.COVERS if corrections.only_runs_otherwise(given) and not failed.looks else None


def _check(run: Message, step: shell.Step) -> CheckStep | None:
    return next((check for check in check_steps(run.text) if check.step == step), None)


def _match_of_checks(
    failure: FailedRun, old: CheckStep, run: Message, later: shell.Step, given: Arguments
) -> Match | None:
    new = _check(run, later)
    if new and ("--filter" in _launch(new)) > ("--filter" in _launch(old)):  # one package of several
        return None
    if not given.added and not given.dropped:
        is_less = new and failure.cause is Cause.CODE and coverage.switches_something_off(old, new, given)
        return None if is_less else Match.SAME_WORK
    if not new or new.tool != old.tool:
        return None
    if _never_began(failure, old, new):
        return Match.SAME_WORK
    if failure.cause is not Cause.CODE and _is_corrected_check(failure, old, new, given):
        return Match.SAME_WORK
    if coverage.switches_something_off(old, new, given) or not coverage.covers(failure, old, new, given):
        return None
    if _answers_a_refusal(failure, run) or (given.added and _MENDING_OPTIONS.issuperset(given.added)):
        return Match.SAME_WORK
    is_let_through = failure.follows_from_a_refusal and _launch(old) != _launch(new)
    return Match.SAME_WORK if is_let_through else Match.COVERS


def _launch(check: CheckStep) -> tuple[str, ...]:
    """The words that start its tool."""
    return *check.step.prefix, *takewhile(lambda word: arguments.program(word) != check.tool, check.step.words)


def _never_began(failure: FailedRun, old: CheckStep, new: CheckStep) -> bool:
    """Whether a check that could not even start is now started in another way. Its targets then do not matter."""
    was_turned_away = failure.cause is Cause.USAGE or bool(failure.shell_complaint)
    return _launch(old) != _launch(new) and was_turned_away and not command_runs.shows_success(failure.run)


def _is_corrected_check(failure: FailedRun, old: CheckStep, new: CheckStep, given: Arguments) -> bool:
    """Its targets may be spelled otherwise, but none may be left out or added."""
    same_targets = len(old.targets) == len(new.targets) and all(
        any(arguments.is_same_path(one, other) for other in new.targets) for one in old.targets
    )
    return same_targets and corrections.is_corrected(failure, given, only_looks=False)
