"""What a further turn costs where the agent rewrites: in a growing JSON document, and in a large database."""

import json
import random
from collections.abc import Callable
from datetime import timedelta
from unittest import mock

from harness import Machine, report, scratch, spread, timed

from generate import prose
from sources.cline.writers import Session
from sources.opencode.writers import RowsV2
from support.transcripts import START, Rewritten

_APPENDS = 30
Words = Callable[[int], str]


def fill(session: Rewritten, turns: int, words: Words) -> Rewritten:
    with mock.patch.object(session, "save"):
        for _ in range(turns):
            session.prompt(words(20)).run("make", words(1200)).answer(words(80))
    return session.add()


def follow(machine: Machine, session: Rewritten, name: str) -> None:
    """The time from the end of the agent's write until a search over MCP has found it."""
    report(f"{name}: first index", f"{timed(lambda: machine.cli('refresh'))[0]:.1f} s")
    machine.daemon()
    shim, seconds = machine.shim(), []
    shim.call("search_history", query="make")
    for number in range(_APPENDS):
        session.prompt(f"w{number}x")
        took, reply = timed(lambda number=number: shim.call("search_history", query=f"w{number}x"))
        assert f"{session.id} turn" in reply
        seconds.append(took)
    report(f"{name}: a turn, until found", spread(seconds))


def main() -> None:
    words = prose(random.Random(7))
    for turns in (10, 100, 1000):
        with scratch() as machine:
            session = fill(Session(machine.home_of("cline"), "s1"), turns, words)
            follow(machine, session, f"document of {len(json.dumps(session.kept)) / 1e6:.1f} MB")
    with scratch() as machine:
        for number in range(1000):
            start = START + timedelta(hours=number)
            session = fill(RowsV2(machine.home_of("opencode"), f"s{number}", start=start), 20, words)
        follow(machine, session, f"database of {session.path.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
