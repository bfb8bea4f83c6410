"""From a failure and its retry to a workaround: telling what was changed, apart from what differs anyway."""

import re
from collections.abc import Sequence
from itertools import takewhile

from agent_history_core.extract import paths, shell
from agent_history_core.extract.text import one_line
from agent_history_core.queries.common.command_runs import sets_up
from agent_history_core.queries.common.curing import arguments
from agent_history_core.queries.common.curing.cures import Sequel
from agent_history_core.queries.common.curing.failed_run import FailedRun
from agent_history_core.queries.common.curing.retries import Retry
from agent_history_core.queries.common.lessons.workarounds import (
    ANY_FILE,
    BY_ITSELF,
    OUTSIDE_THE_SANDBOX,
    SECOND_TRY,
    Workaround,
    bare,
    spelled,
    words_of,
    working_part,
)
from agent_history_core.queries.common.style import code
from agent_history_core.sources.events import Kind

_PHRASE_CHARS = 80
_FILLERS = ("env", "--")
# These get past an error by throwing work away, or by overriding a guard. That was one decision, and is no habit.
_DRASTIC = re.compile(r"\bgit (?:(?:push|add)\b[^&|;\n]{0,200} (?:--force|-f\b)|reset --hard|clean -)|--no-verify\b")
_Steps = Sequence[shell.Step]


def workaround_in(failure: FailedRun, sequel: Sequel) -> Workaround | None:
    """None unless commands alone made the difference. An edit stays made, so it is no habit to learn."""
    retry = sequel.retry
    if not retry or not sequel.kind or any(step.kind is Kind.EDIT for step in sequel.steps):
        return None
    found = _Change(failure, retry).workaround(sequel)
    is_drastic = found and _DRASTIC.search(found.in_full) and not _DRASTIC.search(failure.run.text)
    return None if is_drastic else found


