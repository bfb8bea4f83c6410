"""Judging a command's run: did it fail, did it pass, and is it the same command as before?"""

import re

from agent_history_core.extract import entities, shell
from agent_history_core.extract.here_documents import here_documents
from agent_history_core.sources.events import Message

# How tools sum up a run: `ok`, `3 passed` or `0 errors`, against `FAIL`, `2 errors` or `exit code 1`.
_SUCCESS = re.compile(
    r"^ok\b|\bPASS\b|\bpassed\b|\b0 (?:[Ff]ail|[Ee]rr|issue)|(?i:\bsucce(?:ss|eded)|\bexit(?: code|=|:) ?0)",
    re.MULTILINE,
)
_FAILED_TALLY = re.compile(
    r"\b[1-9]\d{0,6} (?:fail|[Ee]rr(?:or|o|eur)|Fehler|issue|problem)|(?i:\bexit(?:ed with code| code|=|:) ?[1-9])"
)
# Each of those needs one of these in lower case, which are much quicker to look for.
_SUCCESS_CUES = ("\nok", "pass", "0 fail", "0 err", "0 issue", "succe", "exit")
_TALLY_CUES = (" fail", " err", " fehler", " issue", " problem", "exit")
_FAILURE = re.compile(r"\bFAIL|(?i:\bfailed\b(?<!0 failed))")
_NO_TEST_FAILED = re.compile(r"\b0 fail")
_NOISE = frozenset({"-v", "-vv", "-q", "--verbose", "--quiet", "-count=1", "--no-color"})
# The exit codes of a command that was stopped, by a time limit or a signal. They say nothing of its work.
_STOPPED = frozenset({-1, 124, 130, 137, 143})
_BROKEN_OFF = re.compile(
    r"\W{0,9}(?:\w{1,20} )?(?:was (?:automatically )?)?(?:aborted|interrupted|cancell?ed)\b", re.IGNORECASE
)
SETTINGS = shell.word_set("export source unset")  # these change the environment of the steps after them
WRITERS = shell.word_set("cat echo printf tee")  # where these do more than look, they write a file
_INTERPRETER = re.compile(r"(?:.*[/\\])?(?:python[\d.]*|node|bash|sh|ruby|perl)(?:\.exe)?")
Identity = frozenset[tuple[str, ...]]


def plain_words(step: shell.Step) -> tuple[str, ...]:
    """A step's words, apart from how loud it is."""
    return tuple(word for word in step.words if word not in _NOISE)


def typed_words(step: shell.Step) -> tuple[str, ...]:
    """The same, as they were typed: `npm.cmd` may work where `npm` does not."""
    return tuple(word for word in step.typed if word not in _NOISE)


def script(command: str) -> str:
    """The lines below a command that opens a here-document, or the text of its here-strings."""
    if not (documents := here_documents(command)):
        return ""
    if "<<" in documents[0].opening:
        return command.partition("<<")[2].partition("\n")[2]
    return "\n".join(document.body for document in documents)


def identity(command: str) -> Identity:
    """What a command line does, apart from how its output is trimmed and how loud it is."""
    steps = shell.steps(command)
    working = [step for step in steps if not step.looks] or steps
    found = set(map(plain_words, working))
    if body := script(command):
        found.add((body,))
    return frozenset(found)


def runs_a_script(step: shell.Step, run: Message) -> bool:
    """Whether a step's work is a program that the command line spells out."""
    if not any(map(_INTERPRETER.fullmatch, step.words[:4])):
        return False
    reads_it_below = (len(step.words) == 1 or "-" in step.words) and bool(script(run.text))
    return reads_it_below or not {"-c", "-e"}.isdisjoint(step.words[:5])


def sets_up(step: shell.Step) -> bool:
    """Whether it changes the shell's folder or its environment."""
    return step.name == "cd" or step.name in SETTINGS


def only_sets_up(command: str) -> bool:
    """Whether a command line does nothing but change the shell's folder or its environment."""
    steps = shell.steps(command)
    return bool(steps) and all(map(sets_up, steps))


def was_stopped(run: Message) -> bool:
    return run.exit_code in _STOPPED or (run.exit_code is None and bool(_BROKEN_OFF.match(run.output)))


def is_in_the_background(run: Message) -> bool:
    """Whether the shell only started it, so that its exit code says nothing."""
    return run.text.rstrip().endswith("&")


def found_nothing(run: Message) -> bool:
    """Whether it is a search whose exit code only says that there is no match."""
    return run.exit_code == 1 and not run.output.strip() and shell.only_looks(run.text)


def shows_trouble(run: Message) -> bool:
    """Whether its output reports a failure. Tests that all pass may log errors on the way."""
    if _holds_any(run.output, _TALLY_CUES) and _FAILED_TALLY.search(run.output):
        return True
    working = [step for step in shell.steps(run.text) if not step.looks]
    if len(working) == 1 and _NO_TEST_FAILED.search(run.output):
        return False
    return bool(entities.errors(run) or (working and _holds_any(run.output, ("fail",)) and _FAILURE.search(run.output)))


def shows_success(run: Message) -> bool:
    return _holds_any(run.output, _SUCCESS_CUES) and bool(_SUCCESS.search(run.output))


def _holds_any(output: str, cues: tuple[str, ...]) -> bool:
    return any(map(f"\n{output.casefold()}".__contains__, cues))


def passed(run: Message) -> bool | None:
    """True only on evidence. After `make | tail` the exit code is tail's, so then the output must say so too."""
    if run.exit_code is None:
        return False if run.failed or shows_trouble(run) else None
    if run.exit_code:
        return None if found_nothing(run) else False
    if not any(step.masked and not step.looks for step in shell.steps(run.text)):
        return True
    if shows_trouble(run):
        return False
    return True if shows_success(run) else None
