"""What a session left failing, and what it tried last and could not do."""

import re
from collections.abc import Iterable

from agent_history_core.extract import entities, git, paths, shell
from agent_history_core.extract.text import one_line
from agent_history_core.queries.common.progress import checks
from agent_history_core.queries.recent.published import RELEASING
from agent_history_core.queries.recent.turns import Turn
from agent_history_core.queries.recent.types import Work
from agent_history_core.sources.events import REFUSED_COMMAND, Kind, Message

_SHIPPING = re.compile(r"git (?:commit|push)|gh pr (?:create|merge)")
_TAG = re.compile(r"</?\w{1,30}_error>")
_LINE_CHARS = 160
_LAST_TURNS = 3  # a failure that may have been mended is no news after so many turns with commands


def add_setbacks(work: Work, turns: list[Turn], actions: list[Message]) -> None:
    """Only the session's own failures count, since a subagent's are steps on its way. Anyone's success ends them."""
    own = {id(message) for turn in turns for message in turn.messages}
    busy = [turn for turn in turns if any(message.kind is Kind.COMMAND for message in turn.messages)]
    late = {id(message) for turn in busy[-_LAST_TURNS:] for message in turn.messages}
    for check in checks.still_failing(actions):
        if id(check.run) in own and not (check.edited_since or check.rerun_unclear):
            _add_failing(work, check.command, check.run)
        elif id(check.run) in late:
            since = "no verdict was read from its rerun" if check.rerun_unclear else "was not rerun after later edits"
            work.open.append(_because(f"`{one_line(check.command, _LINE_CHARS)}` failed, and {since}", check.reason))
    work.open += _skipped_hooks(actions)
    if undelivered := _failed_deliveries(turns[-1].messages):
        work.blocked += [
            _because(f"`{name}` did not go through", checks.failure_reason(run)) for name, run in undelivered
        ]
    elif last := _last_step(turns[-1]):
        _add_last_step(work, last, turns[-1])
    if not turns[-1].closing:
        work.blocked += _refusals(turns[-1])


def _add_failing(work: Work, command: str, run: Message) -> None:
    command = one_line(command, _LINE_CHARS)
    work.failing.append(command)
    work.failing_reasons[command] = one_line(checks.failure_reason(run), _LINE_CHARS)


def _because(what: str, reason: str) -> str:
    return f"{what}: {one_line(_TAG.sub('', reason), _LINE_CHARS)}" if reason else what


def _last_step(turn: Turn) -> Message | None:
    """The last edit, or the last command that did more than look."""
    for message in reversed(turn.messages):
        if message.kind is Kind.EDIT or (message.kind is Kind.COMMAND and not shell.only_looks(message.text)):
            return message
        if message.kind is Kind.TOOL and not message.plan:  # it may have done the same another way
            break
    return None


def _add_last_step(work: Work, last: Message, turn: Turn) -> None:
    """Any failure counts if nothing was done after it: that of a command such as a deployment, or of a file's edits."""
    if last.kind is Kind.EDIT:
        edits = (edit for edit in turn.messages if edit.kind is Kind.EDIT and edit.path == last.path)
        if last.output and all(edit.failed for edit in edits):
            path = paths.relative(last.path, work.project)
            work.blocked.append(_because(f"The last edit, of {path}, was not made", last.output))
        return
    final = shell.steps(last.text)[-1]
    if last.exit_code and not (final.masked or final.looks) and entities.errors(last) and not checks.as_check(last):
        _add_failing(work, last.text, last)


def _refusals(turn: Turn) -> list[str]:
    """The last command that was not allowed to run, if the turn broke off with no other work done since."""
    for message in reversed(turn.messages):
        if message.name == REFUSED_COMMAND:
            return [_because(f"`{one_line(message.text, _LINE_CHARS)}` was not allowed to run", message.output)]
        if message.kind is Kind.EDIT or (message.kind is Kind.COMMAND and not shell.only_looks(message.text)):
            break
    return []


def _skipped_hooks(actions: list[Message]) -> list[str]:
    """A commit that went through only without its hooks, unless a later one ran them."""
    was_stopped = was_skipped = False
    for run in actions:
        if commits := [call for call in git.calls_of(run, "git") if call.subcommand == "commit"]:
            if not git.commits_made(run):
                was_stopped = True
            elif commits[-1].has("--no-verify", "-n"):
                was_skipped = was_stopped
            else:
                was_stopped = was_skipped = False
    return ["A commit failed, and was then made without its hooks (--no-verify)"] if was_skipped else []


def _failed_deliveries(messages: Iterable[Message]) -> list[tuple[str, Message]]:
    """The commits, pushes, merges and releases whose last attempt failed."""
    failed: dict[str, Message] = {}
    for run in messages:
        if run.kind is not Kind.COMMAND:
            continue
        steps = [step for step in shell.steps(run.text) if not step.looks]
        attempts = [step for step in steps if _SHIPPING.fullmatch(step.name) or RELEASING.match(step.name)]
        for step in attempts:
            failed.pop(step.name, None)
        if "MERGED" in run.output:  # only the tidying up after the merge had failed
            failed.pop("gh pr merge", None)
        if run.exit_code and attempts and steps[-1] in attempts and not steps[-1].masked:
            undone = [step.name for step in attempts if not _is_done(step.name, run)]
            failed |= dict.fromkeys(undone[:1], run)
    return list(failed.items())


def _is_done(name: str, run: Message) -> bool:
    evidence = {"git commit": git.commits_made, "git push": git.pushes}.get(name, git.pull_requests)
    return bool(evidence(run))
