"""How the work was last checked."""

import re
from typing import Any

from agent_history_core.extract import shell
from agent_history_core.extract.git import commits_made
from agent_history_core.extract.git.calls import calls_of
from agent_history_core.extract.text import gist, one_line
from agent_history_core.queries.common.progress import checks
from agent_history_core.queries.handoff.timeline import Timeline
from agent_history_core.queries.handoff.types import Check
from agent_history_core.sources.events import Kind, Message

_LINE_CHARS = 200
_ENDING_CHARS = 120
_COMMENT_CHARS = 500  # what is longer reports on the whole work
_SOON = 4  # messages
_LISTED_FAILING = 3
_TEST_COUNT = re.compile(r"(?<![\w.#-])(\d{1,6}) (?:tests? )?(?:pass(?:ed|ing)?|(fail(?:ed|ing|ures?)?))\b")
_TALLY = re.compile(r"^.{0,80}\w: +\d{1,6}, .{1,30}: +\d{1,6},.*", re.MULTILINE)  # in any language
_PLACED_FAULT = re.compile(r"\S{1,200}\.\w{1,5}[:(]\d{1,6}[:,]\d{1,4}\)?:? \S.*")  # `tide.go:12:5: unused`
_STOPPED_BY_A_HOOK = re.compile(r"(?:hook|script) failed|FAILED: git")  # a wrapper or a pipe may hide the exit code
_HOOKS_OFF = re.compile(r"\b(?:HUSKY|LEFTHOOK)=0|\bSKIP=|hooksPath")
_OWN_SUBJECT = re.compile(r"^\[[^\]\n]{1,200} [0-9a-f]{7,64}\] .*", re.MULTILINE)


def check_fields(timeline: Timeline) -> dict[str, Any]:
    """The fields of a `HandoffResult` that tell of tests, linters and builds."""
    messages = [message for message, _ in timeline.deeds]
    last = checks.last_check(messages)
    hooked = _last_hook(timeline, _after(messages, last.run) if last else messages)
    run = hooked[0] if hooked else last.run if last else None
    if not run:
        return {"last_check": None, "later_check": None, "whole_suite": None, "failing": []}
    later = checks.last_check(_after(messages, run))  # a linter or a build
    whole = _whole_suite(messages) if last and not hooked and _is_narrowed(last) else None
    shown = [run, *(check.run for check in (later, whole) if check)]
    undecided = _after(messages, run) if hooked and hooked[1].passed else messages
    failing = [check for check in checks.still_failing(undecided) if check.run not in shown]
    return {
        "last_check": hooked[1] if hooked else last and _described(timeline, last),
        "later_check": _described(timeline, later) if later else None,
        "whole_suite": _described(timeline, whole) if whole else None,
        "failing": [_described(timeline, check) for check in failing[-_LISTED_FAILING:]],
    }


def _is_narrowed(check: checks.Check) -> bool:
    tests = [step for step in check.steps if step.purpose in ("test", "check")]
    return bool(tests) and all(step.targets for step in tests)


def _whole_suite(messages: list[Message]) -> checks.Check | None:
    """A few tests that pass do not show that the rest do."""
    for run in reversed(messages):
        check = checks.as_check(run)
        if check and any(step.purpose in ("test", "check") and not step.targets for step in check.steps):
            return check._replace(edited_since=_has_edits(_after(messages, run)))
    return None


def _has_edits(messages: list[Message]) -> bool:
    return any(message.kind is Kind.EDIT and not message.failed for message in messages)


def _after(messages: list[Message], run: Message) -> list[Message]:
    return messages[next(number for number, message in enumerate(messages) if message is run) + 1 :]


