"""What made a retry end otherwise than the failure: the steps before it, or the way in which it was run.

All that differs between the two runs must be accounted for. Each change is either named, or shown to have no bearing on
the error. If one is neither, the transcript does not show the cure.
"""

from typing import NamedTuple

from agent_history_core.extract.causes import Cause
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.curing import curing_edits, remedies
from agent_history_core.queries.common.curing.cure_types import CureKind
from agent_history_core.queries.common.curing.effects import Effect
from agent_history_core.queries.common.curing.failed_run import FailedRun
from agent_history_core.queries.common.curing.retries import Match, Retry, leaves_the_sandbox
from agent_history_core.sources.events import Kind, Message

_MOST_STEPS = 6  # more than these are a piece of work, and no answer to an error
_MOST_COMPARED = 16
_MOST_UNTIED_COMMANDS = 2
# Files whose edits take effect only once something is installed or generated from them.
_MANIFESTS = (".toml", ".json", ".mod", ".txt", ".yaml", ".yml", ".prisma", ".proto", ".csproj", ".xml", "Gemfile")
_ON_FILES = {Effect.MOVES, Effect.REWRITES, Effect.FORMATS, Effect.BUILDS}


class Interval(NamedTuple):
    """What came between a failure and its retry."""

    steps: list[Message]  # the edits, and the commands that changed something
    is_distant: bool = False  # other work or a new request came too
    has_rivals: bool = False  # other runs had failed as well, so a step may have been for one of them
    was_raced: bool = False  # the same program was started along with the failed one
    has_unseen_work: bool = False  # a subagent or another tool may have changed files


class Difference(NamedTuple):
    """Its kind is None where the transcript does not show one."""

    kind: CureKind | None = None
    steps: tuple[Message, ...] = ()


def difference(failure: FailedRun, between: Interval, retry: Retry) -> Difference:
    preparation = Message(Kind.COMMAND, retry.preparation)
    commands = [run for run in (*between.steps, preparation) if run.kind is Kind.COMMAND]
    commands = [run for run in commands if remedies.bearing(failure, run)]
    if _left_the_sandbox(failure, retry) and failure.follows_from_a_refusal:
        return _after_a_refusal(failure, [run for run in commands if run is not preparation])
    if any(map(command_runs.was_stopped, commands)):  # it may or may not have done its work
        return Difference()

    edits = _edits(failure, between, retry, commands)
    chosen = None if edits is None else _commands(failure, between, retry, commands, edits)
    if edits is None or chosen is None or len(edits) + len(chosen) > _MOST_STEPS:
        return Difference()
    steps = tuple(step for step in between.steps if any(step is one for one in edits + chosen))
    kind = _kind(failure, between, retry, steps, is_prepared=any(run is preparation for run in chosen))
    return Difference(kind, steps if kind else ())


def _left_the_sandbox(failure: FailedRun, retry: Retry) -> bool:
    return retry.match is Match.SAME_WORK and leaves_the_sandbox(failure, retry.run)


def _kind(
    failure: FailedRun, between: Interval, retry: Retry, steps: tuple[Message, ...], is_prepared: bool
) -> CureKind | None:
    """None where the steps and the way in which the retry ran may each have been the cure."""
    edits = [step for step in steps if step.kind is Kind.EDIT]
    is_mended_in_place = any(failure.points_at(edit.path) for edit in edits)
    may_lie_in_the_files = failure.cause in (Cause.CODE, Cause.UNKNOWN)
    if _left_the_sandbox(failure, retry) and not is_mended_in_place:
        if steps or is_prepared or (retry.change and may_lie_in_the_files):
            return None
        return "changed_command" if retry.change else "outside_sandbox"
    if edits and not is_prepared and not failure.is_about_the_command:
        return "edit" if is_mended_in_place or not retry.change else None
    if retry.change or is_prepared:
        return None if between.is_distant and may_lie_in_the_files and not is_prepared else "changed_command"
    was_busy = retry.match is Match.SAME_WORK and failure.cause is Cause.BUSY and not between.is_distant
    if was_busy and (between.was_raced or not (steps or _may_be_edited_away(failure, between))):
        return "retry"
    return "edit" if edits else "command" if steps else None


def _may_be_edited_away(failure: FailedRun, between: Interval) -> bool:
    """A lock or a delay can lie in the project's own code, unless it is git's."""
    edits = [step for step in between.steps if step.kind is Kind.EDIT]
    return not failure.is_about_git and bool(curing_edits.relevant(failure, edits))


