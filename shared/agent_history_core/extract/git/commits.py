"""The commits that commands made. One that failed, or that a command merely printed, was not made there."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from agent_history_core.extract import shell
from agent_history_core.extract.git.calls import Call, calls_of, mentions
from agent_history_core.extract.git.hashes import SUBJECT_CHARS, Sighting, is_same_hash, sightings
from agent_history_core.extract.here_documents import here_documents
from agent_history_core.sources.events import Kind, Message

# How git announces a commit in every language: `[main 1a2b3c4] Subject`, perhaps with a remark after the branch.
_ANNOUNCED = re.compile(r"^\[([^\]\n]{1,200}) ([0-9a-f]{7,64})\] (.+)$", re.MULTILINE)
_HASH_IN_BRACKETS = re.compile(r"\] (?<=[0-9a-f]{7}\] )")  # a part of that, and much quicker to look for
_REMARK = re.compile(r" ?[(\uff08].*")
_WRAPPER_HASH = re.compile(r"^(?:ok (?:✓ )?|Commit )([0-9a-f]{7,64})\b", re.MULTILINE)  # a tool's whole report
_MERGE_MADE = "Merge made by the"  # git does not translate it
_CHANGES_COUNTED = re.compile(r"^ \d+ files? changed|^ create mode \d", re.MULTILINE)
_FILES_COUNTED = re.compile(r"^ (\d{1,6}) files? changed", re.MULTILINE)
# Signs that a commit may have failed. The hints that name `git add` stand in every language's "nothing to commit".
_TROUBLE = re.compile(r"fatal|error|fail|abort|nothing (?:added )?to commit|git add\b|CONFLICT", re.IGNORECASE)
# A wrapper may hide the exit code of a commit that a hook stopped.
_STOPPED_BY_HOOK = re.compile(
    r"^FAILED: git commit|\b(?:pre-commit|commit-msg) (?:script|hook) (?:failed|exited)", re.MULTILINE
)
_SCRATCH_FOLDER = re.compile(r"mktemp|/tmp\b|\$TMP|\$env:TE?MP|%TE?MP%|GetTempPath")
_TRAILER = re.compile(r"^(?:\w{1,20}(?:-\w{1,20}){1,3}: |\W{0,3}Generated with ).*", re.MULTILINE)
_REPLAYING = ("cherry-pick", "revert")
_MERGING = ("merge", "pull")
_COMMITTING = frozenset({"commit", *_REPLAYING, *_MERGING})
_MOVING_HEAD = frozenset({"checkout", "switch", "reset", "rebase", "am", *_MERGING})
_COMPARED_CHARS = 60
_LOGS_BACK = 50


class Commit(NamedTuple):
    """A commit that was made."""

    hash: str  # as long as git printed it; empty if it never did
    subject: str  # where git chose it and never printed it, the command that made the commit
    branch: str  # empty if git did not name it
    how: str = "commit"  # or amend, cherry-pick, revert, merge, rebase


class _Attempt(NamedTuple):
    """A call that commits if it succeeds."""

    commit: Commit
    is_proven: bool
    has_subject: bool


def commits_made(run: Message) -> list[Commit]:
    """The commits that one command shows that it made. `commits_among` also learns from the commands that follow."""
    return [commit for _, commit in commits_among([run])]


def commits_among(messages: Iterable[Message]) -> list[tuple[int, Commit]]:
    """The commits of a run of messages, each with its message's place. A later log, `HEAD` or push gives the hash."""
    attempts: list[tuple[int, _Attempt]] = []
    last_is_head = False
    earlier: list[Message] = []
    for position, run in enumerate(messages):
        if run.kind is not Kind.COMMAND or not mentions(run, "git"):
            continue
        calls = calls_of(run, "git")
        made = _attempts(run, calls, earlier)
        earlier.append(run)
        attempts += [(position, attempt) for attempt in made]
        last_is_head = (last_is_head or bool(made)) and not _moves_head(calls, bool(made))
        if any(not attempt.commit.hash for _, attempt in attempts):
            for seen in sightings(run):
                _learn_from(seen, attempts, last_is_head)
    return [(position, attempt.commit) for position, attempt in attempts if attempt.is_proven]


def may_have_committed(run: Message) -> bool:
    """Whether it began a commit whose result is not on record."""
    is_pending = run.exit_code is None and not run.failed
    return is_pending and any(call.subcommand == "commit" for call in calls_of(run, "git"))


def files_counted(output: str) -> list[int]:
    """The number in each of git's lines such as `3 files changed`."""
    return list(map(int, _FILES_COUNTED.findall(output)))


def _moves_head(calls: list[Call], committed: bool) -> bool:
    """Whether the command line leaves `HEAD` at something else than the latest commit that was made."""
    for call in reversed(calls):
        if committed and _how(call):
            return False
        if call.subcommand in _MOVING_HEAD and not call.has("-b", "-c", "--"):
            return True
    return False


def _learn_from(seen: Sighting, attempts: list[tuple[int, _Attempt]], last_is_head: bool) -> None:
    """Give the hash to the latest attempt with that subject, or else, if it is `HEAD`, to the latest of all."""
    for number in reversed(range(len(attempts))):
        position, (commit, is_proven, has_subject) = attempts[number]
        is_head = seen.is_head and last_is_head and number == len(attempts) - 1
        can_compare = has_subject and bool(seen.subject)
        fits = commit.subject == seen.subject if can_compare else is_head and is_proven
        if fits:
            if not commit.hash:
                commit = commit._replace(hash=seen.hash, subject=seen.subject or commit.subject)
                attempts[number] = position, _Attempt(commit, True, has_subject or bool(seen.subject))
            return


