"""Which of the edits and commands between a failure and its retry can have made the difference.

A step is *tied* to a failure if both name the same thing: a file, a package, or a command that the error advises.
"""

import re

from agent_history_core.extract import shell
from agent_history_core.extract.causes import Cause
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.curing.arguments import file_name, unquoted
from agent_history_core.queries.common.curing.curing_edits import (
    edits_for,
    is_in_a_test,
    is_tied_edit,
    may_be_cured_by_an_edit,
)
from agent_history_core.queries.common.curing.failed_run import FailedRun
from agent_history_core.queries.common.progress.check_steps import check_steps
from agent_history_core.sources.events import Kind, Message

# Programs, and words of a step, that show what it changes.
_PROVIDES = shell.word_set("install add i require sync tidy restore generate gen codegen migrate download rebuild")
_FORMATS = shell.word_set("fmt format gofmt goimports black isort rustfmt --write --fix fix")
_CHANGES_FILES = shell.word_set("rm mv cp mkdir rmdir ln touch chmod chown sed perl patch cat echo printf tee tar")
_CHANGES_STATE = shell.word_set(
    """kill pkill killall start restart up down stop enable login trust allow init setup clean prune reset update
    upgrade uninstall remove use switch checkout stash pull fetch rebase merge push set set-url link createdb"""
)
_TASK = re.compile(r"(?:make|just|task|rake|mise run) |(?:\w{1,9} )?[\w-]{1,60}\.(?:sh|ps1)\b")
_READS = re.compile(r"\b(?:get|list)\b")
_WORD_PARTS = re.compile(r"[ :]")
_MOST_FILES = 4  # more than these, edited before one retry, are other work too


def remedies(failure: FailedRun, steps: list[Message], only_if_tied: bool) -> list[Message]:
    """The steps that bear on the failure, in their order."""
    edits = edits_for(failure, [step for step in steps if step.kind is Kind.EDIT])
    commands = [step for step in steps if step.kind is Kind.COMMAND]
    tied_commands = [run for run in commands if _is_tied_command(failure, run)]
    lies_outside_the_files = failure.cause not in (Cause.CODE, Cause.UNKNOWN)
    many_files = len({edit.path for edit in edits}) > _MOST_FILES
    needs_no_edit = failure.cause is Cause.BUSY or all(step.looks for step in failure.suspects)
    if only_if_tied or many_files or needs_no_edit or (tied_commands and lies_outside_the_files):
        tied_edits = [edit for edit in edits if is_tied_edit(failure, edit)]
        # A failed test names its own file, whereas its cure may lie in any of the others.
        is_unclear = failure.is_a_failed_test and len(tied_edits) < len(edits) and all(map(is_in_a_test, tied_edits))
        edits = [] if is_unclear else tied_edits
    if edits:
        commands = [run for run in commands if not only_if_tied and _goes_with_edits(failure, run)] + tied_commands
    elif tied_commands or only_if_tied or may_be_cured_by_an_edit(failure, steps):
        commands = tied_commands
    else:
        commands = [run for run in commands if _may_cure(failure, run)]
    chosen = set(map(id, edits + commands))
    return [step for step in steps if id(step) in chosen]


def _working(run: Message) -> list[shell.Step]:
    return [step for step in shell.steps(run.text) if not step.looks]


def _verbs(step: shell.Step) -> set[str]:
    return {*_WORD_PARTS.split(step.name), *(word for word in step.words if word.startswith("--"))}


def _provides(step: shell.Step) -> bool:
    """Whether it installs or generates something."""
    is_git = step.name.startswith(("git", "gh "))
    return step.name in ("go get", "npm ci") or (not is_git and bool(_verbs(step) & _PROVIDES))


def _changes_something(step: shell.Step) -> bool:
    is_setting = "config" in step.words[:2] and len(step.words) > 3 and not _READS.search(" ".join(step.words))
    changes_state = bool(_verbs(step) & (_CHANGES_STATE | _FORMATS))
    return step.name in _CHANGES_FILES or _provides(step) or is_setting or changes_state


def _goes_with_edits(failure: FailedRun, run: Message) -> bool:
    """Whether it installs, generates, or is itself an edit of a file that the failure names."""
    steps = _working(run)
    rewrites = [step for step in steps if step.name in ("sed", "perl")]
    return any(map(_provides, steps)) or any(failure.mentions(unquoted(step.words[-1])) for step in rewrites)


def _is_tied_command(failure: FailedRun, run: Message) -> bool:
    for step in filter(_changes_something, _working(run)):
        if failure.cause is Cause.MISSING and _provides(step):
            return True
        is_advised = " " in step.name and step.name in failure.run.output and step.name not in failure.run.text
        targets = [file_name(unquoted(word)) for word in step.words[len(step.name.split()) :] if word[0] != "-"]
        is_named = any(len(target) > 3 and target in failure.error for target in targets)
        if is_advised or (is_named and not _verbs(step) & _FORMATS):
            return True
    return False


def _may_cure(failure: FailedRun, run: Message) -> bool:
    """Whether a command that nothing ties to the error changes anything that the failed one could depend on."""
    is_about_git = any(step.name.startswith(("git", "gh ")) for step in failure.suspects)
    steps = [step for step in _working(run) if is_about_git or step.name not in ("git push", "git fetch")]
    if failure.is_a_failed_test or failure.cause not in (Cause.CODE, Cause.UNKNOWN):
        steps = [step for step in steps if not _verbs(step) & _FORMATS]
    builds = any(check.purpose == "build" for check in check_steps(run.text))
    stages = is_about_git and failure.cause is not Cause.BUSY and any(step.name == "git add" for step in steps)
    runs_a_task = not check_steps(run.text) and any(_TASK.match(step.name) for step in steps)
    may_supply = failure.cause is Cause.MISSING and (builds or runs_a_task)
    return any(map(_changes_something, steps)) or stages or may_supply or command_runs.only_sets_up(run.text)