def _after_a_refusal(failure: FailedRun, commands: list[Message]) -> Difference:
    """Leaving the sandbox is the cure, whatever was edited. But a login, say, may have been needed as well."""
    others = [run for run in commands if Effect.STATE in remedies.bearing(failure, run)]
    are_tied = all(remedies.is_tied(failure, run) for run in others)
    return Difference("outside_sandbox", tuple(others)) if are_tied else Difference()


def _edits(failure: FailedRun, between: Interval, retry: Retry, commands: list[Message]) -> list[Message] | None:
    """The edits of the cure. None if some may be, and it cannot be said which."""
    edits = curing_edits.relevant(failure, [step for step in between.steps if step.kind is Kind.EDIT])
    if _needs_no_edit(failure, retry, commands):
        is_missing = failure.cause is Cause.MISSING and not failure.is_about_the_command
        is_from_a_list = any(map(remedies.installs_what_is_listed, commands))
        return [
            edit
            for edit in (edits if is_missing else ())
            if curing_edits.is_complained_of(failure, edit) or (is_from_a_list and remedies.lists_packages(edit.path))
        ]
    if between.has_unseen_work or len(edits) > _MOST_COMPARED:
        return None
    if not edits:
        return []
    has_rivals = between.has_rivals or not failure.is_the_only_fault
    is_seldom_in_the_files = failure.cause is Cause.BLOCKED or (failure.is_about_git and not failure.conflicts)
    must_be_tied = between.is_distant or is_seldom_in_the_files
    return curing_edits.edits_for(failure, edits, has_rivals, must_be_tied) or None


def _needs_no_edit(failure: FailedRun, retry: Retry, commands: list[Message]) -> bool:
    """Whether the fault lies outside the files, and something else was done about it."""
    if failure.cause in (Cause.CODE, Cause.UNKNOWN) and not failure.shell_complaint:
        is_formatted = any(Effect.FORMATS in remedies.bearing(failure, run) for run in commands)
        return is_formatted and remedies.is_about_formatting(failure)
    is_supplied = any(remedies.is_tied(failure, run) or _supplies(failure, run) for run in commands)
    return failure.cause is Cause.BUSY or is_supplied or (bool(retry.change) and failure.is_about_the_command)


def _supplies(failure: FailedRun, run: Message) -> bool:
    """A package is often installed under another name than the one that is missed."""
    return failure.cause is Cause.MISSING and Effect.PROVIDES in remedies.bearing(failure, run)


def _commands(
    failure: FailedRun, between: Interval, retry: Retry, commands: list[Message], edits: list[Message]
) -> list[Message] | None:
    """The commands of the cure. None if one that is not tied to the error may be the cure just as well."""
    tied = [run for run in commands if remedies.is_tied(failure, run)]
    tied = tied or [run for run in commands if _supplies(failure, run)]
    untied = [run for run in commands if run not in tied]
    effects = {effect for run in untied for effect in remedies.bearing(failure, run)}
    if not untied or (tied and failure.cause in (Cause.MISSING, Cause.BUSY)):
        return tied
    if edits:
        installs_the_project = any(run.text.endswith(" .") for run in untied)
        is_needed = installs_the_project or any(edit.path.endswith(_MANIFESTS) for edit in edits)
        if is_needed and not between.is_distant and effects <= {Effect.FORMATS, Effect.BUILDS, Effect.PROVIDES}:
            return [run for run in commands if run in tied or Effect.PROVIDES in remedies.bearing(failure, run)]
        return tied if effects == {Effect.FORMATS} else None
    if retry.change:
        return tied if failure.is_about_the_command and effects <= _ON_FILES else None
    return commands if not between.is_distant and _are_the_only_change(failure, commands, effects) else None


def _are_the_only_change(failure: FailedRun, commands: list[Message], effects: set[Effect]) -> bool:
    """Whether a few commands, with nothing else between two equal runs, are of a kind that cures such an error."""
    if failure.cause is Cause.BUSY or len(commands) > _MOST_UNTIED_COMMANDS:
        return False
    if failure.cause is Cause.MISSING and Effect.MOVES in effects:  # the error would name what was made
        return False
    if failure.is_about_git:
        return True
    return Effect.WORKING_TREE not in effects and (len(commands) == 1 or not effects & _ON_FILES)
