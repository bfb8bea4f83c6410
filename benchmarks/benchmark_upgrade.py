"""Searches over MCP while the daemon derives an index again, as after an upgrade."""

import json
import statistics
import time
from itertools import cycle

from harness import Machine, Query, arguments, peak_memory, report, scratch, timed, workload

from copies import multiply
from support.machine import sql

_EARLIER_TEXT = "json_set(value, '$.text', json_extract(value, '$.text') - 1)"
# For each kind of version, what makes an index look as if an earlier release had made it.
AGEING = {
    "text": f"UPDATE meta SET value = {_EARLIER_TEXT} WHERE key = 'projections'",
    "projections": "UPDATE meta SET value = '{}' WHERE key = 'projections'",
    "sources": "UPDATE files SET source_version = source_version - 1",
    "derivation": "UPDATE meta SET value = value - 1 WHERE key = 'derivation'",
}
_PAUSE_SECONDS = 0.5  # between two searches


def time_upgrade(machine: Machine, queries: list[Query], kind: str = "derivation") -> None:
    """The machine must have a finished index and no daemon, and is left so."""
    sql(machine.index, AGEING[kind])
    search_while_upgrading(machine, queries, f"upgrade of {kind}")


def search_while_upgrading(machine: Machine, queries: list[Query], name: str) -> None:
    seconds, hits, failures = [], [], []
    with peak_memory() as peak:
        daemon, shim = machine.daemon(), machine.shim()
        began = time.perf_counter()
        for query in cycle(queries):
            shim.send("tools/call", name="search_history", arguments={"query": query["query"]})
            took, reply = timed(shim.reply)
            seconds.append(took)
            text = json.dumps(reply)
            if "error" in reply or reply["result"].get("isError"):
                failures.append(text)
                assert len(failures) < len(queries), text
            else:
                if "No matches" not in text:
                    hits.append(time.perf_counter() - began)
                if "Index is partial" not in text and "Index is stale" not in text:
                    break
            time.sleep(_PAUSE_SECONDS)
    report(f"{name}: time", f"{time.perf_counter() - began:.1f} s, peak {peak[0]:.0f} MB")
    report(f"{name}: failed calls", f"{len(failures)} of {len(seconds)} {failures[0][:200] if failures else ''}")
    report(f"{name}: search", f"median {statistics.median(seconds) * 1000:.0f} ms, longest {max(seconds):.1f} s")
    first = f", the first after {hits[0]:.1f} s" if hits else ""
    report(f"{name}: searches with hits", f"{len(hits) / len(seconds):.0%}{first}")
    shim.process.stdin.close()
    machine.cli("daemon", "stop")
    daemon.wait()


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--kinds", nargs="+", choices=AGEING, default=list(AGEING))
    given = parser.parse_args()
    with workload(given) as (history, queries), scratch() as machine:
        multiply(history, machine, range(given.copies))
        machine.cli("refresh", timeout=None)
        for kind in given.kinds:
            time_upgrade(machine, queries, kind)


if __name__ == "__main__":
    main()
