"""Pull requests that were opened, merged or closed: by `gh`, by `glab`, or through an MCP tool."""

import re
from typing import NamedTuple

from agent_history_core.extract.git.calls import Call, calls_of
from agent_history_core.extract.git.hashes import SUBJECT_CHARS
from agent_history_core.sources.events import Kind, Message

# The page of a pull request on GitHub, GitLab, Gitea, Bitbucket or Azure DevOps. It captures the number.
PULL_URL = re.compile(
    r"https?://(?!api\.)[\w.:-]{1,100}+/[\w./%~-]{1,200}?/(?:pulls?|merge_requests|pull-requests|pullrequest)/(\d{1,9})\b"
)
_ACTIONS = {"create": "opened", "new": "opened", "merge": "merged", "accept": "merged", "close": "closed"}
_POSTPONING = ("--auto", "--disable-auto", "--web", "-w", "--when-pipeline-succeeds")
# A command's own report, `Merged pull request owner/name#12 (Title)` or `Closed merge request !12`.
_REPORT = re.compile(
    r"\b(merged|closed) (?:pull|merge) request [\w./-]{0,200}[#!](\d{1,9})(?: \((.*)\))?", re.IGNORECASE
)
_POSTPONED = re.compile(
    r"will be (?:automatically merged|added to the merge queue)|auto-merge|already (?:merged|closed)"
)
_TOOL = re.compile(r"(create|merge|close|update)_?(?:pull_?request|merge_?request|pr|mr)$", re.IGNORECASE)
_TOOL_NUMBER = re.compile(r'"(?:number|iid|pullRequestId)": ?(\d{1,9})\b')
_TOOL_TITLE = re.compile(r'"title": ?"((?:[^"\\\n]|\\.){1,300}+)"')
_TOOL_MERGED = re.compile(r'"merged": ?true|"state": ?"merged"|successfully merged', re.IGNORECASE)
_TOOL_REFUSED = re.compile(r'\s*(?:\{\s*"error|error|failed)', re.IGNORECASE)


class PullRequest(NamedTuple):
    """Something that was done to a pull request, or to GitLab's merge request."""

    number: int  # 0 if the record does not show it, as after a bare `gh pr merge`
    url: str  # empty if the record does not show it, like the title
    title: str
    action: str  # opened, merged or closed


def pull_requests(message: Message) -> list[PullRequest]:
    if message.kind is Kind.TOOL:
        return _through_a_tool(message)
    calls = calls_of(message, "gh", "glab")
    if not calls:
        return []
    found = []
    new_pages = _new_pages(message.output) if " create" in message.text or " new" in message.text else []
    for call in calls:
        action = _ACTIONS.get(call.arguments[0]) if call.subcommand in ("pr", "mr") and call.arguments else None
        if not action or call.has(*_POSTPONING):
            continue
        if action != "opened":
            found += _ended(call, action, message.output)
        elif new_pages:
            page, title = new_pages.pop(0), call.value("t", "--title")
            found.append(PullRequest(int(page[1]), page[0], "" if "$" in title[:1] else title[:SUBJECT_CHARS], action))
    return found


def _new_pages(output: str) -> list[re.Match[str]]:
    """The addresses that stand alone on a line, as those of new pull requests do. `rtk` puts a word before them."""
    if "/pull" not in output and "/merge_requests/" not in output:
        return []
    lines = [line.strip() for line in output.split("\n")]
    pages = []
    for before, line in zip(["", *lines], lines, strict=False):
        page = PULL_URL.fullmatch(line.rpartition(" ")[2] if line.startswith("ok ") else line)
        if page and "already exists" not in before:
            pages.append(page)
    return pages


def _ended(call: Call, action: str, output: str) -> list[PullRequest]:
    """A merge or a closing. `gh` reports a merge only on a terminal, so the exit code may be all that shows it."""
    page = next(filter(None, map(PULL_URL.match, (word.strip("\"'") for word in call.arguments))), None)
    numbers = [word for word in (word.strip("\"'#!") for word in call.arguments) if re.fullmatch(r"[0-9]{1,9}", word)]
    number, url = (int(page[1]), page[0]) if page else (int(numbers[0]) if numbers else 0, "")
    reports = [
        PullRequest(int(reported), url, title[:SUBJECT_CHARS], action)
        for verb, reported, title in _REPORT.findall(output)
        if verb.lower() == action and number in (0, int(reported))
    ]
    if not reports and call.succeeded and not _POSTPONED.search(output):
        return [PullRequest(number, url, "", action)]
    return reports


def _through_a_tool(call: Message) -> list[PullRequest]:
    named = _TOOL.search(call.name)
    if not named or call.failed or not call.output or _TOOL_REFUSED.match(call.output):
        return []
    verb = named[1].lower()
    if verb == "update":
        verb = "close" if "closed" in call.text.split("\n") else ""
    if not verb or (verb == "merge" and not _TOOL_MERGED.search(call.output)):
        return []
    page, stated = PULL_URL.search(call.output), _TOOL_NUMBER.search(call.output)
    number = int(stated[1]) if stated else int(page[1]) if page else 0
    if verb == "create" and not number:
        return []
    url = next((found[0] for found in PULL_URL.finditer(call.output) if int(found[1]) == number), "")
    title = _TOOL_TITLE.search(call.output)
    return [PullRequest(number, url, title[1].replace('\\"', '"')[:SUBJECT_CHARS] if title else "", _ACTIONS[verb])]
