"""Whether a later command tries again what a failed one tried, and how it differs."""

import re
from enum import Enum
from itertools import takewhile
from typing import NamedTuple

from agent_history_core.extract import shell
from agent_history_core.extract.causes import Cause
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.curing import arguments
from agent_history_core.queries.common.curing.arguments import Arguments, operands
from agent_history_core.queries.common.curing.failed_run import FailedRun
from agent_history_core.queries.common.progress.check_steps import CheckStep, check_steps
from agent_history_core.sources.events import Message

# With one of these options, a command no longer tries to do its work, or leaves out the part that failed.
_EVASIONS = shell.word_set(
    """--abort --quit --help -h --version --dry-run --list --collect-only --no-verify --ignore --deselect --exclude
    -skip --skip -short -DskipTests --passWithNoTests --exit-zero"""
)
_MENDING_OPTIONS = shell.word_set("--fix --write --unsafe --unsafe-fixes -u --updateSnapshot --snapshot-update")
# Options that only narrow a check, stop it early or word its report. A run without them covers no less.
_HARMLESS_TO_DROP = re.compile(
    r"-(?:[ktmxs]|run|count|timeout|failfast|-filter|-grep|-tests?|-test-?[nN]ame\w*|-tb|-report\w*|-bail|-maxfail)\b"
)
_INTERPRETERS = shell.word_set("python node bash sh ruby perl")
_CONCLUDES_A_MERGE = re.compile(r"git (?:-[cC] \S+ )*(?:commit\b|(?:merge|rebase|cherry-pick|revert) --continue)")
_NAME = re.compile(r"\w{3,}")
# The share of their words that two versions of one script have in common, and two of one message or pattern.
_SAME_SCRIPT = 0.75
_SAME_TEXT = 0.5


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
    if failure.is_a_conflict:
        concludes = any(_CONCLUDES_A_MERGE.match(" ".join(step.words)) for step in shell.steps(run.text))
        return Retry(run, Match.COVERS) if concludes else None
    pairs = [_counterpart(failure, suspect, run) for suspect in failure.suspects]
    found = [pair for pair in pairs if pair]
    if not found or len(found) < len(pairs) or _is_elsewhere(failure, run):
        return None
    if any(match is Match.COVERS for _, match in found):
        return Retry(run, Match.COVERS)
    before = _spelling(failure, failure.run, failure.suspects)
    after = _spelling(failure, run, [step for step, _ in found])
    # Without its `cd`, a command may still be in that folder.
    dropped = {word for word in before - after if not word.startswith("cd ") or failure.missed_its_folder}
    change = {f"+{word}" for word in after - before} | {f"-{word}" for word in dropped}
    return Retry(run, Match.SAME_WORK, frozenset(change), _preparation(failure, run, found[0][0]))


def _preparation(failure: FailedRun, run: Message, first_retried: shell.Step) -> str:
    known = {step.name for step in shell.steps(failure.run.text)}
    before = takewhile(lambda step: step != first_retried, shell.steps(run.text))
    return " && ".join(" ".join(step.words) for step in before if step.name not in known and not step.looks)


def _is_elsewhere(failure: FailedRun, run: Message) -> bool:
    """The same command in another folder is other work, unless the folder may have been the mistake."""
    first, later = (arguments.file_name(command_runs.folder(one).rstrip("/")) for one in (failure.run, run))
    return bool(first and later and first != later) and failure.cause not in (Cause.MISSING, Cause.USAGE)


def _spelling(failure: FailedRun, run: Message, steps: list[shell.Step]) -> set[str]:
    """The words that decide how some steps of a command line run."""
    words = {word for step in steps for word in (*step.prefix, *command_runs.plain_words(step))}
    is_script = any(_runs_a_script(step, run) for step in steps)
    if is_script or failure.cause in (Cause.USAGE, Cause.MISSING, Cause.UNKNOWN):
        words.update(filter(None, command_runs.script(run.text).split("\n")))
    else:  # how a message is worded cannot be what is wrong
        words = {word for word in words if " " not in word or "=" in word.partition(" ")[0]}
    words.update(word for step in shell.steps(run.text) if step.name in command_runs.SETTINGS for word in step.words)
    if folder := command_runs.folder(run):
        words.add(f"cd {folder}")
    return words


def _counterpart(failure: FailedRun, failed: shell.Step, run: Message) -> tuple[shell.Step, Match] | None:
    candidates = [step for step in shell.steps(run.text) if failed.looks or not step.looks]
    matches = [(step, match) for step in candidates if (match := _match(failure, failed, step, run))]
    return min(matches, key=lambda pair: (pair[1] is Match.COVERS, pair[0].words != failed.words), default=None)


