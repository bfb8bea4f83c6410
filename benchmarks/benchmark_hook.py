"""How long a hook takes, from its start to its exit, beside `python -c pass`."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import BIN, Query, json_lines, report, scratch, timed

from agent_history_core.system.processes import module_command
from copies import multiply
from support.hook_payloads import Hooked
from support.machine import Machine

_ROUNDS = 40
_IDLE_SECONDS = 60
_COMMANDS = {
    "as setup writes it": module_command("agent_history_mcp.hook"),
    "agent-history hook": [str(BIN / "agent-history"), "hook"],
}
_Case = Callable[[int], dict[str, Any]]  # gives each round's payload


def cases(machine: Machine, pitfalls: list[Query], questions: list[Query]) -> dict[str, _Case]:
    """Each round has a new session, so that nothing is left unsaid for having been said."""
    sessions = machine.json("list", "--limit", "100000")["results"]
    projects = {session["session_id"]: session["project"] for session in sessions}

    def new(like: str) -> Hooked:
        return Hooked("claude", os.urandom(8).hex(), projects[like], machine.home)

    def failure(number: int) -> dict[str, Any]:
        pitfall = pitfalls[number % len(pitfalls)]
        return new(pitfall["sessions"][0]).run(pitfall["example_command"], pitfall["example_output"])

    def question(number: int) -> dict[str, Any]:
        query = questions[number % len(questions)]
        return new(query["relevant"][0]).prompt(query["query"])

    def compaction(number: int) -> dict[str, Any]:
        session = sessions[number * 7 % len(sessions)]
        return Hooked("claude", session["session_id"], session["project"], machine.home).start("compact")

    busiest = pitfalls[0]["sessions"][0]
    return {
        "a command passes": lambda _: new(busiest).run("make test", "ok\n" * 200, 0),
        "an order": lambda _: new(busiest).prompt("Add a test for the parser, and then commit it"),
        "a session starts": lambda _: new(busiest).start(),
        "a known failure": failure,
        "a question": question,
        "after compaction": compaction,
    }


def seconds(machine: Machine, command: list[str], payload: dict[str, Any]) -> float:
    data = json.dumps(payload).encode()
    return timed(lambda: subprocess.run(command, input=data, env=machine.env, capture_output=True, check=True))[0]


def compare(machine: Machine, name: str, command: list[str], case: _Case, rounds: int, pause: float = 0) -> None:
    bare, hook = [], []
    for number in range(rounds):
        time.sleep(pause)
        bare.append(statistics.median(seconds(machine, [sys.executable, "-c", "pass"], {}) for _ in range(3)))
        hook.append(seconds(machine, command, case(number)))
    ratio, slowest = statistics.median(hook) / statistics.median(bare), max(hook) * 1000
    report(f"  {name}", f"{statistics.median(hook) * 1000:.1f} ms, {ratio:.2f} times; slowest {slowest:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds claude/ and codex/")
    parser.add_argument("labels", type=Path, help="holds pitfalls.jsonl and answers.jsonl")
    parser.add_argument("--idle", type=int, default=0, metavar="N", help="also N rounds after a minute of idleness")
    parser.add_argument("--copies", type=int, default=1, metavar="N", help="on so many copies of the history")
    given = parser.parse_args()
    names = [given.labels / f"{name}.jsonl" for name in ("pitfalls", "answers")]
    if not given.folder.is_dir() or not all(path.is_file() for path in names):
        parser.error("give a history folder, and a folder with the two files of labels")
    installed = _COMMANDS["as setup writes it"]
    with scratch() as machine:
        multiply(given.folder.resolve(), machine, range(given.copies))
        machine.cli("refresh", timeout=None)
        every = cases(machine, *map(json_lines, names))
        report("with no daemon", "")
        for name, case in every.items():
            compare(machine, name, installed, case, _ROUNDS // 4)
        machine.daemon()
        first = seconds(machine, installed, every["a session starts"](0))
        report("the daemon's first call, at a session's start", f"{first * 1000:.0f} ms")
        for label, command in _COMMANDS.items():
            report(f"with the daemon, {label}", "")
            for name, case in every.items():
                compare(machine, name, command, case, _ROUNDS)
        for name, case in every.items() if given.idle else ():
            compare(machine, f"{name}, after idleness", installed, case, given.idle, _IDLE_SECONDS)


if __name__ == "__main__":
    main()
