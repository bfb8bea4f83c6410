"""The invented sessions and queries in tests/ranking."""

import tomllib
from pathlib import Path

_FOLDER = Path(__file__).parents[1] / "ranking"
SESSIONS = tomllib.loads((_FOLDER / "sessions.toml").read_text("utf-8"))["session"]
QUERIES = tomllib.loads((_FOLDER / "queries.toml").read_text("utf-8"))["query"]


def play(session, writer):
    """Have a writer write one of the sessions."""
    for method, *arguments in session["steps"]:
        getattr(writer, method)(*arguments)
    if "title" in session:
        writer.title(session["title"])
    return writer
