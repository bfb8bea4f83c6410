"""Everything that was done in one run, read from its messages: commands, looks, calls and edits, in their order."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from agent_history_core.extract import entities, paths, shell
from agent_history_core.extract.file_names import file_names
from agent_history_core.index.projections.content import changed_a_file
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.curing.failed_run import FailedRun
from agent_history_core.queries.common.history import History
from agent_history_core.queries.skills import calls, step_keys
from agent_history_core.queries.skills.dialogue import Dialogue
from agent_history_core.queries.skills.runs import Run
from agent_history_core.queries.skills.statements import Statement, statements
from agent_history_core.sources.events import Message, is_written_command

ANY_EDIT = f"{step_keys.EDIT}<the files that the request concerns>"
_MOST_MESSAGES = 1500
_NO_STEPS = shell.word_set("cd pushd popd pwd echo printf true false set clear")  # where they only look
_LISTING = shell.word_set("ls find stat test [ wc du file")  # these name a file, but show nothing of its text
_SCRATCH = re.compile(r"(?:/private)?/(?:tmp|var/folders)\b|\$\{?TMPDIR")
_IN_PLACE = re.compile(r"-[a-zA-Z]{0,3}i|--in-place")
_FILE_ARGUMENT = re.compile(r"[\w./@-]+")
_REFUSAL = re.compile(r"\W{0,9}(?:unknown|invalid|unrecognized|unsupported|no such)\b", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Action:
    """One statement of a command line, one call, or one edit."""

    keys: tuple[str, ...]  # what it may have in common with another run's, the most exact first
    message: Message
    ref: BlockRef
    position: int  # of its message in the block
    project: str  # its name
    dialogue: Dialogue  # what had been said in the run by then
    statement: Statement | None = None
    folder: str = ""  # where a command ran, from the project's folder

    @property
    def step(self) -> shell.Step | None:
        return _main_step(self.statement) if self.statement else None

    @property
    def words(self) -> tuple[str, ...]:
        return self.statement.words if self.statement else ()

    @property
    def looks(self) -> bool:
        """Whether it changes nothing in the project."""
        return self.step.looks if self.step else bool(self.reads) or self.keys[0] == step_keys.TO_DO

    @property
    def reads(self) -> str:
        """The one file that it looks into, if any."""
        return self.keys[-1].removeprefix(step_keys.READ) if self.keys[-1].startswith(step_keys.READ) else ""

    @cached_property
    def worked(self) -> bool | None:
        """None if nothing shows it: a pipe hid the exit code, or another part of its command line failed."""
        if not self.statement:
            return not self.message.failed
        passed = command_runs.passed(self.message)
        if passed is None and _REFUSAL.match(self.message.output):
            passed = False
        if passed is not False:
            return passed
        suspects = FailedRun(self.message, next(iter(entities.errors(self.message)), "")).suspects
        is_suspected = not suspects or any(step in suspects for step in self.statement.steps)
        return False if is_suspected and not self.looks else None

    @property
    def failed(self) -> bool:
        return self.worked is False


def actions_of(history: History, run: Run) -> list[Action]:
    project = history.session(run.turns[0].session).project
    name = project_name(project)
    found: list[Action] = []
    said, has_a_list = Dialogue(run.request), False
    for ref, position, message in _messages(history, run)[-_MOST_MESSAGES:]:
        said = said if ref.agent else said.after(message, has_begun=bool(found))
        if keys := _call_keys(message, project):
            found.append(Action(keys, message, ref, position, name, said))
        elif calls.lists_to_dos(message) and not ref.agent and not has_a_list:
            found.append(Action((step_keys.TO_DO,), message, ref, position, name, said))
            has_a_list = True
        elif is_written_command(message):
            for statement, folder in _statements_in_folders(message, project):
                if keys := _statement_keys(statement, folder, project):
                    found.append(Action(keys, message, ref, position, name, said, statement, folder))
    return found


def project_name(folder: str) -> str:
    return paths.file_name(paths.in_main_checkout(folder))


def _messages(history: History, run: Run) -> list[tuple[BlockRef, int, Message]]:
    found = []
    for turn in run.turns:
        refs = history.refs(turn.blocks)
        placed = [(refs[block], *numbered) for block in turn.blocks for numbered in enumerate(history.messages(block))]
        has_subagents = bool(refs[turn.blocks[-1]].agent)
        found += sorted(placed, key=lambda one: one[2].time) if has_subagents else placed
    return found


def _statements_in_folders(run: Message, project: str) -> Iterator[tuple[Statement, str]]:
    root = paths.in_main_checkout(project)
    folder = paths.portable(run.folder or project)
    for statement in statements(run.text):
        step = statement.steps[0]
        if step.name in ("cd", "pushd") and len(step.words) > 1:
            target = paths.portable(step.words[-1].strip("\"'"))
            is_rooted = paths.is_absolute(target) or target.startswith(("~", "$"))
            folder = target if is_rooted else posixpath.normpath(f"{folder}/{target}")
        is_at_root = paths.comparable(paths.in_main_checkout(folder)) == paths.comparable(root)
        yield statement, "" if is_at_root else paths.relative(folder, project)


def _call_keys(message: Message, project: str) -> tuple[str, ...]:
    if changed_a_file(message):
        key = step_keys.edit_key(message.path, project)
        return key, step_keys.namesake_key(key), step_keys.folder_key(key), ANY_EDIT
    if calls.read_a_file(message):
        path = paths.relative(message.path, project)
        return f"cat {path}", step_keys.READ + path
    return (key,) if (key := calls.call_key(message)) else ()


def _main_step(statement: Statement) -> shell.Step:
    """The one that a pipeline or a loop is there for."""
    working = [step for step in statement.steps if not step.looks]
    distinctive = [step for step in working if step_keys.is_distinctive(step_keys.key_of(step))]
    return distinctive[-1] if distinctive else (working or statement.steps)[0]


def _statement_keys(statement: Statement, folder: str, project: str) -> tuple[str, ...]:
    """None for what is no step, such as a change of folder, or an experiment in a scratch repository."""
    step = _main_step(statement)
    if step.looks and statement.assigns:
        return (step_keys.SETTING + statement.assigns,)
    if step.program == "git" and _SCRATCH.match(folder):
        return ()
    if step.looks and (step.piped or step.name in _NO_STEPS):
        return ()
    exact = step_keys.without_figures(" ".join(step.words))
    if step.looks and " " not in step.name:  # `cat` or `grep` is the same step only on the same files
        return (exact, *_read_key(step, folder, project)) if len(step.words) > 1 else ()
    if len(statement.steps) == 1 and (changed := _file_changed(step)):
        return (step_keys.edit_key(posixpath.normpath(posixpath.join(folder, changed)), ""),)
    key = step_keys.key_of(step)
    if step_keys.is_inline(key):
        return key, *_read_key(step, folder, project)
    purpose = step_keys.check_purpose(key)
    return (key, step_keys.any_check(purpose)) if purpose else (key,)


def _read_key(step: shell.Step, folder: str, project: str) -> tuple[str, ...]:
    """None unless it names just one file."""
    named = file_names(" ".join(step.words[1:]), limit=2)
    if len(named) != 1 or step.program in _LISTING:
        return ()
    return (step_keys.READ + paths.relative(posixpath.normpath(posixpath.join(folder, named[0])), project),)


def _file_changed(step: shell.Step) -> str:
    """The file of an edit that was made with a command."""
    is_in_place = step.name in ("sed", "gsed", "perl") and any(map(_IN_PLACE.match, step.words))
    return step.words[-1] if is_in_place and _FILE_ARGUMENT.fullmatch(step.words[-1]) else ""
