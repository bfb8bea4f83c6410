"""Does the graph name the files that a session goes on to edit?

The sessions are replayed in time order into an empty index. A session's transcripts arrive only once it has ended, so
the index that is asked about an opening prompt holds nothing of that session, of its forks, or of any later moment.
"""

import argparse
import os
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from harness import Machine, report, scratch

from agent_history_core.caller import Caller
from agent_history_core.extract import paths
from agent_history_core.index.projections.content import changed_a_file
from agent_history_core.index.selection import Selection
from agent_history_core.queries.common.history import History
from agent_history_core.sources.events import Kind
from agent_history_core.system import limits

FIXED_NUMBER = 5  # of most-edited files, for the comparison in which the graph's silence counts against it


class Session(NamedTuple):
    """What the replay needs of a session. Its files are named from its project's folder."""

    id: str
    project: str
    started: int
    ended: int
    prompt: str  # empty for a fork, which opens with another session's
    edits: Counter[str]
    transcripts: list[Path]


class Trial(NamedTuple):
    """One opening prompt: the files then edited, those that the graph named, and the most-edited of the same past."""

    edited: set[str]
    named: list[str]
    by_edits: list[str]
    by_sessions: list[str]


def read_sessions(folder: Path) -> list[Session]:
    """From an index of the whole history, which is never asked anything else."""
    with scratch(folder) as machine:
        machine.cli("refresh")
        with machine.store().snapshot() as snapshot:
            return [_session(History(snapshot), key) for key, _, _ in snapshot.lineage()]


def _session(history: History, key: int) -> Session:
    row = history.session(key)
    refs = sorted(history.snapshot.selected_blocks(Selection(session=key)), key=lambda ref: ref.order)
    own = history.shown(ref for ref in refs if not ref.agent)
    prompt = "" if row.forked_from else next((message.text for message in own if message.kind is Kind.PROMPT), "")
    edits = Counter(paths.relative(edit.path, row.project) for edit in history.shown(refs) if changed_a_file(edit))
    files = history.snapshot.db.execute("SELECT path FROM files WHERE session = ?", (key,))
    transcripts = [Path(os.fsdecode(path)) for (path,) in files]
    project = paths.in_main_checkout(row.project)
    return Session(row.sid, project, row.started, row.updated, prompt[: limits.QUERY_CHARS], edits, transcripts)


def replay(folder: Path, sessions: list[Session]) -> Iterator[tuple[Machine, Session, list[Session]]]:
    """Each session that edited files in a project with earlier edits, with a machine as it was, and that past."""
    waiting = sorted((session for session in sessions if session.started), key=lambda session: -session.ended)
    past: list[Session] = []
    with scratch() as machine:
        machine.claude_home, machine.codex_home = machine.home / "claude", machine.home / "codex"
        for session in sorted(waiting, key=lambda session: (session.started, session.id)):
            while waiting and waiting[-1].ended < session.started:
                past.append(waiting.pop())
                for transcript in past[-1].transcripts:
                    copy = machine.home / transcript.relative_to(folder)
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(transcript, copy)
            own_past = [earlier for earlier in past if earlier.edits and earlier.project == session.project]
            if session.prompt.strip() and session.edits and own_past:
                yield machine, session, own_past


def trial(machine: Machine, session: Session, past: list[Session], project: str, cwd: str) -> Trial:
    files = machine.ask("graph", Caller(cwd, zone="UTC", patient=True), query=session.prompt, project=project)["files"]
    edits = sum((earlier.edits for earlier in past), Counter[str]())
    editors = Counter(path for earlier in past for path in earlier.edits)
    return Trial(
        edited=set(session.edits),
        named=[file["path"] for file in files],
        by_edits=sorted(edits, key=lambda path: (-edits[path], path)),
        by_sessions=sorted(edits, key=lambda path: (-editors[path], -edits[path], path)),
    )


def report_trials(title: str, trials: list[Trial]) -> None:
    print(f"\n{title}: {len(trials)} sessions, files named for {sum(bool(trial.named) for trial in trials)}")
    lists = {
        "the graph's files": [trial.named for trial in trials],
        "as many with the most edits": [trial.by_edits[: len(trial.named)] for trial in trials],
        "as many that the most sessions edited": [trial.by_sessions[: len(trial.named)] for trial in trials],
        f"always {FIXED_NUMBER} that the most sessions edited": [trial.by_sessions[:FIXED_NUMBER] for trial in trials],
    }
    for name, named in lists.items():
        hits = [len(trial.edited.intersection(files)) for trial, files in zip(trials, named, strict=True)]
        total = sum(map(len, named))
        share = f"{sum(hits)} of {total} then edited ({sum(hits) / max(1, total):.3f})"
        report(name, f"{share}, in {sum(map(bool, hits))} sessions")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds claude/ and codex/")
    parser.add_argument("--apart", type=Path, help="session ids, one a line, whose figures are given separately")
    given = parser.parse_args()
    folder = given.folder.resolve()
    apart = set(given.apart.read_text("utf-8").split()) if given.apart else set()
    trials: dict[str, list[Trial]] = {}
    for machine, session, past in replay(folder, read_sessions(folder)):
        group = "Set apart" if session.id in apart else "Sessions"
        ways = {
            "with project": (session.project, ""),
            "asked from its folder": ("", session.project),
            "asked from nowhere": ("", ""),
        }
        for way, (project, cwd) in ways.items():
            trials.setdefault(f"{group}, {way}", []).append(trial(machine, session, past, project, cwd))
    for title in sorted(trials):
        report_trials(title, trials[title])


if __name__ == "__main__":
    main()
