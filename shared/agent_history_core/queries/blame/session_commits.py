"""Which of a session's edits went into which of its commits."""

import re
from functools import cache
from typing import NamedTuple

from agent_history_core.extract import git, paths
from agent_history_core.index.projections import commits as commits_table
from agent_history_core.index.projections import edits as edits_table
from agent_history_core.index.projections.commits import CommitRow, PullRequestRow
from agent_history_core.index.projections.edits import EditRow
from agent_history_core.index.selection import Selection
from agent_history_core.queries.common.history import History
from agent_history_core.sources.events import Message

_COMMITS_AHEAD = 8  # how many later commits may leave an edited file out before it counts as never committed
_BLOCKS_AHEAD = 30
_OWN_WORK = ("commit", "amend")
# Where agents keep notes and scratch files: a temporary folder, or a hidden one.
_ASIDE = re.compile(r"/(?:tmp|Temp|var/folders|\.\w{1,40})/")


class _Contents(NamedTuple):
    """What the commands show of one commit."""

    staged: git.Staged
    folder: str  # empty unless the command names an absolute one


class SessionCommits:
    """Owns one session's commits, with its subagents', in the order in which they were made."""

    def __init__(self, history: History, session: int) -> None:
        self._history = history
        self._project = paths.portable(history.session(session).project)
        self._blocks = history.snapshot.selected_block_ids(Selection(session=session))
        self._contents: dict[CommitRow, _Contents] = {}
        self._statuses = cache(self._find_statuses)
        self.commits = commits_table.in_blocks(history.snapshot, self._blocks)

    def following(self, edit: EditRow) -> CommitRow | None:
        """The first later commit that did not leave the file out, unless the edit was committed or undone before."""
        later = [row for row in self.commits if row.commit.how in _OWN_WORK and _is_before(edit, row)]
        row = next((row for row in later[:_COMMITS_AHEAD] if self._takes(row, edit)), None)
        return None if row and self._was_clean(edit, row) else row

    def _was_clean(self, edit: EditRow, row: CommitRow) -> bool:
        """Whether a `git status` between an edit and a commit of the same repository does not list the file."""
        repository = self._repository(self._contents_of(row).folder)
        if edit.ref.file != row.ref.file or not paths.is_within(edit.path, repository):
            return False
        between = self._history.snapshot.blocks_after(edit.ref, min(row.ref.seq - edit.ref.seq, _BLOCKS_AHEAD))
        return any(
            (edit.ref.seq, edit.position) < (ref.seq, position) < (row.ref.seq, row.position)
            and self._repository(_absolute(git.calls_of(status, "git")[0].folder)) == repository
            and not git.is_listed(edit.path, status.output)
            for ref in [edit.ref, *between]
            for position, status in self._statuses(ref.id)
        )

    def _find_statuses(self, block: int) -> list[tuple[int, Message]]:
        return [(position, run) for position, run in enumerate(self._history.messages(block)) if git.lists_changes(run)]

    def edits_in(self, wanted: list[CommitRow]) -> dict[EditRow, CommitRow]:
        """The edits that went into some commits. An amended commit's edits are the amending one's too."""
        standing_for = {row: row for row in wanted}
        for earlier, later in reversed(list(zip(self.commits, self.commits[1:], strict=False))):
            if later.commit.how == "amend" and later in standing_for:
                standing_for[earlier] = standing_for[later]
        edits = edits_table.in_blocks(self._history.snapshot, self._blocks)
        following = ((edit, self.following(edit)) for edit in edits if wanted and _is_before(edit, wanted[-1]))
        return {edit: standing_for[row] for edit, row in following if row in standing_for}

    def of_pull_request(self, opening: PullRequestRow) -> list[CommitRow]:
        """The commits on its branch: that which the command names, or else that of the last commit in its folder."""
        calls = git.calls_of(self._message(opening), "gh", "glab")
        named = next(filter(None, (call.value("H", "--head").rpartition(":")[2] for call in calls)), "")
        folder = _absolute(calls[-1].folder) if calls else ""
        earlier = [row for row in self.commits if _is_before(row, opening)]
        here = [row for row in earlier if self._repository(self._contents_of(row).folder) == self._repository(folder)]
        on_branch = [row for row in here or earlier if not named or row.commit.branch in (named, "")]
        if not on_branch:
            return []
        branch = named or next((row.commit.branch for row in reversed(on_branch) if row.commit.branch), "")
        acts = commits_table.pull_requests_in_blocks(self._history.snapshot, self._blocks)
        openings = [act for act in acts if act.pull_request.action == "opened" and act != opening]
        previous = [other for other in openings if _is_before(other, on_branch[-1])][-1:]
        own = [row for row in on_branch if not any(_is_before(row, other) for other in previous)]
        return [row for row in own if row.commit.branch in (branch, "")] + self._follow_ups(opening, branch, acts)

    def _follow_ups(self, opening: PullRequestRow, branch: str, acts: list[PullRequestRow]) -> list[CommitRow]:
        """The commits on its branch after a pull request was opened, until anything more is done to one."""
        later_acts = acts[acts.index(opening) + 1 :]
        later = [row for row in self.commits if not _is_before(row, opening) and branch and row.commit.branch == branch]
        return [row for row in later if all(_is_before(row, act) for act in later_acts)]

    def _repository(self, folder: str) -> str:
        return folder if folder and not paths.is_within(folder, self._project) else self._project

    def _takes(self, row: CommitRow, edit: EditRow) -> bool:
        staged, folder = self._contents_of(row)
        is_inside = paths.is_within(edit.path, self._repository(folder))
        if folder and not is_inside:
            return False
        if staged.names(edit.path):
            return True
        is_aside = bool(_ASIDE.search(edit.path)) and "worktree" not in edit.path
        return not staged.is_selective and (is_inside or not is_aside)

    def _message(self, row: CommitRow | PullRequestRow) -> Message:
        return self._history.messages(row.ref.id)[row.position]

    def _contents_of(self, row: CommitRow) -> _Contents:
        if row not in self._contents:
            run = self._message(row)
            earlier = self.commits[: self.commits.index(row)]
            number = sum((other.ref, other.position) == (row.ref, row.position) for other in earlier)
            folders = [call.folder for call in git.calls_of(run, "git") if call.subcommand == "commit"]
            staged = git.staged_for(self._since_last_commit(row, earlier), run, number)
            self._contents[row] = _Contents(staged, _absolute("".join(folders[number : number + 1])))
        return self._contents[row]

    def _since_last_commit(self, row: CommitRow, earlier: list[CommitRow]) -> list[Message]:
        """The messages before a commit, in its block and the one before."""
        turns = (row.ref.turn - 1, row.ref.turn)
        blocks = [ref for turn in turns for ref in self._history.turn(row.ref.file, turn) if ref.seq <= row.ref.seq]
        own = [(other.ref.seq, other.position) for other in earlier if other.ref.file == row.ref.file]
        start = own[-1] if own else (-1, -1)
        return [
            message
            for ref in blocks[-2:]
            for position, message in enumerate(self._history.messages(ref.id))
            if start < (ref.seq, position) < (row.ref.seq, row.position)
        ]


def _absolute(folder: str) -> str:
    folder = paths.portable(folder)
    return folder if (folder.startswith("/") or folder[1:2] == ":") and "$" not in folder else ""


def _is_before(one: EditRow | CommitRow | PullRequestRow, other: CommitRow | PullRequestRow) -> bool:
    """Within a transcript its order decides. One command line may commit and then open a pull request."""
    if one.ref.file == other.ref.file:
        return (one.ref.seq, one.position) <= (other.ref.seq, other.position)
    return one.time <= other.time
