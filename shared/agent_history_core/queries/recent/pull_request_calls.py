"""What calls show of a pull request, besides opening, merging and closing it."""

import re
from collections.abc import Iterator

from agent_history_core.extract import git
from agent_history_core.extract.git.calls import Call, calls_of
from agent_history_core.sources.events import Message

# A merge is `merging` where a pipe or a later command hides whether it went through.
_ACTIONS = {"comment": "commented", "review": "commented", "edit": "updated", "ready": "updated", "merge": "merging"}
_SLASHES_IN_A_PAGE = 6
_LOOKING = ("view", "list", "diff", "checks", "checkout")
_STATE = re.compile(r"\b(?:OPEN|CLOSED|MERGED)\b")
_TITLE = re.compile(r'"title": ?"((?:[^"\\\n]|\\.){1,300}+)"|^title:\t(.{1,300})', re.MULTILINE)
_REFUSED = re.compile(r"GraphQL:|not mergeable|^X |HTTP [45]\d\d|error connecting", re.MULTILINE)


def lesser_actions(run: Message) -> list[git.PullRequest]:
    """Comments, edits, and merges that were asked for."""
    if run.exit_code != 0 or not calls_of(run, "gh") or _REFUSED.search(run.output):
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
    """The pull request that a command showed, if it showed just one. Its action is `merged` or `viewed`."""
    numbers = {number for call, number in _numbered_calls(run) if call.arguments[0] in _LOOKING}
    if len(numbers) != 1 or run.failed:
        return []
    number, titles = numbers.pop(), _titles(run)
    is_diff = any(call.has("diff") for call in calls_of(run, "gh"))  # whose words are not the forge's
    action = "merged" if set(_STATE.findall(run.output)) == {"MERGED"} and not is_diff else "viewed"
    return [git.PullRequest(number, _page(run, number), titles[0] if len(titles) == 1 and not is_diff else "", action)]


def draft_change(run: Message) -> bool | None:
    """True if it opens a draft, and False if it marks one as ready."""
    for call in calls_of(run, "gh"):
        if call.subcommand == "pr" and call.arguments[:1] in (("create",), ("ready",)):
            return call.has("--draft", "-d", "--undo")
    return None


def new_title(call: Message, number: int, url: str) -> str:
    """The title that a call gave the pull request, if it gave one. Another repository may have the same number."""
    is_an_update = call.name.endswith("update_pull_request")
    if call.failed or not (is_an_update or calls_of(call, "gh")) or _page(call, number) not in ("", url):
        return ""
    if is_an_update and f'"{url}"' in call.output:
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
    """Of the form `https://host/owner/name/pull/7`. Other services, such as those for coverage, have longer ones."""
    pages = (page[0] for page in git.PULL_URL.finditer(run.output) if int(page[1]) == number)
    return next((page for page in pages if page.count("/") == _SLASHES_IN_A_PAGE), "")


def _titles(run: Message) -> list[str]:
    return [(quoted.replace('\\"', '"') or plain).strip() for quoted, plain in _TITLE.findall(run.output)]
