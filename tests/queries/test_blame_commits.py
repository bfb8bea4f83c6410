"""Which commit holds an edit, and edits that were taken back."""

import pytest

from agent_history_core.caller import Caller

MADE = "[main 1a2b3c4] Tax"


def blame(machine, target):
    return machine.ask("blame", Caller(cwd="/"), target=target)["results"]


def commit_of(machine, symbol):
    commit = blame(machine, symbol)[0]["commit"]
    return commit and (commit["hash"], commit["certain"])


@pytest.fixture
def session(machine):
    return machine.claude("s").prompt("Add the tax").edit("tax.py", "pass", "TAX_RATE = 19")


@pytest.mark.parametrize(
    "command", ["git checkout -- tax.py", "git checkout tax.py", "git restore .", "git reset --hard", "rm tax.py"]
)
def test_an_edit_that_a_command_threw_away_is_in_no_commit(machine, session, command):
    session.prompt("No, by region").run(command).edit("regions.py", "pass", "REGIONS = []")
    session.run("git commit -am Tax", MADE)
    [origin] = blame(machine, "TAX_RATE")
    assert (origin["commit"], origin["undone_in"]) == (None, 2)
    assert [one["turn"] for one in blame(machine, "1a2b3c4")] == [2]


@pytest.mark.parametrize(
    "command", ["git restore --staged tax.py", "git checkout main", "git -C /work/mill reset --hard", "rm other.py"]
)
def test_other_commands_undo_nothing(machine, session, command):
    session.run(command).run("git commit -am Tax", MADE).run("git checkout -- tax.py")
    assert commit_of(machine, "TAX_RATE") == ("1a2b3c4", True)
    assert blame(machine, "TAX_RATE")[0]["undone_in"] is None


def test_a_commit_is_not_shown_by_an_edit_that_was_taken_out_before_it(machine, session):
    probes = "\n".join(f"print('probe', {number})" for number in range(9))
    session.edit("cart.py", "pass", probes).edit("cart.py", probes, "pass").run("git commit -am Tax", MADE)
    assert blame(machine, "1a2b3c4")[0]["diff"] == "-pass\n+TAX_RATE = 19"


def test_a_symbol_that_was_removed_and_defined_anew(machine, session):
    session.prompt("Drop it").edit("tax.py", "TAX_RATE = 19", "pass")
    found = [(one["turn"], one["role"], one["undone_in"]) for one in blame(machine, "TAX_RATE")]
    assert found == [(1, "defined", 2), (2, "removed", None)]
    session.prompt("We need a rate after all").edit("tax.py", "pass", "TAX_RATE = 7")
    first, *_ = blame(machine, "TAX_RATE")
    assert (first["turn"], first["role"]) == (3, "defined")


def test_a_commit_that_may_not_hold_the_edit_says_so(machine, session):
    session.prompt("Commit what is staged").run("git commit -m Tax", MADE)
    assert commit_of(machine, "TAX_RATE") == ("1a2b3c4", False)
    assert "not shown to hold this edit" in machine.cli("blame", "TAX_RATE").stdout


def test_gits_count_of_files_confirms_an_edit_or_rules_it_out(machine, session):
    session.prompt("Commit").run("git commit -am Tax", f"{MADE}\n 1 file changed, 1 insertion(+)")
    session.prompt("More").edit("a.py", "pass", "FIRST = 1").edit("b.py", "pass", "SECOND = 2")
    session.prompt("Commit").run("git commit -am More", "[main 2222bbb] More\n 1 file changed, 1 insertion(+)")
    assert [commit_of(machine, name) for name in ("TAX_RATE", "FIRST")] == [("1a2b3c4", True), None]


def test_a_new_file_that_git_did_not_list_and_one_outside_are_in_no_commit(machine, session):
    session.call("Write", {"file_path": "/work/shop/local.py", "content": "IGNORED = 1"})
    session.result("ok", toolUseResult={"type": "create"}).edit("/work/notes/a.py", "pass", "OUTSIDE = 1")
    session.run("git add -A && git commit -m Tax", f"{MADE}\n 2 files changed\n create mode 100644 made.lock")
    assert [commit_of(machine, name) for name in ("IGNORED", "OUTSIDE")] == [None, None]
    assert commit_of(machine, "TAX_RATE") == ("1a2b3c4", True)


@pytest.mark.parametrize("again", [["git commit --amend -m Rate"], ["git reset HEAD~1", "git commit -am Rate"]])
def test_a_commit_that_was_made_again_gives_way_to_the_new_one(machine, session, again):
    session.run("git commit -am Tax", MADE)
    for command in again:
        session.run(command, "[main 2222bbb] Rate" if "commit" in command else "")
    assert commit_of(machine, "TAX_RATE") == ("2222bbb", True)
    assert blame(machine, "1a2b3c4")[0]["diff"].endswith("+TAX_RATE = 19")


