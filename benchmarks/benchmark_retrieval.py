"""Each stage's speed, the ranking by kind of query, and each ranking signal's worth."""

import os
import sqlite3
from functools import partial
from pathlib import Path

from harness import Machine, Query, accuracy, arguments, each, report, scratch, spread, timed, transcripts, workload

from agent_history_core import requests
from agent_history_core.caller import Caller
from agent_history_core.index.blocks import unpack
from agent_history_core.index.projections import all_projections
from agent_history_core.index.projections.base import Projection
from agent_history_core.index.projections.content import BlockContent
from agent_history_core.index.store import schema
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.ranking import Signals
from agent_history_core.queries.search.logic import search
from agent_history_core.sources import SOURCES
from agent_history_core.sources.events import Facts
from agent_history_core.sources.formats.decoding import decode_line


def parse_all(history: Path) -> int:
    events = 0
    for path in transcripts(history):
        parser = SOURCES[path.relative_to(history).parts[0]].parser(str(path), Facts(), b"", str)
        with path.open("rb") as file:
            events += sum(
                1 for text in file for record in decode_line(text, parser.decode)[0] for _ in parser.events(record)
            )
    return events


def build_stages(machine: Machine) -> None:
    """The projections are built in one pass, so each is repeated here by itself, from the stored text."""
    with machine.store().snapshot() as snapshot:
        rows = snapshot.db.execute("SELECT block, payload, cwd FROM contents").fetchall()
    blocks = [(block, unpack(payload), cwd) for block, payload, cwd in rows]
    seconds, contents = timed(lambda: [(key, BlockContent(messages, 0, cwd, False)) for key, messages, cwd in blocks])
    report("tokens and error lines, one core", f"{seconds:.2f} s")

    def build(kind: type[Projection]) -> None:
        db = sqlite3.connect(":memory:")
        schema.statements(db, schema.STORED + kind.schema)
        projection = kind(db)
        for block, content in contents:
            projection.add(block, kind.derive(content))
        projection.flush()

    for kind in all_projections():
        report(f"projection {kind.name}, one core", f"{timed(partial(build, kind))[0]:.2f} s")


def ranking(machine: Machine, queries: list[Query]) -> None:
    store = machine.store()

    def run(signals: Signals) -> tuple[list[float], list[list[object]]]:
        def ask(query: Query) -> list[object]:
            with store.snapshot() as snapshot:
                return search(History(snapshot), requests.Search(query=query["query"]), Caller(), signals).results

        return each(ask, queries)

    def scores(hits: list[list[object]], kind: str = "") -> str:
        pairs = [
            (q, [h.session_id for h in found])
            for q, found in zip(queries, hits, strict=True)
            if kind in ("", q["kind"])
        ]
        return "{:.3f} / {:.3f}  ({} queries)".format(*accuracy(*map(list, zip(*pairs, strict=True))), len(pairs))

    run(Signals())
    seconds, hits = run(Signals())
    report("FTS query, in process", spread(seconds))
    report("right session first / in top 5", scores(hits))
    for kind in sorted({query["kind"] for query in queries}):
        report(f"  {kind}", scores(hits, kind))
    for name in Signals._fields:
        report(f"  without {name}", scores(run(Signals(**{name: 0}))[1]))
    evidence(machine, queries, hits)


def evidence(machine: Machine, queries: list[Query], hits: list[list[object]]) -> None:
    def flat(value: object) -> str:
        items = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else None
        return " ".join(map(flat, items)) if items is not None else " ".join(str(value).lower().split())

    right = [
        (flat(q["evidence"]), h)
        for q, found in zip(queries, hits, strict=True)
        for h in [h for h in found if h.session_id in q["relevant"]][:1]
    ]
    turns = [
        machine.ask("show", session_id=hit.session_id, cursor=hit.cursor.partition(".")[0], max_chars=10**7)["turns"][0]
        for _, hit in right
    ]
    shown = sum(text in flat([hit.excerpt, hit.problem, hit.solution]) for text, hit in right)
    report(
        "evidence in the right hit's excerpt",
        f"{sum(text in flat(hit.excerpt) for text, hit in right)} of {len(right)}",
    )
    report("  in its excerpt, problem or solution", f"{shown} of {len(right)}")
    report(
        "  in its turn",
        f"{sum(text in flat(turn) for (text, _), turn in zip(right, turns, strict=True))} of {len(right)}",
    )


def graph_only(machine: Machine, queries: list[Query]) -> None:
    candidates = right = wordless = 0
    for query in queries:
        texts = set(machine.found(query["query"]))
        extra = [
            found for found in machine.ask("graph", query=query["query"])["results"] if found["session_id"] not in texts
        ]
        candidates += len(extra)
        right += sum(found["session_id"] in query["relevant"] for found in extra)
        wordless += sum(not found["text_match"] for found in extra)
    report(
        "graph-only candidates, beside five FTS hits",
        f"{candidates} ({right} labelled right, {wordless} sharing no word)",
    )


def served(machine: Machine, queries: list[Query]) -> None:
    machine.daemon()
    shim = machine.shim()
    texts = [query["query"] for query in queries]
    errors = [query["query"] for query in queries if query["kind"] == "error"] or texts
    for name, tool, calls in (
        ("search_history", "search_history", [{"query": text} for text in texts]),
        ("graph query", "search_graph", [{"query": text} for text in texts]),
        ("find_fix", "find_fix", [{"error": text} for text in errors]),
        ("skill suggestions", "suggest_skills", [{}] * 5),
        ("warm refresh", "refresh_history_index", [{}] * 5),
    ):
        shim.call(tool, **calls[0])
        report(f"{name}, over MCP", spread(each(lambda call, tool=tool: shim.call(tool, **call), calls)[0]))


def main() -> None:
    with workload(arguments(__doc__).parse_args()) as (history, queries), scratch(history) as machine:
        size = sum(map(os.path.getsize, transcripts(history)))
        report("history", f"{len(transcripts(history))} files, {size / 1e6:.0f} MB")
        report("full parsing, one core", "{:.2f} s ({} events)".format(*timed(lambda: parse_all(history))))
        report("first index, graph included", f"{timed(lambda: machine.cli('refresh'))[0]:.2f} s")
        report("index size / input", f"{machine.index.stat().st_size / size:.0%}")
        build_stages(machine)
        ranking(machine, queries)
        graph_only(machine, queries)
        served(machine, queries)


if __name__ == "__main__":
    main()
