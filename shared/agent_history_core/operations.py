"""Each operation, declared once. The MCP tool, its schema and the CLI command all derive from this."""

import re
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import Struct

from agent_history_core import requests, results
from agent_history_core.errors import UsageError
from agent_history_core.render import findings, sessions, state
from agent_history_core.render.style import Style, clip


class Operation(Struct, frozen=True):
    command: str
    tool: str  # empty: the CLI alone has it
    request: type[requests.Request]
    result: type[results.Answer]
    render: Callable[[Any, Style], str]
    description: str
    examples: tuple[str, ...]
    read_only: bool = True

    def parse(self, arguments: dict[str, Any]) -> requests.Request:
        """Check arguments. A null stands for the default, as agents often send one."""
        fields = self.request.__struct_fields__
        if unknown := [name for name in arguments if name not in fields]:
            raise UsageError(f"unknown argument {clip(unknown[0], 60)!r}; the arguments are {', '.join(fields)}")
        try:
            return msgspec.convert({k: v for k, v in arguments.items() if v is not None}, self.request, strict=False)
        except (msgspec.ValidationError, UnicodeEncodeError) as error:
            message = re.sub(r"^(.*) - at `\$\.(\w+)`$", r"\2: \1", str(error)).replace(
                "Object missing required field", "missing argument"
            )
            raise UsageError(clip(message, 300)) from None


OPERATIONS = (
    Operation(
        "search",
        "search_history",
        requests.Search,
        results.SearchResult,
        findings.search,
        "Search past Claude Code and Codex sessions: prompts, answers, commands, edits and tool output. "
        "Forgives typos. Each hit gives the problem, the solution and the commands run.",
        ("search 'how did we fix the redis timeout'", "search '\"connection refused\"' --project . --since 2w"),
    ),
    Operation(
        "graph",
        "search_graph",
        requests.SearchGraph,
        results.GraphResult,
        findings.graph,
        "Find sessions related to a problem through shared files, errors, commands, packages and topics, "
        "even if they share no word with the query.",
        ("graph 'redis timeout'",),
    ),
    Operation(
        "fix",
        "find_fix",
        requests.FindFix,
        results.FixResult,
        findings.fixes,
        "Find the times that an error happened before: the failing command, the edits and commands that followed, "
        "and whether it then passed. Try this first when a command fails.",
        ("fix \"ModuleNotFoundError: No module named 'yaml'\"", "fix - < traceback.txt"),
    ),
    Operation(
        "file",
        "file_history",
        requests.FileHistory,
        results.FileResult,
        findings.file_history,
        "List the sessions that changed a file, when, and for what request.",
        ("file src/cache.py",),
    ),
    Operation(
        "recent",
        "recent_work",
        requests.RecentWork,
        results.RecentResult,
        sessions.recent,
        "Sum up work by project: goals, outcomes, files, commits, and what was left failing or unanswered. "
        "Without since, it covers the last week with any work.",
        ("recent --since yesterday --until yesterday", "recent --project ."),
    ),
    Operation(
        "skills",
        "suggest_skills",
        requests.SuggestSkills,
        results.SkillsResult,
        findings.skills,
        "Suggest skills from workflows that recur in three or more independent sessions. Writes no file.",
        ("skills --project .", "skills --draft 1a2b3c4d > SKILL.md"),
    ),
    Operation(
        "list",
        "list_sessions",
        requests.ListSessions,
        results.ListResult,
        sessions.listing,
        "List past sessions, the latest first.",
        ("list --source codex --since 3d",),
    ),
    Operation(
        "show",
        "get_session",
        requests.GetSession,
        results.SessionResult,
        sessions.transcript,
        "Read a past session a page at a time, or one turn in full.",
        ("show 7c1e0a52", "show 7c1e0a52 --turn 2", "show 7c1e0a52 --markdown > handover.md"),
    ),
    Operation(
        "refresh",
        "refresh_history_index",
        requests.Refresh,
        results.RefreshResult,
        state.refresh,
        "Bring the index up to date. Seldom needed: every query does so.",
        ("refresh", "refresh --rebuild"),
        read_only=False,
    ),
    Operation(
        "status",
        "",
        requests.Status,
        results.StatusResult,
        state.status,
        "Show the daemon, the history folders, the index, and each problem with what to do about it.",
        ("status", "status --verify"),
    ),
    Operation(
        "forget",
        "",
        requests.Forget,
        results.ForgetResult,
        state.forget,
        "Remove a session from everything that this product stores. Its transcript is not touched.",
        ("forget 7c1e0a52", "forget --undo 7c1e0a52"),
        read_only=False,
    ),
)
BY_COMMAND = {operation.command: operation for operation in OPERATIONS}
BY_TOOL = {operation.tool: operation for operation in OPERATIONS if operation.tool}
