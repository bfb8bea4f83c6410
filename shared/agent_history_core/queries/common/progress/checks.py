"""The runs of tests, linters and builds: how each ended, which was the last, and which are still failing."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from agent_history_core.extract import check_verdicts, entities
from agent_history_core.extract.check_steps import CheckStep, check_steps
from agent_history_core.extract.git import commits_made, may_have_committed
from agent_history_core.extract.git.calls import calls_of
from agent_history_core.sources.events import Kind, Message

_FAILED_TEST = re.compile(r"(?:--- FAIL:|FAILED|FAIL {1,3}\S{1,200} >) \S")
_COUNTED = re.compile(r"\b\d{1,6} [A-Za-z]|: {1,9}\d")
_NAME = re.compile(r"\w{3,}")
_WHOLE_SUITE_SCRIPTS = ("test.sh", "tests.sh", "run_tests.sh", "run-tests.sh")
_PROSE = (".md", ".rst", ".adoc")
_MOST_FAILING = 20


class Check(NamedTuple):
    """A command that ran at least one test, linter or build."""

    run: Message
    steps: list[CheckStep]
    passed: bool | None  # None if the transcript does not show how it ended
    edited_since: bool = False  # files changed after it, so its result may no longer hold
    rerun_unclear: bool = False  # it ran again, but the transcript does not show how that ended

    @property
    def command(self) -> str:
        """The checks alone, without what was done around them or with their output."""
        return " && ".join(dict.fromkeys(" ".join(check.step.words) for check in self.steps))

    @property
    def reason(self) -> str:
        return failure_reason(self.run)


def as_check(message: Message) -> Check | None:
    """The message as a check, if it is one and was not refused."""
    if message.kind is not Kind.COMMAND or (message.failed and message.exit_code is None and not message.output):
        return None
    steps = check_steps(message.text)
    return Check(message, steps, check_verdicts.verdict(message, steps)) if steps else None


def failure_reason(run: Message) -> str:
    """The line that best says why a run failed. Tests that pass print errors too, so a verdict comes before those."""
    verdicts = check_verdicts.failure_lines(run)
    tests = [line for line in verdicts if _FAILED_TEST.match(line)]
    counts = [line.strip("= ") for line in verdicts if line not in tests and _COUNTED.search(line)]
    if len(tests) > 1 and not counts:
        counts = [f"at least {len(tests)} failed"]
    verdict = ", ".join([*counts[-2:], *tests[:1]])
    return next(filter(None, [verdict, *entities.errors(run), *verdicts]), "")


def last_check(messages: Iterable[Message]) -> Check | None:
    """The last run of tests among the messages, which are in their order. Without any, the last linter or build."""
    last: Check | None = None
    for message in messages:
        if check := as_check(message):
            if last is None or _runs_tests(check) or not _runs_tests(last):
                last = check
        elif last and _is_change(message):
            last = _edited(last, message)
    return last


def still_failing(messages: Iterable[Message]) -> list[Check]:
    """The checks that failed, and that no later run took the place of. The latest is last."""
    failing: list[Check] = []
    for message in messages:
        if check := as_check(message):
            failing = _after(check, failing[-_MOST_FAILING:])
        elif failing and _hook_passed_tests(message):
            failing = [earlier for earlier in failing if not _runs_tests(earlier)]
        elif failing and (commits_made(message) or may_have_committed(message)):
            # The work was taken to be sound, so a mere doubt is dropped.
            failing = [earlier for earlier in failing if not earlier.rerun_unclear]
        elif _is_change(message):
            failing = [_edited(earlier, message) for earlier in failing]
    return failing


def _after(check: Check, failing: list[Check]) -> list[Check]:
    """Silence after a linter or a build, as from `| grep error`, is success. After tests it says nothing."""
    kept = []
    for earlier in failing:
        if not _replaces(check, earlier):
            kept.append(earlier)
        elif check.passed is None and _runs_tests(earlier):
            kept.append(earlier._replace(rerun_unclear=True))
    return [*kept, check] if check.passed is False else kept


def _edited(check: Check, edit: Message) -> Check:
    """An edit of prose can mend only what a linter found."""
    is_lint = any(step.purpose == "lint" for step in check.steps)
    return check._replace(edited_since=True) if is_lint or not edit.path.endswith(_PROSE) else check


def _is_change(message: Message) -> bool:
    return message.kind is Kind.EDIT and not message.failed


def _hook_passed_tests(run: Message) -> bool:
    """A commit or a push went through, and printed the summary of tests. A hook whose tests fail stops it."""
    went_through = any(call.succeeded and call.subcommand in ("commit", "push") for call in calls_of(run, "git"))
    return went_through and check_verdicts.reports_success(run)


def _runs_tests(check: Check) -> bool:
    return any(step.purpose in ("test", "check") for step in check.steps)


def _replaces(later: Check, failed: Check) -> bool:
    """Whether the later run has the last word on what failed. Of several checks, any may be the one that did."""
    return any(_covers(new, old, failed) for new in later.steps for old in failed.steps)


def _covers(new: CheckStep, old: CheckStep, failed: Check) -> bool:
    """A retry often changes its tool or its arguments. It counts unless it is narrowed to something else."""
    if old.tool.endswith(".sh") and new.tool != old.tool and old.tool not in _WHOLE_SUITE_SCRIPTS:
        return False  # a script for one scenario is no part of the usual suite
    builds_too = new.purpose == "test" and old.purpose == "build"
    if new.purpose != old.purpose and "check" not in (new.purpose, old.purpose) and not builds_too:
        return False
    if not new.targets or builds_too or new.targets & old.targets:
        return True
    about = " ".join([*old.targets, *entities.errors(failed.run), *check_verdicts.failure_lines(failed.run)])
    return any(_names_part_of(target, about) for target in new.targets)


def _names_part_of(target: str, text: str) -> bool:
    """Whether a file, package or pattern of test names occurs in the text."""
    path = target.partition("::")[0].removesuffix("/...").removeprefix("./").rstrip("/")
    if "/" in path or "." in path:
        return path.rpartition("/")[2] in text
    return any(name in text for name in _NAME.findall(path))
