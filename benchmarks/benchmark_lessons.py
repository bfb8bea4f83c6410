"""How many labelled pitfalls and rules `lessons` finds."""

import argparse
from pathlib import Path
from typing import Any

from harness import Query, json_lines, report, scratch, timed

_RECURRING = 3  # sessions


def is_the_pitfall(found: dict[str, Any], label: Query) -> bool:
    """It has the labelled error, and one of the labelled sessions among its evidence."""
    sessions = {place["session_id"] for place in found["evidence"]}
    return label["error"].lower() in found["error"].lower() and not sessions.isdisjoint(label["sessions"])


def has_the_cure(found: dict[str, Any], label: Query) -> bool:
    pieces = ["outside the sandbox"] if "sandbox" in label["cure_kind"] else label["cure"]
    return is_the_pitfall(found, label) and any(piece in found["cure"] for piece in pieces)


def quotes(said: dict[str, Any], label: Query) -> bool:
    return " ".join(label["quote"].lower().split()) in " ".join(said["quote"].lower().split())


def report_share(name: str, labels: list[Query], missed: list[Query]) -> None:
    report(name, f"{len(labels) - len(missed)} of {len(labels)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds claude/ and codex/")
    parser.add_argument("labels", type=Path, help="holds pitfalls.jsonl and rules.jsonl")
    given = parser.parse_args()
    names = [given.labels / f"{name}.jsonl" for name in ("pitfalls", "rules")]
    if not given.folder.is_dir() or not all(path.is_file() for path in names):
        parser.error("give a history folder, and a folder with the two files of labels")
    pitfalls, rules = map(json_lines, names)
    with scratch(given.folder.resolve()) as machine:
        machine.ask("refresh")
        seconds, lessons = timed(lambda: machine.ask("lessons"))
    counts = ", ".join(f"{len(lessons[kind])} {kind}" for kind in ("pitfalls", "rules", "commands"))
    report("all projects", f"{counts} in {seconds:.2f} s")
    recurring = [label for label in pitfalls if len(label["sessions"]) >= _RECURRING]
    for name, labels in (("of three or more sessions", recurring), ("in all", pitfalls)):
        for what, fits in (("found", is_the_pitfall), ("with that cure", has_the_cure)):
            missed = [label for label in labels if not any(fits(one, label) for one in lessons["pitfalls"])]
            report_share(f"pitfalls {name}, {what}", labels, missed)
    wordings = [said for rule in lessons["rules"] for said in (rule, *rule["also_said"])]
    for strength in ("clear", "arguable"):
        labels = [label for label in rules if label["strength"] == strength]
        for what, among in (("as the quotation", lessons["rules"]), ("in any wording", wordings)):
            missed = [label for label in labels if not any(quotes(said, label) for said in among)]
            report_share(f"{strength} rules, {what}", labels, missed)


if __name__ == "__main__":
    main()
