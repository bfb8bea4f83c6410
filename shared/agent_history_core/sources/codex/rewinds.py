"""Finding the moment to which a thread was rewound. Its next file names that only by a line of an earlier one."""

import glob
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from agent_history_core.sources.codex import SPEC, records
from agent_history_core.sources.formats.decoding import decode_line, open_regular
from agent_history_core.sources.values import milliseconds
from agent_history_core.system import limits, zstd

_FOLDER_DEPTH = 4  # sessions/YEAR/MONTH/DAY


def time_of_ordinal(path: str, thread: str, ordinal: int) -> int:
    """When the line was written that the file at `path` replaces first; 0 if the thread's files no longer have it."""
    found = 0
    for earlier in _earlier_files(path, thread):
        with suppress(OSError, EOFError, zstd.ZstdError):
            for number, (line_ordinal, time) in enumerate(_ordinals(earlier)):
                if line_ordinal >= ordinal:
                    if number:
                        return time
                    found = time  # all of this file is replaced, and perhaps some of the one before it
                    break
            else:
                return found
    return found


def _earlier_files(path: str, thread: str) -> list[str]:
    """The latest first. A file's name begins with its time."""
    folders = [os.path.join(glob.escape(os.path.dirname(path)), "")]
    if top := next((folder for folder in Path(path).parents[:_FOLDER_DEPTH] if folder.name in SPEC.folders), None):
        home = glob.escape(str(top.parent))
        folders += [os.path.join(home, name, *days, "") for name in SPEC.folders for days in ("", "***")]
    found = {file for folder in folders for file in glob.glob(f"{folder}rollout-*{glob.escape(thread)}*.jsonl*")}
    own_name = os.path.basename(path).removesuffix(".zst")
    return sorted((file for file in found if os.path.basename(file) < own_name), key=os.path.basename, reverse=True)


def _ordinals(path: str) -> Iterator[tuple[int, int]]:
    """Each line's ordinal and time."""
    with open_regular(path) as file:
        lines = zstd.ZstdFile(file) if path.endswith(".zst") else file
        while line := lines.readline(limits.LINE_BYTES):
            for envelope in decode_line(line, records.decode_envelope)[0]:
                if type(envelope.ordinal) is int:
                    yield envelope.ordinal, milliseconds(envelope.timestamp)
