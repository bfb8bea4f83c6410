"""Commits, pushes and pull requests, as commands and their outputs show them."""

import pytest

from agent_history_core.extract import git
from agent_history_core.extract.git import Commit, PullRequest, Push
from agent_history_core.sources.events import Kind, Message

PAGE = "https://forge.example/ann/shop/pull/12"
HEREDOC = 'git commit -qm "$(cat <<\'EOF\'\nRound the "net" price\n\nCents were lost.\n\nSigned-off-by: Ann\nEOF\n)"'


def run(command, output="", code=0):
    return Message(Kind.COMMAND, command, output=output, exit_code=code, failed=bool(code))


@pytest.mark.parametrize(
    ("command", "output", "code", "expected"),
    [
        ("git commit -m 'Add tax'", "[main 1a2b3c4] Add tax", 0, ("1a2b3c4", "Add tax", "main")),
        ("git commit -am Start", "[dev (Root-Commit) 1a2b3c4] Start", 0, ("1a2b3c4", "Start", "dev")),
        ("git commit -m 税", "[main\uff08根提交\uff09 1a2b3c4] 税", 0, ("1a2b3c4", "税", "main")),
        ("git commit -m Taxe", "[HEAD détachée 1a2b3c4] Taxe", 0, ("1a2b3c4", "Taxe", "")),
        ("git commit -m Tax && git push", "[a/b 1a2b3c4] Tax\nfatal: denied", 128, ("1a2b3c4", "Tax", "a/b")),
        ("git commit -m Tax", "[main 1a2b3c4] SHOP-1 A hook's", 0, ("1a2b3c4", "SHOP-1 A hook's", "main")),
        ("git commit -m Tax", "[main 9999999] a test's\n[main 1a2b3c4] Tax", 0, ("1a2b3c4", "Tax", "main")),
        ("sh -c 'git ci -m Tax'", "[main 1a2b3c4] Tax", 0, ("1a2b3c4", "Tax", "main")),
        ("rtk git commit -m 'Add tax'", "ok ✓ 1a2b3c4", 0, ("1a2b3c4", "Add tax", "")),
        ("mise exec -- git -C web commit -q --message='Add tax'", "", 0, ("", "Add tax", "")),
        (HEREDOC, "", 0, ("", 'Round the "net" price', "")),
        (
            "git commit -qF - <<EOF && git log --oneline\nTax\nEOF",
            "1a2b3c4 Tax\n9999999 Old",
            0,
            ("1a2b3c4", "Tax", ""),
        ),
        ("git commit --amend --no-edit", "[main 1a2b3c4] Tax", 0, ("1a2b3c4", "Tax", "main", "amend")),
        ("git cherry-pick 9999999", "[main 1a2b3c4] Tax", 0, ("1a2b3c4", "Tax", "main", "cherry-pick")),
        ("git revert HEAD", '[main 1a2b3c4] Revert "Tax"', 0, ("1a2b3c4", 'Revert "Tax"', "main", "revert")),
        ("git rebase --continue", "[detached HEAD 1a2b3c4] Tax", 0, ("1a2b3c4", "Tax", "", "rebase")),
        ("git merge tax", "Merge made by the 'ort' strategy.", 0, ("", "git merge tax", "", "merge")),
    ],
)
def test_a_commit_that_was_made(command, output, code, expected):
    assert git.commits_made(run(command, output, code)) == [Commit(*expected)]


@pytest.mark.parametrize(
    ("command", "output", "code"),
    [
        ("git commit -m Tax", "nothing to commit, working tree clean", 1),
        ("git commit -m Tax | tail", "nichts zu committen, Arbeitsverzeichnis unverändert", 0),
        ("git commit -qm Tax; git log --oneline -1", "error: hook failed\n9999999 Old", 0),
        ("git commit -m Tax", "", None),
        ("git commit --dry-run -m Tax", "", 0),
        ("echo git commit -m Tax", "git commit -m Tax", 0),
        ("cat git-notes.txt", "[main 1a2b3c4] Tax", 0),
        ("git log --oneline", "1a2b3c4 Tax", 0),
        ("git merge tax", "Updating 1a2b3c4..5d6e7f8\nFast-forward", 0),
        ("git cherry-pick -n 1a2b3c4", "", 0),
        ("cd /tmp && git init x && git -C x commit -m Try", "[main 1a2b3c4] Try", 0),
    ],
)
def test_no_commit_was_made(command, output, code):
    assert git.commits_made(run(command, output, code)) == []


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ([run("git rev-parse --short HEAD", "1a2b3c4")], "1a2b3c4"),
        ([run("git push", "To forge:shop\n   9999999..1a2b3c4  main -> main")], "1a2b3c4"),
        ([run("git log -1", "commit 1a2b3c4d (HEAD -> main)\nAuthor: Ann\nDate: today\n\n    Tax")], "1a2b3c4d"),
        ([run("git rev-parse origin/main", "9999999")], ""),
        ([run("git switch other"), run("git rev-parse HEAD", "9999999")], ""),
        ([run("git log --oneline", "9999999 By a person")], ""),
    ],
)
def test_a_later_command_gives_a_quiet_commit_its_hash(later, expected):
    assert git.commits_among([run("git commit -qm Tax"), *later]) == [(0, Commit(expected, "Tax", ""))]


def test_a_commits_body_is_without_its_trailers():
    [commit] = git.commits_made(run(HEREDOC))
    assert git.commit_body(run(HEREDOC), commit) == "Cents were lost."


def test_pushes():
    assert git.pushes(run("git push -u origin tax", " * [neuer Branch]  tax -> tax")) == [Push("tax", "")]
    assert git.pushes(run("git push -f", " + 9999999...1a2b3c4 tax -> tax (forced)")) == [Push("tax", "1a2b3c4")]
    assert git.pushes(run("git push", " ! [rejected]  main -> main (fetch first)", 1)) == []
    assert git.pushes(run("git push", "Everything up-to-date")) == []


def tool(name, output, text=""):
    return Message(Kind.TOOL, text, name=f"mcp__forge__{name}", output=output)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (run("gh pr create -t 'Add tax' -b 'See #3'", PAGE), (12, PAGE, "Add tax", "opened")),
        (run("gh pr create --fill | cat", f"a pull request already exists:\n{PAGE}"), None),
        (run("gh pr view --json url", PAGE), None),
        (run("gh pr merge 12 --squash"), (12, "", "", "merged")),
        (run("gh pr merge 12 --auto"), None),
        (run("gh pr merge 12", "not mergeable", 1), None),
        (run("gh pr close 2>&1 | cat", "✓ Closed pull request ann/shop#12 (Add tax)"), (12, "", "Add tax", "closed")),
        (
            run("glab mr create --title Tax", "!7 Tax (tax)\n https://lab.example/a/b/-/merge_requests/7"),
            (7, "https://lab.example/a/b/-/merge_requests/7", "Tax", "opened"),
        ),
        (tool("create_pull_request", f'{{"url":"{PAGE}","title":"Tax"}}'), (12, PAGE, "Tax", "opened")),
        (tool("create_pull_request", '{"error":"Validation Failed"}'), None),
        (tool("merge_pull_request", '{"merged":true,"number":12}'), (12, "", "", "merged")),
        (tool("get_pull_request", f'{{"url":"{PAGE}"}}'), None),
    ],
)
def test_pull_requests(message, expected):
    assert git.pull_requests(message) == ([PullRequest(*expected)] if expected else [])
