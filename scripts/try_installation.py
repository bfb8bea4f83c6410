"""Try the installed product in a scratch HOME: the daemon, the CLI, MCP, the web pages and the completions."""

import sys
import tempfile
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.machine import Machine
from support.web import Site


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


def try_web(machine: Machine) -> None:
    machine.claude("s2").turn("Show the timetable", "```python\nimport ferries\n```")
    site = Site(machine)
    for path in ("/", "/search?q=ferry", "/project?project=shop", "/status"):
        assert site.get(path).status == 200, path
    assert '<span class="t-kn">import</span>' in site.get("/session/s2").text
    print("The web pages are served.")


def try_completions(machine: Machine) -> None:
    for shell in ("bash", "zsh", "fish"):
        script = machine.cli("completion", shell).stdout
        assert "since" in script, script
        print(f"Completions for {shell}: {len(script.splitlines())} lines.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, closing(Machine(home)) as scratch:
        try_daemon(scratch)
        try_web(scratch)
        try_completions(scratch)
