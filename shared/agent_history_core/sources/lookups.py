"""Recognising this product's own calls, whose results would otherwise echo through the index."""

import re

TOOLS = frozenset(
    {
        "search_history",
        "search_graph",
        "suggest_skills",
        "list_sessions",
        "get_session",
        "refresh_history_index",
        "find_fix",
        "file_history",
        "recent_work",
    }
)
_COMMAND = re.compile(
    r"""(?:^|[;&|(\n])\s{0,9}(?:\w{1,60}=\S{0,300}\s+){0,9}"""
    r"""(?:(?:\S{0,300}python[\d.]{0,5}(?:\.exe)?|py|uv\ run|uvx|env|timeout\ \d{1,9})\s+){0,3}"""
    r"""(?:["'][^"'\n]{0,300}[/\\]|["']?(?:[^\s"']{0,300}[/\\])?)"""
    r"""(?:agent-history(?:\.exe)?["']?\s+(?:search|graph|skills|list|show|fix|file|recent|forget)\b"""
    r"""|search_history\.py)"""
)


def is_own_tool(name: str) -> bool:
    """True for our MCP tools, under whatever name the server was registered."""
    return name.startswith("mcp__") and name.rpartition("__")[2] in TOOLS


def is_own_command(command: str) -> bool:
    return ("agent-history" in command or "search_history.py" in command) and bool(_COMMAND.search(command[:4000]))
