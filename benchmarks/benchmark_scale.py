"""Time, memory and idle cost on many copies of a history, and on 20,000 small files."""

import argparse
import random
import statistics
import uuid
from pathlib import Path

from harness import (
    Machine,
    Query,
    accuracy,
    arguments,
    each,
    idle,
    json_lines,
    megabytes,
    peak_memory,
    report,
    scratch,
    spread,
    timed,
    workload,
)

from benchmark_upgrade import time_upgrade
from copies import input_bytes, multiply, renamed
from generate import prose


def index(machine: Machine, name: str) -> None:
    with peak_memory() as peak:
        seconds, result = timed(lambda: machine.json("refresh", timeout=None))
    size, sessions = result["bytes_read"], machine.ask("list")["total"]
    report(f"{name}: first index", f"{seconds:.1f} s, {size / 1e6:.0f} MB, {sessions} sessions, peak {peak[0]:.0f} MB")
    report(f"{name}: index size / input", f"{machine.index.stat().st_size / size:.0%}")


def index_in_the_daemon(machine: Machine, name: str) -> int:
    """Returns the daemon's process id."""
    with peak_memory() as peak:
        daemon = machine.daemon()
        seconds, _ = timed(lambda: machine.cli("refresh", timeout=None))
    size = input_bytes(machine)
    report(f"{name}: first index", f"{seconds:.1f} s, {size / 1e6:.0f} MB, peak {peak[0]:.0f} MB")
    report(f"{name}: index size / input", f"{machine.index.stat().st_size / size:.1%}")
    return daemon.pid


def searches_and_appends(machine: Machine, questions: list[Query], name: str) -> None:
    shim, session = machine.shim(), machine.claude("going-on", cwd="/work/going-on").turn("begin")

    def append_and_find(number: int) -> None:
        session.answer(f"appended{number}x " + "word " * 200)
        assert session.id in shim.call("search_history", query=f"appended{number}x")

    rounds = [each(lambda q: shim.call("search_history", query=q["query"]), questions)[0] for _ in range(5)]
    report(f"{name}: search, first round", spread(rounds[0]))
    report(f"{name}: search, the middle of five", spread(sorted(rounds, key=statistics.median)[2]))
    report(f"{name}: append until found", spread(each(append_and_find, range(100))[0]))
    shim.process.stdin.close()


def many_copies(history: Path, queries: list[Query], copies: int, given: argparse.Namespace) -> None:
    name, questions = f"{copies} copies", json_lines(given.questions) if given.questions else queries
    with scratch() as machine:
        multiply(history, machine, range(copies))
        daemon = index_in_the_daemon(machine, name)
        searches_and_appends(machine, questions, name)
        report(f"{name}: the daemon after these", f"{megabytes(daemon):.0f} MB")
        if given.idle:
            idle(daemon, name, given.idle)
        machine.cli("daemon", "stop")
        if copies > 1:
            oldest = [q | {"relevant": [renamed(key, copies - 1) for key in q["relevant"]]} for q in queries]
            found = [machine.found(query["query"], project=f"/copy{copies - 1}") for query in oldest]
            report(f"{name}: first / top 5 in the oldest copy", "{:.3f} / {:.3f}".format(*accuracy(oldest, found)))
        if given.upgrade and copies == max(given.copies):
            time_upgrade(machine, questions)


def small_files(count: int, idle_seconds: int) -> None:
    name, words = f"{count:,} files", prose(random.Random(7))
    prompts = [words(15) for _ in range(count)]
    with scratch() as machine:
        for number, prompt in enumerate(prompts):
            session = machine.claude(str(uuid.UUID(int=number)), cwd=f"/work/p{number % 500}")
            session.turn(f"mend the net: {prompt}", words(40))
        index(machine, name)
        report(f"{name}: inline refresh, unchanged", spread(each(lambda _: machine.ask("refresh"), range(9))[0]))
        report(f"{name}: the same as a command", spread(each(lambda _: machine.cli("refresh"), range(9))[0]))
        daemon, shim = machine.daemon(), machine.shim()
        sample = [prompt.split() for prompt in prompts[:: max(1, count // 100)]]
        for kind, texts in (
            ("search over MCP", [" ".join(said[:5]) for said in sample]),
            ("words that every file holds", ["mend net"] * 20),
        ):
            report(f"{name}: {kind}", spread(each(lambda text: shim.call("search_history", query=text), texts)[0]))
        if idle_seconds:
            idle(daemon.pid, name, idle_seconds)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--copies", type=int, nargs="*", default=[1, 10])
    parser.add_argument("--files", type=int, default=20_000)
    parser.add_argument("--idle", type=int, default=120, help="seconds to watch the idle daemon")
    parser.add_argument("--questions", type=Path, help="JSON lines with query, to time in place of the queries")
    parser.add_argument("--upgrade", action="store_true", help="also derive the largest index again, and search")
    given = parser.parse_args()
    with workload(given) as (history, queries):
        for copies in given.copies:
            many_copies(history, queries, copies, given)
    if given.files:
        small_files(given.files, given.idle)


if __name__ == "__main__":
    main()
