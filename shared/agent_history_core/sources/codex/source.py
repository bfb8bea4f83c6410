"""Which of Codex's files are transcripts, and where it keeps their titles."""

import os
from collections.abc import Collection

from agent_history_core.sources.codex import SPEC, imports
from agent_history_core.sources.events import digest
from agent_history_core.sources.formats.decoding import objects, read_side_file
from agent_history_core.sources.formats.files import Role
from agent_history_core.sources.formats.json_lines import JsonLinesSource
from agent_history_core.sources.interface import Discovery, Indexed, Reach, Reading, Saved, Scrub, Transcript, Watch
from agent_history_core.sources.values import string
from agent_history_core.system.plugins import ImportedOnUse


class Codex(JsonLinesSource):
    """A rollout file for each thread, in a folder for each day, and one file of titles for them all."""

    name = SPEC.name
    resume = SPEC.resume
    version = 3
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

    def watched(self, home: str) -> list[Watch]:
        return [*super().watched(home), Watch(imports.list_in(home), Reach.FILE)]

    def discover(self, home: str, changed: Collection[str] | None, indexed: Indexed) -> Discovery:
        """The list of imports may be written after a thread, so the thread's entry is a part of its revision."""
        found = super().discover(home, None if changed and imports.list_in(home) in changed else changed, indexed)
        if originals := imports.originals(home):
            for path, transcript in found.transcripts.items():
                if original := originals.get(imports.thread_of(path)):
                    found.transcripts[path] = transcript._replace(
                        revision=_with_original(transcript.revision, original)
                    )
        return found

    def read(self, transcript: Transcript, saved: Saved | None, scrub: Scrub) -> Reading:
        original = imports.originals(transcript.home).get(imports.thread_of(transcript.path))
        reading = super().read(transcript, saved, scrub)
        if original:
            reading.revision, reading.facts.imported_from = _with_original(reading.revision, original), original
        return reading

    def title_file(self, home: str, transcript: str) -> str:
        return os.path.join(home, self.title_files[0])

    def titles(self, path: str) -> dict[str, str]:
        entries = (entry for line in read_side_file(path).split(b"\n") for entry in objects(line))
        return {string(entry.get("id")): string(entry.get("thread_name")) for entry in entries}


def _with_original(revision: str, original: str) -> str:
    return f"{revision}, {digest(original)}"
