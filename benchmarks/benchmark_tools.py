"""The time of every MCP tool but search, with the daemon, while a session goes on writing."""

import random
import re
import statistics
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any

from harness import Machine, Query, arguments, megabytes, report, scratch, timed, workload

from agent_history_core.extract import entities, git, paths
from agent_history_core.index.selection import Selection
from agent_history_core.index.store.snapshot import SessionRow, Snapshot
from agent_history_core.sources.events import Kind
from agent_history_daemon import control
from copies import multiply
from support.machine import Shim

Arguments = dict[str, Any]
CALLS = 20  # for each tool in a round
_BLOCKS_DRAWN = 1000
_DEFINED = re.compile(r"\b(?:def|fn|func|function|class) (\w{6,})[(:]")


def drawn_from_blocks(snapshot: Snapshot, chance: random.Random) -> dict[str, list[str]]:
    """Errors, edited files, commits and symbols: at most one of each kind from a block."""
    blocks = sorted(snapshot.selected_blocks(Selection()), key=lambda ref: (ref.sid, ref.order))
    drawn = defaultdict(list)
    for ref in chance.sample(blocks, min(len(blocks), _BLOCKS_DRAWN)):
        messages = snapshot.messages(ref.id)
        failed = [run for run in messages if run.kind is Kind.COMMAND and entities.errors(run)]
        edits = [edit for edit in messages if edit.kind is Kind.EDIT and edit.path]
        drawn["outputs"] += [run.output[-2000:] for run in failed[:1]]
        drawn["errors"] += [entities.errors(run)[0] for run in failed[-1:]]
        drawn["files"] += [paths.portable(edit.path) for edit in edits[:1]]
        drawn["commits"] += [commit.hash for _, commit in git.commits_among(messages) if commit.hash][:1]
        drawn["symbols"] += [name for edit in edits for name in _DEFINED.findall(edit.text)][:1]
    return drawn


def week_of(session: SessionRow) -> Arguments:
    last_day = datetime.fromtimestamp(session.updated / 1000, UTC).date()
    return {"since": str(last_day - timedelta(days=6)), "until": str(last_day)}


def in_turn(*kinds: list[Arguments]) -> list[Arguments]:
    """One of each kind in turn, each from another place in its list, so that the calls are about different things."""

    def mixed() -> Iterator[Arguments]:
        for number in range(max(map(len, kinds))):
            yield from kinds[number % len(kinds)][number : number + 1]

    return list(islice(mixed(), CALLS))


def calls(snapshot: Snapshot, queries: list[Query]) -> dict[str, list[Arguments]]:
    """For each tool, arguments such as an agent would give about this history."""
    chance = random.Random(7)
    listed, _ = snapshot.latest_sessions(Selection(), limit=10**9, offset=0)
    sessions = chance.choices([session for session in listed if session.turns and session.project], k=CALLS)
    asked = [{"query": query["query"]} for query in chance.choices(queries, k=CALLS)]
    drawn = drawn_from_blocks(snapshot, chance)
    projects = [{"project": session.project} for session in sessions]
    ids = [{"session_id": session.sid} for session in sessions]
    weeks, unfiltered = list(map(week_of, sessions)), [{}] * CALLS
    return {
        "recent_work": in_turn(unfiltered, projects, weeks, projects),
        "search_graph": asked,
        "find_fix": in_turn(*([{"error": text} for text in drawn[kind]] for kind in ("outputs", "errors"))),
        "blame": in_turn(*([{"target": text} for text in drawn[kind]] for kind in ("files", "commits", "symbols"))),
        "file_history": in_turn(
            [{"path": path} for path in drawn["files"]],
            [{"path": paths.file_name(path)} for path in drawn["files"]],
            [{"path": path.rpartition("/")[0] or "."} for path in drawn["files"]],
        ),
        "handoff": ids,
        "get_session": in_turn(ids, [one | {"turn": -1} for one in ids], [one | {"outline": True} for one in ids]),
        "list_sessions": in_turn(unfiltered, projects, weeks),
        "project_lessons": projects,
        "suggest_skills": in_turn(unfiltered, projects, projects, projects),
        "refresh_history_index": unfiltered[:5],
    }


def time_call(shim: Shim, tool: str, given: Arguments) -> float:
    seconds, result = timed(lambda: shim.request("tools/call", name=tool, arguments=given))
    if result.get("isError"):
        raise RuntimeError(f"{tool} failed on {given}: {result['content'][0]['text']}")
    return seconds * 1000


def time_tools(machine: Machine, queries: list[Query], rounds: int = 5) -> None:
    """The machine has a finished index and a running daemon. A session is added to its history."""
    store = machine.store()
    with closing(store.database), store.snapshot() as snapshot:
        planned = calls(snapshot, queries)
    shim, writing = machine.shim(), machine.claude("going-on", cwd="/work/going-on")
    times: dict[str, list[list[float]]] = {tool: [[] for _ in range(rounds)] for tool in planned}
    for number in range(rounds):
        for tool in planned:
            for given in planned[tool]:
                writing.turn(f"take step {writing.count}")
                times[tool][number].append(time_call(shim, tool, given))
    for tool, by_round in times.items():
        medians, every = list(map(statistics.median, by_round)), sorted(time for one in by_round for time in one)
        median, p95 = statistics.median(medians), every[len(every) * 95 // 100]
        report(f"{tool} over MCP", f"first round {medians[0]:.0f} ms, median {median:.0f} ms, p95 {p95:.0f} ms")
    report("the daemon after these calls", f"{megabytes(control.ask(str(machine.index))['pid']):.0f} MB")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--rounds", type=int, default=5)
    given = parser.parse_args()
    with workload(given) as (history, queries), scratch() as machine:
        multiply(history, machine, range(given.copies))
        machine.cli("refresh", timeout=None)
        machine.daemon()
        time_tools(machine, queries, given.rounds)


if __name__ == "__main__":
    main()