def _match(failure: FailedRun, failed: shell.Step, later: shell.Step, run: Message) -> Match | None:
    added = {word.partition("=")[0] for word in set(later.words) - set(failed.words)}
    given = arguments.compared(failed, later)
    if _runs_a_script(failed, failure.run):
        is_alike = _runs_a_script(later, run) and arguments.likeness(failure.run.text, run.text) >= _SAME_SCRIPT
        return Match.SAME_WORK if is_alike else None
    if not given or added & _EVASIONS or added & shell.INSTALLS:
        return None
    old_check, new_check = _check(failure.run, failed), _check(run, later)
    if old_check and failure.cause in (Cause.CODE, Cause.UNKNOWN) and not failure.follows_from_a_refusal:
        return _match_of_checks(failure, old_check, new_check, given) if new_check else None
    runs_differently = failed.prefix != later.prefix or run.unsandboxed > failure.run.unsandboxed
    if runs_differently and failure.follows_from_a_refusal and old_check and failed.name == later.name:
        return Match.SAME_WORK
    if failed.prefix != later.prefix and failure.cause is Cause.USAGE and old_check and new_check:
        return Match.SAME_WORK  # it was the wrapper that complained
    if given.only_change_a_value and not (failed.looks or old_check):
        return Match.SAME_WORK
    return Match.SAME_WORK if _is_now_quoted(failure, later) or _is_corrected(failure, given) else None


def _runs_a_script(step: shell.Step, run: Message) -> bool:
    """Whether the step's work is a program that the command line spells out."""
    is_interpreter = any(arguments.program(word) in _INTERPRETERS for word in step.words[:4])
    reads_it_below = bool(command_runs.script(run.text)) and (len(step.words) == 1 or step.words[-1] == "-")
    return is_interpreter and (reads_it_below or not {"-c", "-e"}.isdisjoint(step.words[:5]))


def _check(run: Message, step: shell.Step) -> CheckStep | None:
    return next((check for check in check_steps(run.text) if check.step == step), None)


def _match_of_checks(failure: FailedRun, old: CheckStep, new: CheckStep, given: Arguments) -> Match | None:
    """A check that looks at less, or with fewer things switched on, passes without any cure."""
    switches = [word for word in (*old.step.prefix, *given.dropped) if "=" in word or word.startswith("-")]
    switched_off = {word for word in switches if word not in new.step.prefix and not _HARMLESS_TO_DROP.match(word)}
    if (switched_off and failure.cause is Cause.CODE) or new.tool != old.tool:
        return None
    if new.targets != old.targets:
        return Match.COVERS if _covers(failure, old, new) else None
    options_may_cure = failure.cause is Cause.UNKNOWN or _MENDING_OPTIONS.issuperset(given.added)
    return Match.SAME_WORK if options_may_cure else Match.COVERS


def _covers(failure: FailedRun, old: CheckStep, new: CheckStep) -> bool:
    """Whether what a check is now narrowed to includes what failed."""
    paths = {target.removesuffix("...").rstrip("/") for target in new.targets if "/" in target or "." in target}
    if patterns := {target for target in new.targets if "/" not in target and "." not in target} - old.targets:
        return any(name in failure.error for pattern in patterns for name in _NAME.findall(pattern))
    reported = " ".join(failure.errors)
    is_reported = any(path.removeprefix("./") in reported for path in paths)
    return not paths or is_reported or any(target.startswith(path) for target in old.targets for path in paths)


def _is_now_quoted(failure: FailedRun, later: shell.Step) -> bool:
    """Whether a word that the shell took for a pattern now stands in quotes."""
    complaint, _, pattern = failure.shell_complaint.partition(": ")
    quoted = [arguments.unquoted(word) for word in later.words if arguments.unquoted(word) != word]
    return complaint == "no matches found" and any(
        word == pattern or ("?" in pattern and arguments.is_alike(pattern, word)) for word in quoted
    )


def _is_corrected(failure: FailedRun, given: Arguments) -> bool:
    """Whether the arguments differ only in options, in wording, and in what the error complains of."""
    old_text, new_text = arguments.free_text(given.dropped), arguments.free_text(given.added)
    is_in_a_file_now = any(word.partition("=")[0].endswith(("-file", "-F")) for word in given.added)
    says_something_else = old_text and not is_in_a_file_now and arguments.likeness(old_text, new_text) < _SAME_TEXT
    if says_something_else and failure.cause not in (Cause.CODE, Cause.UNKNOWN):
        return False
    dropped, added = operands(given.dropped), operands(given.added)
    respelled = arguments.respelled(dropped, added)
    rejected = [word for word in dropped if word not in respelled]
    complained_of = failure.run.output.replace("'", " ").replace('"', " ").replace(":", " ").split()
    if not all(word in failure.error or word in complained_of for word in rejected):
        return False
    if not all(old in failure.run.output or arguments.file_name(old) in " ".join(added) for old in respelled):
        return False
    if rejected:
        return len(operands(given.kept)) >= len(rejected) and len(added) <= len(respelled)
    return len(added) <= len(respelled) if respelled else bool(given.kept) or not added
