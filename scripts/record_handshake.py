"""Record how the SDK opens a connection, for the shim. Run it after a change to the tools or the version."""

import json
import sys
import tempfile
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from agent_history_mcp import handshake
from support.machine import Machine
from support.openings import openings


def main() -> None:
    with tempfile.TemporaryDirectory() as home, closing(Machine(home)) as scratch:
        scratch.daemon()
        results, _ = openings(scratch)
    entries = {handshake.RECORDED_FOR: handshake.installed(), **results}
    lines = [f"{json.dumps(name)}: {json.dumps(value)}" for name, value in entries.items()]
    Path(handshake.PATH).write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
