"""One copy of a history and ten: the first index beside mnemo-search's, and searches beside agentsview's.

Install the peers in a virtual environment of their own, and run this with no network but loopback. Whatever is compared
takes turns, so that a slow spell of the machine hits all alike.
"""

import shutil
import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from harness import Machine, Query, arguments, each, json_lines, report, scratch, timed, workload

from benchmark_peers import PRODUCTS, run
from benchmark_tools import time_tools
from copies import input_bytes, multiply
from support.machine import Shim

_IDLE_SECONDS = 60
Trials = dict[str, Callable[[], float]]  # by name, what measures one round in seconds


def in_turns(trials: Trials, rounds: int) -> None:
    measured = [{name: trial() for name, trial in trials.items()} for _ in range(rounds)]
    for name in trials:
        values = [one[name] * 1000 for one in measured]
        report(name, f"{statistics.median(values):,.1f} ms  ({min(values):,.1f} to {max(values):,.1f})")


def first_index(machine: Machine, data: Path, action: Callable[[], object]) -> float:
    shutil.rmtree(data, ignore_errors=True)
    return timed(action)[0]


def first_indexes(machine: Machine, size: str, peers: Path, rounds: int) -> None:
    ours = partial(machine.cli, "refresh", timeout=None)
    theirs = partial(run, machine, str(peers / "mnemo"), *PRODUCTS["mnemo-search"].index)
    trials: Trials = {
        f"{size}: first index": partial(first_index, machine, machine.data, ours),
        f"{size}: mnemo-search's": partial(first_index, machine, machine.home / ".mnemo", theirs),
    }
    in_turns(trials, rounds)


def report_sizes(machine: Machine, size: str) -> None:
    """A peer that found only some of the history would show here."""
    read = input_bytes(machine)
    for name, product in PRODUCTS.items():
        stored = sum(path.stat().st_size for path in machine.home.glob(product.data))
        report(f"{size}: {name}, index size / input", f"{stored / read:.1%}")


def start_agentsview(machine: Machine, peers: Path, stack: ExitStack) -> Shim:
    program, product = str(peers / "agentsview"), PRODUCTS["agentsview"]
    stack.callback(run, machine, program, "daemon", "stop")
    run(machine, program, *product.index)
    run(machine, program, "daemon", "start")
    return machine.shim([program, *product.mcp])


def median_call(shim: Shim, tool: str, calls: list[Query]) -> float:
    return statistics.median(each(lambda given: shim.call(tool, **given), calls)[0])


def searches(ours: Shim, theirs: Shim, size: str, questions: list[Query], queries: list[Query]) -> Trials:
    def plain(some: list[Query]) -> list[Query]:
        return [{"query": query["query"]} for query in some]

    search = partial(median_call, ours, "search_history")
    trials: Trials = {
        f"{size}: search": partial(search, plain(questions)),
        f"{size}: agentsview's": partial(median_call, theirs, PRODUCTS["agentsview"].tool, plain(questions)),
    }
    if reworded := [{"query": query["query"], "also": query["also"]} for query in queries if query.get("also")]:
        trials[f"{size}: with rewordings"] = partial(search, reworded)
        trials[f"{size}: the same queries without"] = partial(search, plain(reworded))
    return trials


def after_idleness(shims: dict[str, Shim], questions: list[Query], rounds: int) -> None:
    """Each round has a question of its own, which is then asked again, warm, after some others."""
    pairs: dict[str, list[tuple[float, float]]] = {size: [] for size in shims}
    for question in questions[:: max(1, len(questions) // rounds)][:rounds]:
        time.sleep(_IDLE_SECONDS)
        asked = [question, *questions[-5:], question]
        for size, shim in shims.items():
            first, *_, warm = each(lambda one, shim=shim: shim.call("search_history", query=one["query"]), asked)[0]
            pairs[size].append((first, warm))
    for size, measured in pairs.items():
        first, warm = (statistics.median(times) * 1000 for times in zip(*measured, strict=True))
        ratios = sorted(first / warm for first, warm in measured)
        ratio = f"{statistics.median(ratios):.2f} times ({ratios[0]:.2f} to {ratios[-1]:.2f})"
        report(f"{size}: after a minute's idleness", f"{first:.1f} ms against {warm:.1f} ms warm: {ratio}")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--peers", type=Path, required=True, help="the folder that holds mnemo and agentsview")
    parser.add_argument("--questions", type=Path, help="JSON lines with query, to time in place of the queries")
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--rounds", type=int, default=5)
    given = parser.parse_args()
    with workload(given) as (history, queries), ExitStack() as stack:
        peers, questions = given.peers.resolve(), json_lines(given.questions) if given.questions else queries
        machines = {f"{copies} copies": stack.enter_context(scratch()) for copies in given.copies}
        for copies, (size, machine) in zip(given.copies, machines.items(), strict=True):
            machine.env["DO_NOT_TRACK"] = "1"
            multiply(history, machine, range(copies))
            first_indexes(machine, size, peers, given.rounds)
        shims, trials = {}, {}
        with ExitStack() as running_peers:
            for size, machine in machines.items():
                theirs = start_agentsview(machine, peers, running_peers)
                report_sizes(machine, size)
                machine.daemon()
                shims[size] = machine.shim()
                trials |= searches(shims[size], theirs, size, questions, queries)
            in_turns(trials, given.rounds)
        after_idleness(shims, questions, given.rounds)
        time_tools(machines[f"{max(given.copies)} copies"], queries, given.rounds)


if __name__ == "__main__":
    main()
