"""Try the installed product in a scratch HOME: the daemon, a question by CLI and by MCP, and the completions."""

import sys
import tempfile
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.machine import Machine


def try_daemon(machine: Machine) -> None:
    machine.claude("s1").turn("The ferry is late", "Rescheduled.")
    daemon = machine.daemon()
    assert "Rescheduled." in machine.cli("search", "ferry").stdout
    shim = machine.shim()
    assert "Rescheduled." in shim.call("search_history", query="ferry")
    assert not shim.children(), "the shim was served inline"
    status = machine.json("status")
    assert (status["mode"], status["daemon"]["watcher"]) == ("daemon", "events"), status
    machine.cli("daemon", "stop")
    assert daemon.wait(30) == 0
    print("The daemon answers the CLI and the shim.")


def try_completions(machine: Machine) -> None:
    for shell in ("bash", "zsh", "fish"):
        script = machine.cli("completion", shell).stdout
        assert "since" in script, script
        print(f"Completions for {shell}: {len(script.splitlines())} lines.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, closing(Machine(home)) as scratch:
        try_daemon(scratch)
        try_completions(scratch)
