"""A file as the graph knows it, and the kinds of file that tell little of a subject."""

import re
from typing import NamedTuple

from agent_history_core.extract import paths
from agent_history_core.index.projections import edits
from agent_history_core.index.projections.edits import EditRow
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common import scratch_files
from agent_history_core.queries.common.history import History

_PAPERWORK = re.compile(r"[^/]*\.(?:md|rst|txt|json|toml|ya?ml|xml|lock|mod|sum)|\.[^/]*")
_TEST = re.compile(r"(?:^|/)(?:_*tests?_*/|test_)|(?:[._](?:test|spec)|[a-z]Tests?)\.\w+$")
_CHANGELOG = re.compile(r"(?:CHANGE(?:LOG|S)|HISTORY|NEWS|RELEASE.?NOTES)(?:\.(?:md|rst|txt))?$", re.IGNORECASE)
_ENTRY_POINT = re.compile(r"(?:index|main|app|program|lib|mod|cli|package|__init__|__main__)\.\w+", re.IGNORECASE)


def project_of(history: History, ref: BlockRef) -> str:
    return paths.in_main_checkout(history.session(ref.session).project)


class File(NamedTuple):
    """A file, under the same name in every worktree of its project."""

    project: str
    path: str

    @classmethod
    def of(cls, edit: EditRow) -> "File":
        return cls(paths.in_main_checkout(edit.project), paths.relative(edit.path, edit.project))

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def is_outside(self) -> bool:
        """Of its project."""
        return scratch_files.is_outside(self.path)

    @property
    def is_scratch(self) -> bool:
        return scratch_files.is_scratch(self.path)

    @property
    def full_path(self) -> str:
        return self.path if self.is_outside else f"{self.project}/{self.path}"

    @property
    def is_auxiliary(self) -> bool:
        """A test or a changelog, which changes along with the code that it is about."""
        return bool(_TEST.search(self.path) or _CHANGELOG.match(self.name))

    @property
    def is_touched_by_any_work(self) -> bool:
        """An entry point, or a document or setting in the project's own folder, such as its README."""
        return bool(_PAPERWORK.fullmatch(self.path) or _ENTRY_POINT.fullmatch(self.name))

    @property
    def is_incidental(self) -> bool:
        return self.is_auxiliary or self.is_touched_by_any_work


def changed_files(history: History, blocks: list[BlockRef]) -> set[File]:
    changed = map(File.of, edits.in_blocks(history.snapshot, [block.id for block in blocks]))
    return {file for file in changed if not file.is_scratch}


def is_a_release(changed: set[File]) -> bool:
    """Whether some work changed a changelog and no code. Its notes speak of every subject since the last."""
    return any(_CHANGELOG.match(file.name) for file in changed) and all(file.is_incidental for file in changed)
