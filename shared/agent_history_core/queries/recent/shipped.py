"""What left the machine: pull requests and releases, and the attempts at shipping that did not go through."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from msgspec.structs import replace

from agent_history_core.extract import entities, git, shell
from agent_history_core.extract.git.calls import calls_of
from agent_history_core.extract.text import one_line
from agent_history_core.queries.recent.types import PullRequest, Work
from agent_history_core.sources.events import Kind, Message

_RELEASING = re.compile(
    r"(?:gh|glab) release(?: create)?$|(?:npm|pnpm|yarn|bun|cargo|uv|poetry) publish|twine upload|gem push"
)
_SHIPPING = re.compile(r"git (?:commit|push)|gh pr (?:create|merge)")
_STATE = re.compile(r'\bstate"?:\s?"?(OPEN|CLOSED|MERGED)\b')
_TITLE = re.compile(r'"title": ?"([^"\\]{1,300})"')
_REHEARSALS = frozenset({"--dry-run", "--draft"})
_RELEASE_WORDS = 4
_REASON_CHARS = 140


def pull_requests(messages: Iterable[Message], session_id: str) -> list[PullRequest]:
    """Each pull request once, with the last thing that was done to it."""
    found: list[PullRequest] = []
    for message in messages:
        for event in git.pull_requests(message):
            pull = PullRequest(
                number=event.number, url=event.url, title=event.title, state=event.action, session_id=session_id
            )
            _record(found, pull)
        found = [_as_last_seen(pull, message) for pull in found]
    return found


def _as_last_seen(pull: PullRequest, message: Message) -> PullRequest:
    """With the title that a call gave it, or the merge that a look at it showed."""
    if message.failed:
        return pull
    for call in calls_of(message, "gh"):
        if call.subcommand != "pr" or not {str(pull.number), pull.url}.intersection(call.arguments):
            continue
        if call.has("edit") and (title := call.value("t", "--title")) and "$" not in title:
            pull = replace(pull, title=title)
        elif call.has("view") and {state.lower() for state in _STATE.findall(message.output)} == {"merged"}:
            pull = replace(pull, state="merged")
    is_updated = message.name.endswith("update_pull_request") and f'"{pull.url}"' in message.output
    if is_updated and (titled := _TITLE.search(message.output)):
        pull = replace(pull, title=titled[1])
    return pull


def latest_states(works: Sequence[Work]) -> list[PullRequest]:
    """The pull requests of one project's sessions, given the latest first. One may merge what another opened."""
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


def releases(messages: Iterable[Message]) -> list[str]:
    """The commands that published something, such as `gh release create v1.2.0`."""
    found = []
    for run in messages:
        if run.kind is not Kind.COMMAND or run.exit_code != 0:
            continue
        for step in shell.steps(run.text):
            publishes = _RELEASING.match(step.name) and _REHEARSALS.isdisjoint(step.words) and not step.looks
            if publishes and not (step.masked and entities.errors(run)):
                found.append(" ".join(takewhile(lambda word: not word.startswith("-"), step.words[:_RELEASE_WORDS])))
    return list(dict.fromkeys(found))


def refusals(messages: Iterable[Message]) -> list[str]:
    """The commits, pushes, merges and releases whose last attempt failed, each with the reason."""
    failed: dict[str, Message] = {}
    for run in messages:
        if run.kind is not Kind.COMMAND:
            continue
        steps = [step for step in shell.steps(run.text) if not step.looks]
        attempts = [step for step in steps if _SHIPPING.fullmatch(step.name) or _RELEASING.match(step.name)]
        for step in attempts:
            failed.pop(step.name, None)
        if run.exit_code and attempts and steps[-1] in attempts and not steps[-1].masked:
            undone = [step.name for step in attempts if not _is_done(step.name, run)]
            failed |= dict.fromkeys(undone[:1], run)
    return [_refusal(name, run) for name, run in failed.items()]


def _is_done(name: str, run: Message) -> bool:
    evidence = {"git commit": git.commits_made, "git push": git.pushes}.get(name, git.pull_requests)
    return bool(evidence(run))


def _refusal(name: str, run: Message) -> str:
    reason = next(iter(entities.errors(run)), "")
    return f"`{name}` did not go through" + (f": {one_line(reason, _REASON_CHARS)}" if reason else "")
