"""Paths as transcripts record them, from any system. Nothing here touches the disk."""

import re
import unicodedata

from agent_history_core.sources import SPECS

# The folders in which each agent keeps its git worktrees: inside the project, or in its own home.
_IN_PROJECT = [f"/{spec.worktrees_in_project}" for spec in SPECS.values() if spec.worktrees_in_project]
_IN_HOME = [f"/{spec.worktrees_in_home}/" for spec in SPECS.values() if spec.worktrees_in_home]
_HOMES = [folder.removesuffix("/").rpartition("/")[0] + "/" for folder in _IN_HOME]
_WORKTREE = re.compile(rf"(?:{'|'.join(map(re.escape, [*_IN_PROJECT, '/.worktrees']))}|[.-]worktrees)/[^/]+")
_EXTENSIONS = (
    "py pyi js jsx mjs cjs ts tsx go rs java kt swift c h cc cpp hpp cs csproj sln rb php sh ps1 sql html css scss vue "
    "svelte astro md mdx rst txt json jsonc jsonl yaml yml toml ini cfg conf xml lock tf proto gradle ipynb lua dart "
    "ex exs scala zig csv service plist"
)
_ENDING = re.compile(rf"\.(?:{_EXTENSIONS.replace(' ', '|')})(?![\w(/-]|\.\w)")
_BEFORE = re.compile(r"[\w./@~+-]{1,240}")
_PRODUCTS = re.compile(r"(?:node|next|vue|nuxt|react|three|d3|chart|express|nest|transformers|\.?)\.js", re.IGNORECASE)


def portable(path: str) -> str:
    """Forward slashes, composed accents, no trailing slash."""
    path = unicodedata.normalize("NFC", path).replace("\\", "/")
    if path[1:2] == ":":
        path = path[0].upper() + path[1:]
    return path.rstrip("/") or path


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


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


def relative(path: str, cwd: str) -> str:
    """The path from the project's folder if it lies there, so that it is the same in every checkout."""
    path, folder = in_main_checkout(path), in_main_checkout(cwd)
    return path[len(folder) + 1 :] if folder and path.startswith(folder + "/") else path.removeprefix("./")


def file_names(text: str, limit: int) -> list[str]:
    """The file paths in a text, found by their endings."""
    found: dict[str, None] = {}
    for ending in _ENDING.finditer(text):
        start = ending.start()
        before = _BEFORE.match(text[max(0, start - 240) : start][::-1])
        path = before[0][::-1].lstrip("@+-") + ending[0] if before else ""
        bare = "/" not in path and (len(ending[0]) == 2 or _PRODUCTS.fullmatch(path) or path.startswith(("res", "req")))
        if len(path) > len(ending[0]) and not (bare or path.startswith("//") or text[start - 1] in "./"):
            found[path] = None
            if len(found) >= limit:
                break
    return list(found)
