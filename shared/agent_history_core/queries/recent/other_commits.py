"""Commits that came about during a session without a `git commit` of its own: by a script, a teammate or the person."""

import re
from collections.abc import Iterable

from agent_history_core.extract import git
from agent_history_core.extract.git.calls import calls_of
from agent_history_core.sources.events import Kind, Message

_COMMITTING_SCRIPT = re.compile(r" commit-\w|[-_]commit\.(?:sh|py|js)\b")
_REPORTED = re.compile(r'"commit(?:_sha|_hash)?": ?"([0-9a-f]{7,64})"')
_MOVING_HEAD = frozenset({"pull", "merge", "checkout", "switch", "reset", "rebase", "filter-branch", "am", "pr"})


def among(messages: Iterable[Message], own: list[git.Commit]) -> list[git.Sighting]:
    """Those that a script reported, and those that a log shows on top of an own commit with nothing fetched between."""
    found: dict[str, git.Sighting] = {}
    top = ""  # the latest own commit, for as long as the branch in use is known to hold it
    for run in messages:
        if run.kind is not Kind.COMMAND:
            continue
        if run.exit_code == 0 and _COMMITTING_SCRIPT.search(run.text):
            found |= {made[:7]: git.Sighting(made, "", False) for made in _REPORTED.findall(run.output)}
        top = next((commit.hash for commit in reversed(git.commits_made(run))), top)
        calls = calls_of(run, "git", "gh")
        if any(call.subcommand in _MOVING_HEAD and not call.has("view", "create") for call in calls):
            top = ""
        found |= {seen.hash[:7]: seen for seen in _above(top, run)}
        if found:  # a script reports only the hash
            found |= {seen.hash[:7]: seen for seen in git.sightings(run) if seen.subject and seen.hash[:7] in found}
    subjects, hashes = {commit.subject for commit in own}, {commit.hash[:7] for commit in own}
    return [seen for short, seen in found.items() if short not in hashes and seen.subject not in subjects]


def _above(top: str, run: Message) -> list[git.Sighting]:
    """In a log of the branch in use, the commits after that one, the earliest first."""
    log = [seen for seen in git.sightings(run) if seen.subject] if top else []
    place = next((place for place, seen in enumerate(log) if git.is_same_hash(seen.hash, top)), 0)
    return log[:place][::-1] if place and log[0].is_head else []
