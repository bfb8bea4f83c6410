"""The chores in a command that ran: where each ran, what to type to run it again, and how it ended."""

import posixpath
import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from agent_history_core.extract import check_verdicts, entities, paths, shell
from agent_history_core.extract.check_steps import CheckStep
from agent_history_core.extract.chore_steps import Chore, as_chore
from agent_history_core.sources.events import Message


class Ending(IntEnum):
    """What the transcript shows of a chore's end. The values are stored."""

    PASSED = 0
    FAILED = 1
    MISSING = 2  # there is no such program or task


class ChoreRun(NamedTuple):
    """A chore whose end is known."""

    chore: Chore
    command: str  # with what the command line set up for it
    folder: str  # from the session's folder if it lies there, and otherwise in full
    ending: Ending


class _Setting(NamedTuple):
    """A step, and what the steps before it did to the shell."""

    step: shell.Step
    folder: str | None  # None if it cannot be told
    preparations: tuple[str, ...]


_LONGEST_COMMAND = 200
_PREPARING = shell.word_set("export source")
_TRIMMING = shell.word_set("cd head tail tee cat export source")  # these hide no line of a short output
_HOME = re.compile(r"/root|(?:[A-Z]:)?/(?:Users|home)/[^/]+")
_CD_IN_SUBSHELL = re.compile(r"\( ?cd ")
# What means nothing outside its own command line: a variable of the shell, a substitution or a secret.
_NOT_REPEATABLE = re.compile(r"\$(?!\{?(?:PWD|HOME|PATH|TMPDIR)\b|\(pwd\)|env:)|`|\n|REDACTED")
_TEMPORARY = re.compile(r"/tmp\b|/var/folders/|/Temp/|TMPDIR")
_CACHE_VARIABLE = re.compile(r"\w*(?:CACHE|TMP|TARGET_DIR)\w*=\S*", re.IGNORECASE)
_ECHOED_TASK = re.compile(r"(?:\[[\w:-]+\] )?[$>] |Finished in |\(\w+ completed with no output\)")
_NO_SUCH_THING = re.compile(
    r"command not found|: not found|is not recognized as|missing script|script not found|no rule to make target"
    r"|no task \S+ found|(?:task|command) \S+ (?:not found|does not exist)|(?:not contain|unknown) recipe"
    r"|no such (?:sub)?command|no module named|failed to spawn",
    re.IGNORECASE,
)
_SERVING = re.compile(
    r"\blistening (?:on|at)\b|\bready (?:in|on)\b|\b(?:running|started|serving|server) (?:on|at) \S*(?:http|port|:\d)"
    r"|\blocal: +http|startup complete",
    re.IGNORECASE,
)
_NAME = re.compile(r"[\w.-]+(?::[\w.-]+)*")
_OUTPUT_READ = 2000  # a missing program is reported at once


def chore_runs(run: Message, cwd: str) -> Iterator[ChoreRun]:
    """In their order. `cwd` is the session's folder."""
    steps = shell.steps(run.text)
    chores = {step: chore for step in steps if (chore := as_chore(step))}
    for step, folder, preparations in _settings(run, cwd) if chores else ():
        if step not in chores or folder is None:
            continue
        command = " && ".join([*preparations, " ".join(chores[step].words)])
        if _is_repeatable(command) and (ending := _ending(run, step, chores[step])) is not None:
            yield ChoreRun(chores[step], command, _from_session(folder, cwd), ending)


def _settings(run: Message, cwd: str) -> Iterator[_Setting]:
    folder: str | None = paths.portable(run.folder or cwd)
    preparations: tuple[str, ...] = ()
    for step in shell.steps(run.text):
        yield _Setting(step, folder, preparations)
        if step.name in ("cd", "pushd", "popd"):
            folder = _after_cd(step, folder, cwd)
        elif step.name in _PREPARING:
            preparations += (" ".join(step.in_full),)
        elif not step.looks and _CD_IN_SUBSHELL.search(run.text):  # it may have ended here
            folder = None


def _after_cd(step: shell.Step, folder: str | None, cwd: str) -> str | None:
    target = paths.portable(step.target.strip("\"'"))
    if home := _HOME.match(paths.portable(cwd)):
        target = home[0] + target[1:] if target.startswith("~/") else paths.with_users_home(target, home[0])
    if len(step.words) < 2 or step.words[1] == "-" or any(mark in target for mark in "$`~*%"):
        return None
    if paths.is_absolute(target):
        return posixpath.normpath(target)
    return None if folder is None else posixpath.normpath(posixpath.join(folder, target))


def _from_session(folder: str, cwd: str) -> str:
    folder, start = paths.in_main_checkout(folder), paths.in_main_checkout(cwd)
    return folder[len(start) :].lstrip("/") if start and paths.is_within(folder, start) else folder


def _is_repeatable(command: str) -> bool:
    """A cache may lie in a temporary folder. Anything else there is gone by now."""
    if len(command) > _LONGEST_COMMAND or _NOT_REPEATABLE.search(command):
        return False
    return not _TEMPORARY.search(_CACHE_VARIABLE.sub("", command))


def _ending(run: Message, step: shell.Step, chore: Chore) -> Ending | None:
    if run.exit_code == 0 and not step.masked:
        return Ending.PASSED
    complaints = [line for line in run.output[:_OUTPUT_READ].splitlines() if _NO_SUCH_THING.search(line)]
    if complaints:
        names = {name for line in complaints for name in _NAME.findall(_NO_SUCH_THING.sub(" ", line))}
        return Ending.MISSING if names & {chore.tool, step.program} else None
    if chore.purpose == "run":
        return Ending.PASSED if _SERVING.search(run.output) and not entities.errors(run) else None
    if chore.purpose != "test" and _passed_in_silence(run):
        return Ending.PASSED
    passed = check_verdicts.verdict(run, [CheckStep(step, "check", chore.tool, frozenset())])
    if passed and not _is_success_its_own(run):
        return None
    return None if passed is None else Ending.PASSED if passed else Ending.FAILED


def _passed_in_silence(run: Message) -> bool:
    """Compilers and linters print nothing if all is well, and `| tail` would have let a complaint through."""
    hides_nothing = all(step.name in _TRIMMING or not step.looks for step in shell.steps(run.text))
    is_silent = all(_ECHOED_TASK.match(line) for line in run.output.splitlines() if line.strip())
    return run.exit_code == 0 and hides_nothing and is_silent and "/dev/null" not in run.text and not _writes(run)


def _writes(run: Message) -> bool:
    return any(step.redirections for step in shell.steps(run.text))


def _is_success_its_own(run: Message) -> bool:
    """Among several commands, one may report success while another prints an error or ends the line."""
    working = [step for step in shell.steps(run.text) if not step.looks]
    return len(working) == 1 or (run.exit_code == 0 and not entities.errors(run))
