"""Paths as transcripts record them, from any system. Nothing here touches the disk."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from agent_history_core.extract.file_names import file_names as file_names
from agent_history_core.sources import SPECS

# The folders in which each agent keeps its git worktrees: inside the project, or in its own home.
_IN_PROJECT = [f"/{spec.worktrees_in_project}" for spec in SPECS.values() if spec.worktrees_in_project]
_IN_HOME = [f"/{spec.worktrees_in_home}/" for spec in SPECS.values() if spec.worktrees_in_home]
_HOMES = [folder.removesuffix("/").rpartition("/")[0] + "/" for folder in _IN_HOME]
_WORKTREE_FOLDERS = "|".join(map(re.escape, [*_IN_PROJECT, "/.worktrees"]))
# What a worktree adds to its project's path: `/.worktrees/NAME`, or `-worktrees/NAME` for a folder beside the project.
_WORKTREE = re.compile(rf"(?:{_WORKTREE_FOLDERS}|[.-]worktrees)/[^/]+")
_HOME_VARIABLE = re.compile(r"(?:\$(?:env:)?(?:HOME|USERPROFILE)\b|\$\{HOME\}|%(?:HOME|USERPROFILE)%)", re.IGNORECASE)
_VERBATIM = ("//?/", "//./")
_IGNORES_CASE = re.compile(r"[a-z]:|//(?!wsl)|/(?:users|volumes|mnt/[a-z])(?:/|$)", re.IGNORECASE)


def portable(path: str) -> str:
    """Forward slashes, composed accents, no trailing slash, and no prefix for a long Windows path."""
    path = unicodedata.normalize("NFC", path).replace("\\", "/")
    if path.startswith(_VERBATIM):
        path = "/" + path[7:] if path[4:8].upper() == "UNC/" else path[4:]
    if path[1:2] == ":":
        path = path[0].upper() + path[1:]
    return path.rstrip("/") or path


def with_users_home(path: str, home: str) -> str:
    """The path with a leading `$HOME` filled in, as any shell spells it. A service would lack other variables."""
    variable = _HOME_VARIABLE.match(path)
    return home + path[variable.end() :] if variable else path


def is_absolute(path: str) -> bool:
    return path.startswith("/") or path[1:2] == ":"


def comparable(path: str) -> str:
    """A portable path in lower case if it is one of Windows or macOS, where case makes no difference."""
    return path.lower() if _IGNORES_CASE.match(path) else path


def file_name(path: str) -> str:
    """The last part of a path, with either kind of slash."""
    return path.replace("\\", "/").rpartition("/")[2]


def is_within(path: str, folder: str) -> bool:
    path, folder = comparable(path), comparable(folder)
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def is_among(path: str, others: Iterable[str]) -> bool:
    return comparable(path) in map(comparable, others)


def ends_with(path: str, last_parts: str) -> bool:
    if _IGNORES_CASE.match(path):
        path, last_parts = path.lower(), last_parts.lower()
    return f"/{path}".endswith(f"/{last_parts}")


def in_main_checkout(path: str) -> str:
    """The same place outside the worktree, for the layouts that a path alone gives away."""
    path = portable(path)
    if "worktree" not in path or any(home in path for home in _HOMES):
        return path
    return _WORKTREE.sub("", path, count=1)


def home_worktree_project(path: str) -> str:
    """The project's name, if the path lies in a worktree that an agent keeps in its own home."""
    for folder in _IN_HOME:
        if folder in path:
            _worktree_id, _, below = path.rpartition(folder)[2].partition("/")
            return below.partition("/")[0]
    return ""


@lru_cache(maxsize=512)
def relative(path: str, cwd: str) -> str:
    """The path from the project's folder if it lies there, so that it is the same in every checkout."""
    path, folder = in_main_checkout(path), in_main_checkout(cwd)
    if folder and comparable(path).startswith(comparable(folder) + "/"):
        return path[len(folder) + 1 :]
    return path.removeprefix("./")