def _last_hook(timeline: Timeline, messages: list[Message]) -> tuple[Message, Check] | None:
    """The last commit or push whose hooks ran tests. They are known by their counts, which a retry may not print."""
    run = next((run for run in reversed(messages) if _hooked_call(run) and _counts(run)), None)
    if not run:
        return None
    counts = _counts(run)
    passed, output = not _has_failures(counts), _listed(counts)
    went_through = not run.failed and not _STOPPED_BY_A_HOOK.search(run.output)
    if passed and not went_through:
        output += ", but git was stopped by something else"
    if not (passed and went_through) and (retry := next(filter(_passed_its_hooks, _after(messages, run)), None)):
        run, passed, went_through, output = retry, True, True, "the commit went through when it was tried again"
    return run, Check(
        **timeline.place(timeline.entry_of(run).ref),
        command=f"the tests in a hook of git {_hooked_call(run)}",
        passed=passed,
        output=output,
        edited_since=_has_edits(_after(messages, run)),
        committed_since=any(map(commits_made, _after(messages, run))),
        comment="" if passed and went_through else _comment(timeline, run),
    )


def _hooked_call(run: Message) -> str:
    return next((call.subcommand for call in calls_of(run, "git") if call.subcommand in ("commit", "push")), "")


def _passed_its_hooks(run: Message) -> bool:
    skips_them = any(call.has_flag("n", "--no-verify") for call in calls_of(run, "git") if call.subcommand == "commit")
    return bool(commits_made(run)) and not skips_them and not _HOOKS_OFF.search(run.text)


def _counts(run: Message) -> list[re.Match[str]]:
    """The last figures of tests that passed and failed."""
    return list(_TEST_COUNT.finditer(_OWN_SUBJECT.sub("", run.output)))[-2:]


def _has_failures(counts: list[re.Match[str]]) -> bool:
    return any(count[2] and int(count[1]) for count in counts)


def _listed(counts: list[re.Match[str]]) -> str:
    return ", ".join(count[0] for count in counts)


def _described(timeline: Timeline, check: checks.Check) -> Check:
    return Check(
        **timeline.place(timeline.entry_of(check.run).ref),
        command=_as_it_was_run(check),
        passed=check.passed,
        output="" if check.passed else one_line(_telling_output(check), _LINE_CHARS),
        edited_since=check.edited_since,
        committed_since=any(map(commits_made, _after([message for message, _ in timeline.deeds], check.run))),
        comment=_comment(timeline, check.run) if check.passed is False else "",
    )


def _as_it_was_run(check: checks.Check) -> str:
    """With the settings and wrappers that it may have needed, if there is room for them."""
    whole = " && ".join(dict.fromkeys(" ".join([*one.step.prefix, *one.step.words]) for one in check.steps))
    return one_line(whole if len(whole) <= _LINE_CHARS else check.command, _LINE_CHARS)


def _telling_output(check: checks.Check) -> str:
    """Why it failed. Without a verdict, how its output ends, so that the reader can judge."""
    if check.passed is False:
        fault = _PLACED_FAULT.search(check.run.output) if check.reason.endswith(":") else None
        reason = f"{check.reason} {fault[0]}" if fault else check.reason
        counts = _counts(check.run)
        tests_passed = len(check.steps) > 1 and counts and not _has_failures(counts)
        return f"{_listed(counts)}, but also: {reason}" if tests_passed else reason
    if counts := _counts(check.run):
        return _listed(counts)
    if tallies := _TALLY.findall(check.run.output):
        return " ".join(tallies[-1].split())
    if sum(not step.looks for step in shell.steps(check.run.text)) > len(check.steps):
        return ""  # the end is another command's
    words = " ".join(check.run.output[-4 * _ENDING_CHARS :].split())
    return words if len(words) <= _ENDING_CHARS else "…" + words[-_ENDING_CHARS:]


def _comment(timeline: Timeline, run: Message) -> str:
    """What the agent said next, which often names the cause."""
    for exchange in reversed(timeline.exchanges):
        messages = [message for message, _ in exchange.entries]
        if any(message is run for message in messages):
            said = (message.text for message in _after(messages, run)[:_SOON] if message.kind is Kind.ANSWER)
            comment = next(said, "")
            return gist(comment, _LINE_CHARS) if len(comment) <= _COMMENT_CHARS else ""
    return ""
