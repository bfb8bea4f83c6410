"""The hashes that git shows of commits that already exist: in a log, as `HEAD`, or in a push."""

import re
from typing import NamedTuple

from agent_history_core.extract.git.calls import Call, calls_of
from agent_history_core.sources.events import Message

SUBJECT_CHARS = 200
_MOST_SIGHTINGS = 20
# A commit in a log, with its hash and subject: on one line, perhaps in a graph and with its branches, or in full.
_LOGGED = re.compile(
    r"^(?:[*|\\/<> ]{0,20}|\w{1,12}: )([0-9a-f]{7,64}) (?:\((?:HEAD|tag: |origin/)[^)\n]{0,300}\) )?(\S.*)"
    r"|^commit ([0-9a-f]{7,64})\b.*\n(?:\S.*\n){1,6}\n {4}(.+)",
    re.MULTILINE,
)
_BARE_HASH = re.compile(r"^(?:[\w ]{1,20}[:=] ?)?([0-9a-f]{7,64})$", re.MULTILINE)
# A branch that a push moved, `1a2b3c4..5d6e7f8  main -> main`, or made: `* [new branch]  main -> main` in any language.
_PUSHED = re.compile(
    r"^ {0,3}(?:\+ )?(?:[0-9a-f]{7,64}\.{2,3}([0-9a-f]{7,64})|\* \[[^\]\n]{1,40}\]) ++(\S++) -> (\S++)", re.MULTILINE
)
_REMOTE_BRANCHES = ("origin/", "upstream/", "FETCH_HEAD")
_SHOWING_HASHES = frozenset({"log", "show", "rev-parse", "push"})
_OTHER_COMMITS = ("--all", "--reverse", "--branches", "--remotes", "--grep", "--author", "--skip", "--")


class Sighting(NamedTuple):
    """A commit that git showed."""

    hash: str
    subject: str  # empty if it was not shown
    is_head: bool  # it was the latest commit of the branch in use


class Push(NamedTuple):
    """A branch or tag that reached the remote."""

    branch: str  # empty if the output does not name it
    hash: str  # empty for a new branch


def is_same_hash(one: str, other: str) -> bool:
    """Either may be the abbreviation."""
    return bool(one and other) and (one.startswith(other) or other.startswith(one))


def pushes(run: Message) -> list[Push]:
    calls = [
        call for call in calls_of(run, "git") if call.subcommand == "push" and not call.has("--delete", "-d", "-n")
    ]
    if not calls:
        return []
    moved = _PUSHED.findall(run.output)
    found = [Push(remote, new) for new, _local, remote in moved if not remote.startswith(_REMOTE_BRANCHES)]
    if not found and calls[-1].succeeded and "Everything up-to-date" not in run.output:
        return [Push("", "")]
    return found


def sightings(run: Message) -> list[Sighting]:
    calls = calls_of(run, "git")
    if _SHOWING_HASHES.isdisjoint(call.subcommand for call in calls):
        return []
    logs = [call for call in calls if call.subcommand in ("log", "show")]
    found = []
    if logs:
        for number, logged in enumerate(_LOGGED.findall(run.output)[:_MOST_SIGHTINGS]):
            short_hash, short_subject, full_hash, full_subject = logged
            subject = (short_subject or full_subject).strip()[:SUBJECT_CHARS]
            found.append(Sighting(short_hash or full_hash, subject, number == 0 and _is_of_head(logs[0])))
    asking = logs + [call for call in calls if call.subcommand == "rev-parse"]
    if asking and all(map(_is_of_head, asking)) and len(bare := set(_BARE_HASH.findall(run.output))) == 1:
        found.append(Sighting(bare.pop(), "", True))
    if len(pushed := pushes(run)) == 1 and pushed[0].hash:
        found.append(Sighting(pushed[0].hash, "", True))
    return found


def _is_of_head(call: Call) -> bool:
    named = [word for word in call.arguments if not word.startswith("-") and not word.isdigit()]
    return named in ([], ["HEAD"]) and not call.has(*_OTHER_COMMITS)
