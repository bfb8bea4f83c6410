"""The pull requests that sessions opened, merged or closed, each once and as it last stood."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from agent_history_core.extract import git
from agent_history_core.extract.git.calls import Call, calls_of
from agent_history_core.queries.recent.types import PullRequest, Work
from agent_history_core.sources.events import Message

_STATE = re.compile(r'\bstate"?:\s?"?(OPEN|CLOSED|MERGED)\b')
_TITLE = re.compile(r'"title": ?"([^"\\]{1,300})"')


def of_session(messages: Iterable[Message], session_id: str) -> list[PullRequest]:
    found: list[PullRequest] = []
    merges_tried: set[int] = set()
    for message in messages:
        events = git.pull_requests(message)
        for call, number in _numbered_calls(message):
            is_ours = number in merges_tried or any(pull.number == number for pull in found)
            if call.has("merge"):
                merges_tried.add(number)
            elif call.has("view") and is_ours and set(_STATE.findall(message.output)) == {"MERGED"}:
                events = [*events, git.PullRequest(number, "", "", "merged")]
        for event in events:
            pull = PullRequest(
                number=event.number, url=event.url, title=event.title, state=event.action, session_id=session_id
            )
            _record(found, pull)
        for pull in found:
            pull.title = _new_title(pull, message) or pull.title
    return found


def of_project(works: Sequence[Work]) -> list[PullRequest]:
    """From its sessions, given the latest first. One may merge what another opened."""
    found: list[PullRequest] = []
    for work in reversed(works):
        for pull in work.pull_requests:
            _record(found, pull)
    return found


def _record(known: list[PullRequest], pull: PullRequest) -> None:
    for place, earlier in reversed(list(enumerate(known))):
        if _is_same(earlier, pull):
            ending = earlier if pull.state == "opened" else pull
            known[place] = replace(
                ending, number=earlier.number, url=earlier.url or pull.url, title=earlier.title or pull.title
            )
            return
    known.append(pull)


def _is_same(earlier: PullRequest, later: PullRequest) -> bool:
    if earlier.url and later.url:
        return earlier.url == later.url
    if not later.number:  # a bare `gh pr merge` means the branch's own, which is the last that was opened
        return earlier.state == "opened" and earlier.session_id == later.session_id
    return earlier.number == later.number


def _numbered_calls(message: Message) -> Iterator[tuple[Call, int]]:
    """The calls of `gh pr` that name a pull request, each with its number."""
    for call in calls_of(message, "gh"):
        named = (word.rpartition("/pull/")[2] for word in call.arguments)
        number = next((word for word in named if re.fullmatch(r"[0-9]{1,9}", word)), "")
        if call.subcommand == "pr" and number:
            yield call, int(number)


def _new_title(pull: PullRequest, message: Message) -> str:
    """The title that a call gave the pull request, if it gave one."""
    if message.failed:
        return ""
    if message.name.endswith("update_pull_request") and f'"{pull.url}"' in message.output:
        titled = _TITLE.search(message.output)
        return titled[1] if titled else ""
    edits = (call for call, number in _numbered_calls(message) if number == pull.number and call.has("edit"))
    return next((title for call in edits if "$" not in (title := call.value("t", "--title"))), "")
