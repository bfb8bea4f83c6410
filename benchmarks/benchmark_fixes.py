"""How many labelled cures find_fix shows, and what it says came of the errors in a history."""

import argparse
import json
from collections import Counter
from pathlib import Path

from harness import Query, report, scratch

from agent_history_core.extract import entities
from agent_history_core.index.selection import Selection
from agent_history_core.queries.common.history import History
from agent_history_core.sources.events import Kind
from support.machine import Machine

# The fields of a pitfall that a caller might paste.
_PASTED = {"example_output": "its output", "error": "a few of its words"}


def shows_the_cure(machine: Machine, pitfall: Query, pasted: str) -> bool:
    cures = [fix["cure"] or "" for fix in machine.ask("fix", error=pitfall[pasted])["results"]]
    return any(piece in cure for piece in pitfall["cure"] for cure in cures)


def first_errors(machine: Machine) -> list[str]:
    """The first error line of each command that printed one."""
    with machine.store().snapshot() as snapshot:
        messages = History(snapshot).shown(snapshot.selected_blocks(Selection()))
        printed = [entities.errors(message) for message in messages if message.kind is Kind.COMMAND]
    return sorted({lines[0] for lines in printed if lines})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds claude/ and codex/")
    parser.add_argument("pitfalls", type=Path, help="JSON lines with error, example_output, and cure: pieces of it")
    parser.add_argument("--misses", action="store_true", help="print the errors whose cure is not shown")
    given = parser.parse_args()
    if not given.folder.is_dir() or not given.pitfalls.is_file():
        parser.error("give a history folder and a file of pitfalls")
    pitfalls = [json.loads(text) for text in given.pitfalls.read_text("utf-8-sig").split("\n") if text.strip()]
    with scratch(given.folder.resolve()) as machine:
        machine.cli("refresh")
        for pasted, label in _PASTED.items():
            missed = [pitfall for pitfall in pitfalls if not shows_the_cure(machine, pitfall, pasted)]
            report(f"labelled cures shown, given {label}", f"{len(pitfalls) - len(missed)} of {len(pitfalls)}")
            for pitfall in missed if given.misses else ():
                report("  missed", pitfall["error"])
        errors = first_errors(machine)
        answers = (machine.ask("fix", error=error)["results"] for error in errors)
        outcomes = Counter(fixes[0]["outcome"] if fixes else "not found" for fixes in answers)
        for outcome, count in outcomes.most_common():
            report(f"errors whose first result is {outcome}", f"{count} of {len(errors)} ({count / len(errors):.0%})")


if __name__ == "__main__":
    main()
