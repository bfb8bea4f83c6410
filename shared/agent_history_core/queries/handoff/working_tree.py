"""The changed files that git itself listed. It sees what a shell, a person or an earlier session did."""

import re

from agent_history_core.extract import git, paths, shell
from agent_history_core.extract.git.calls import Call, calls_of
from agent_history_core.extract.git.staging import lists_changes, staged_for
from agent_history_core.queries.handoff.timeline import Entry
from agent_history_core.sources.events import Message

# Each captures a path: after a short status's code, after a long one's word, or alone in an indented list.
_IN_A_STATUS = re.compile(
    r"^(?:[MADRCU][ MDU] | ?[MD] |\?\? |\s{1,9}(?:modified|new file|deleted|renamed|both \w+): +)(?:\S+ -> )?(\S+)$"
    r"|^(?:\t| {2,8})([\w.@-][\w@+-]*+[./][\w./@+-]*+)$",
    re.MULTILINE,
)
_IN_A_SUMMARY = re.compile(r"^ ?(\S+) +\| +(?:\d|Bin)", re.MULTILINE)
_BY_NAME = re.compile(r"^(?:[MAD]\t)?([\w./@+-]{1,400})$", re.MULTILINE)
_NAMES_ALONE = ("--name-only", "--name-status")
_PATCH = re.compile(r"^diff --git |^ {0,2}@@ ", re.MULTILINE)
_UNSTAGED = re.compile(r"^(?:Changes not staged|Untracked files)", re.MULTILINE)
_STAGED_CODE = re.compile(r"^[MADRC]  (?:\S+ -> )?(\S+)$", re.MULTILINE)
_MORE = re.compile(r"\.\.\. (?:\+|and )\d+ more")
_PRINTING_OTHER_SUMMARIES = ("show", "log", "pull", "merge", "stash", "commit")
_DISCARDING = ("stash", "restore", "checkout", "reset", "clean", "rebase", "merge")


def listed_changes(deeds: list[Entry], project: str) -> dict[str, Entry]:
    """The files that git listed and that no later command seems to have settled, each with its latest listing."""
    listed: dict[str, Entry] = {}
    since_commit: list[Message] = []
    for entry in deeds:
        run = entry.message
        calls = [call for call in calls_of(run, "git") if _is_in(call.folder, project)]
        listing = next((call for call in reversed(calls) if _lists(call, calls)), None)
        for call in calls:
            if call is listing:
                listed = ({} if lists_changes(run) else listed) | dict.fromkeys(_named_by(run, calls), entry)
            elif _discards(call) and not run.failed:
                listed = {}
            elif call.subcommand == "commit" and git.commits_made(run):
                listed = _left_by_commit(listed, since_commit, run)
                since_commit = []
        since_commit.append(run)
    return listed


def is_partial(listing: Message) -> bool:
    return bool(_MORE.search(_PATCH.split(listing.output, maxsplit=1)[0]))


def _is_in(folder: str, project: str) -> bool:
    return not folder or not project or paths.is_within(paths.in_main_checkout(folder), paths.in_main_checkout(project))


def _lists(call: Call, calls: list[Call]) -> bool:
    return call.subcommand == "status" or _sums_up_changes(call, calls)


def _sums_up_changes(call: Call, calls: list[Call]) -> bool:
    """A `git diff --stat` or `--name-only` of the working tree, whose lines cannot be taken for another command's."""
    others = [other for other in calls if other is not call]
    is_alone = not any(other.subcommand in _PRINTING_OTHER_SUMMARIES or other.has("--stat") for other in others)
    names_no_revision = all(word.startswith("-") or word == "HEAD" for word in call.arguments)
    return call.subcommand == "diff" and call.has("--stat", *_NAMES_ALONE) and names_no_revision and is_alone


def _named_by(run: Message, calls: list[Call]) -> list[str]:
    output = _PATCH.split(run.output, maxsplit=1)[0]
    names = []
    if any(call.subcommand == "status" for call in calls):
        names = [marked or alone for marked, alone in _IN_A_STATUS.findall(output)]
    if not names and any(_sums_up_changes(call, calls) for call in calls):
        is_names_alone = any(call.has(*_NAMES_ALONE) for call in calls) and len(shell.steps(run.text)) == 1
        names = (_BY_NAME if is_names_alone else _IN_A_SUMMARY).findall(output)
    return [name for name in names if name.strip(".")]


def _discards(call: Call) -> bool:
    only_branches = call.subcommand == "checkout" and call.has("-b", "-B")
    return call.subcommand in _DISCARDING and not only_branches and call.arguments[:1] != ("list",)


def _left_by_commit(listed: dict[str, Entry], earlier: list[Message], run: Message) -> dict[str, Entry]:
    """Only a commit of named files is known to leave others behind."""
    staged = staged_for(earlier, run, 0)
    if not staged.is_selective or len(git.commits_made(run)) > 1:
        return {}
    named = [name.removeprefix("./") for name in staged.named]

    def was_taken(path: str, listing: Message) -> bool:
        end = path.removeprefix(".../").rstrip("/")
        return staged.names(f"/{end}") or any(end in name for name in named) or _was_staged(path, listing.output)

    return {path: entry for path, entry in listed.items() if not was_taken(path, entry.message)}


def _was_staged(path: str, status: str) -> bool:
    staged_part = _UNSTAGED.split(status.partition("Changes to be committed")[2], maxsplit=1)[0]
    return path in staged_part or path in _STAGED_CODE.findall(status)
