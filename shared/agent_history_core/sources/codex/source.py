"""Which of Codex's files are transcripts, and where it keeps their titles."""

import os

from agent_history_core.sources.codex import SPEC
from agent_history_core.sources.formats.decoding import objects, read_side_file
from agent_history_core.sources.formats.files import Role
from agent_history_core.sources.formats.json_lines import JsonLinesSource
from agent_history_core.sources.values import string
from agent_history_core.system.plugins import ImportedOnUse


class Codex(JsonLinesSource):
    """A rollout file for each thread, in a folder for each day, and one file of titles for them all."""

    name = SPEC.name
    resume = SPEC.resume
    version = 2
    title_files = ("session_index.jsonl",)
    parser = ImportedOnUse(f"{__package__}.parser", "CodexParser")

    def role(self, folder: str, name: str) -> Role | None:
        if name in self.title_files:
            return Role.TITLES
        if name.endswith(".jsonl"):
            return None if name == "history.jsonl" else Role.TRANSCRIPT
        if name.endswith(".jsonl.zst") and not os.path.exists(os.path.join(folder, name.removesuffix(".zst"))):
            return Role.TRANSCRIPT
        return None

    def title_file(self, home: str, transcript: str) -> str:
        return os.path.join(home, self.title_files[0])

    def titles(self, path: str) -> dict[str, str]:
        entries = (entry for line in read_side_file(path).split(b"\n") for entry in objects(line))
        return {string(entry.get("id")): string(entry.get("thread_name")) for entry in entries}
