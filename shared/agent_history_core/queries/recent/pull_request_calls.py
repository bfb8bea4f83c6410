"""What calls show of a pull request, besides opening, merging and closing it."""

import re
from collections.abc import Iterator

from agent_history_core.extract import git
from agent_history_core.extract.git.calls import Call, calls_of
from agent_history_core.sources.events import Message

# A merge is `merging` where a pipe or a later command hides whether it went through.
_ACTIONS = {"comment": "commented", "review": "commented", "edit": "updated", "ready": "updated", "merge": "merging"}
_STATE = re.compile(r"\b(?:OPEN|CLOSED|MERGED)\b")
_TITLE = re.compile(r'"title": ?"((?:[^"\\\n]|\\.){1,300}+)"|^title:\t(.{1,300})', re.MULTILINE)
_REFUSED = re.compile(r"GraphQL:|not mergeable|^X |HTTP [45]\d\d|error connecting", re.MULTILINE)


def lesser_actions(run: Message) -> list[git.PullRequest]:
    """Comments, edits, and merges that were asked for."""
    if run.exit_code != 0 or _REFUSED.search(run.output):
        return []
    return [
        git.PullRequest(number, _page(run, number), "", _ACTIONS[call.arguments[0]])
        for call, number in _numbered_calls(run)
        if call.arguments[0] in _ACTIONS and not call.has("--disable-auto")
    ]


def tries_to_open(call: Message) -> bool:
    by_command = any(one.subcommand == "pr" and one.arguments[:1] == ("create",) for one in calls_of(call, "gh"))
    return by_command or call.name.endswith("create_pull_request")


def merges_tried(run: Message) -> list[int]:
    return [number for call, number in _numbered_calls(run) if call.arguments[0] == "merge"]


def looked_at(run: Message) -> list[git.PullRequest]:
    """The pull request that a command showed, if it showed just one. Its action is `merged` or empty."""
    numbers = {number for call, number in _numbered_calls(run) if call.arguments[0] in ("view", "list")}
    if len(numbers) != 1:
        return []
    number, titles = numbers.pop(), _titles(run)
    action = "merged" if set(_STATE.findall(run.output)) == {"MERGED"} else ""
    return [git.PullRequest(number, _page(run, number), titles[0] if len(titles) == 1 else "", action)]


def new_title(call: Message, number: int, url: str) -> str:
    """The title that a call gave the pull request, if it gave one."""
    if call.failed:
        return ""
    if call.name.endswith("update_pull_request") and f'"{url}"' in call.output:
        return next(iter(_titles(call)), "")
    edits = (edit for edit, edited in _numbered_calls(call) if edited == number and edit.arguments[0] == "edit")
    return next((title for edit in edits if "$" not in (title := edit.value("t", "--title"))), "")


def _numbered_calls(run: Message) -> Iterator[tuple[Call, int]]:
    """The calls of `gh pr`, each with the number that it names, or else that of the one address that it printed."""
    for call in calls_of(run, "gh"):
        if call.subcommand != "pr" or not call.arguments:
            continue
        target = "".join(call.arguments[1:2]).strip("\"'#").rpartition("/pull/")[2]
        numbers = {target} if re.fullmatch(r"[0-9]{1,9}", target) else set(git.PULL_URL.findall(run.output))
        if len(numbers) == 1:
            yield call, int(numbers.pop())


def _page(run: Message, number: int) -> str:
    return next((page[0] for page in git.PULL_URL.finditer(run.output) if int(page[1]) == number), "")


def _titles(run: Message) -> list[str]:
    return [(quoted.replace('\\"', '"') or plain).strip() for quoted, plain in _TITLE.findall(run.output)]
