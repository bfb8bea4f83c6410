"""The turns behind a target as text."""

from agent_history_core.extract import paths
from agent_history_core.queries.blame.types import BlamedCommit, BlameResult, Origin
from agent_history_core.queries.blame.wording import line_numbers
from agent_history_core.queries.common.request_text import request_fields
from agent_history_core.queries.common.style import Style

_LOOKS = {"+": "green", "-": "red"}
_LISTED = 5
_SOURCES = {
    "before": "from the agent's words before the edit",
    "after": "from the agent's words after the edit",
    "closing": "from the turn's closing words",
    "proposal": "from the agent's proposal",
    "pull request": "from the pull request's description",
    "commit": "from the commit's message",
}
_ACTS = ("committed", "opened", "merged", "closed")  # the other roles apply to a file


def render(result: BlameResult, style: Style) -> str:
    sections = [_origin(number, origin, style) for number, origin in enumerate(result.results, 1)]
    footer = f"{len(sections)} of {result.total} turns." if result.total > len(sections) else ""
    return style.page(result, sections, footer=footer)


def _origin(number: int, origin: Origin, style: Style) -> list[str]:
    indent = "" if style.agent else "   │ "
    diff = origin.diff.split("\n") if origin.diff else []
    return [
        *style.heading(number, origin),
        *style.field(origin.role.capitalize(), _what(origin)),
        *style.field("Ran", _first_few(origin.commands, "; ")),
        *request_fields(style, origin.request, origin.go_ahead, origin.proposed),
        *style.field("Reason", _reason(origin)),
        *style.field("Undone", f"turn {origin.undone_in} replaced or took back this edit" if origin.undone_in else ""),
        *_commit_field(origin, style),
        *style.field("Diff of", _files(origin) if origin.role in _ACTS and origin.path else ""),
        *(shown for line in diff for shown in style.lines(line, indent, _LOOKS.get(line[:1], "dim"))),
    ]


def _reason(origin: Origin) -> str:
    if origin.reason_from:
        return f"{origin.reason} ({_SOURCES[origin.reason_from]})"
    return "none found beyond the request" if origin.path else ""


def _commit_field(origin: Origin, style: Style) -> list[str]:
    if origin.commit and not origin.commit.certain:
        return style.field("Commit", f"not shown to hold this edit, but the next one is {_commit(origin.commit)}")
    return style.field("Commit", _commit(origin.commit) if origin.commit and origin.role != "committed" else "")


def _what(origin: Origin) -> str:
    """What the turn's role applies to."""
    if origin.role == "ran":  # its commands have a field of their own
        return ""
    if origin.role in _ACTS:
        return origin.pull_request or (_commit(origin.commit) if origin.commit else "")
    return f"{line_numbers(origin.lines)}, in {_files(origin)}" if origin.lines else _files(origin)


def _files(origin: Origin) -> str:
    path, *others = (paths.relative(path, origin.project) for path in [origin.path, *origin.other_paths])
    return f"{path} (also changed: {_first_few(others, ', ')})" if others else path


def _first_few(names: list[str], between: str) -> str:
    more = [f"{len(names) - _LISTED} more"] if len(names) > _LISTED else []
    return between.join(names[:_LISTED] + more)


def _commit(commit: BlamedCommit) -> str:
    where = f"{commit.branch}, turn {commit.turn}" if commit.branch else f"turn {commit.turn}"
    return f"{commit.hash[:12]} {commit.subject} ({where})".strip()
