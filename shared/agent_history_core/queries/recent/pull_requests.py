"""The pull requests that sessions worked on, each once and as it last stood."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from agent_history_core.extract import git
from agent_history_core.queries.recent import pull_request_calls, pull_request_news
from agent_history_core.queries.recent.types import PullRequest, Work
from agent_history_core.sources.events import Kind, Message

_ENDED = ("closed", "merged")
_PROGRESS = (
    "viewed",
    "commented",
    "updated",
    "opened",
    "merging",
    *_ENDED,
)  # of two states, the later one here is reported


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
    return [follower.described(pull) for pull in follower.found]


class _Follower:
    """Owns one session's pull requests. A merge that is only seen or spoken of counts for those that it worked on."""

    def __init__(self, session_id: str) -> None:
        self.found: list[PullRequest] = []
        self._session_id = session_id
        self._merges_tried: set[int] = set()
        self._pages: dict[int, str] = {}
        self._named: list[int] = []  # by the agent, the latest last
        self._push: git.Push | None = None  # the last, until it is known which pull request it went to
        self._is_delivering = False  # this turn pushed, or tried to open a pull request
        self._has_delegated = False

    def described(self, pull: PullRequest) -> PullRequest:
        """With the address that the agent gave for it."""
        return replace(pull, url=pull.url or self._pages.get(pull.number, ""))

    def take_call(self, message: Message) -> None:
        self._has_delegated = self._has_delegated or (message.kind is Kind.NOTE and bool(message.call))
        self._take_delivery(message)
        for event in [*git.pull_requests(message), *pull_request_calls.lesser_actions(message)]:
            pull = self._add(event)
            if (is_draft := pull_request_calls.draft_change(message)) is not None:
                pull.draft = is_draft
            if event.action == "opened":
                self._push = None
        self._merges_tried.update(pull_request_calls.merges_tried(message))
        for seen in pull_request_calls.looked_at(message):
            if seen.action == "merged":
                self._merged(seen.number)
            self._add(seen._replace(action="viewed"))
        for pull in list(self.found):
            pull.title = pull_request_calls.new_title(message, pull.number, pull.url) or pull.title
            if f"Merge pull request #{pull.number} " in message.output:
                self._merged(pull.number)

    def _take_delivery(self, call: Message) -> None:
        for push in git.pushes(call):
            follows_the_first = self._push is not None and self._push.branch == push.branch and not self._push.hash
            self._push, self._is_delivering = self._push if follows_the_first else push, True
        self._is_delivering = self._is_delivering or pull_request_calls.tries_to_open(call)

    def take_answer(self, answer: str) -> None:
        has_pushed = self._is_delivering and self._push is not None
        for event in pull_request_news.told_by_agent(answer, has_pushed, self._has_delegated):
            if event.action == "merged":
                self._merged(event.number)
            else:
                self._add(event._replace(action="opened") if self._began_branch_of(event.number) else event)
                self._push = None
        named = pull_request_news.named_in(answer)
        self._named += named
        self._pages |= {number: url for number, url in named.items() if url}

    def _began_branch_of(self, number: int) -> bool:
        """A branch that was new to the remote can have had no pull request, so one that is news was opened since."""
        is_new_branch = self._push is not None and bool(self._push.branch) and not self._push.hash
        return is_new_branch and number not in self._named

    def take_prompt(self, prompt: str) -> None:
        self._is_delivering = False
        if merge := pull_request_news.told_by_person(prompt):
            for number in merge.numbers or self._meant_by(merge):
                self._merged(number)

    def _meant_by(self, merge: pull_request_news.Merge) -> list[int]:
        """Of several that wait, a bare "merged" means the one that the agent named last."""
        waiting = [pull.number for pull in self.found if pull.state not in ("viewed", *_ENDED)]
        if merge.of_all or len(waiting) == 1:
            return waiting
        return [number for number in self._named[-1:] if number in waiting and merge.is_bare]

    def _merged(self, number: int) -> None:
        is_own = any(pull.number == number and pull.state != "viewed" for pull in self.found)
        if is_own or number in self._merges_tried:
            self._add(git.PullRequest(number, "", "", "merged"))

    def _add(self, event: git.PullRequest) -> PullRequest:
        return _record(self.found, PullRequest(event.number, event.url, event.title, event.action, self._session_id))


def of_project(works: Sequence[Work]) -> list[PullRequest]:
    """From its sessions, given the latest first. One may merge what another opened."""
    found: list[PullRequest] = []
    for work in reversed(works):
        for pull in work.pull_requests:
            _record(found, pull)
    return found


def _record(known: list[PullRequest], pull: PullRequest) -> PullRequest:
    for place, earlier in reversed(list(enumerate(known))):
        if _is_same(earlier, pull):
            ending = max(earlier, pull, key=lambda one: _PROGRESS.index(one.state))
            known[place] = replace(
                ending, number=earlier.number, url=earlier.url or pull.url, title=earlier.title or pull.title
            )
            return known[place]
    known.append(pull)
    return pull


def _is_same(earlier: PullRequest, later: PullRequest) -> bool:
    if earlier.url and later.url:
        return earlier.url == later.url
    if not later.number:  # a bare `gh pr merge` means the branch's own, which is the last that was opened
        return earlier.state not in _ENDED and earlier.session_id == later.session_id
    return earlier.number == later.number
