"""Threads that Codex's app made from another agent's sessions. It lists them in one file in its home."""

import ntpath
import os
from functools import lru_cache

from agent_history_core.sources.formats.decoding import decode_document, read_side_file
from agent_history_core.sources.values import mapping, sequence, string
from agent_history_core.system.stamps import Stamp, stamp_of

TURN_PREFIX = "external-import"  # of the id of each turn that was taken over
END_MARK = "<EXTERNAL SESSION IMPORTED>"
TOOL_RECORD = "[external_agent_tool_"  # opens a call or a result that is replayed as an answer
UNKNOWN_ORIGINAL = "?"  # as `Facts.imported_from`, while the list does not have the thread
_THREAD_CHARS = 36


def list_in(home: str) -> str:
    return os.path.join(home, "external_agent_session_imports.json")


def originals(home: str) -> dict[str, str]:
    """For each imported thread, the id of the session that it was made from."""
    path = list_in(home)
    found = stamp_of(path)
    return _read(path, found) if found else {}


def thread_of(transcript: str) -> str:
    """The id at the end of a transcript's name, or before the id of a rewind."""
    return os.path.basename(transcript).partition(".")[0].partition("_")[0][-_THREAD_CHARS:]


@lru_cache(maxsize=4)
def _read(path: str, version: Stamp) -> dict[str, str]:
    try:
        document = decode_document(read_side_file(path))
    except ValueError:
        return {}
    entries = map(mapping, sequence(mapping(document).get("records")))
    return {
        string(entry.get("imported_thread_id")): ntpath.basename(string(entry.get("source_path"))).partition(".")[0]
        for entry in entries
    }
