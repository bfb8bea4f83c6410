"""Paths as transcripts record them, from any system. Nothing here touches the disk."""

import re
import unicodedata

from agent_history_core.sources import SPECS

# The folders in which each agent keeps its git worktrees: inside the project, or in its own home.
_IN_PROJECT = [f"/{spec.worktrees_in_project}" for spec in SPECS.values() if spec.worktrees_in_project]
_IN_HOME = [f"/{spec.worktrees_in_home}/" for spec in SPECS.values() if spec.worktrees_in_home]
_HOMES = [folder.removesuffix("/").rpartition("/")[0] + "/" for folder in _IN_HOME]
_WORKTREE_FOLDERS = "|".join(map(re.escape, [*_IN_PROJECT, "/.worktrees"]))
# What a worktree adds to its project's path: `/.worktrees/NAME`, or `-worktrees/NAME` for a folder beside the project.
_WORKTREE = re.compile(rf"(?:{_WORKTREE_FOLDERS}|[.-]worktrees)/[^/]+")
_EXTENSIONS = (
    "py pyi js jsx mjs cjs ts tsx go rs java kt swift c h cc cpp hpp cs csproj sln rb php sh ps1 sql html css scss vue "
    "svelte astro md mdx rst txt json jsonc jsonl yaml yml toml ini cfg conf xml lock tf proto gradle ipynb lua dart "
    "ex exs scala zig csv service plist"
)
# A known extension that ends a name: not the `.json` of `response.json()`.
_ENDING = re.compile(rf"\.(?:{_EXTENSIONS.replace(' ', '|')})(?![\w(/-]|\.\w)")
_PATH_CHARACTERS = re.compile(r"[\w./@~+-]{1,240}")
_PRODUCTS = re.compile(r"(?:node|next|vue|nuxt|react|three|d3|chart|express|nest|transformers|\.?)\.js", re.IGNORECASE)


def portable(path: str) -> str:
    """Forward slashes, composed accents, no trailing slash."""
    path = unicodedata.normalize("NFC", path).replace("\\", "/")
    if path[1:2] == ":":
        path = path[0].upper() + path[1:]
    return path.rstrip("/") or path


def file_name(path: str) -> str:
    """The last part of a path, with either kind of slash."""
    return path.replace("\\", "/").rpartition("/")[2]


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
    if folder and path.startswith(folder + "/"):
        return path.removeprefix(folder + "/")
    return path.removeprefix("./")


def file_names(text: str, limit: int) -> list[str]:
    """The file paths in a text, found by their endings."""
    found: dict[str, None] = {}
    for ending in _ENDING.finditer(text):
        stem, extension = _path_before(text, ending.start()), ending[0]
        if not stem or stem.startswith("//") or stem.endswith((".", "/")):  # a URL, or an extension alone
            continue
        if "/" in stem or not _only_resembles_a_file(stem, extension):
            found[stem + extension] = None
            if len(found) >= limit:
                break
    return list(found)


def _path_before(text: str, end: int) -> str:
    """The part of a path that ends at `end`. A pattern only reads forwards, so it is given the text reversed."""
    backwards = text[max(0, end - 240) : end][::-1]
    found = _PATH_CHARACTERS.match(backwards)
    return found[0][::-1].lstrip("@+-") if found else ""


def _only_resembles_a_file(stem: str, extension: str) -> bool:
    """True for a name without a folder that is likelier code or a product: `a.c`, `res.json`, `Node.js`."""
    one_letter = len(extension) == 2
    return one_letter or bool(_PRODUCTS.fullmatch(stem + extension)) or stem.startswith(("res", "req"))
