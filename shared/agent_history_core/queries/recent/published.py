"""What a session published besides commits and pull requests: releases, tags and issues."""

import re
from collections.abc import Iterable

from agent_history_core.extract import entities, git, shell
from agent_history_core.extract.git.calls import calls_of, unquoted
from agent_history_core.extract.text import one_line
from agent_history_core.sources.events import Kind, Message

RELEASING = re.compile(r"gh release create|(?:npm|pnpm|yarn|bun|cargo|uv|poetry) publish|twine upload|gem push")

_NEW_TAG = re.compile(r"\* \[new tag\] ++\S++ -> (\S++)")
_ISSUE_PAGE = re.compile(r"https?://(?!api\.)[\w.:/-]{1,200}?/issues/(\d{1,9})\b")
_PACKAGE = re.compile(r"^(?:\+ |\s*Published )(\S{1,100}(?:@| v)\d\S{0,40})", re.MULTILINE)  # as npm and cargo name it
_TITLE_CHARS = 100
_REHEARSALS = frozenset({"--dry-run", "--draft"})


def releases(messages: Iterable[Message]) -> list[str]:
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
                found.append(_release_name(step, run.output))
    released_tags = {name.replace("release ", "tag ", 1) for name in found if name.startswith("release ")}
    return [name for name in dict.fromkeys(found) if name not in released_tags]


def issues_opened(messages: Iterable[Message]) -> list[str]:
    """Each as `#12 Title URL`."""
    found = []
    for message in messages:
        calls = [call for call in calls_of(message, "gh", "glab") if call.subcommand == "issue" and call.has("create")]
        titles = [call.value("t", "--title") for call in calls]
        if message.kind is Kind.TOOL and message.name.endswith("create_issue") and not message.failed:
            titles = [""]
        pages = {page[0]: page[1] for page in _ISSUE_PAGE.finditer(message.output)} if titles else {}
        for (url, number), title in zip(pages.items(), titles, strict=False):
            found.append(" ".join(filter(None, [f"#{number}", one_line(title, _TITLE_CHARS), url])))
    return found


def _release_name(step: shell.Step, output: str) -> str:
    match step.words:
        case (_, "release", "create", tag, *_) if not tag.startswith("-") and "$" not in tag:
            return f"release {unquoted(tag)}"
        case _:
            return package[1] if (package := _PACKAGE.search(output)) else step.name
