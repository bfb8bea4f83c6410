"""status: what is indexed, and each problem with what to do about it."""

import os
import sqlite3
import time
from collections import Counter, defaultdict

from agent_history_core import locations
from agent_history_core.extract.text import printable
from agent_history_core.index.refresh.plan import Plan
from agent_history_core.index.store.database import setting
from agent_history_core.index.store.sessions import decode_facts
from agent_history_core.index.store.store import Store
from agent_history_core.queries.common.times import iso
from agent_history_core.queries.status.types import Problem, RootState, StatusResult
from agent_history_core.sources import SOURCES

_DAY = 86_400
_WARNING_DAYS = 7
_FILE_PROBLEMS = {
    "unreadable": (
        "{} could not be read",
        "Check their permissions. They are tried again, and what was indexed stays.",
    ),
    "damaged": ("{} held damaged lines, which were skipped", "Nothing to do: every whole record in them is indexed."),
    "oversized": (
        "{} held a line or message past the size limit",
        "The rest of them is indexed; see docs/reliability.md.",
    ),
    "nothing_extracted": (
        "{}: read, nothing extracted",
        "The agent's format may have changed; upgrade agent-history-mcp.",
    ),
}


def shown(path: str | bytes) -> str:
    return printable(os.fsencode(path).decode(errors="replace"))


def no_history(store: Store) -> str:
    places = ", ".join(
        shown(locations.transcript_folders(root)[0]) for root in store.roots if locations.is_expected(root)
    )
    return f"No history found. Looked in {places}; set CLAUDE_PATH or CODEX_PATH if it is elsewhere."


def status(db: sqlite3.Connection, store: Store, plan: Plan) -> StatusResult:
    by_source = dict(db.execute("SELECT source, count(*) FROM sessions WHERE messages GROUP BY 1").fetchall())
    result = StatusResult(
        roots=_roots(db, store),
        sessions=sum(by_source.values()),
        sessions_by_source={name: by_source.get(name, 0) for name in SOURCES},
        files=db.execute("SELECT count(*) FROM files WHERE NOT archived").fetchone()[0],
        pending=len(plan.changed) + len(plan.removed),
        index_path=shown(store.database.path),
        index_bytes=store.database.size(),
        last_update=iso(setting(db, "updated")),
        archive=store.config.archive,
        archived_sessions=db.execute("SELECT count(*) FROM sessions WHERE archived").fetchone()[0],
        expiring_sessions=0 if store.config.archive else _expiring(db, store),
        forgotten=sorted(session for _, session in store.policy.omissions.sessions),
    )
    result.problems = _general_problems(result, store, plan) + _file_problems(db, plan)
    return result


def _roots(db: sqlite3.Connection, store: Store) -> list[RootState]:
    rows = db.execute("SELECT source, home, count(*) FROM files WHERE NOT archived GROUP BY 1, 2")
    counts = {(source, os.fsdecode(home)): count for source, home, count in rows}
    return [
        RootState(root[0], shown(root[1]), locations.is_present(root), counts.get(root, 0), root in store.roots)
        for root in sorted({*store.roots, *counts})
        if locations.is_expected(root) or locations.is_present(root) or root in counts or root in store.config.roots
    ]


def _expiring(db: sqlite3.Connection, store: Store) -> int:
    """The sessions that their agent will delete within a week."""
    count = 0
    for source, home in store.roots:
        if (days := SOURCES[source].retention_days(home)) is not None:
            count += db.execute(
                "SELECT count(DISTINCT session) FROM files WHERE home = ? AND source = ? AND agent = '' AND messages"
                " AND modified < ?",
                (os.fsencode(home), source, time.time() - (days - _WARNING_DAYS) * _DAY),
            ).fetchone()[0]
    return count


def _general_problems(result: StatusResult, store: Store, plan: Plan) -> list[Problem]:
    problems = []
    if not plan.seen and not result.sessions:
        problems.append(
            Problem("no_history", no_history(store), "Or try the sample: agent-history --sample search redis")
        )
    configured = {shown(home) for _, home in store.config.roots}
    if missing := [root.path for root in result.roots if not root.exists and (root.files or root.path in configured)]:
        advice = "Mount or restore them, or correct [roots] in the settings. What was indexed from them stays."
        message = f"{len(missing)} history folder{'s are' if len(missing) > 1 else ' is'} missing"
        problems.append(Problem("missing_root", message, advice, missing))
    if count := result.expiring_sessions:
        message = f"{count} Claude Code session{'s are' if count > 1 else ' is'} due for deletion within a week"
        advice = f"To keep them, put `archive = true` in {shown(locations.config_path())}, "
        advice += "or raise cleanupPeriodDays in Claude Code's settings."
        problems.append(Problem("expiring", message, advice))
    if os.path.exists(damaged := store.database.damaged_path):
        advice = "Nothing to do. Delete the damaged copy to clear this notice."
        problems.append(Problem("set_aside", "a damaged index was set aside and rebuilt", advice, [shown(damaged)]))
    return problems


def _file_problems(db: sqlite3.Connection, plan: Plan) -> list[Problem]:
    found: dict[str, list[str]] = defaultdict(list)
    found["unreadable"] += [f"{shown(path)} ({reason})" for path, reason in plan.unreadable.items()]
    lines: Counter[str] = Counter()
    for path, error, stored, empty in db.execute(
        "SELECT path, error, facts, NOT EXISTS (SELECT 1 FROM blocks WHERE file = f.id) FROM files f WHERE NOT archived"
    ):
        facts = decode_facts(stored)
        lines.update(damaged=facts.damaged, oversized=facts.oversized)
        for kind, applies in (
            ("unreadable", error),
            ("damaged", facts.damaged),
            ("oversized", facts.oversized),
            ("nothing_extracted", empty and facts.unknown),
        ):
            if applies:
                found[kind].append(shown(path) + (f" ({error})" if kind == "unreadable" else ""))
    problems = []
    for kind, (message, advice) in _FILE_PROBLEMS.items():
        if paths := sorted(found[kind]):
            text = message.format(f"{len(paths)} file{'s' * (len(paths) > 1)}")
            problems.append(
                Problem(kind, text + (f" ({lines[kind]} in all)" if lines[kind] else ""), advice, paths[:20])
            )
    return problems
