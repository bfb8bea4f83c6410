"""Finding the names of files in prose, commands and output."""

import re

_EXTENSIONS = (
    "py pyi js jsx mjs cjs ts tsx go rs java kt swift c h cc cpp hpp cs csproj sln rb php sh ps1 psm1 bat sql html css "
    "scss vue svelte astro md mdx rst txt json jsonc jsonl yaml yml toml ini cfg conf xml lock tf proto gradle ipynb "
    "lua dart ex exs scala zig csv service plist"
)
# A known extension that ends a name: not the `.json` of `response.json()`.
_ENDING = re.compile(rf"\.(?:{_EXTENSIONS.replace(' ', '|')})(?![\w(/-]|\.\w)")
# A path, and then any drive, as they read backwards.
_REVERSED_PATH = re.compile(r"[\w./\\@~+-]{1,240}+(?:(?<=[/\\]):[A-Za-z](?!\w))?")
_BACKSLASHES = re.compile(r"\\+")
_PRODUCTS = re.compile(r"(?:node|next|vue|nuxt|react|three|d3|chart|express|nest|transformers|\.?)\.js", re.IGNORECASE)
# Code reads like a file's name where a usual name of an object is followed by a usual name of a member.
_OBJECTS = frozenset({"res", "resp", "response", "req", "request", "self", "this"})
_MEMBERS = frozenset({".json", ".html", ".xml", ".sql", ".lock", ".service", ".cfg", ".conf", ".proto", ".c", ".h"})


def file_names(text: str, limit: int) -> list[str]:
    """The file paths in a text, found by their endings. They are given with forward slashes."""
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
    found = _REVERSED_PATH.match(backwards)
    path = found[0][::-1] if found else ""
    if "\\" in path:
        are_escapes = path[1:2] != ":" and (path[0] == "\\" or "/" in path)
        path = path.rpartition("\\")[2] if are_escapes else _BACKSLASHES.sub("/", path)
    return path.lstrip("@+-")


def _only_resembles_a_file(stem: str, extension: str) -> bool:
    """True for a name without a folder that is likelier code or a product: `a.c`, `res.json`, `Node.js`."""
    parts = stem.split(".")
    is_a_member = parts[0] in _OBJECTS and extension in _MEMBERS
    is_two_letters = len(extension) == 2 and (len(parts[-1]) == 1 or parts[-1].isdigit())
    return is_a_member or is_two_letters or bool(_PRODUCTS.fullmatch(stem + extension))
