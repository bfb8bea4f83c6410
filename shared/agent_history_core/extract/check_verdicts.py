"""How a run of tests, a linter or a build ended, as far as its exit code and its output show."""

import re

from agent_history_core.extract import entities, shell
from agent_history_core.extract.check_steps import CheckStep
from agent_history_core.sources.events import Message

# The exit codes of a command that was stopped, by a time limit or a signal. They say nothing of the work.
_STOPPED = frozenset({-1, 124, 130, 137, 143})
# How `dotnet test` sums up in every language, before the number of failures: `Passed!  - Failed:     0, Passed: 12`.
_DOTNET_FAILED = r"!\s{1,3}[-\u2013] [^:,\n]{1,20}: {1,9}"
# How checkers sum up a run that failed: `FAIL`, `2 failed`, `Failed: 2`, `Found 3 errors` or `BUILD FAILED`.
_FAILURE = re.compile(
    r"^\W{0,9}FAIL(?:ED|URES?)?\b"
    r"|(?<![Tt]ask |[Ss]tep |empt )"  # `Attempt 2 failed` counts nothing
    r"(?<![\w.:/#-])[1-9]\d{0,5} (?:fail(?:ed|ing|ures?)?|[Ee]rrors?|Error\(s\)|issues?:)(?![\w-])"
    r"|\b(?:Failed|Failures|Errors): {1,9}[1-9]|\b(?:BUILD|Build|result:) FAIL|^(?:#|ℹ) fail [1-9]|ERROR task failed"
    rf"|{_DOTNET_FAILED}[1-9]\d{{0,5}}, ",
    re.MULTILINE,
)
_OF_ANY_FAILURE = ("FAIL", "ail", "rror", "issue", "!")  # each of those holds one, which is far quicker to find
_SUCCESS = re.compile(
    r"^(?:ok|OK|PASS)\b|\b\d{1,6} pass(?:ed|ing)?\b|\b0 (?:[Ff]ail|[Ee]rror|issue)|\bPassed!|\bresult: ok"
    rf"|^ {{0,9}}Finished .{{1,60}} target|{_DOTNET_FAILED}0, "
    r"|^Checked \d{1,6} files? in \S{1,12} No fixes applied\.\s{0,9}\Z"  # Biome would go on to count its findings
    r"|(?i:\bbuild succe|\bchecks passed|\bcompiled successfully|\bno issues found)",
    re.MULTILINE,
)
_LOOP = re.compile(r"[;\n] {0,9}do\b")


def reports_success(run: Message) -> bool:
    return bool(_SUCCESS.search(run.output))


def failure_lines(run: Message) -> list[str]:
    return [line.strip() for line in run.output.splitlines() if _sums_up_a_failure(line)]


def _sums_up_a_failure(text: str) -> bool:
    return any(map(text.__contains__, _OF_ANY_FAILURE)) and bool(_FAILURE.search(text))


def verdict(run: Message, checks: list[CheckStep]) -> bool | None:
    """The exit code decides only where it is the checks' own. After `| tail` or `&& git push`, the output does."""
    if run.exit_code in _STOPPED:
        return None
    if not any(check.step.masked for check in checks):
        if run.exit_code == 0:
            return True
        working = [step for step in shell.steps(run.text) if not step.looks]
        if run.exit_code and len(working) == len(checks):
            return False
    if _sums_up_a_failure(run.output):
        may_have_passed_too = _LOOP.search(run.text) and _SUCCESS.search(run.output)
        return None if may_have_passed_too else False
    if _SUCCESS.search(run.output):
        return True if run.exit_code is not None else None
    return False if entities.errors(run) else None
