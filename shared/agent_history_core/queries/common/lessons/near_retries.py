"""A cure that the strict rules of `curing` pass over: the next few commands, and then a like one that passes.

Those rules know some tools and wrappers, and otherwise keep silent. This knows none. It is weaker evidence, so it makes
a pitfall only where the same change is seen twice.
"""

from collections.abc import Iterable

from agent_history_core.extract import shell
from agent_history_core.extract.causes import has_a_place, is_an_assertion
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.curing import effects, reports
from agent_history_core.queries.common.curing.arguments import is_an_option, unquoted
from agent_history_core.queries.common.curing.cure_types import CureKind
from agent_history_core.queries.common.curing.cures import Sequel
from agent_history_core.queries.common.curing.effects import Effect
from agent_history_core.queries.common.curing.failed_run import FailedRun
from agent_history_core.queries.common.curing.retries import EVASIONS, Match, Retry
from agent_history_core.queries.common.lessons.workarounds import words_of
from agent_history_core.sources.events import Kind, Message

_MOST_STEPS_BETWEEN = 2
_MOST_COMMANDS = 6
_MOST_NEW_WORDS = 5
_SETS_WORK_ASIDE = ("git stash", "git checkout", "git restore", "git reset", "git switch", "git revert")


def near_retry(failure: FailedRun, later: Iterable[Message]) -> Sequel | None:
    if len(failure.suspects) != 1 or failure.suspects[0].looks or failure.is_from_a_log or failure.conflicts:
        return None
    between: list[Message] = []
    commands = 0
    for message in later:
        if message.kind in (Kind.PROMPT, Kind.EDIT) or (message.kind is Kind.NOTE and message.call):
            return None
        if message.kind is not Kind.COMMAND:
            continue
        if retry := _as_retry(failure, message):
            return _judged(failure, retry, between)
        commands += 1
        if not shell.only_looks(message.text) or command_runs.only_sets_up(message.text):
            between.append(message)
        if len(between) > _MOST_STEPS_BETWEEN or commands > _MOST_COMMANDS:
            return None
    return None


def _faults_the_code(failure: FailedRun) -> bool:
    """Then a changed command that passes has most likely looked at less."""
    is_located = any(has_a_place(line) or is_an_assertion(line) for line in failure.errors)
    return is_located or failure.is_a_failed_test or bool(reports.failure_count(failure.run))


def _as_retry(failure: FailedRun, run: Message) -> Retry | None:
    old = words_of(failure.suspects[0])
    steps = [step for step in shell.steps(run.text) if not step.looks]
    for number, step in enumerate(steps):
        new = words_of(step)
        dropped, added = [word for word in old if word not in new], [word for word in new if word not in old]
        if _asks_the_same(failure, old, dropped, added):
            change = frozenset({f"+{word}" for word in added} | {f"-{word}" for word in dropped})
            return Retry(run, Match.SAME_WORK, change, " && ".join(" ".join(one.in_full) for one in steps[:number]))
    return None


def _asks_the_same(failure: FailedRun, old: list[str], dropped: list[str], added: list[str]) -> bool:
    """What goes must be the program or a wrapper, or be named by the error."""
    if len(dropped) == len(old) or len(added) > _MOST_NEW_WORDS or not EVASIONS.isdisjoint(added):
        return False
    if _faults_the_code(failure):
        return not dropped and not added
    only_options_are_left = all(is_an_option(word) for word in old if word not in dropped)
    is_named = [word == old[0] or failure.complains_of(unquoted(word)) for word in dropped]
    return all(is_named) and not only_options_are_left and shell.INSTALLS.isdisjoint(added)


def _judged(failure: FailedRun, retry: Retry, between: list[Message]) -> Sequel | None:
    run = retry.run
    steps = [step for earlier in between for step in shell.steps(earlier.text)]
    if any(earlier.failed for earlier in between) or any(step.name.startswith(_SETS_WORK_ASIDE) for step in steps):
        return None
    if any(Effect.REWRITES in effects.effects(earlier).values() for earlier in between):  # an edit by other means
        return None
    is_quiet = run.exit_code == 0 and not command_runs.shows_trouble(run) and not command_runs.is_in_the_background(run)
    if not is_quiet or failure.recurs_in(run) or run.unsandboxed != failure.run.unsandboxed:
        return None
    if retry.change or retry.preparation:  # of the steps between, those that only tried something are no part of it
        between = [earlier for earlier in between if effects.effects(earlier)]
    elif not between:
        return None
    kind: CureKind = "changed_command" if retry.change or retry.preparation else "command"
    return Sequel("cured", kind, tuple(between), retry, command_runs.passed(run))
