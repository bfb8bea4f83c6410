"""Whether a skill's draft omits a step that its runs share, and whether a rare workflow is found in a large history."""

import argparse
import re
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from harness import generate, report, scratch, timed

from agent_history_core.queries.common.history import History
from agent_history_core.sources.events import Kind, Message
from support.machine import Machine

# Deliberately not the product's way of reading a command line, so that the check does not share its faults.
_TEXT = re.compile(r"""<<-?\s*['"]?(\w+).*?\n\1\b|"(?:[^"\\]|\\.)*"|'[^']*'""", re.DOTALL)
_COMMAND = re.compile(r"(?:^|&&|;|\n)\s*(?:\w+=\S+\s+)*([a-z][\w.-]*)((?: [a-z][a-z:-]*(?![^\s;])){0,2})")
_NO_STEPS = {"cd", "echo", "pwd", "ls", "cat", "head", "tail", "grep", "rg", "sed", "find", "wc", "nl", "sleep"}
_PLANTED_REQUESTS = ["Put the chart on staging", "QA needs the new build", "can you roll this out?", "helm time"]


def steps_in(message: Message) -> set[str]:
    """A command's first two words, an edited or read file's name, a skill's, or a to-do list."""
    if message.kind is Kind.TOOL and message.name in ("TaskCreate", "TodoWrite", "update_plan"):
        return {"to-do list"}
    if message.kind is Kind.TOOL and message.name == "Skill":
        return {f"Skill {name}" for name in message.text.split()[:1]}
    if message.path and not message.failed:
        return {re.split(r"[/\\]", message.path)[-1]}
    found = _COMMAND.findall(_TEXT.sub("''", message.text)) if message.kind is Kind.COMMAND else []
    return {" ".join([program, *rest.split()[:1]]) for program, rest in found if program not in _NO_STEPS}


def steps_of_run(history: History, run: dict) -> set[str]:
    blocks = history.snapshot.blocks_of_run(history.find(run["session_id"])[0].id, "")
    within = [ref for ref in blocks if run["first_turn"] <= ref.session_turn <= run["last_turn"]]
    return {step for message in history.shown(within) for step in steps_in(message)}


def omissions(machine: Machine, samples: bool) -> None:
    machine.ask("list")
    seconds, answer = timed(lambda: machine.ask("skills", limit=100))
    report("suggestions", f"{len(answer['results'])} in {seconds:.2f} s")
    for skill in answer["results"]:
        seconds, drafted = timed(lambda skill=skill: machine.ask("skills", draft=skill["id"]))
        with machine.history() as history:
            counts = Counter(step for run in skill["runs"] for step in steps_of_run(history, run))
        shared = sorted(step for step, count in counts.items() if count > len(skill["runs"]) / 2)
        omitted = [step for step in shared if not any(step in line for line in skill["steps"])]
        report(skill["slug"], f"{len(shared)} shared steps, omitted: {omitted or 'none'}; drafted in {seconds:.2f} s")
        if samples:
            print(drafted["draft"])


def planted(machine: Machine) -> None:
    """Sessions of two agents whose requests have no word in common, added one by one."""
    for number, request in enumerate(_PLANTED_REQUESTS, 1):
        session = (machine.codex if number % 2 else machine.claude)(f"planted-{number}", cwd="/work/planted")
        session.prompt(request).edit("chart/Chart.yaml").run("helm lint chart").run("helm package chart")
        session.run(f"helm upgrade shop shop-1.{number}.0.tgz").run("helm status shop").answer("Done.")
        found = [skill for skill in machine.ask("skills", limit=100)["results"] if "helm lint chart" in skill["steps"]]
        outcome = f"{found[0]['id']}, {len(found[0]['steps'])} of 5 steps" if found else "not suggested"
        report(f"a workflow planted in {number} of the sessions", outcome)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="holds claude/ and codex/; default: a generated history")
    parser.add_argument("--samples", action="store_true", help="print each draft")
    given = parser.parse_args()
    if given.folder and not given.folder.is_dir():
        parser.error(f"{given.folder} is no folder")
    with tempfile.TemporaryDirectory(prefix="bench-history-") as copy:  # since sessions are added to it
        if given.folder:
            shutil.copytree(given.folder, copy, dirs_exist_ok=True)
        else:
            generate(Path(copy))
        with scratch(Path(copy)) as machine:
            omissions(machine, given.samples)
            planted(machine)


if __name__ == "__main__":
    main()
