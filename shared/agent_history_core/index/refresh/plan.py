"""Comparing the disk with the index."""

import os
import sqlite3
import time
from collections.abc import Iterable
from typing import Any

from agent_history_core import locations
from agent_history_core.index.scan import Found, Scan, Stamp, signature
from agent_history_core.locations import Root

_UNPACKED = 10  # times its compressed size


class Plan:
    """The work that would make the index match the disk."""

    def __init__(self) -> None:
        self.seen: dict[str, Stamp] = {}
        self.changed: list[tuple[Found, int]] = []  # with the number of bytes to read, at a guess
        self.removed: list[str] = []
        self.title_files: list[tuple[str, Root, str]] = []  # with the new signature; empty if the file is gone
        self.unreadable: dict[str, str] = {}
        self.cost = 0.0  # of finding all this out, in processor seconds


def survey(db: sqlite3.Connection, roots: list[Root], paths: Iterable[str] | None = None) -> Plan:
    """Look at whole roots, or only at and below some paths. A root that is missing is left as it is."""
    plan, began = Plan(), time.thread_time()
    hinted = None if paths is None else {twin for path in paths for twin in _twins(path)}
    for root in roots:
        scan = Scan(root)
        tops = scan.everything()
        if hinted is not None:
            tops = [path for path in hinted if _is_below(path, tops)]
        if tops and locations.is_present(root):
            for top in tops:
                scan.add(top)
            _compare(db, scan, tops, plan)
    plan.changed.sort(key=lambda item: item[0].stamp.mtime, reverse=True)
    plan.cost = time.thread_time() - began
    return plan


def _twins(path: str) -> tuple[str, ...]:
    """A plain rollout hides its compressed twin, so a change to one concerns both."""
    plain = path.removesuffix(".zst")
    return (plain, plain + ".zst") if plain.endswith(".jsonl") else (path,)


def _is_below(path: str, tops: Iterable[str]) -> bool:
    return any(path == top or path.startswith(top + os.sep) for top in tops)


def _rows(db: sqlite3.Connection, select: str, tops: list[str]) -> dict[str, Any]:
    rows = {}
    for top in map(os.fsencode, tops):
        bounds = (top, top + os.sep.encode(), top + bytes([ord(os.sep) + 1]))
        for row in db.execute(f"{select} WHERE path = ? OR (path > ? AND path < ?)", bounds):
            rows[os.fsdecode(row[0])] = row
    return rows


def _compare(db: sqlite3.Connection, scan: Scan, tops: list[str], plan: Plan) -> None:
    now, root = time.time(), scan.root
    known = _rows(db, "SELECT path, signature, retry, offset * (1 - stale), omitted > stale FROM files", tops)
    for path, stamp in scan.transcripts.items():
        row = known.pop(path, None)
        if row is None or row[1] != signature(stamp) or 0 < row[2] <= now:
            grown = stamp.size - (row[3] if row and row[3] < stamp.size else 0)
            size = 0 if row and row[4] else stamp.size * _UNPACKED if path.endswith(".zst") else grown
            plan.changed.append((Found(path, root, stamp), size))  # of an omitted file, only the start is read
    plan.removed += [path for path in known if not _is_below(path, scan.unreadable)]
    known = _rows(db, "SELECT path, signature FROM side_files", tops)
    for path, stamp in scan.title_files.items():
        if known.pop(path, (None, None))[1] != signature(stamp):
            plan.title_files.append((path, root, signature(stamp)))
    plan.title_files += [(path, root, "") for path in known if not _is_below(path, scan.unreadable)]
    plan.seen.update(scan.transcripts)
    plan.unreadable.update(scan.unreadable)
