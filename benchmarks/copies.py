"""Making a large history out of copies of a small one."""

import re
import uuid
from pathlib import Path

from harness import Machine, transcripts

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def renamed(text: str, copy: int) -> str:
    """Copy 0 is the original; each other has its own ids, projects and, further back, dates."""
    if not copy:
        return text
    text = _UUID.sub(lambda found: found[0][:24] + uuid.uuid5(uuid.NAMESPACE_OID, f"{found[0]}{copy}").hex[:12], text)
    text = re.sub(
        r'(?<="timestamp":")\d{4}|(?<="timestamp": ")\d{4}', lambda found: str(int(found[0]) - 4 * copy), text
    )
    return re.sub(r'("cwd": ?")', rf"\1/copy{copy}", text)


def multiply(history: Path, machine: Machine, copies: range) -> None:
    for path in transcripts(history):
        source, folder, *rest = path.relative_to(history).parts
        text = path.read_text("utf-8", "surrogateescape")
        for copy in copies:
            target = machine.home / f".{source}" / folder / f"{copy}{rest[0]}" / renamed("/".join(rest[1:]), copy)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(renamed(text, copy), "utf-8", "surrogateescape")


def input_bytes(machine: Machine) -> int:
    homes = (machine.claude_home, machine.codex_home)
    return sum(path.stat().st_size for home in homes for path in transcripts(home))
