"""The large and the crowded cases, each bounded in time. It needs Linux and about 3 GB of temporary space."""

import argparse
import resource
import signal
import threading
import time

import psutil

from harness import Machine, peak_memory, report, scratch, timed

from support.machine import OLDER_SHIM, SHIM, ids, until
from support.transcripts import line


def bulky(machine: Machine, sessions: int) -> None:
    for number in range(sessions):
        session = machine.claude(f"bulk{number}").prompt(f"ferry {number}")
        for step in range(20):
            session.run(f"make t{step}", " ".join(f"w{(number * step + n) % 50_000}" for n in range(2000)))


def huge_file(machine: Machine, given: argparse.Namespace) -> str:
    session, filler = machine.claude("huge"), line({"type": "progress", "data": "x" * 100_000}) * 500
    while session.path.stat().st_size < given.gigabytes * 1e9:
        session.raw(filler)
    session.turn("needle")
    live = machine.claude("live").turn("begin")
    seconds, shim = timed(machine.shim)
    live.turn("meanwhile")
    waited, text = timed(lambda: shim.call("search_history", query="meanwhile"))
    assert "live" in text
    total, _ = timed(lambda: until(lambda: "huge" in shim.call("search_history", query="needle"), 300))
    return f"initialize {seconds:.1f} s; a live turn in {waited:.1f} s; the last line {total:.1f} s later"


def huge_lines(machine: Machine, given: argparse.Namespace) -> str:
    image = {"type": "image", "source": {"data": "QUJD" * (16 << 20)}}
    session = machine.claude("s1").turn("before").prompt([image, {"type": "text", "text": "caption"}])
    session.prompt("opening " + "lorem ipsum " * 5_000_000).raw(b'{"type":"user","x":"' + b"x" * (600 << 20) + b'"}\n')
    session.raw(b"[" * 100_000 + b"\n").turn("afterwards")
    cap = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (500 << 20,) * 2)}
    seconds, _ = timed(lambda: machine.cli("refresh", **cap))
    assert all(machine.found(word) == ["s1"] for word in ("before", "caption", "opening", "afterwards"))
    return f"{seconds:.1f} s under a 500 MB cap; reported: {', '.join(machine.problems())}"


def steady_appends(machine: Machine, given: argparse.Namespace) -> str:
    session = machine.claude("s1").raw(line({"type": "progress", "data": "x" * 100_000}) * 2000).turn("begin")
    daemon = psutil.Process(machine.daemon().pid)
    machine.cli("refresh")
    before, size = daemon.io_counters().read_chars, session.path.stat().st_size
    for number in range(20):
        session.answer(f"w{number} " + "word " * 160).path.read_bytes()
        time.sleep(1)
    read, appended = daemon.io_counters().read_chars - before, session.path.stat().st_size - size
    return f"{appended / 1e3:.0f} KB appended to 200 MB; the daemon read {read / 1e3:.0f} KB in all, its index included"


def suspended(machine: Machine, given: argparse.Namespace) -> str:
    machine.claude("s0").turn("begin")
    daemon = machine.daemon(prelude="import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))")
    machine.cli("refresh")
    daemon.send_signal(signal.SIGSTOP)
    for number in range(20_000):
        machine.claude(f"n{number}", cwd=f"/work/p{number % 3000}").prompt(f"ballast {number}")
    daemon.send_signal(signal.SIGCONT)
    seconds, _ = timed(lambda: until(lambda: machine.json("list")["total"] == 20_001, 300))
    assert machine.json("list", "--limit", "99999") == machine.json(
        "list", "--limit", "99999", "--index", "fresh.sqlite"
    )
    return f"20,000 files in 3,000 folders with 256 descriptors: caught up in {seconds:.1f} s, equal to a fresh index"


def crowd(machine: Machine, given: argparse.Namespace, with_daemon: bool = False) -> str:
    bulky(machine, 60)
    if with_daemon:
        machine.daemon()
    began = time.monotonic()
    shims = [machine.shim(OLDER_SHIM if number % 2 else SHIM, greet=False) for number in range(given.shims)]
    for shim in shims:
        shim.greet().send("tools/call", name="search_history", arguments={"query": "ferry"})
    assert not any(shim.reply()["result"].get("isError") for shim in shims)
    seconds = time.monotonic() - began
    assert ids(machine.json("search", "ferry")) and machine.json("status", "--verify")["verified"]
    return f"{given.shims} shims of two versions all answered within {seconds:.0f} s"


def crowd_with_daemon(machine: Machine, given: argparse.Namespace) -> str:
    return crowd(machine, given, with_daemon=True)


def kills(machine: Machine, given: argparse.Namespace) -> str:
    bulky(machine, 600)
    daemon, done, answers, wal = machine.daemon(), threading.Event(), [], [0]

    def client() -> None:
        shim = machine.shim()
        while not done.wait(0.3):
            shim.send("tools/call", name="search_history", arguments={"query": "ferry w77"})
            reply = shim.reply()
            answers.append("result" in reply and not reply["result"].get("isError"))
            wal.append(machine.store().database.size() - machine.index.stat().st_size)

    threads = [threading.Thread(target=client, daemon=True) for _ in range(20)]
    for thread in threads:
        thread.start()
    for _ in range(given.kills):
        time.sleep(2)
        daemon.kill()
        daemon.wait()
        daemon = machine.daemon()
    done.set()
    for thread in threads:
        thread.join(120)
    assert answers and all(answers)
    machine.cli("refresh")
    machine.assert_equals_fresh_build("ferry w77")
    return (
        f"{given.kills} kills, {len(answers)} searches by 20 clients, none failed; WAL at most {max(wal) / 1e6:.0f} MB"
    )


def main() -> None:
    cases = {
        case.__name__: case
        for case in (huge_file, huge_lines, steady_appends, suspended, crowd, crowd_with_daemon, kills)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(cases)}; default: all")
    parser.add_argument("--gigabytes", type=float, default=2)
    parser.add_argument("--shims", type=int, default=50)
    parser.add_argument("--kills", type=int, default=8)
    given = parser.parse_args()
    for name in given.cases or cases:
        with scratch() as machine, peak_memory() as peak:
            report(name, f"{cases[name](machine, given)}; peak {peak[0]:.0f} MB")


if __name__ == "__main__":
    main()
