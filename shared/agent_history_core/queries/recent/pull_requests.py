"""The pull requests that sessions opened, updated, merged or closed, each once and as it last stood."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from agent_history_core.extract import git
from agent_history_core.extract.git.calls import Call, calls_of
from agent_history_core.queries.recent import pull_request_news
from agent_history_core.queries.recent.types import PullRequest, Work
from agent_history_core.sources.events import Kind, Message

_ENDED = ("closed", "merged")
_PROGRESS = ("updated", "opened", *_ENDED)  # of two states, the later one here is reported
_STATE = re.compile(r'\bstate"?:\s?"?(OPEN|CLOSED|MERGED)\b')
_TITLE = re.compile(r'"title": ?"([^"\\]{1,300})"')


def of_session(messages: Iterable[Message], session_id: str) -> list[PullRequest]:
    """From its calls and its own prompts and answers, in their order."""
    follower = _Follower(session_id)
    for message in messages:
        if message.kind is Kind.PROMPT:
            follower.take_prompt(message.text)
        elif message.kind is Kind.ANSWER:
            follower.take_answer(message.text)
        else:
            follower.take_call(message)
    return follower.found


class _Follower:
    """Owns one session's pull requests. A merge that is only seen or spoken of counts for those that it worked on."""

    def __init__(self, session_id: str) -> None:
        self.found: list[PullRequest] = []
        self._session_id = session_id
        self._merges_tried: set[int] = set()
        self._has_pushed = False  # in this turn
        self._first_push: git.Push | None = None
        self._last_answer = ""

    def take_call(self, message: Message) -> None:
        for push in git.pushes(message):
            self._has_pushed = True
            self._first_push = self._first_push or push
        for event in git.pull_requests(message):
            self._add(event)
        for call, number in _numbered_calls(message):
            if call.has("merge"):
                self._merges_tried.add(number)
            elif call.has("view") and set(_STATE.findall(message.output)) == {"MERGED"}:
                self._merged(number)
        for pull in list(self.found):
            pull.title = _new_title(pull, message) or pull.title
            if f"Merge pull request #{pull.number} " in message.output:
                self._merged(pull.number)

    def take_answer(self, answer: str) -> None:
        self._last_answer = answer
        for event in pull_request_news.told_by_agent(answer, self._has_pushed):
            if event.action == "merged":
                self._merged(event.number)
            elif all(pull.number != event.number for pull in self.found):
                self._add(event._replace(action="opened") if self._began_branch() else event)

    def _began_branch(self) -> bool:
        """A branch that was new to the remote can have had no pull request, so its first was opened since."""
        push = self._first_push
        return push is not None and bool(push.branch) and not push.hash and not self.found

    def take_prompt(self, prompt: str) -> None:
        self._has_pushed = False
        if merge := pull_request_news.told_by_person(prompt):
            for number in merge.numbers or self._meant_by(merge):
                self._merged(number)

    def _meant_by(self, merge: pull_request_news.Merge) -> list[int]:
        """Nothing if it is unclear which of several."""
        waiting = [pull.number for pull in self.found if pull.state not in _ENDED]
        if merge.is_bare and len(waiting) > 1:
            just_named = pull_request_news.named_in(self._last_answer)
            waiting = [number for number in waiting if number in just_named]
        return waiting if merge.of_all or len(waiting) == 1 else []

    def _merged(self, number: int) -> None:
        if number in self._merges_tried or any(pull.number == number for pull in self.found):
            self._add(git.PullRequest(number, "", "", "merged"))

    def _add(self, event: git.PullRequest) -> None:
        _record(self.found, PullRequest(event.number, event.url, event.title, event.action, self._session_id))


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
            ending = max(earlier, pull, key=lambda one: _PROGRESS.index(one.state))
            known[place] = replace(
                ending, number=earlier.number, url=earlier.url or pull.url, title=earlier.title or pull.title
            )
            return
    known.append(pull)


def _is_same(earlier: PullRequest, later: PullRequest) -> bool:
    if earlier.url and later.url:
        return earlier.url == later.url
    if not later.number:  # a bare `gh pr merge` means the branch's own, which is the last that was opened
        return earlier.state not in _ENDED and earlier.session_id == later.session_id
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
