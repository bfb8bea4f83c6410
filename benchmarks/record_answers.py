"""Record what every tool answers on a history, so that two versions of the product can be compared with `diff`.

It uses the Python API alone, so the interpreter of any release can run it. The output quotes the history.
"""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from agent_history_core.render.style import Style

from agent_history_core import locations
from agent_history_core.caller import Caller
from agent_history_core.engine import Engine
from agent_history_core.errors import HistoryError
from agent_history_core.index.refresh import Refresher
from agent_history_core.index.store import Store
from agent_history_core.operations import BY_COMMAND

Call = tuple[str, dict[str, Any]]
STYLES = {"agent": Style(agent=True), "pipe": Style(), "terminal": Style(100, colour=True)}
CALLER = Caller(zone="UTC", patient=True)
# These tell of the run and not of the history.
INCIDENTAL = {"index_path": "", "index_bytes": 0, "last_update": None}


def ask(engine: Engine, command: str, **arguments: Any) -> Any:
    return engine.run(BY_COMMAND[command].parse(arguments), CALLER)


def calls_for_query(engine: Engine, query: str) -> Iterator[Call]:
    yield "search", {"query": query}
    yield "search", {"query": query, "offset": 5, "limit": 15}
    yield "search", {"query": f'"{" ".join(query.split()[:2])}"'}
    yield "graph", {"query": query}
    yield "fix", {"error": query}
    for hit in ask(engine, "search", query=query, limit=1).results:
        yield "search", {"query": query, "session": hit.session_id}
        yield "search", {"query": query, "project": hit.project, "source": hit.source, "branch": hit.branch}
        yield "graph", {"query": query, "project": hit.project, "until": hit.time}
        yield "show", {"session_id": hit.session_id, "cursor": hit.cursor}


def calls_for_session(engine: Engine, session_id: str) -> Iterator[Call]:
    yield "show", {"session_id": session_id}
    yield "show", {"session_id": session_id, "max_chars": 10**8}
    whole = ask(engine, "show", session_id=session_id, max_chars=10**8)
    for agent in whole.agents:
        yield "show", {"session_id": session_id, "agent_id": agent}
    for turn in whole.turns:
        yield "show", {"session_id": session_id, "turn": turn.turn, "max_chars": 10**8}
        for path in turn.edited[:1]:
            yield "file", {"path": path}
            yield "file", {"path": path.rpartition("/")[2]}
        for run in ask(engine, "show", session_id=session_id, turn=turn.turn, max_chars=10**8).turns[0].commands:
            if run.exit_code and run.output.strip():
                yield "fix", {"error": run.output[-2000:]}


def calls(engine: Engine, queries: list[str]) -> Iterator[Call]:
    yield "refresh", {}
    yield "status", {"verify": True}
    for query in queries:
        yield from calls_for_query(engine, query)
    sessions = ask(engine, "list", limit=10_000).results
    for session in sessions:
        yield from calls_for_session(engine, session.session_id)
    filters: list[dict[str, str]] = [{}, {"since": "2020-01-01"}, {"since": "2026-03-01", "until": "2026-05-31"}]
    filters += [{"project": project} for project in sorted({session.project for session in sessions})]
    filters += [{"source": source} for source in sorted({session.source for session in sessions})]
    for given in filters:
        for command in ("list", "recent", "skills"):
            yield command, {**given, "limit": 500}
    for skill in ask(engine, "skills", limit=100).results:
        yield "skills", {"draft": skill.id}
    yield "forget", {"session_id": sessions[0].session_id}
    yield "list", {}
    yield "forget", {"session_id": sessions[0].session_id, "undo": True}
    yield "list", {}


def answer(engine: Engine, command: str, arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        result = ask(engine, command, **arguments)
    except HistoryError as error:
        return {"error": str(error)}
    if command == "status":
        result = msgspec.structs.replace(result, **INCIDENTAL)
    texts = {name: BY_COMMAND[command].render(result, style) for name, style in STYLES.items()}
    return {"json": msgspec.to_builtins(result), **texts}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds a home for each agent, such as claude/ and codex/")
    parser.add_argument("queries", type=Path, nargs="+", help="JSON lines with a query in each")
    parser.add_argument("--index", help="go on from this index, to check a migration; default: a new one")
    given = parser.parse_args()
    queries = [json.loads(line)["query"] for path in given.queries for line in path.read_bytes().splitlines()]
    roots = [locations.root(path.name, str(path)) for path in given.folder.iterdir() if path.name in locations.AGENTS]
    with tempfile.TemporaryDirectory(prefix="answers-") as home:
        os.environ.update(HOME=home, USERPROFILE=home)
        engine = Engine(Refresher(Store(given.index or os.path.join(home, "index.sqlite"), roots, None)))
        for command, arguments in calls(engine, queries):
            line = json.dumps({"command": command, "arguments": arguments, **answer(engine, command, arguments)})
            sys.stdout.write(line.replace(home, "~") + "\n")
        engine.store.database.close()


if __name__ == "__main__":
    main()
