"""blame: from lines, a symbol, a commit or a pull request to the turns behind it."""

import os
import re
from collections import Counter

from agent_history_core.caller import Caller
from agent_history_core.errors import UsageError
from agent_history_core.extract import git, paths
from agent_history_core.queries.blame.findings import Finding
from agent_history_core.queries.blame.of_commits import of_commit, of_pull_request
from agent_history_core.queries.blame.of_lines import of_lines
from agent_history_core.queries.blame.of_symbols import of_symbol, one_for_each_turn
from agent_history_core.queries.blame.origins import described
from agent_history_core.queries.blame.types import Blame, BlameResult
from agent_history_core.queries.common.editing.disk_lines import line_range
from agent_history_core.queries.common.editing.edit_texts import with_texts
from agent_history_core.queries.common.editing.file_edits import FileEdits
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.query_text import checked

_SHOWN = 5
_TARGET_CHARS = 4096
_LATEST_EDITS = 200
_PULL_REQUEST = re.compile(r"(?:(?:pr|mr|pull|pull request|merge request)[ -]?[#!]?|[#!])([0-9]{1,9})", re.IGNORECASE)
_REPOSITORY_AND_NUMBER = re.compile(r"([\w.-]{1,100}/[\w.-]{1,100})#([0-9]{1,9})")
_COMMIT = re.compile(r"(?:commit |https?://\S{1,300}/commits?/)?([0-9a-f]{4,64})/?", re.IGNORECASE)
_PATH_AND_SYMBOL = re.compile(r"(.{1,1000}\.\w{1,10})(?:::?|#)((?!\d)[\w$.]{1,200}(?:\(\))?)")


def blame(history: History, request: Blame, caller: Caller) -> BlameResult:
    target = checked("target", request.target).strip("`")
    if not target or len(target) > _TARGET_CHARS or "\n" in target:
        raise UsageError("the target must be one PATH:LINE, symbol, commit or pull request")
    files = FileEdits(history, request.project, caller)
    findings = _findings(files, target)
    results = [described(history, finding) for finding in _shown(findings)]
    return BlameResult(results=results, total=len(findings), notes=files.notes)


def _shown(findings: list[Finding]) -> list[Finding]:
    """The first few. The turns that committed, or acted on a pull request, are never the ones left out."""
    by_need = sorted(range(len(findings)), key=lambda number: findings[number].role in ("changed", "ran"))
    return [findings[number] for number in sorted(by_need[:_SHOWN])]


def _findings(files: FileEdits, target: str) -> list[Finding]:
    """A target's form tells its kind. Digits may be a hash or a number, and `decade` a hash or a name."""
    if (commit := _COMMIT.fullmatch(target)) and (found := of_commit(files, commit[1].lower())):
        return found
    if pull_request := _pull_request(target):
        found = of_pull_request(files, *pull_request)
        if not found:
            files.notes.append(f"No session opened, merged or closed the pull request #{pull_request[0]}.")
        return found
    if commit and not target.isalpha():
        files.notes.append(f"No session is seen to make the commit {commit[1]}. A search for it finds any mention.")
        return []
    if "://" in target:
        raise UsageError("the address is not that of a pull request or a commit")
    if lines := line_range(target):
        return of_lines(files, lines)
    if named := _PATH_AND_SYMBOL.fullmatch(target):
        return of_symbol(files, named[2], paths.portable(named[1]))
    return _of_file_or_symbol(files, target)


def _pull_request(target: str) -> tuple[int, str] | None:
    """Its number, and its address if the target gives one."""
    if page := git.PULL_URL.match(target):
        return int(page[1]), page[0]
    if named := _REPOSITORY_AND_NUMBER.fullmatch(target):
        return int(named[2]), f"https://github.com/{named[1]}/pull/{named[2]}"
    numbered = _PULL_REQUEST.fullmatch(target if len(target) > 6 or not target.isdigit() else f"#{target}")
    return (int(numbered[1]), "") if numbered else None


def _of_file_or_symbol(files: FileEdits, target: str) -> list[Finding]:
    """For a file without a line, the turns that changed it, the latest first."""
    path = paths.portable(target)
    rows = files.of_file(path)
    if not rows and "/" in path and os.path.isdir(os.path.join(files.caller.cwd, path)):
        raise UsageError(f"{path} is a folder: file_history, or the command `file`, lists its changes")
    if not rows and paths.file_names(path, 1) == [path]:
        files.notes.append(f"No session changed the file {path}.")
        return []
    if not rows:
        return of_symbol(files, target)
    edits = with_texts(files.history, rows[-_LATEST_EDITS:])
    counts = Counter(edit.turn for edit in edits)
    return one_for_each_turn([Finding("changed", edit, other_edits=counts[edit.turn] - 1) for edit in reversed(edits)])
