"""Judging a command's run: did it fail, did it pass, and is it the same command as before?"""

import re

from agent_history_core.extract import entities, shell
from agent_history_core.sources.events import Message

# How tools sum up a run: `ok`, `3 passed` or `0 errors`, against `FAIL`, `2 errors` or `exit code 1`.
_SUCCESS = re.compile(r"^ok\b|\bPASS\b|\bpassed\b|\b0 (?:fail|error|issue)|(?i:\bsucce(?:ss|eded))", re.MULTILINE)
_FAILURE = re.compile(
    r"\bFAIL|\b[1-9]\d* (?:fail|error|issue|problem)|(?i:\bfailed\b(?<!0 failed)|\bexit(?: code|=|:) ?[1-9])"
)
_NOISE = frozenset({"-v", "-vv", "-q", "--verbose", "--quiet", "-count=1", "--no-color"})
Identity = frozenset[tuple[str, ...]]


def identity(command: str) -> Identity:
    """What a command line does, apart from how its output is trimmed and how loud it is."""
    steps = shell.steps(command)
    working = [step for step in steps if not step.looks] or steps
    found = {tuple(word for word in step.words if word not in _NOISE) for step in working}
    if "<<" in command:  # a script in a here-document is told from others by its body
        _, _, body = command.partition("\n")
        found.add((body,))
    return frozenset(found)


def folder(command: str) -> tuple[str, ...]:
    """The words of a command line's first `cd`, if it has one."""
    return next((step.words for step in shell.steps(command) if step.name == "cd"), ())


def is_rerun(first: Message, later: Message) -> bool:
    """True if the later command does all that the first did, and not in another folder."""
    first_folder, later_folder = folder(first.text), folder(later.text)
    if first_folder and later_folder and first_folder != later_folder:
        return False
    wanted = identity(first.text)
    return bool(wanted) and wanted <= identity(later.text)


def passed(run: Message) -> bool | None:
    """True only on evidence. After `make | tail` the exit code is tail's, so then the output must say so too."""
    if run.exit_code is None:
        return False if entities.errors(run) else None
    if run.exit_code:
        return False
    if not any(step.masked and not step.looks for step in shell.steps(run.text)):
        return True
    if entities.errors(run) or _FAILURE.search(run.output):
        return False
    return True if _SUCCESS.search(run.output) else None
