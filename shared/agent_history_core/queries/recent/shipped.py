"""The releases that were made, and the attempts at shipping that did not go through."""

import re
from collections.abc import Iterable

from agent_history_core.extract import entities, git, shell
from agent_history_core.extract.git.calls import unquoted
from agent_history_core.extract.text import one_line
from agent_history_core.sources.events import Kind, Message

_RELEASING = re.compile(r"gh release create|(?:npm|pnpm|yarn|bun|cargo|uv|poetry) publish|twine upload|gem push")
_SHIPPING = re.compile(r"git (?:commit|push)|gh pr (?:create|merge)")
_NEW_TAG = re.compile(r"\* \[new tag\] ++\S++ -> (\S++)")
_REHEARSALS = frozenset({"--dry-run", "--draft"})
_REASON_CHARS = 140


def releases(messages: Iterable[Message]) -> list[str]:
    """What was published, such as `release v1.2.0` or `npm publish`, and other tags that were pushed."""
    found = []
    for run in messages:
        if run.kind is not Kind.COMMAND or run.exit_code != 0:
            continue
        if git.pushes(run):
            found += [f"tag {name}" for name in _NEW_TAG.findall(run.output)]
        for step in shell.steps(run.text):
            publishes = _RELEASING.match(step.name) and _REHEARSALS.isdisjoint(step.words) and not step.looks
            if publishes and not (step.masked and entities.errors(run)):
                found.append(_release_name(step))
    released_tags = {name.replace("release ", "tag ", 1) for name in found if name.startswith("release ")}
    return [name for name in dict.fromkeys(found) if name not in released_tags]


def _release_name(step: shell.Step) -> str:
    match step.words:
        case (_, "release", "create", tag, *_) if not tag.startswith("-") and "$" not in tag:
            return f"release {unquoted(tag)}"
        case _:
            return step.name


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
        if "MERGED" in run.output:  # only the tidying up after the merge had failed
            failed.pop("gh pr merge", None)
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
