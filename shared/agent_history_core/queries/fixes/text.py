"""Earlier occurrences of an error as text."""

from agent_history_core.extract import paths
from agent_history_core.extract.text import one_line
from agent_history_core.queries.common.style import Style, count
from agent_history_core.queries.fixes.types import Fix, FixResult

_COMMAND_CHARS = 200
_MOST_COMMANDS = 4
_MOST_FILES = 6
_CURED_BY = {
    "edit": "an edit",
    "command": "a command",
    "changed_command": "changing the command",
    "outside_sandbox": "running it outside the sandbox",
    "retry": "trying again",
}


def render(result: FixResult, style: Style) -> str:
    sections = [[*style.heading(number, fix), *facts(fix, style)] for number, fix in enumerate(result.results, 1)]
    if sections and not any(fix.cure for fix in result.results):
        sections.insert(0, style.lines(without_a_cure(result.results), look="yellow"))
    shown = sum(fix.count for fix in result.results)
    footer = f"{shown} of {result.total}. For more, raise the limit." if shown < result.total else ""
    return style.page(result, sections, "No earlier occurrence of this error was found.", footer)


def without_a_cure(fixes: list[Fix]) -> str:
    if any(fix.rerun_passed for fix in fixes):
        return "This error was seen before and went away, but the step that cured it could not be determined."
    if any(fix.outcome == "changed" for fix in fixes):
        return "This error was seen before and gave way to another, so no cure for it is confirmed."
    return "This error was seen before. No rerun of its command was seen to pass, so no cure can be named."


def facts(fix: Fix, style: Style) -> list[str]:
    lines = [
        *style.field("Error", fix.error, look="red"),
        *style.field("Printed by" if fix.harmless else "Failed", one_line(fix.failed_command or "", _COMMAND_CHARS)),
    ]
    if fix.outcome == "cured":
        return lines + _cured(fix, style)
    if fix.outcome == "changed":
        return lines + _changed(fix, style)
    return lines + _unresolved(fix, style)


def _cured(fix: Fix, style: Style) -> list[str]:
    outcome = f"cured by {_CURED_BY[fix.cure_kind or 'command']}"
    if fix.count > 1:
        outcome += f", {fix.count} times in {count(len(fix.sessions), 'session')}"
    tries = style.joined(fix.earlier_tries)
    rerun = "passed" if fix.rerun_passed else "ran without the error"
    if fix.next_error:
        rerun = f"met another error, and {rerun} at the next try"
    if fix.cure_kind in ("edit", "command"):
        rerun += f" ({one_line(fix.commands[-1], _COMMAND_CHARS)})"
    return [
        *style.field("Outcome", outcome, look="green"),
        *style.field("Cure", fix.cure or ""),
        *_diffs(fix, style),
        *style.field("Rerun", rerun),
        *style.field("Next error", fix.next_error or "", look="red"),
        *style.field("Tried first", tries and f"{tries} (the error remained, but this may be needed too)"),
        *style.field("Solution", fix.solution),
    ]


def _changed(fix: Fix, style: Style) -> list[str]:
    steps = [*style.field("Changed by", fix.changed_by), *_diffs(fix, style)] if fix.changed_by else _done(fix, style)
    return [
        *style.field("Outcome", "changed: the rerun failed with another error", look="yellow"),
        *steps,
        *style.field("Next error", fix.next_error or "", look="red"),
    ]


def _unresolved(fix: Fix, style: Style) -> list[str]:
    lines = style.field("Outcome", f"unresolved: {_why_no_cure(fix)}", look="yellow")
    if fix.failed_command is None:
        return [*lines, *style.field("Unconfirmed", _files(fix, style)), *_diffs(fix, style)]
    return lines + _done(fix, style)


def _why_no_cure(fix: Fix) -> str:
    if fix.harmless:
        return "it needed no cure, since the command passed"
    if fix.recurred:
        return "a rerun showed it again, and none was found that shows a cure"
    if fix.rerun_passed:
        return "a rerun passed, but which step cured it could not be determined"
    if fix.rerun:
        return "a rerun's output did not show it, but that does not prove a cure"
    return "no rerun of this command was seen to pass"


def _done(fix: Fix, style: Style) -> list[str]:
    """All that lies between the failure and its rerun, of which nothing is claimed to have helped."""
    commands = fix.commands[:-1]
    if len(commands) > _MOST_COMMANDS:
        commands = [f"… {count(len(commands) - _MOST_COMMANDS, 'earlier command')}", *commands[-_MOST_COMMANDS:]]
    steps = [step for step in (_files(fix, style), *commands) if step]
    return [
        *style.field("Tried" if fix.recurred else "In between", style.joined(steps)),
        *style.field("Rerun", fix.rerun or ""),
    ]


def _files(fix: Fix, style: Style) -> str:
    names = [paths.relative(path, fix.project) for path in fix.edited[:_MOST_FILES]]
    return style.joined([*names, "…"] if len(fix.edited) > len(names) else names, ", ")


def _diffs(fix: Fix, style: Style) -> list[str]:
    lines = []
    for number, diff in enumerate(fix.diffs):
        if number or len(fix.edited) > 1:
            lines += style.lines(paths.relative(diff.path, fix.project), "   │ ", "dim")
        for line in diff.diff.split("\n") if diff.diff else ():
            lines += style.lines(line, "   │ ", "red" if line.startswith("-") else "green")
    if fix.diff_count > len(fix.diffs):
        lines += style.lines(f"… and {count(fix.diff_count - len(fix.diffs), 'more edit')}", "   │ ", "dim")
    return lines
