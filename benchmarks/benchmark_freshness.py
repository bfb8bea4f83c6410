"""How soon an append is searchable, what it costs, and what a shim costs."""

import psutil

from harness import Machine, each, megabytes, report, scratch, spread, timed


def appends(machine: Machine, megabytes_first: int) -> None:
    session = machine.claude(f"size{megabytes_first}").turn("begin")
    while session.path.stat().st_size < megabytes_first * 1e6:
        session.prompt(f"step {session.count}").run("make", f"line of output {session.count}\n" * 400).answer("Done.")
    daemon = psutil.Process(machine.daemon().pid)
    machine.cli("refresh")
    shim = machine.shim()

    def append_and_find(number: int) -> None:
        session.answer(f"w{megabytes_first}x{number} " + "word " * 200)
        assert session.id in shim.call("search_history", query=f"w{megabytes_first}x{number}")

    report(f"append until found, {megabytes_first} MB file", spread(each(append_and_find, range(100))[0]))
    machine.cli("daemon", "stop")
    daemon.wait(30)


def resumed_sessions(machine: Machine, files: int = 5000, rounds: int = 600) -> None:
    """Each write goes to a session that the daemon does not poll, and the search follows at once."""
    sessions = [machine.claude(f"s{number}", cwd=f"/work/p{number % 300}").prompt("begin") for number in range(files)]
    machine.cli("refresh")
    machine.daemon()
    shim, missed = machine.shim(), 0
    for number, session in enumerate(sessions[:rounds]):
        session.prompt(f"resumed{number}x")
        missed += "No matches" in shim.call("search_history", query=f'"resumed{number}x"')
    report(f"writes to old sessions among {files:,} that the next search missed", f"{missed} of {rounds}")


def shims(machine: Machine) -> None:
    seconds, shim = timed(machine.shim)
    report("shim with no daemon: initialize", f"{seconds * 1000:.0f} ms")
    seconds, _ = timed(lambda: shim.call("search_history", query="begin"))
    report("shim with no daemon: first search", f"{seconds * 1000:.0f} ms")
    report("shim with no daemon: its child's memory", f"{megabytes(shim.children()[-1].pid):.0f} MB")
    machine.daemon()
    seconds, started = each(lambda _: machine.shim(), range(20))
    for shim in started:
        shim.call("search_history", query="begin")
    report("shim with the daemon: start until initialize", spread(seconds))
    report("shim with the daemon: resident memory", f"{max(megabytes(shim.process.pid) for shim in started):.1f} MB")


def main() -> None:
    with scratch() as machine:
        appends(machine, 0)
        appends(machine, 200)
    with scratch() as machine:
        resumed_sessions(machine)
    with scratch() as machine:
        machine.claude("s1").turn("begin")
        shims(machine)


if __name__ == "__main__":
    main()
