"""The branch that a command shows."""

import pytest

from agent_history_core.extract.branches import branches_shown
from agent_history_core.sources.events import Kind, Message

SWITCHED = "Switched to branch 'keel'\n"
COMMITTED = "[keel 1a2b3c4] Lay it\n 1 file changed\n"


def shown(command, output="", code=0, folder="", cwd="/work/shop"):
    return branches_shown(Message(Kind.COMMAND, command, output=output, exit_code=code, folder=folder), cwd, "main")


@pytest.mark.parametrize(
    "run",
    [
        ("git checkout keel",),
        ("git checkout keel", "Zu Zweig »keel« gewechselt"),
        ("git checkout -q -b keel origin/main",),
        ("git checkout -qb 'keel'",),
        ("git switch --create=keel",),
        ("git switch --track origin/keel",),
        ("git switch -", SWITCHED),
        ('git checkout "$NAME"', SWITCHED),
        ("git checkout keel && make", SWITCHED + "make: *** Error 2", 2),
        ("git switch keel 2>&1 | tail -1", SWITCHED),
        ("git checkout keel", SWITCHED, None),
        ("git branch -m keel",),
        ("git branch -M main keel",),
        ("gh pr checkout 12", "From example.com:a/b\n" + SWITCHED),
        ("gh pr checkout 12 --branch keel",),
        ("gh pr merge 12 -d", "✓ Deleted local branch mast and switched to branch keel"),
        ("git add . && git commit -m 'Lay it'", COMMITTED),
        ("git commit -m x", "[keel (root-commit) 1a2b3c4] x"),
        ("git status", "On branch keel\nnothing to commit"),
        ("git status -sb", "## keel...origin/keel [ahead 1]\n M a"),
        ("git status --short --branch", "## keel\n"),
        ("git branch -a", "  main\n* keel\n"),
        ("git branch --show-current && git status -s", "keel\n M a\n"),
        ("cd /work/shop && git -C . switch keel",),
        ("cd docs && make && cd .. && git switch keel",),
        ("git -C ../shop switch keel", "", 0, "/work/mill"),
        ("git -C ../mill commit -m a && git commit -m b", "[mast 1a2b3c4] a\n" + COMMITTED),
        (r"cd C:\work\shop && git switch keel", "", 0, "", r"c:\work\shop"),
    ],
    ids=lambda run: run[0],
)
def test_these_show_the_branch(run):
    assert shown(*run) == ["keel"]


@pytest.mark.parametrize(
    "run",
    [
        ("git checkout keel", "error: pathspec 'keel' did not match", 1),
        ("git checkout -b keel", "", None),
        ("git switch keel | cat", "fatal: invalid reference: keel"),
        ("git checkout keel -- a",),
        ("git checkout keel a",),
        ("git checkout .",),
        ("git checkout src/hull.py",),
        ("git checkout Makefile", "Updated 1 path from the index"),
        ("git checkout stable", "HEAD is now at 1a2b3c4 Lay it"),
        ("git checkout -q 1a2b3c4",),
        ("git checkout -q HEAD~2",),
        ("git switch --detach keel",),
        ("git switch --help",),
        ("git branch keel",),
        ("git branch -m mast keel",),
        ("git worktree add -b keel ../keel", "Preparing worktree (new branch 'keel')"),
        ("git -C ../mill switch keel", SWITCHED),
        ("git --git-dir=/work/mill/.git switch keel", SWITCHED),
        ("cd .worktrees/keel && git commit -m x", COMMITTED),
        ("cd vendor/lib; git checkout keel", SWITCHED),
        ('cd "$(mktemp -d)" && git init && git switch -c keel',),
        ("git switch keel", SWITCHED, 0, "/work/mill"),
        ("ssh dock git switch keel", SWITCHED),
        ("git -C ../mill commit -m a && git commit -qm b", COMMITTED),
        ("git commit -m x", "[detached HEAD 1a2b3c4] x"),
        ("git log -1 && cat notes", COMMITTED + SWITCHED),
        ("echo git switch keel",),
        ("git status -s; cat README.md", "## keel\n"),
        ("git rev-parse --abbrev-ref HEAD", "HEAD\n"),
        ("git branch --show-current && git rev-parse HEAD", "1a2b3c4\n"),
        ("echo keel && git branch --show-current", "keel\n"),
    ],
    ids=lambda run: run[0],
)
def test_these_do_not(run):
    assert shown(*run) == []


def test_one_command_line_may_visit_several():
    command = "git switch -c keel && git branch -m keel release/1.2 && git checkout v2"
    assert shown(command, "Switched to branch 'v2'") == ["keel", "release/1.2", "v2"]
