"""Record what each source, the derivation and each projection give. Run it after a new version or fixture."""

import json
import sys
import tempfile
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support import fingerprints
from support.machine import Machine


def main() -> None:
    with tempfile.TemporaryDirectory() as home, closing(Machine(home)) as scratch:
        current = fingerprints.current(scratch)
    recorded = fingerprints.recorded()
    if changed := [name for name in current if name in recorded and current[name].needs_a_new_version(recorded[name])]:
        sys.exit(f"The same input gives other output, so first raise the version of: {', '.join(changed)}")
    lines = [f"{json.dumps(name)}: {json.dumps(found._asdict())}" for name, found in sorted(current.items())]
    fingerprints.PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
