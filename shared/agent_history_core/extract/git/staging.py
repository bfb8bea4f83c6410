"""Which files a commit took in, as far as the commands before it show."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from agent_history_core.extract import paths
from agent_history_core.extract.diffs import CUT_MARK
from agent_history_core.extract.git.calls import Call, calls_of, unquoted
from agent_history_core.sources.events import Message

_UNTRACKED_FOLDER = re.compile(r"(?<![^\s/])([^\s/]++)/$", re.MULTILINE)
_STAGING = ("add", "stage", "rm", "mv")
_EVERYTHING = (".", "./", ":/", "*")


class Staged(NamedTuple):
    """The paths that were named for one commit."""

    named: tuple[str, ...] = ()
    everything: bool = False

    def names(self, path: str) -> bool:
        """Whether the file, a folder above it or a pattern that fits it was named, from whichever folder."""
        return any(_fits(path, name) for name in self.named)

    @property
    def is_selective(self) -> bool:
        return bool(self.named) and not self.everything


def lists_changes(run: Message) -> bool:
    """Whether a command line printed a whole `git status`, so that a file which it does not name has no changes."""
    if run.exit_code != 0 or "status" not in run.text or "|" in run.text or ">" in run.text or CUT_MARK in run.output:
        return False
    calls = calls_of(run, "git")
    statuses = [call for call in calls if call.subcommand == "status"]
    is_whole = all(word.startswith("-") and not word.startswith("-u") for call in statuses for word in call.arguments)
    return bool(statuses) and is_whole and not any(call.subcommand in ("commit", "stash") for call in calls)


def is_listed(path: str, status: str) -> bool:
    """Whether a status names a file, or an untracked folder above it. Git spells other letters than ASCII in octal."""
    *folders, name = path.split("/")
    endings = _UNTRACKED_FOLDER.findall(status)
    return name in status or not path.isascii() or any(ending in (*folders, ".") for ending in endings)


def _fits(path: str, name: str) -> bool:
    name = "/" + paths.portable(name).replace("../", "").removeprefix("./").lstrip("/")
    is_pattern = 0 < name.count("*") <= 2
    return f"{name}/" in f"{path}/" or (is_pattern and fnmatchcase(path, f"*{name}"))


def staged_for(earlier: Iterable[Message], run: Message, number: int) -> Staged:
    """For the commit with that number among a command line's. `earlier` are the messages since the last commit."""
    calls: list[Call] = []
    for message in earlier:
        calls += [call for call in calls_of(message, "git") if call.subcommand in _STAGING]
        if "nothing to commit" in message.output:
            calls = []
    commits_passed = 0
    for call in calls_of(run, "git"):
        if call.subcommand in _STAGING:
            calls.append(call)
        elif call.subcommand == "commit":
            if commits_passed == number:
                return _taken(calls, call)
            commits_passed += 1
            calls = []
    return Staged()


def _taken(additions: list[Call], commit: Call) -> Staged:
    named = [unquoted(word) for call in additions for word in call.arguments if not word.startswith("-")]
    if "--" in commit.arguments:
        named += map(unquoted, commit.arguments[commit.arguments.index("--") + 1 :])
    names_nothing = any(all(word.startswith("-") for word in call.arguments) for call in additions)  # `git add -A`
    is_open = any(name in _EVERYTHING or "$" in name for name in named)
    everything = names_nothing or is_open or commit.has_flag("a", "--all")
    return Staged(tuple(name for name in named if name not in _EVERYTHING), everything)
