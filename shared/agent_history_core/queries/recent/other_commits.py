"""Commits that came about during a session without a `git commit` of its own: by a script, a subagent or a person."""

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
    held: list[git.Commit] = []  # the own commits that the branch in use is known to hold
    for run in messages:
        if run.kind is not Kind.COMMAND:
            continue
        if run.exit_code == 0 and _COMMITTING_SCRIPT.search(run.text):
            found |= {made[:7]: git.Sighting(made, "", False) for made in _REPORTED.findall(run.output)}
        held += git.commits_made(run)
        calls = calls_of(run, "git", "gh")
        if any(call.subcommand in _MOVING_HEAD and not call.has("view", "create") for call in calls):
            held = []
        found |= {seen.hash[:7]: seen for seen in _above(held, run)}
        if found:  # a script reports only the hash
            found |= {seen.hash[:7]: seen for seen in git.sightings(run) if seen.subject and seen.hash[:7] in found}
    subjects, hashes = {commit.subject for commit in own}, {commit.hash[:7] for commit in own}
    return [seen for short, seen in found.items() if short not in hashes and seen.subject not in subjects]


def _above(held: list[git.Commit], run: Message) -> list[git.Sighting]:
    """In a log of the branch in use, the commits after the first of those, the earliest first."""
    log = [seen for seen in git.sightings(run) if seen.subject] if held else []
    own = (place for place, seen in enumerate(log) if any(git.is_same_hash(seen.hash, one.hash) for one in held))
    is_one_log = sum(call.subcommand in ("log", "show") for call in calls_of(run, "git")) == 1
    place = max(own, default=0) if is_one_log else min(own, default=0)
    return log[:place][::-1] if place and log[0].is_head else []
