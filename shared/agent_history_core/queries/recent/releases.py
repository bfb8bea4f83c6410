"""The releases that a session made."""

import re
from collections.abc import Iterable

from agent_history_core.extract import entities, git, shell
from agent_history_core.extract.git.calls import unquoted
from agent_history_core.sources.events import Kind, Message

RELEASING = re.compile(r"gh release create|(?:npm|pnpm|yarn|bun|cargo|uv|poetry) publish|twine upload|gem push")

_NEW_TAG = re.compile(r"\* \[new tag\] ++\S++ -> (\S++)")
_REHEARSALS = frozenset({"--dry-run", "--draft"})


def made_by(messages: Iterable[Message]) -> list[str]:
    """What was published, such as `release v1.2.0` or `npm publish`, and other tags that were pushed."""
    found = []
    for run in messages:
        if run.kind is not Kind.COMMAND or run.exit_code != 0:
            continue
        if git.pushes(run):
            found += [f"tag {name}" for name in _NEW_TAG.findall(run.output)]
        for step in shell.steps(run.text):
            publishes = RELEASING.match(step.name) and _REHEARSALS.isdisjoint(step.words) and not step.looks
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