class _Change:
    """The steps that failed, beside those that tried again."""

    def __init__(self, failure: FailedRun, retry: Retry) -> None:
        self._failure, self._retry = failure, retry
        self._failed: _Steps = failure.suspects
        self._retried: _Steps = list(dict.fromkeys(map(self._counterpart, self._failed)))

    def _counterpart(self, old: shell.Step) -> shell.Step:
        later = shell.steps(self._retry.run.text)
        return max(later, key=lambda new: arguments.likeness(" ".join(old.words), " ".join(new.words)))

    def workaround(self, sequel: Sequel) -> Workaround | None:
        before = [working_part(run.text) for run in sequel.steps]
        if sequel.kind == "outside_sandbox":
            prepared = self._preparation(before)
            change = f"{OUTSIDE_THE_SANDBOX}, {prepared.change}" if prepared else OUTSIDE_THE_SANDBOX
            found = self._named(OUTSIDE_THE_SANDBOX, change)
            return found._replace(kind=sequel.kind, before=prepared.before if prepared else ())
        if sequel.kind == "retry":
            change = BY_ITSELF if sequel.was_raced else SECOND_TRY
            return self._named(SECOND_TRY, change)._replace(kind=sequel.kind)
        if changed := self._move() or self._prelude() or self._rewording():
            return changed._replace(before=tuple(dict.fromkeys(filter(None, [*before, *changed.before]))))
        return self._preparation(before) or self._respelling()

    def _named(self, key: str, change: str) -> Workaround:
        failed, command = spelled(self._failed, self._failure.run.text), spelled(self._retried, self._retry.run.text)
        return Workaround("changed_command", key, change, failed, command)

    def _move(self) -> Workaround | None:
        folder = next((word.removeprefix("+cd ") for word in self._retry.change if word.startswith("+cd ")), "")
        if not folder:
            return None
        name = paths.file_name(folder)
        found = self._named(f"from {name}", f"when run from {code(folder)}")
        return found._replace(command=f"cd {_quoted(folder)} && {found.command}", folder=name)

    def _prelude(self) -> Workaround | None:
        """Steps before the retry on its own line. If one is the failed line's own in other words, that was at fault."""
        old = shell.steps(self._failure.run.text)
        earlier = takewhile(lambda step: step != self._retried[0], shell.steps(self._retry.run.text))
        new = [step for step in earlier if all(step.words != known.words for known in old)]
        new = [step for step in new if (sets_up(step) and step.name != "cd") or not step.looks]
        if own := [step for step in old if not step.looks and any(step.name == other.name for other in new)]:
            if not self._retry.change:
                self._failed, self._retried = own, [step for step in new if any(step.name == o.name for o in own)]
            return None
        if not new or not (self._retry.preparation or any(map(sets_up, new))):
            return None
        prelude = spelled(new, self._retry.run.text)
        if not any(map(sets_up, new)):  # it would do as well on a line of its own
            return self._preparation([prelude])
        variables = [word for step in new if step.name == "export" for word in step.words[1:]]
        found = self._reworded(f"after {_phrase([prelude])}", variables or list(new[-1].words[:2]), [])
        return found._replace(command=f"{prelude} && {found.command}")

    def _preparation(self, commands: list[str]) -> Workaround | None:
        before = tuple(dict.fromkeys(filter(None, commands)))
        if not before:
            return None
        key = " ".join(sorted({step.name for command in before for step in shell.steps(command)}))
        change = "after " + " and ".join(_phrase([command]) for command in before)
        return self._named(f"after {key}", change)._replace(kind="command", before=before)

    def _rewording(self) -> Workaround | None:
        """A change to how the program is started says more than one to its arguments, which differ anyway."""
        if not self._retry.change and not self._retry.preparation:
            return None
        old, new = ([word for step in steps for word in words_of(step)] for steps in (self._failed, self._retried))
        added, dropped = _missing(new, old), _missing(old, new)
        if in_front := [word for word in _launch(self._retried[0], self._failed[0]) if word in added]:
            return self._reworded(f"with {_phrase(in_front)} in front", in_front, [])
        if left_off := [word for word in _launch(self._failed[0], self._retried[0]) if word in dropped]:
            return self._reworded(f"without {_phrase(left_off)}", [], left_off)
        if variables := [word for word in added if bare(word) != word and not arguments.is_an_option(word)]:
            return self._reworded(f"with {_phrase(variables)}", variables, [])
        if added:
            instead = f" in place of {_phrase(dropped)}" if dropped else ""
            return self._reworded(f"with {_phrase(added)}{instead}", added, dropped)
        return self._reworded(f"without {_phrase(dropped)}", [], dropped) if dropped else None

    def _respelling(self) -> Workaround | None:
        """Only the shell's syntax changed, such as an operator that it does not have."""
        if not (gone := sorted(word[1:] for word in self._retry.change if word[0] == "-")):
            return None
        change = f"without {_phrase(gone)}"
        failed, command = (one_line(run.text, 3 * _PHRASE_CHARS) for run in (self._failure.run, self._retry.run))
        return Workaround("changed_command", change, change, failed, command)

    def _reworded(self, change: str, added: list[str], dropped: list[str]) -> Workaround:
        new, old = (frozenset(bare(word) for word in words if word not in _FILLERS) for words in (added, dropped))
        key = " ".join(sorted({f"+{_kind_of(word)}" for word in new} | {f"-{_kind_of(word)}" for word in old}))
        return self._named(key, change)._replace(added=new - old, dropped=old - new)


def _missing(words: list[str], others: list[str]) -> list[str]:
    """How a message is worded cannot be what is wrong."""
    return [word for word in dict.fromkeys(words) if word not in others and " " not in word and "\n" not in word]


def _launch(step: shell.Step, other: shell.Step) -> list[str]:
    """A step's words before the other's program, if it has that."""
    words = words_of(step)
    return words[: words.index(other.typed[0])] if other.typed[0] in words else []


def _quoted(folder: str) -> str:
    return f'"{folder}"' if " " in folder else folder


def _phrase(words: list[str]) -> str:
    return code(one_line(" ".join(words), _PHRASE_CHARS))


def _kind_of(word: str) -> str:
    """A file counts by its extension, and a number not at all."""
    _, dot, extension = paths.file_name(word).rpartition(".")
    return ANY_FILE + extension if dot and extension.isalpha() else word.rstrip("0123456789.")
