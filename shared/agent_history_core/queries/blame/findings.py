"""What each kind of target leads to, before it is described."""

from typing import NamedTuple

from agent_history_core.index.projections.commits import CommitRow, PullRequestRow
from agent_history_core.index.projections.edits import EditRow
from agent_history_core.queries.blame.types import Role
from agent_history_core.queries.common.editing.edit_texts import EditText
from agent_history_core.queries.common.editing.undoing import Placed, Run


class Finding(NamedTuple):
    """A turn's part in the target: an edit, or else the command that committed or acted on a pull request."""

    role: Role
    edit: EditText | None = None
    focus: tuple[int, ...] = ()  # the indexes of the edit's lines that matter; empty if all do
    commit: CommitRow | None = None  # if None, the commit that followed the edit is looked for
    is_in_commit: bool = True  # False if the transcript does not show whether `commit` holds the edit
    run: Run | None = None  # the first of `commands`, unless the turn also committed
    commands: tuple[str, ...] = ()  # those that change files, before a commit that has no edits
    pull_request: PullRequestRow | None = None
    lines: tuple[int, ...] = ()
    other_paths: tuple[str, ...] = ()
    lasting: tuple[int, ...] = ()  # the indexes of the lines that the commit holds
    other_edits: int = 0  # how many more of the turn it stands for
    first_edit: EditRow | None = None  # of several that the finding stands for
    is_whole_commit: bool = False  # no other turn has an edit in its commit

    @property
    def row(self) -> Placed:
        """Where in the history it stands."""
        row = self.edit.row if self.edit else self.run or self.pull_request or self.commit
        assert row
        return row
