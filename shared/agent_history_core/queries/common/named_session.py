"""The session that a caller names: by its id, as `last` or as `current`."""

import os
from typing import NamedTuple

from agent_history_core.caller import Caller
from agent_history_core.errors import HistoryError
from agent_history_core.extract import paths
from agent_history_core.index.selection import Selection
from agent_history_core.index.store.snapshot import SessionRow, Snapshot
from agent_history_core.queries.common import asking_turn, projects
from agent_history_core.queries.common.history import History
from agent_history_core.system.guarded_folders import real_path

LAST = "last"
CURRENT = "current"


class _Surroundings(NamedTuple):
    """The recorded folders around the caller's, the nearest first."""

    own: list[str]  # that very folder: each worktree may have a session under way
    below: list[str]  # it, its subfolders and its worktrees
    above: list[str]  # the nearest that it lies in, with the worktrees of that


def resolve(history: History, given: str, caller: Caller, project: str = "") -> tuple[SessionRow, str]:
    """The session, and the subagent run if the id is of one. `project` says where to look for the two words."""
    word = given.strip().lower()
    if word == LAST:
        return _last(history, caller, project.strip()), ""
    if word == CURRENT:
        return _current(history, caller, project.strip()), ""
    return history.find(given)


def _last(history: History, caller: Caller, project: str) -> SessionRow:
    """The latest session but the one that is asking: of the project, or else of the caller's, or else of all."""
    snapshot = history.snapshot
    near = _surroundings(snapshot, caller)
    asking = _asking(history, caller, near.below or near.above, LAST)
    for folders in [_folders_of(snapshot, project, caller)] if project else [near.below, near.above, None]:
        latest, _ = snapshot.latest_sessions(Selection(folders), limit=2, offset=0)
        if others := [session for session in latest if session != asking]:
            return others[0]
    where = f"of the project {project[:200]!r} " if project else ""
    if latest:
        raise HistoryError(f"the only session {where}is the one that is asking; name it as {CURRENT!r}")
    raise HistoryError(f"no session {where}is indexed, so there is no last one")


def _current(history: History, caller: Caller, project: str) -> SessionRow:
    """The session that is asking. If nothing shows which that is, the latest one where the caller stands."""
    snapshot = history.snapshot
    near = _surroundings(snapshot, caller)
    if asking := _asking(history, caller, near.below or near.above, CURRENT):
        return asking
    if caller.thread_id:
        raise HistoryError(f"the current session, {caller.thread_id[:80]!r}, is not in the index")
    candidates = [_folders_of(snapshot, project, caller)] if project else list(near)
    for folders in candidates:
        latest, _ = snapshot.latest_sessions(Selection(folders), limit=1, offset=0)
        if latest:
            return latest[0]
    raise HistoryError(
        f"cannot tell which session is current: none is asking, and none ran in {(project or caller.cwd)[:200]!r};"
        f" give an id, or {LAST!r}"
    )


def _asking(history: History, caller: Caller, nearby: list[str], word: str) -> SessionRow | None:
    """Several agents may be calling at once. One in another project is believed only if its call holds the word."""
    if (named := asking_turn.named_session(history.snapshot, caller)) is not None:
        return history.session(named)
    if caller.thread_id or caller.tool_use_id:  # the calls that are open are those of others
        return None
    ranked = []
    for key, arguments in asking_turn.calling_sessions(history.snapshot):
        session = history.session(key)
        is_near, holds_word = session.project in nearby, word in arguments.lower()
        if is_near or holds_word or not nearby:
            ranked.append((holds_word, is_near, session.updated, session.sid, session))
    return max(ranked)[-1] if ranked else None


def _folders_of(snapshot: Snapshot, project: str, caller: Caller) -> list[str]:
    folders = projects.matching(snapshot, project, caller)
    if not folders:
        raise HistoryError(f"no indexed session belongs to the project {project[:200]!r}")
    return folders


def _surroundings(snapshot: Snapshot, caller: Caller) -> _Surroundings:
    homes = projects.homes(snapshot)
    spellings = projects.resolve(caller.cwd, caller) | {home for folder, home in homes.items() if folder == caller.cwd}
    literal = {paths.portable(caller.cwd), paths.portable(real_path(caller.cwd))}
    above = [home for home in set(homes.values()) - spellings if any(_is_in_project(path, home) for path in spellings)]
    nearest_above = max(sorted(above), key=len, default=None)
    return _Surroundings(
        own=[folder for folder in homes if paths.is_among(paths.portable(folder), literal)],
        below=[folder for folder, home in homes.items() if any(_is_in_project(home, path) for path in spellings)],
        above=[folder for folder, home in homes.items() if home == nearest_above],
    )


def _is_in_project(path: str, folder: str) -> bool:
    """A session may have run in the person's home, or above it. That makes no project of all that lies below."""
    holds_everything = not folder or paths.is_within(paths.portable(os.path.expanduser("~")), folder)
    return paths.is_among(path, [folder]) or (not holds_everything and paths.is_within(path, folder))
