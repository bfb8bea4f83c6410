"""The chores in a command that ran: where each ran, what to type to run it again, and how it ended."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_history_core.extract import check_verdicts, entities, paths, shell
from agent_history_core.extract.check_steps import CheckStep
from agent_history_core.extract.chore_settings import settings
from agent_history_core.extract.chore_steps import Chore, as_chore
from agent_history_core.extract.chore_types import Ending
from agent_history_core.sources.events import Message


class ChoreRun(NamedTuple):
    """A chore whose end is known."""

    chore: Chore
    command: str  # with what the command line set up for it
    folder: str  # from the session's folder if it lies there, and otherwise in full
    ending: Ending


_LONGEST_COMMAND = 200
_SHELLS = shell.word_set("sh bash zsh")
_TRIMMING = shell.word_set("cd echo head tail tee cat export source")  # these hide no line of a short output
# What means nothing outside its own command line: a variable of the shell, a substitution or a secret.
_NOT_REPEATABLE = re.compile(r"\$(?!\{?(?:PWD|HOME|PATH|TMPDIR)\b|\(pwd\)|env:)|`|\n|REDACTED")
_LOADS_A_TOOL = re.compile(r'eval "\$\([\w ./=-]{1,80}\)"')
_TEMPORARY = re.compile(r"/tmp\b|/var/folders/|/Temp/|TMPDIR")
_CACHE_VARIABLE = re.compile(r"\w*(?:CACHE|TMP|TARGET_DIR)\w*=\S*", re.IGNORECASE)
_ECHOED_TASK = re.compile(r"(?:\[[\w:-]+\] )?[$>] |Finished in |\(\w+ completed with no output\)")
_NO_PROGRAM = re.compile(r"command not found|: not found|is not recognized as", re.IGNORECASE)
_NO_TASK = re.compile(
    r"missing script|script not found|no rule to make target|no task \S{1,80} found|(?:not contain|unknown) recipe"
    r"|(?:task|command) \S{1,80} (?:not found|does not exist)|no such (?:sub)?command|no module named|failed to spawn",
    re.IGNORECASE,
)
# Each wording of those two holds one of these.
_OF_ANY_COMPLAINT = ("not ", "no rule", "no task", "no such", "no module", "missing script", "unknown rec", "to spawn")
_SERVING = re.compile(
    r"\blistening (?:on|at)\b|\bready (?:in|on)\b|\b(?:running|started|serving|server) (?:on|at) \S*(?:http|port|:\d)"
    r"|\blocal: +http|startup complete",
    re.IGNORECASE,
)
_BUILT = re.compile(r"\bbuilt in \d\S{0,9}\s{0,9}$", re.MULTILINE)
_NAME = re.compile(r"[\w.-]+(?::[\w.-]+)*")
_OUTPUT_READ = 2000  # a missing program is reported at once


def chore_runs(run: Message, cwd: str) -> Iterator[ChoreRun]:
    """In their order. `cwd` is the session's folder."""
    steps = shell.steps(run.text)
    chores = {step: chore for step in steps if not step.looks and (chore := as_chore(step))}
    for step, folder, preparations in settings(run, cwd) if chores else ():
        if step not in chores or folder is None:
            continue
        command = " && ".join([*preparations, " ".join(chores[step].words)])
        ending = _ending(run, step, chores[step])
        if ending is not None and _is_repeatable(command):
            yield ChoreRun(chores[step], command, _from_session(folder, cwd), ending)


def _from_session(folder: str, cwd: str) -> str:
    folder, start = paths.in_main_checkout(folder), paths.in_main_checkout(cwd)
    return folder[len(start) :].lstrip("/") if start and paths.is_within(folder, start) else folder


def _is_repeatable(command: str) -> bool:
    """A cache may lie in a temporary folder. Anything else there is gone by now."""
    if len(command) > _LONGEST_COMMAND or _NOT_REPEATABLE.search(_LOADS_A_TOOL.sub("", command)):
        return False
    return not _TEMPORARY.search(_CACHE_VARIABLE.sub("", command))


def _ending(run: Message, step: shell.Step, chore: Chore) -> Ending | None:
    if run.exit_code == 0 and not step.masked:
        return Ending.PASSED
    programs, tasks = _reported(_NO_PROGRAM, run), _reported(_NO_TASK, run)
    if chore.words[0] in programs:
        return Ending.NO_PROGRAM
    if step.program in programs or chore.tool in programs | tasks:
        return Ending.NO_TASK
    if programs:
        return None
    if chore.purpose == "run":
        return _ending_of_start(run, step)
    if chore.purpose != "test" and _passed_in_silence(run):
        return Ending.PASSED
    passed = check_verdicts.verdict(run, [CheckStep(step, "check", chore.tool, frozenset())])
    if passed is None and chore.purpose == "build" and run.exit_code == 0 and _BUILT.search(run.output):
        passed = True
    if passed is None or (passed and not _is_success_its_own(run)):
        return None
    if passed:
        return Ending.PASSED
    return Ending.FAILED if check_verdicts.failure_lines(run) else Ending.BROKEN


def _ending_of_start(run: Message, step: shell.Step) -> Ending | None:
    """A server is stopped from outside, so its exit code says little."""
    is_serving, has_errors = bool(_SERVING.search(run.output)), bool(entities.errors(run))
    if is_serving:
        return None if has_errors else Ending.PASSED
    is_alone = all(other.looks or other == step for other in shell.steps(run.text))
    return Ending.BROKEN if has_errors and is_alone else None


def _reported(complaint: re.Pattern[str], run: Message) -> set[str]:
    """The names in the lines that make a complaint, but for that of the shell which makes it."""
    start = run.output[:_OUTPUT_READ]
    if not any(map(start.casefold().__contains__, _OF_ANY_COMPLAINT)):
        return set()
    lines = [line for line in start.splitlines() if complaint.search(line)]
    return {name for line in lines for name in _NAME.findall(complaint.sub(" ", line))} - _SHELLS


def _passed_in_silence(run: Message) -> bool:
    """Compilers and linters print nothing if all is well, and `| tail` would have let a complaint through."""
    steps = shell.steps(run.text)
    hides_nothing = all((step.name in _TRIMMING or not step.looks) and not step.redirections for step in steps)
    if run.exit_code != 0 or not hides_nothing or "/dev/null" in run.text or "||" in run.text:
        return False
    echoed = {" ".join(step.words[1:]).strip("\"'") for step in steps if step.name == "echo"}
    return all(not line.strip() or line in echoed or _ECHOED_TASK.match(line) for line in run.output.splitlines())


def _is_success_its_own(run: Message) -> bool:
    """Among several commands, one may report success while another prints an error or ends the line."""
    working = [step for step in shell.steps(run.text) if not step.looks]
    return len(working) == 1 or (run.exit_code == 0 and not entities.errors(run))
