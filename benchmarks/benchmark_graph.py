"""How well find_fix finds failures again, what search_graph adds to search, and samples to be judged by a reader."""

import json
import random
import re

from harness import Query, accuracy, arguments, report, scratch, workload

from agent_history_core.index.selection import Selection
from agent_history_core.queries.common.history import History
from agent_history_core.sources.events import Kind
from support.machine import Machine, ids

_LISTS = {"files": "path", "commands": "command", "errors": "error", "commits": "subject"}  # and their entries' text
# Deliberately not the product's own patterns, so that the sample does not favour it.
_TROUBLE = re.compile(r"error|fail|fatal|denied|not found|no such", re.IGNORECASE)


def retyped(output: str) -> str:
    """The part that a person would paste, with other line numbers and paths."""
    lines = output.split("\n")
    first = next(number for number, text in enumerate(lines) if _TROUBLE.search(text))
    if len(output) > 1500:
        output = "\n".join(lines[-40:] if "Traceback" in output else lines[max(0, first - 1) : first + 8])
    output = re.sub(r"(:|line |\()(\d{1,6})\b", lambda found: found[1] + str(int(found[2]) + 17), output)
    return re.sub(r"/(?:Users|home|private|tmp|work)/[\w.-]+", "/srv/me/other", output)


def beside_search(machine: Machine, queries: list[Query]) -> None:
    """What the graph has in common with search, what it adds, and whether that comes from a labelled session."""
    answers = [machine.ask("graph", query=query["query"]) for query in queries]
    searched = [machine.search(query["query"]) for query in queries]
    pairs = list(zip(answers, searched, strict=True))
    shared = sum(len(set(ids(answer)) & set(ids(found))) for answer, found in pairs)
    report("graph sessions that search shows too", f"{shared} of {sum(len(ids(answer)) for answer in answers)}")
    report("search's sessions that the graph shows too", f"{shared} of {sum(len(ids(found)) for found in searched)}")
    report("a labelled session first, and among all", "{:.3f}, {:.3f}".format(*accuracy(queries, [*map(ids, answers)])))
    for name, key in _LISTS.items():
        entries = [
            (entry, query, found)
            for query, (answer, found) in zip(queries, pairs, strict=True)
            for entry in answer[name]
        ]
        added = sum(not _is_anywhere_in(found, entry[key]) for entry, _, found in entries)
        labelled = sum(entry["session_id"] in query["relevant"] for entry, query, _ in entries)
        report(f"queries with {name}", f"{sum(bool(answer[name]) for answer in answers)} of {len(answers)}")
        report("  entries that search's result lacks", f"{added} of {len(entries)}")
        report("  entries from a labelled session", f"{labelled} of {len(entries)}")


def _is_anywhere_in(result: object, text: str) -> bool:
    return json.dumps(text)[1:-1] in json.dumps(result)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--samples", action="store_true", help="print the entities and claimed passes; they quote history"
    )
    given = parser.parse_args()
    chance = random.Random(given.seed)
    with workload(given) as (folder, queries), scratch(folder) as machine:
        machine.cli("refresh")
        beside_search(machine, queries)
        with machine.store().snapshot() as snapshot:
            history = History(snapshot)
            refs = sorted(snapshot.selected_blocks(Selection()), key=lambda ref: (ref.sid, ref.order))
            runs = [(ref.sid, m) for ref in refs for m in history.messages(ref.id) if m.kind is Kind.COMMAND]
            names = [name for (name,) in snapshot.db.execute("SELECT name FROM entities ORDER BY name")]
        failed = [(session, run) for session, run in runs if (run.exit_code or 0) > 0 and _TROUBLE.search(run.output)]
        sample = chance.sample(failed, min(40, len(failed)))
        answers = [
            (session, machine.ask("fix", error=retyped(run.output), limit=10)["results"]) for session, run in sample
        ]
        for limit in (3, 10):
            found = sum(session in [fix["session_id"] for fix in fixes[:limit]] for session, fixes in answers)
            report(f"failures found again in the top {limit}", f"{found} of {len(sample)} (from {len(failed)})")
        passes = {
            (fix["failed_command"], fix["commands"][-1]) for _, fixes in answers for fix in fixes if fix["rerun_passed"]
        }
        report("distinct passes claimed", len(passes))
        for skill in machine.ask("skills", limit=10)["results"]:
            report("skill", f"{skill['title']}: {' → '.join(skill['steps'])}" if given.samples else skill["title"])
        if given.samples:
            print(*(f"{failure}\n  then passed: {rerun}" for failure, rerun in sorted(passes)), sep="\n")
            for kind in ("topic", "path", "command", "api", "error"):
                own = [name.partition(":")[2][:90] for name in names if name.startswith(kind)]
                print(f"\n{kind} ({len(own)}):", " ¦ ".join(chance.sample(own, min(100, len(own)))))


if __name__ == "__main__":
    main()
