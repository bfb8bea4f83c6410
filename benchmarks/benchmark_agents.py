"""The memory of many agents' servers with no daemon: after a search in each, and once they have been idle."""

import time

import psutil

from harness import Machine, arguments, each, megabytes, report, scratch, spread, workload

from agent_history_core.system import timeouts

_SPARE_SECONDS = 5


def report_memory(machine: Machine, name: str) -> None:
    shims = [psutil.Process(process.pid) for process in machine.processes]
    family = [*shims, *(child for shim in shims for child in shim.children(recursive=True))]
    resident = sum(megabytes(process.pid) for process in family)
    unshared = sum(process.memory_full_info().uss for process in family) / 1e6
    report(name, f"{len(family)} processes, {resident:.0f} MB resident, {unshared:.0f} MB of it unshared")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--agents", type=int, default=50)
    given = parser.parse_args()
    with workload(given) as (history, queries), scratch(history) as machine:
        machine.cli("refresh", timeout=None)
        shims = [machine.shim() for _ in range(given.agents)]

        def search(some: list) -> list[float]:
            return each(lambda shim: shim.call("search_history", query=queries[0]["query"]), some)[0]

        report_memory(machine, f"{given.agents} agents, before any call")
        for count, shim in enumerate(shims, 1):
            search([shim] if count % 10 else shims[:count])  # so that the first are not idle before the last begin
        report("a search with a child", spread(search(shims)))
        report_memory(machine, "while busy")
        time.sleep(timeouts.IDLE_CHILD + _SPARE_SECONDS)
        report_memory(machine, "after idleness")
        report("the next search", spread(search(shims[:5])))


if __name__ == "__main__":
    main()