def test_a_resolved_conflict_belongs_to_the_replayed_commit(machine, session):
    session.run("git add tax.py && git rebase --continue", "[detached HEAD 1a2b3c4] Tax")
    session.edit("cart.py").run("git commit -am Cart", "[main 2222bbb] Cart")
    assert commit_of(machine, "TAX_RATE") == ("1a2b3c4", True)


def test_a_wrapped_bullet_of_the_message_is_quoted_whole(machine, session):
    bullet = "- Keep TAX_RATE in tax.py, because the till and the invoice had each\n  rounded a copy of their own."
    others = "\n".join(f"- Reword the heading of page {number} in the manual for shopkeepers" for number in range(9))
    session.edit("manual.md").run(f"git commit -am Tax -m '{others}\n{bullet}'", MADE)
    [origin] = blame(machine, "TAX_RATE")
    assert (origin["reason"], origin["reason_from"]) == (" ".join(bullet.split()), "commit")


def test_a_namesake_in_another_repository_is_not_in_the_commit(machine, session):
    session.edit("/work/mill/tax.py", "pass", "MILL_RATE = 7").run("git add tax.py && git commit -m Tax", MADE)
    session.run("cd /work/mill && git add tax.py && git commit -m Mill", "[main 2222bbb] Mill")
    assert commit_of(machine, "MILL_RATE") == ("2222bbb", True)


def test_a_pull_request_lists_its_commits_with_those_that_followed(machine, session):
    session.run("git commit -am Tax", "[tax 1a2b3c4] Tax")
    session.run("gh pr create --fill", "https://github.com/ann/shop/pull/12")
    session.prompt("Merge the older one").run("gh pr merge 9 --squash")
    session.prompt("Round it").edit("tax.py", "pass", "ROUNDING = 2").run("git commit -am Round", "[tax 2222bbb] Round")
    result = machine.ask("blame", Caller(cwd="/"), target="#12")
    assert [one["turn"] for one in result["results"]] == [1, 3]
    assert result["notes"] == ["The session's commits on its branch: 1a2b3c4 Tax; 2222bbb Round."]


def test_commits_that_were_squashed_give_way_to_the_new_one(machine, session):
    session.run("git commit -am Tax", "[tax 1a2b3c4] Tax").edit("cart.py").run(
        "git commit -am Cart", "[tax 2222bbb] Cart"
    )
    session.prompt("Squash them").run("git reset --soft main").run("git commit -am All", "[tax 3333ccc] All")
    assert blame(machine, "TAX_RATE")[0]["commit"]["hash"] == "3333ccc"
    assert blame(machine, "3333ccc")[0]["diff"].endswith("… and 1 more edit in this turn")


def test_a_shortened_status_rules_nothing_out(machine, session):
    session.prompt("Commit").run("git status", "Modified: cart.py\n... +3 more").run("git commit -am Tax", MADE)
    assert commit_of(machine, "TAX_RATE") == ("1a2b3c4", True)


def test_a_commit_without_edits_leads_to_the_commands_that_changed_files(machine):
    session = machine.claude("s").prompt("Rename it").run("git mv till.py drawer.py").run("make test")
    session.prompt("Commit").run("git commit -m Tax", MADE)
    found = [(one["role"], one["request"], one["commands"]) for one in blame(machine, "1a2b3c4")]
    assert found == [("ran", "Rename it", ["git mv till.py drawer.py"]), ("committed", "Commit", [])]


def test_a_pull_request_has_its_own_reason_and_no_commit_of_another_branch(machine, session):
    session.run("git commit -am Tax", MADE)
    opening = "gh pr create --title Tax --body \"$(cat <<'EOF'\nThe law changed in July.\nEOF\n)\""
    session.run(opening, "https://github.com/ann/shop/pull/12")
    session.prompt("Now the cart").run("git switch -c cart").edit("cart.py").run("git commit -qam Cart")
    [origin] = blame(machine, "#12")
    assert (origin["reason"], origin["reason_from"]) == ("The law changed in July.", "pull request")


@pytest.mark.parametrize(("log", "commit"), [("", ("2222bbb", False)), ("9999fff By hand", None)])
def test_a_person_may_have_committed_an_edit_long_before_its_file_was_staged(machine, session, log, commit):
    for number in range(4):
        session.turn(f"Question {number}", "An answer.")
    session.prompt("Round it").run("git log --oneline", log).edit("tax.py", "pass", "ROUNDING = 2")
    session.run("git add tax.py && git commit -m Round", "[main 2222bbb] Round")
    assert [commit_of(machine, name) for name in ("TAX_RATE", "ROUNDING")] == [commit, ("2222bbb", True)]


def test_an_edit_in_another_checkout_waits_for_that_ones_commit(machine, session):
    session.edit("/work/mill/wheel.py", "pass", "SPOKES = 8").run("git commit -am Tax", MADE)
    session.run("cd /work/mill && git commit -am Wheel", "[main 2222bbb] Wheel")
    assert commit_of(machine, "SPOKES") == ("2222bbb", True)