def _how(call: Call) -> str:
    """The kind of commit that a call makes; empty if it makes none."""
    if call.subcommand not in _COMMITTING or call.has("--no-commit", "--abort", "--quit", "--ff-only"):
        return ""
    if call.subcommand == "commit":
        return "amend" if call.has("--amend") else "commit"
    if call.subcommand in _REPLAYING:
        return "" if call.has("-n") else call.subcommand
    return "" if call.has("--squash", "--rebase") else "merge"


def _attempts(run: Message, calls: list[Call], earlier: list[Message]) -> list[_Attempt]:
    if any(call.subcommand == "init" for call in calls) and _SCRATCH_FOLDER.search(run.text):
        return []  # an experiment in a repository that is thrown away
    making = [call for call in calls if _how(call) or (call.subcommand == "rebase" and call.has("--continue"))]
    messages = zip(making, _messages(making, run.text), strict=True)
    planned = [(call, _subject(message) or _reused_subject(call, earlier)) for call, message in messages]
    announced = _announced(run, planned)
    merges = [(call, subject) for call, subject in planned if _how(call) == "merge"]
    if announced:
        planned = merges[: run.output.count(_MERGE_MADE)]
    silent = [_silent_attempt(run, call, subject, len(planned) == 1) for call, subject in planned]
    return [_Attempt(commit, True, True) for commit in announced] + [attempt for attempt in silent if attempt]


def _messages(calls: list[Call], command: str) -> list[str]:
    """The message that each call spells out; empty where git or the shell supplies it."""
    documents = here_documents(command) if calls else []
    inline = (body for opening, body in documents if "commit" in opening or "merge" in opening)
    messages = []
    for call in calls:
        message, file = "\n\n".join(call.values("m", "--message")), call.value("F", "--file")
        if call.subcommand in _REPLAYING:  # their -m names a parent
            message = ""
        elif message.startswith("$(cat <<") or file in ("-", "/dev/stdin"):
            message = next(inline, "")
        elif file:
            message = next((body for opening, body in documents if file in opening), "")
        elif message.startswith("$"):  # PowerShell may have put a here-string into the variable
            message = next((body for opening, body in documents if opening.partition("=")[0].strip() == message), "")
        messages.append(message.strip())
    return messages


def _reused_subject(call: Call, earlier: list[Message]) -> str:
    """For `git commit -C 1a2b3c4`, the subject that a recent log showed of that commit."""
    reused = call.value("C", "--reuse-message")
    logged = (seen for run in earlier[-_LOGS_BACK:] for seen in sightings(run)) if reused else ()
    return next((seen.subject for seen in logged if seen.subject and is_same_hash(seen.hash, reused)), "")


def _subject(message: str) -> str:
    return message.partition("\n")[0].strip()[:SUBJECT_CHARS]


def commit_body(run: Message, commit: Commit) -> str:
    """What a commit's message says after its subject, without trailers such as `Signed-off-by`."""
    messages = _messages([call for call in calls_of(run, "git") if _how(call)], run.text)
    message = next((message for message in messages if _subject(message) == commit.subject), "")
    return _TRAILER.sub("", message.partition("\n")[2]).strip()


def _announced(run: Message, planned: list[tuple[Call, str]]) -> list[Commit]:
    """The commits that git announced, without those that a hook's tests or a `cat` printed."""
    found = _ANNOUNCED.findall(run.output) if _HASH_IN_BRACKETS.search(run.output) else []
    if not found or shell.only_looks(run.text):
        return []
    own = [line for line in found if line[2][:_COMPARED_CHARS] in run.text]  # also through an alias or `sh -c`
    if any(not subject for _, subject in planned):
        own = found
    elif not own and planned and planned[-1][0].succeeded:  # a hook or the shell changed the subject
        own = found[-len(planned) :]
    commits = []
    for place, short_hash, subject in own:
        branch = _REMARK.sub("", place)
        is_detached = " " in branch or "HEAD" in branch
        commit = Commit(short_hash, subject.strip()[:SUBJECT_CHARS], "" if is_detached else branch)
        commits.append(commit._replace(how=_how_announced(commit.subject, planned)))
    return commits


def _how_announced(subject: str, planned: list[tuple[Call, str]]) -> str:
    spelled = [call for call, given in planned if given == subject]
    unspelled = [call for call, given in planned if not given and call.subcommand not in _MERGING]
    return next((_how(call) or call.subcommand for call in spelled or unspelled), "commit")


def _silent_attempt(run: Message, call: Call, subject: str, is_alone: bool) -> _Attempt | None:
    """A call whose commit git did not announce: it was quiet or a merge, or its output was cut or rewritten."""
    how = _how(call)
    if not how:
        return None
    if how == "merge":
        is_proven = _MERGE_MADE in run.output or (call.succeeded and call.has("--no-ff") and not run.output.strip())
    else:
        seems_made = call.has_flag("q", "--quiet") or bool(_CHANGES_COUNTED.search(run.output))
        is_proven = call.succeeded or (run.exit_code == 0 and seems_made and not _TROUBLE.search(run.output))
    was_stopped = (run.failed and run.exit_code is None) or _was_stopped_by_a_hook(run.output)
    if was_stopped or not (is_proven or (subject and "nothing to commit" not in run.output)):
        return None
    reported = _WRAPPER_HASH.search(run.output) if is_alone else None
    described = subject or " ".join(["git", call.subcommand, *call.arguments]).partition("\n")[0][:SUBJECT_CHARS]
    commit = Commit(reported[1] if reported else "", described, "", how)
    return _Attempt(commit, is_proven or bool(reported), bool(subject))


def _was_stopped_by_a_hook(output: str) -> bool:
    return "commit" in output and bool(_STOPPED_BY_HOOK.search(output))
