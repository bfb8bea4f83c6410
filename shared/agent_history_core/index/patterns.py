"""The patterns of `exclude`: a folder or a folder's name, with wildcards. Case is ignored, and subfolders count."""

import os
import re
from fnmatch import fnmatchcase
from functools import lru_cache

from agent_history_core.extract import paths
from agent_history_core.extract.text import scrub
from agent_history_core.index import checkouts
from agent_history_core.system.guarded_folders import is_in_reach

_ALL_BELOW = re.compile(r"(?<=[^/*])(?:/\*\*?)+$")  # which the folder itself stands for
_ANYWHERE = re.compile(r"^(?:\.?/)?(?:\*\*/)+|^\./")  # which a name means by itself


def covers(pattern: str, folder: str, home: str) -> bool:
    """Whether a pattern takes in a recorded folder, whose place in the main checkout is `home`."""
    places = {place.casefold() for path in (folder, home) for place in checkouts.spellings(path)}
    name = checkouts.worktree_project(home)
    return any(
        any(_fits(form.casefold(), place) for place in places) or (bool(name) and _holds_project(form, name))
        for written in _written_forms(pattern, os.path.expanduser("~"))
        for form in checkouts.places_of(written)
    )


@lru_cache(maxsize=256)
def _written_forms(pattern: str, users_home: str) -> set[str]:
    """A stored folder is redacted, so one with a secret's shape in its name fits only the redacted pattern."""
    pattern = paths.portable(paths.with_users_home(pattern.strip(), users_home))
    folder = _ANYWHERE.sub("", _ALL_BELOW.sub("", pattern))
    wholes = {folder, scrub(folder), *([pattern] if paths.is_absolute(pattern) else [])}
    return {form for whole in wholes for form in (whole, whole.replace("/**/", "/"))}


def _fits(pattern: str, place: str) -> bool:
    if paths.is_absolute(pattern):
        return paths.is_within(place, pattern) or fnmatchcase(f"{place}/", f"{pattern.rstrip('/')}/*")
    return f"/{pattern}/" in f"/{place}/" or fnmatchcase(f"/{place}/", f"*/{pattern}/*")


def _holds_project(pattern: str, name: str) -> bool:
    """For a worktree of which only its project's name is known: the pattern ends so, or such a checkout lies in it."""
    if name.casefold() == pattern.rpartition("/")[2].casefold():
        return True
    return is_in_reach(pattern) and os.path.exists(os.path.join(pattern, name, ".git"))
