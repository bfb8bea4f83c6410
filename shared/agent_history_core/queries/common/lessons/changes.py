"""From a failure and its retry to a workaround: telling what was changed, apart from what differs anyway."""

from collections.abc import Sequence

from agent_history_core.extract import paths, shell
from agent_history_core.extract.text import one_line
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.curing import arguments
from agent_history_core.queries.common.curing.cures import Sequel
from agent_history_core.queries.common.curing.failed_run import FailedRun
from agent_history_core.queries.common.curing.retries import Retry
from agent_history_core.queries.common.lessons.workarounds import (
    ANY_FILE,
    FROM_ANOTHER_FOLDER,
    OUTSIDE_THE_SANDBOX,
    SECOND_TRY,
    Workaround,
    bare,
    spelled,
    words_of,
)
from agent_history_core.queries.common.style import code
from agent_history_core.sources.events import Kind

_PHRASE_CHARS = 80
_FILLERS = ("env", "--")
_Steps = Sequence[shell.Step]


def workaround_in(failure: FailedRun, sequel: Sequel) -> Workaround | None:
    """None unless commands alone made the difference. An edit stays made, so it is no habit to learn."""
    retry = sequel.retry
    if not retry or not sequel.kind or any(step.kind is Kind.EDIT for step in sequel.steps):
        return None
    retried = _counterparts(failure.suspects, shell.steps(retry.run.text))
    failed, command = spelled(failure.suspects), spelled(retried)
    if sequel.kind in ("outside_sandbox", "retry"):
        change = SECOND_TRY if sequel.kind == "retry" else OUTSIDE_THE_SANDBOX
        return Workaround(sequel.kind, change, change, failed, command)
    if folder := next((word.removeprefix("+cd ") for word in retry.change if word.startswith("+cd ")), ""):
        cd = f'cd "{folder}"' if " " in folder else f"cd {folder}"
        return Workaround(sequel.kind, FROM_ANOTHER_FOLDER, f"from {code(folder)}", failed, f"{cd} && {command}")
    if settings := _new_settings(retry):
        names = [word for step in settings for word in step.words[1:]]
        return _reworded(f"after {_phrase([spelled(settings)])}", failure.suspects, [*settings, *retried], names, [])
    if retry.change:
        return _rewording(failure.suspects, retried)
    return _preparation(failure, sequel, retry, retried)


def _counterparts(failed: _Steps, later: _Steps) -> list[shell.Step]:
    """For each step, the most similar of some later ones."""

    def counterpart(old: shell.Step) -> shell.Step:
        return max(later, key=lambda new: arguments.likeness(" ".join(old.words), " ".join(new.words)))

    return list(dict.fromkeys(map(counterpart, failed)))


def _new_settings(retry: Retry) -> list[shell.Step]:
    settings = [step for step in shell.steps(retry.run.text) if step.name in command_runs.SETTINGS]
    return [step for step in settings if any(f"+{word}" in retry.change for word in step.words)]


def _preparation(failure: FailedRun, sequel: Sequel, retry: Retry, retried: _Steps) -> Workaround | None:
    """A step before the retry may be new, or one of the failed line's own in other words. Then that was at fault."""
    inline = _working(retry.preparation)
    own = [step for step in _working(failure.run.text) if any(step.name == new.name for new in inline)]
    if own:
        return _rewording(own, [new for new in inline if any(step.name == new.name for step in own)])
    working = [steps for steps in (*(_working(run.text) for run in sequel.steps), inline) if steps]
    before = tuple(dict.fromkeys(map(spelled, working)))
    if not before:
        return None
    key = " ".join(sorted({step.name for steps in working for step in steps}))
    change = "after " + " and ".join(_phrase([command]) for command in before)
    return Workaround("command", f"after {key}", change, spelled(failure.suspects), spelled(retried), before)


def _working(command: str) -> list[shell.Step]:
    return [step for step in shell.steps(command) if not step.looks]


def _rewording(failed: _Steps, retried: _Steps) -> Workaround | None:
    """A change to how the program is started says more than one to its arguments, which differ anyway."""
    old, new = ([word for step in steps for word in words_of(step)] for steps in (failed, retried))
    added, dropped = _missing(new, old), _missing(old, new)
    if in_front := [word for word in _launch(retried[0], failed[0]) if word in added]:
        return _reworded(f"with {_phrase(in_front)} in front", failed, retried, in_front, [])
    if left_off := [word for word in _launch(failed[0], retried[0]) if word in dropped]:
        return _reworded(f"without {_phrase(left_off)}", failed, retried, [], left_off)
    if variables := [word for word in added if bare(word) != word and not arguments.is_an_option(word)]:
        return _reworded(f"with {_phrase(variables)}", failed, retried, variables, [])
    if added:
        change = f"with {_phrase(added)}" + (f" in place of {_phrase(dropped)}" if dropped else "")
        return _reworded(change, failed, retried, added, dropped)
    return _reworded(f"without {_phrase(dropped)}", failed, retried, [], dropped) if dropped else None


def _missing(words: list[str], others: list[str]) -> list[str]:
    """How a message is worded cannot be what is wrong."""
    return [word for word in dict.fromkeys(words) if word not in others and " " not in word and "\n" not in word]


def _launch(step: shell.Step, other: shell.Step) -> list[str]:
    """A step's words before the other's program, if it has that."""
    words = words_of(step)
    return words[: words.index(other.typed[0])] if other.typed[0] in words else []


def _phrase(words: list[str]) -> str:
    return code(one_line(" ".join(words), _PHRASE_CHARS))


def _reworded(change: str, failed: _Steps, retried: _Steps, added: list[str], dropped: list[str]) -> Workaround:
    new, old = (frozenset(bare(word) for word in words if word not in _FILLERS) for words in (added, dropped))
    key = " ".join(sorted({f"+{_kind_of(word)}" for word in new} | {f"-{_kind_of(word)}" for word in old}))
    return Workaround("changed_command", key, change, spelled(failed), spelled(retried), (), new - old, old - new)


def _kind_of(word: str) -> str:
    """A file counts by its extension, and a number not at all."""
    _, dot, extension = paths.file_name(word).rpartition(".")
    return ANY_FILE + extension if dot and extension.isalpha() else word.rstrip("0123456789.")
