"""Earlier occurrences of an error as text."""

from agent_history_core.queries.common.style import Style, clip, more_with_a_higher_limit
from agent_history_core.queries.fixes.types import Fix, FixResult

# The words and the colour for each value of `rerun_passed`.
_VERDICTS = {True: ("passed", "green"), False: ("failed again", "red"), None: ("not seen to pass", "yellow")}


def render(result: FixResult, style: Style) -> str:
    sections = [_fix(number, fix, style) for number, fix in enumerate(result.results, 1)]
    return style.page(
        result,
        sections,
        "No earlier occurrence of this error was found.",
        more_with_a_higher_limit(sections, result.total),
    )


def _fix(number: int, fix: Fix, style: Style) -> list[str]:
    lines = [
        *style.heading(number, fix),
        *style.field("Error", fix.error, look="red"),
        *style.field("Failed", clip(fix.failed_command or "(pasted by the person)", 200)),
        *style.field("Edited", style.joined([_inside(path, fix.project) for path in fix.edited[:6]], ", ")),
    ]
    for diff in fix.diffs[:2]:
        if len(fix.edited) > 1:
            lines += style.lines(_inside(diff.path, fix.project), "   │ ", "dim")
        for line in diff.diff.split("\n"):
            lines += style.lines(line, "   │ ", "red" if line.startswith("-") else "green")
    verdict, look = _VERDICTS[fix.rerun_passed]
    return [
        *lines,
        *style.field("Then ran", style.joined([clip(command, 120) for command in fix.commands])),
        *style.field("Rerun", verdict, look=look),
        *style.field("Solution", fix.solution),
    ]


def _inside(path: str, project: str) -> str:
    return path.removeprefix(project + "/") if project else path
