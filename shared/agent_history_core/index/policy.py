"""What must stay out of the index: excluded projects and forgotten sessions."""

from fnmatch import fnmatchcase

import msgspec
from msgspec import Struct

from agent_history_core.errors import StorageError
from agent_history_core.extract import paths
from agent_history_core.index.blocks import blanked, mask_of, split_hashes
from agent_history_core.locations import forgotten_path
from agent_history_core.sources.events import Facts, Message, digest
from agent_history_core.system.files import write_private

VERSION = 1


class Forgotten(Struct, frozen=True):
    """One entry of the forgotten list. Besides the id it holds hashes, and no text."""

    source: str
    session_id: str
    traces: dict[int, bytes] = {}  # for each turn's key, the hashes of the messages that this session wrote
    anchors: tuple[int, ...] = ()  # records that a title in another file may name


class _List(Struct):
    version: int
    sessions: tuple[Forgotten, ...] = ()


def load_forgotten(index: str) -> tuple[Forgotten, ...]:
    path = forgotten_path(index)
    try:
        with open(path, "rb") as file:
            stored = msgspec.json.decode(file.read(), type=_List)
    except (FileNotFoundError, NotADirectoryError):
        return ()
    except (OSError, msgspec.DecodeError) as error:
        raise StorageError(f"cannot read {path} ({error}); restore it, or delete it to remember everything") from error
    if stored.version > VERSION:
        raise StorageError(f"{path} was written by a later release; upgrade agent-history-mcp")
    return stored.sessions


def save_forgotten(index: str, sessions: list[Forgotten]) -> None:
    write_private(forgotten_path(index), msgspec.json.encode(_List(VERSION, tuple(sessions))))


class Omissions(Struct, frozen=True):
    """The part of the policy that a reader needs."""

    exclude: tuple[str, ...] = ()
    sessions: frozenset[tuple[str, str]] = frozenset()

    def covers(self, source: str, facts: Facts) -> bool:
        if (source, facts.session) in self.sessions:
            return True
        return bool(facts.cwd) and any(_excludes(pattern, facts.cwd) for pattern in self.exclude)


def _excludes(pattern: str, cwd: str) -> bool:
    """A pattern is a folder or a folder's name, with wildcards. Subfolders and worktrees count."""
    pattern = paths.portable(pattern).casefold()
    anchored = pattern.startswith("/") or pattern[1:2] == ":"
    glob = f"{pattern.rstrip('/')}/*" if anchored else f"*/{pattern}/*"
    for place in (paths.portable(cwd).casefold(), paths.in_main_checkout(cwd).casefold()):
        if paths.is_within(place, pattern) or fnmatchcase(place + "/", glob):
            return True
    project = paths.home_worktree_project(paths.portable(cwd)).casefold()
    return bool(project) and project == pattern.rpartition("/")[2]


class Policy:
    """The settings' `exclude` and the forgotten list as one whole. Its key changes when either does."""

    def __init__(self, exclude: tuple[str, ...], forgotten: tuple[Forgotten, ...]) -> None:
        self.omissions = Omissions(exclude, frozenset((entry.source, entry.session_id) for entry in forgotten))
        self.key = digest(repr((exclude, sorted(self.omissions.sessions)))) if exclude or forgotten else 0
        self.anchors = {anchor for entry in forgotten for anchor in entry.anchors}
        self.traces: dict[int, set[bytes]] = {}
        for entry in forgotten:
            for turn_key, message_hashes in entry.traces.items():
                self.traces.setdefault(turn_key, set()).update(split_hashes(message_hashes))

    def blank(self, turn_key: int, message_hashes: bytes, messages: list[Message]) -> list[Message]:
        """The messages, with a blank in the place of each that a forgotten session wrote."""
        return blanked(messages, mask_of(message_hashes, self.traces.get(turn_key, ())))
