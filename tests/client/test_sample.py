"""The shipped sample: that it is what its stories write, and that it has something to show for each question."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.installation import ROOT
from support.machine import ids, turns

SAMPLE = ROOT / "client" / "agent_history_mcp" / "sample"
SHOWCASE = "5e8b0ded"


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def record(machine, target):
    command = [sys.executable, str(ROOT / "scripts" / "record_sample.py"), "--to", str(target)]
    return subprocess.run(command, env=machine.env, capture_output=True, encoding="utf-8")


@pytest.fixture
def sam(machine):
    """A machine whose own history is the sample."""
    for home in SAMPLE.iterdir():
        shutil.copytree(home, machine.home_of(home.name), copy_function=shutil.copyfile)
    return machine


def test_the_files_are_what_the_script_writes(machine, tmp_path):
    done = record(machine, tmp_path / "sample")
    assert done.returncode == 0, done.stderr
    assert files(tmp_path / "sample") == files(SAMPLE), "run scripts/record_sample.py"


def test_the_script_leaves_an_existing_folder_alone(machine):
    done = record(machine, machine.home)
    assert done.returncode == 2 and "already exists" in done.stderr
    assert files(machine.home) == {}


def test_it_is_small_and_its_paths_are_short():
    shipped = files(SAMPLE)
    assert sum(map(len, shipped.values())) < 400_000
    assert max(map(len, shipped)) <= 110


def test_every_record_is_understood(sam):
    assert sam.problems() == {}
    assert sam.ask("status", verify=True)["verified"]


def test_it_spans_months_projects_and_agents(machine):
    sessions = machine.json("--sample", "list", "--limit", "100")["results"]
    assert sessions[0]["session_id"].startswith("b84f6d10")
    assert len({session["started"][:10] for session in sessions}) >= 25
    assert len({session["started"][:7] for session in sessions}) == 6
    assert {Path(session["project"]).name for session in sessions} == {"bakery", "trailmap", "ovenlog"}
    assert {session["source"] for session in sessions} == {home.name for home in SAMPLE.iterdir()}
    assert any(session["forked_from"] for session in sessions)


def test_the_examples_of_the_readme_hold(machine):
    shown = machine.cli("--sample", "file", "bakery/cache.py", "--limit", "1").stdout
    assert f"--limit 1\n{shown}```" in (ROOT / "README.md").read_text("utf-8")
    assert ids(machine.json("--sample", "search", "redis", "timeout"))[0].startswith("7c1e0a52")


def test_one_session_has_a_little_of_everything(sam):
    session = sam.ask("show", session_id=SHOWCASE, outline=True)
    whole = [turns(sam, SHOWCASE, turn=turn["turn"])[0] for turn in session["turns"]]
    assert len(whole) >= 8 and session["subagents"] == 1 and any(turn["compacted"] for turn in whole)
    answers = "\n".join(turn["answer"] for turn in whole)
    assert all(markup in answers for markup in ("\n## ", "\n- ", "\n1. ", "\n|---|", "\n```python\n", "](https://"))
    endings = {(run["exit_code"], run.get("refused", False)) for turn in whole for run in turn["commands"]}
    assert endings == {(0, False), (1, False), (None, True)}
    assert {"diff", "thought", "remark"} <= {detail["kind"] for turn in whole for detail in turn["details"]}
    brief = sam.cli("handoff", SHOWCASE).stdout
    assert all(part in brief for part in ("To-do list", "Commits seen", "pull/17 merged"))


def test_a_turn_is_taken_back(sam):
    assert [turn["withdrawn"] for turn in turns(sam, "99dfe420")] == [False, True, False, False]


@pytest.mark.parametrize(
    ("project", "cure", "rule", "command", "skill"),
    [
        ("bakery", "docker compose up -d redis", "never use floats", "ruff check .", "Add a migration"),
        ("trailmap", "--max-old-space-size", "Always use pnpm", "pnpm typecheck", "Add a new trail to the map"),
        ("ovenlog", "cross build", "Never use unwrap", "cargo test", "Install it on the Pi"),
    ],
)
def test_each_project_has_lessons_and_a_skill(sam, project, cure, rule, command, skill):
    lessons = sam.ask("lessons", project=project)
    assert cure in str(lessons["pitfalls"]) and rule in str(lessons["rules"]) and command in str(lessons["commands"])
    assert sam.ask("skills", project=project)["results"][0]["title"].startswith(skill)


@pytest.mark.parametrize(
    ("error", "outcome"),
    [
        ("AssertionError: the slot is overbooked", "cured by an edit"),
        ("Error 111 connecting to localhost:6379", "cured by a command, 4 times in 4 sessions"),
        ("JavaScript heap out of memory", "cured by changing the command"),
        ("UnicodeDecodeError: 'utf-8' codec can't decode byte 0xe8", "changed"),
        ("SMTPAuthenticationError", "unresolved"),
    ],
)
def test_errors_end_in_each_way(sam, error, outcome):
    assert f"Outcome: {outcome}" in sam.cli("fix", error, "--limit", "1").stdout


def test_the_last_week_has_work_that_is_shipped_open_and_failing(sam):
    report = sam.cli("recent").stdout
    assert all(part in report for part in ("PR #17 merged", "PR #3 opened", "with no commit", "Left failing: pnpm"))


def test_several_sessions_share_a_file(sam):
    assert len(set(ids(sam.ask("file", path="bakery/receipt.py")))) == 4
    assert "bakery/receipt.py" in sam.cli("graph", "receipt").stdout


@pytest.mark.parametrize(
    ("question", "title"),
    [("why did we choose sqlite", "Keep orders in SQLite"), ("why did we choose maplibre", "Choose a map library")],
)
def test_decisions_are_found(sam, question, title):
    assert sam.search(question)["results"][0]["title"] == title
