"""Installing the conversation-search skill. A file that setup did not write as it stands is never touched."""

import json
import sys
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

from agent_history_core import locations
from agent_history_mcp.setup.agents import Agent
from agent_history_mcp.setup.steps import LeftToDo, Record, Step

NAME = "conversation-search"
_PACKAGED = Path(__file__).parent.parent / "skill" / NAME


def _folder(agent: Agent) -> Path:
    return agent.home / "skills" / NAME


def _wanted(agent: Agent, index: str) -> dict[Path, bytes]:
    """The skill's files, as setup would write them now."""
    folder = _folder(agent)
    files = {folder / name: (_PACKAGED / name).read_bytes() for name in ("SKILL.md", "scripts/search_history.py")}
    launcher = {"python": sys.executable, "index": index if index != locations.default_index_path() else None}
    files[folder / "scripts" / "launcher.json"] = json.dumps(launcher).encode()
    return files


def _hash(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest()


def _is_as_written(path: Path, record: Record) -> bool:
    return path.is_file() and _hash(path) == record.files.get(str(path))


def state(agent: Agent, index: str, record: Record) -> str:
    """One of "installed", "not installed", "outdated" and "your own version"."""
    wanted = _wanted(agent, index)
    differing = [path for path, data in wanted.items() if not path.is_file() or path.read_bytes() != data]
    if not differing:
        return "installed"
    if any(path.exists() and not _is_as_written(path, record) for path in differing):
        return "your own version"
    return "outdated" if any(path.exists() for path in wanted) else "not installed"


def install(agent: Agent, index: str, record: Record) -> list[Step]:
    def run() -> None:
        for path, data in _wanted(agent, index).items():
            record.write(path, data)
            record.files[str(path)] = _hash(path)
            if path.suffix == ".py":
                path.chmod(0o755)

    needed = state(agent, index, record) in ("not installed", "outdated")
    return [Step(f"Install the {NAME} skill in {_folder(agent)}", run)] if needed else []


def remove(record: Record) -> list[Step]:
    folders = {parent for name in record.files for parent in Path(name).parents if parent.name == NAME}
    return [Step(f"Remove the skill from {folder}", _remover(folder, record)) for folder in sorted(folders)]


def _remover(folder: Path, record: Record) -> Callable[[], None]:
    def run() -> None:
        names = [name for name in record.files if Path(name).is_relative_to(folder)]
        hashes = {Path(name): record.files.pop(name) for name in names}
        if any(path.is_file() and _hash(path) != written for path, written in hashes.items()):
            raise LeftToDo(f"You have edited {folder}, so it stays. Delete it if you no longer want it.")
        for path in hashes:
            path.unlink(missing_ok=True)

    return run
