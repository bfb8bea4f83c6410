"""What a call did with git or with a forge: its commits, pushes and pull requests. Only what its record shows."""

from agent_history_core.extract.git.calls import calls_of
from agent_history_core.extract.git.commits import (
    Commit,
    commit_body,
    commits_among,
    commits_made,
    files_counted,
    may_have_committed,
)
from agent_history_core.extract.git.hashes import Push, Sighting, is_same_hash, pushes, sightings
from agent_history_core.extract.git.pulls import PULL_URL, PullRequest, pull_requests
from agent_history_core.extract.git.staging import Staged, is_listed, lists_changes, staged_for

__all__ = [
    "PULL_URL",
    "Commit",
    "PullRequest",
    "Push",
    "Sighting",
    "Staged",
    "calls_of",
    "commit_body",
    "commits_among",
    "commits_made",
    "files_counted",
    "is_listed",
    "is_same_hash",
    "lists_changes",
    "may_have_committed",
    "pull_requests",
    "pushes",
    "sightings",
    "staged_for",
]
