"""Which folders are one project."""

import shutil
import subprocess

import pytest

from agent_history_core.caller import Caller
from support.machine import ids


def test_projects_are_distinct_and_equal_across_agents(machine):
    folders = ["/w/a-b", "/w/a/b", "/w/Проект"]
    for number, folder in enumerate(folders):
        machine.claude(f"s{number}", cwd=folder).turn("sweep the porch")
        machine.codex(f"c{number}", cwd=folder).turn("sweep the porch")
    machine.claude("tree", cwd="/w/a-b/.claude/worktrees/fix").turn("sweep the porch")
    machine.codex("ctree", cwd="/home/u/.codex/worktrees/1f2e/Проект").turn("sweep the porch")
    found = [sorted(machine.found("porch", project=folder)) for folder in folders]
    assert found == [["c0", "s0", "tree"], ["c1", "s1"], ["c2", "ctree", "s2"]]
    assert sorted(machine.found("porch", project="a-b")) == found[0]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_git_worktree_anywhere_joins_its_project(machine):
    main, tree = machine.home / "shop", machine.home / "elsewhere"
    for command in (
        ["init", str(main)],
        ["-C", str(main), "commit", "--allow-empty", "-m", "x"],
        ["-C", str(main), "worktree", "add", str(tree)],
    ):
        subprocess.run(
            ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *command], check=True, capture_output=True
        )
    machine.codex("c1", cwd=str(tree)).prompt("sweep the porch").edit("porch.py")
    here = Caller(cwd=str(main))
    assert ids(machine.ask("search", here, query="porch", project=".")) == ["c1"]
    assert ids(machine.ask("file", here, path=str(main / "porch.py"))) == ["c1"]


def test_a_worktree_kept_by_project_name_joins_the_nearest_checkout(machine):
    machine.claude("mine", cwd="/home/ana/code/shop").turn("sweep the porch")
    machine.claude("theirs", cwd="/home/bo/shop").turn("sweep the porch")
    machine.claude("tree", cwd="/home/ana/.terminal/worktrees/shop/fix/porch").turn("sweep the porch")
    assert sorted(machine.found("porch", project="/home/ana/code/shop")) == ["mine", "tree"]
