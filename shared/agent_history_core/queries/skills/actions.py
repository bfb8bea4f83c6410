"""Everything that was done in one run, read from its messages: commands, looks and edits, in their order."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from agent_history_core.extract import paths, shell
from agent_history_core.extract.go_aheads import begins_with_assent, is_go_ahead, only_goes_on
from agent_history_core.index.projections.commands import kept_words
from agent_history_core.index.projections.content import changed_a_file
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.history import History
from agent_history_core.queries.skills import step_keys
from agent_history_core.queries.skills.runs import Run
from agent_history_core.sources.events import Kind, Message

ANY_EDIT = f"{step_keys.EDIT}<the files that the request concerns>"
_MOST_MESSAGES = 1500
_NO_STEPS = shell.word_set("cd pushd popd pwd echo printf true false set clear")  # where they only look
_SCRATCH = re.compile(r"(?:/private)?/(?:tmp|var/folders)\b|\$\{?TMPDIR")
_IN_PLACE = re.compile(r"-[a-zA-Z]{0,3}i|--in-place")
_FILE_ARGUMENT = re.compile(r"[\w./@-]+")


@dataclass(frozen=True, eq=False)
class Action:
    """One simple command, or one edit."""

    keys: tuple[str, ...]  # what it may have in common with another run's, the most exact first
    message: Message
    ref: BlockRef
    position: int  # of its message in the block
    project: str  # its name
    step: shell.Step | None = None
    folder: str = ""  # where a command ran, from the project's folder
    go_aheads: int = 0  # how many the person had given in the run by then

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(kept_words(self.step)) if self.step else ()

    @property
    def looks(self) -> bool:
        return bool(self.step and self.step.looks)

    @property
    def failed(self) -> bool:
        """Whether its command line did. That may have been for another of its steps."""
        return self.step is not None and not self.looks and command_runs.passed(self.message) is False


def actions_of(history: History, run: Run) -> list[Action]:
    project = history.session(run.turns[0].ref.session).project
    name = project_name(project)
    found: list[Action] = []
    go_aheads = 0
    for ref, position, message in _messages(history, run)[-_MOST_MESSAGES:]:
        if message.kind is Kind.PROMPT and not ref.agent:
            go_aheads += _gives_leave(message.text)
        elif changed_a_file(message):
            found.append(Action(_edit_keys(message.path, project), message, ref, position, name, go_aheads=go_aheads))
        elif message.kind is Kind.COMMAND:
            for step, folder in _steps_in_folders(message, project):
                if keys := _step_keys(step, folder):
                    found.append(Action(keys, message, ref, position, name, step, folder, go_aheads))
    return found


def project_name(folder: str) -> str:
    return paths.file_name(paths.in_main_checkout(folder))


def _gives_leave(prompt: str) -> bool:
    return (is_go_ahead(prompt) and not only_goes_on(prompt)) or begins_with_assent(prompt)


def _messages(history: History, run: Run) -> list[tuple[BlockRef, int, Message]]:
    found = []
    for turn in run.turns:
        placed = [(ref, *numbered) for ref in turn.blocks for numbered in enumerate(history.messages(ref.id))]
        has_subagents = bool(turn.blocks[-1].agent)
        found += sorted(placed, key=lambda one: one[2].time) if has_subagents else placed
    return found


def _steps_in_folders(run: Message, project: str) -> Iterator[tuple[shell.Step, str]]:
    root = paths.in_main_checkout(project)
    folder = paths.portable(run.folder or project)
    steps = shell.steps(run.text)
    for step, following in zip_longest(steps, steps[1:]):
        if step.looks and following and following.piped and not following.looks:
            continue  # it only feeds the next, where a placeholder stands for it
        if step.name in ("cd", "pushd") and len(step.words) > 1:
            target = paths.portable(step.words[-1].strip("\"'"))
            is_rooted = paths.is_absolute(target) or target.startswith(("~", "$"))
            folder = target if is_rooted else posixpath.normpath(f"{folder}/{target}")
        is_at_root = paths.comparable(paths.in_main_checkout(folder)) == paths.comparable(root)
        yield step, "" if is_at_root else paths.relative(folder, project)


def _edit_keys(path: str, project: str) -> tuple[str, ...]:
    key = step_keys.edit_key(path, project)
    return key, step_keys.folder_key(key), ANY_EDIT


def _step_keys(step: shell.Step, folder: str) -> tuple[str, ...]:
    """None for what is no step, such as a filter on another's output, or an experiment in a scratch repository."""
    if step.program == "git" and _SCRATCH.match(folder):
        return ()
    if step.looks and (step.piped or step.name in _NO_STEPS):
        return ()
    exact = step_keys.without_figures(" ".join(step.words))
    if step.looks and " " not in step.name:  # `cat` or `grep` is the same step only on the same files
        return (exact,) if len(step.words) > 1 else ()
    if changed := _file_changed(step):
        return (step_keys.edit_key(posixpath.normpath(posixpath.join(folder, changed)), ""),)
    key = step_keys.command_key(shell.without_target(step.name), step.words)
    purpose = step_keys.check_purpose(key)
    return (key, step_keys.any_check(purpose)) if purpose else (key,)


def _file_changed(step: shell.Step) -> str:
    """The file of an edit that was made with a command."""
    is_in_place = step.name in ("sed", "gsed", "perl") and any(map(_IN_PLACE.match, step.words))
    return step.words[-1] if is_in_place and _FILE_ARGUMENT.fullmatch(step.words[-1]) else ""
