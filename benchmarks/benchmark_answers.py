"""How often a search's reply shows the answer, how long it is, and whether it knows when there is none."""

import argparse
import re
import statistics
from pathlib import Path

from harness import Machine, Query, accuracy, json_lines, report, scratch

from support.machine import ids

IGNORED = re.compile(r"[\s`*│]")


def flat(text: str) -> str:
    return IGNORED.sub("", text.lower())


def share(flags: list[bool]) -> str:
    return f"{sum(flags)} of {len(flags)} ({sum(flags) / len(flags):.0%})"


def confidences(machine: Machine, queries: list[Query]) -> list[str]:
    return [machine.search(query["query"])["confidence"] for query in queries]


def answerable(machine: Machine, queries: list[Query]) -> None:
    shim = machine.shim()
    replies = [shim.call("search_history", query=query["query"]) for query in queries]
    shown = [
        any(flat(answer) in flat(reply) for answer in query["answer"])
        for query, reply in zip(queries, replies, strict=True)
    ]
    report("answer shown in the MCP reply", share(shown))
    for kind in sorted({query["kind"] for query in queries}):
        report(f"  {kind}", share([ok for query, ok in zip(queries, shown, strict=True) if query["kind"] == kind]))
    lengths = list(map(len, replies))
    report("characters in a reply", f"median {statistics.median(lengths):.0f}, most {max(lengths)}")
    report("answerable, and strong", share([found == "strong" for found in confidences(machine, queries)]))


def reworded(machine: Machine, queries: list[Query]) -> None:
    for name, chosen in (("all", queries), ("reworded", [query for query in queries if query.get("also")])):
        alone = [machine.found(query["query"]) for query in chosen]
        fused = [ids(machine.search(query["query"], also=query.get("also", []))) for query in chosen]
        for label, found in (("without also", alone), ("with also", fused)):
            if chosen:
                figures = "{:.3f} / {:.3f}".format(*accuracy(chosen, found))
                report(f"first / in top 5, {name} {len(chosen)}, {label}", figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds claude/ and codex/")
    parser.add_argument("--answers", type=Path, help="JSON lines with query, kind and answer, a list of strings")
    parser.add_argument("--unanswerable", type=Path, help="JSON lines with query")
    parser.add_argument("--queries", type=Path, help="JSON lines with query, relevant and perhaps also")
    given = parser.parse_args()
    if not (given.answers or given.unanswerable or given.queries):
        parser.error("give at least one file of labels")
    with scratch(given.folder.resolve()) as machine:
        machine.cli("refresh")
        if given.answers:
            answerable(machine, json_lines(given.answers))
        if given.unanswerable:
            found = confidences(machine, json_lines(given.unanswerable))
            report("unanswerable, and weak", share([confidence == "weak" for confidence in found]))
        if given.queries:
            reworded(machine, json_lines(given.queries))


if __name__ == "__main__":
    main()
