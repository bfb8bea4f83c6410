"""recent_work: what was shipped, what is open and what is blocked."""

from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from agent_history_core.queries.common.style import Style
from agent_history_core.queries.recent.text import markdown, render
from agent_history_core.queries.recent.types import RecentResult
from agent_history_core.system import limits
from support.agents import FORMATS, needs, write
from support.transcripts import START

PULL = "https://github.com/acme/shop/pull/7"


def only_work(machine, **filters):
    [project] = machine.ask("recent", **filters)["projects"]
    [work] = project["sessions"]
    return work


def report(machine):
    return msgspec.convert(machine.ask("recent"), RecentResult)


def commit(session, number, subject):
    return session.run(f"git commit -am '{subject}'", f"[main {number:07d}] {subject}")


@pytest.mark.usefixtures("failing_decoys")
def test_recent_work_sums_up_yesterday(machine):
    yesterday = datetime.now(UTC).replace(hour=10) - timedelta(days=1)
    session = machine.claude("s1", start=yesterday - timedelta(days=5)).turn("An old goal from last week")
    session.now = yesterday
    session.prompt("Add the tide table to the site").edit("tide.py").run("ruff check", "E1", 1).run("ruff check .")
    session.run("git commit -m 'Add tides'", "[main 1a2b3c4] Add tides").run("pytest", "1 failed", 1).answer(
        "Added, but a test fails."
    )
    session.prompt("Can you also do the moon?")
    [project] = machine.ask("recent", since="yesterday", until="yesterday")["projects"]
    [work] = project["sessions"]
    assert work == work | {
        "goals": ["Add the tide table to the site", "Can you also do the moon?"], "files": ["tide.py"],
        "outcome": "Added, but a test fails.", "commits": ["1a2b3c4 Add tides"], "failing": ["pytest"],
        "project": "/work/shop", "unanswered": ["Can you also do the moon?"],
    }  # fmt: skip


@pytest.mark.parametrize("form", FORMATS, ids="-".join)
def test_every_agents_work_is_shipped_open_and_blocked(machine, form):
    session = needs(write(machine, *form, "s1"), "outcomes").prompt("Add the tide table to the site").edit("tide.py")
    commit(session, 1, "Add tides").run("gh pr create --title 'Tide table'", PULL).edit("moon.py")
    session.run("pytest", "FAILED test_moon.py::test_phase - KeyError: 'waxing'", 1).answer("Shall I fix the moon?")
    work = only_work(machine)
    assert work == work | {
        "commits": ["0000001 Add tides"], "unpushed": 0, "uncommitted": ["moon.py"], "failing": ["pytest"],
        "unanswered": ["The agent asked: Shall I fix the moon?"],
    }  # fmt: skip
    assert [(pull["number"], pull["title"], pull["state"]) for pull in work["pull_requests"]] == [
        (7, "Tide table", "opened")
    ]


def test_narration_is_never_the_outcome(machine):
    session = machine.claude("s1").turn("Add the tide table to the site", "The table is in.")
    session.prompt("Now publish it").answer("Checking the build first.").call("Bash", {"command": "make site"})
    work = only_work(machine)
    assert (work["outcome"], work["outcome_turn"]) == ("The table is in.", 1)
    assert work["open"] == [
        'Turn 2 ("Now publish it") breaks off in the transcript. Last said: "Checking the build first." '
        "No result is recorded for `make site`"
    ]


@pytest.mark.parametrize(
    ("words", "closes"),
    [
        ("Now the tests:", False),
        ("That is odd. Let me look at tide.py.", False),
        ("Done. Let me know if it is too wide.", True),
        ("Once you merge, I'll tag it.", True),
    ],
)
def test_words_that_announce_a_step_close_nothing(machine, words, closes):
    machine.claude("s1").turn("Add the tide table to the site", words)
    assert only_work(machine)["outcome"] == (words if closes else "")


def test_a_bare_last_answer_comes_with_the_one_that_told_of_the_work(machine):
    session = machine.claude("s1").prompt("Add the tide table to the site").edit("tide.py")
    session.answer("The table shows both tides.\n\nShall I commit it?").prompt("yes")
    commit(session, 1, "Add tides").answer("Committed.")
    work = only_work(machine)
    assert [earlier["answer"] for earlier in work["earlier"]] == ["The table shows both tides."]
    assert (work["outcome"], work["unanswered"]) == ("Committed.", [])
    assert work["goals"] == ["Add the tide table to the site"]


def test_only_what_stayed_failing_is_left_failing(machine):
    session = machine.claude("s1").prompt("Mend the tide table").run("go test ./tide -run TestEbb", "FAIL", 1)
    session.run("grep moon tide.go", code=1).run("./probe", "error: no such probe", 2).edit("tide.go")
    session.run("make test").run("golangci-lint run", "2 errors", 1).edit("tide.go").answer("Mended.")
    work = only_work(machine)
    assert work["failing"] == []
    assert work["open"] == ["`golangci-lint run` failed, and was not rerun after later edits: 2 errors"]


def test_a_failed_last_step_and_a_rejected_push_are_named_with_their_reasons(machine):
    machine.claude("s1").prompt("Deploy the site").run("./deploy.sh", "error: bucket is locked", 1).answer("It failed.")
    pushing = commit(machine.claude("s2").prompt("Ship the tide table"), 1, "Add tides")
    pushing.run("git push", "! [rejected] main -> main (fetch first)", 1).answer("The remote is ahead.")
    works = {work.session_id: work for work in report(machine).projects[0].sessions}
    assert works["s1"].failing_reasons == {"./deploy.sh": "error: bucket is locked"}
    assert works["s2"].blocked == ["`git push` did not go through: ! [rejected] main -> main (fetch first)"]
    assert (works["s2"].failing, works["s2"].unpushed) == ([], 1)


def test_commits_that_were_amended_or_reset_away_are_gone(machine):
    session = commit(machine.claude("s1").prompt("Add the tide table to the site"), 1, "Add tieds")
    session.run("git commit --amend -m 'Add tides'", "[main 0000002] Add tides").run("git push")
    commit(session, 3, "Try the moon").run("git reset --soft 0000003^")
    commit(session, 4, "Add the moon")
    work = only_work(machine)
    assert (work["commits"], work["unpushed"]) == (["0000002 Add tides", "0000004 Add the moon"], 1)


def test_files_that_were_removed_restored_or_scratch_are_not_uncommitted(machine):
    session = machine.claude("s1").prompt("Add the tide table to the site").edit("tide.py").edit("moon.py")
    session.call("Write", {"file_path": "/work/shop/probe.py", "content": "x"}).result("ok")
    session.edit("/tmp/notes.md").run("rm probe.py && git restore moon.py")
    work = only_work(machine)
    assert work["uncommitted"] == work["files"] == ["tide.py"]


def test_a_list_that_is_cut_says_how_many_there_are(machine):
    session = machine.claude("s1")
    for number in range(25):
        commit(session.prompt(f"Add the tide table of harbour {number}").edit(f"{number}.py"), number, f"Add {number}")
        session.answer("Added.")
    result = report(machine)
    [work] = result.projects[0].sessions
    assert (len(work.goals), work.goals_total, len(work.files), work.files_total) == (20, 25, 20, 25)
    assert len(work.commits) == work.commits_total == 25
    text = render(result, Style(agent=True))
    assert all(
        part in text for part in ("25 commits", "and 5 more before these", "and 12 more requests", "and 19 more")
    )
    assert "and 5 more before these" in markdown(result)


def test_a_pull_request_is_listed_as_it_last_stood(machine):
    opening = machine.claude("s1").prompt("Open a pull request").run("gh pr create --title Draft", PULL)
    opening.run("gh pr edit 7 --title 'Tide table'")
    merging = machine.codex("s2", cwd="/work/shop/.worktrees/tides", start=START + timedelta(hours=1))
    merging.prompt("Merge it").run("gh pr merge 7 -d", "failed to delete the branch", 1)
    merging.run("gh pr view 7 --json state", '{"state":"MERGED"}')
    merging.run("git push origin v1.0", " * [new tag]  v1.0 -> v1.0").run("gh release create v1.0").answer("It is out.")
    result = machine.ask("recent")
    assert result["pull_requests"] == [
        {"number": 7, "url": PULL, "title": "Tide table", "state": "merged", "session_id": "s2", "draft": False}
    ]
    [project] = result["projects"]
    assert [work["worktree"] for work in project["sessions"]] == ["/work/shop/.worktrees/tides", ""]
    assert (project["sessions"][0]["releases"], project["sessions"][0]["blocked"]) == (["release v1.0"], [])


def test_steps_left_on_the_to_do_list_are_open(machine):
    todos = [{"content": "Draw the table", "status": "completed"}, {"content": "Add the moon", "status": "pending"}]
    session = machine.claude("s1").prompt("Add the tide table to the site").answer("The table is drawn.")
    session.call("TodoWrite", {"todos": todos}).result("ok")
    work = only_work(machine)
    assert (work["steps_left"], work["outcome"]) == (["Add the moon"], "The table is drawn.")


def test_the_markdown_sorts_work_under_shipped_open_and_blocked(machine):
    session = machine.claude("s1").prompt("Add the tide table").edit("tide.py")
    commit(session, 1, "Add tides").run("git push").edit("moon.py").run("pytest", code=1).answer("<b>Tides</b> are in.")
    assert markdown(report(machine)).split("\n\n")[:-1] == [
        "# Stand-up: 2026-03-10",
        "## shop",
        "### Shipped",
        "- **Add tides** (branch main, claude s1)\n  - Outcome: \\<b>Tides\\</b> are in.\n"
        "  - 1 commit, pushed\n    - 0000001 Add tides",
        "### Open",
        "- **Add tides**\n  - Edited, and not in these commits: moon.py",
        "### Blocked",
        "- **Add tides**\n  - Left failing: `pytest`",
    ]


def test_twenty_busy_sessions_fit_in_one_reply(machine):
    words = "the tide table of every harbour along the coast " * 20
    for number in range(20):
        session = machine.claude(f"s{number}")
        for step in range(6):
            session.prompt(f"{step} {words}").edit(f"harbours/{step}/tide.py")
            commit(session, step, f"Add the tide table of harbour {step} along the coast").answer(words)
    assert len(render(report(machine), Style(agent=True))) < limits.MCP_CHARS * 3 // 4


@pytest.mark.parametrize(
    ("reply", "state"),
    [
        ("ok, merged. Can you tag it?", "merged"),
        ("I have merged the PR", "merged"),
        ("Merged #7, thanks", "merged"),
        ("Start a new branch from main, as the PR is merged", "merged"),
        ("Start a new branch once the PR is merged", "opened"),
        ("Is it merged?", "opened"),
        ("Tag it once merged", "opened"),
        ("I merged main into the branch", "opened"),
    ],
)
def test_the_persons_word_that_they_merged_is_taken(machine, reply, state):
    session = machine.claude("s1").prompt("Open a pull request").run("gh pr create --title Tides", PULL)
    session.answer("PR #6 was merged last week. Once #7 is merged, we can tag it.").turn(reply)
    assert [(pull["number"], pull["state"]) for pull in only_work(machine)["pull_requests"]] == [(7, state)]


def test_pull_requests_that_the_agent_only_reports_are_listed(machine):
    session = machine.claude("s1").turn("Have the team add tides", "The team finished and created PR #8.")
    session.turn("What of the moon?", "PR #5 was updated by someone else.")
    session.prompt("Push the fix").run("git push").answer(f"Pushed to {PULL}.")
    assert [(pull["number"], pull["state"]) for pull in only_work(machine)["pull_requests"]] == [
        (8, "opened"),
        (7, "updated"),
    ]


def test_a_rebase_makes_no_commits_of_its_own(machine):
    session = commit(machine.claude("s1").prompt("Bring the branch up to date"), 1, "Add tides")
    session.run("git rebase --continue", "[detached HEAD 0000002] Add the moon\n Author: Someone Else")
    session.run("git rebase --continue", "[detached HEAD 0000003] Add tides")
    assert only_work(machine)["commits"] == ["0000003 Add tides"]


def test_edits_are_settled_by_a_status_but_not_by_a_commit_elsewhere(machine):
    session = machine.claude("s1").prompt("Add the tide table to the site").edit("tide.py").edit("moon.py")
    session.edit("charts/new.py").run("cd /work/docs && git commit -am Tides", "[main 0000001] Tides")
    session.run("git status --short", " M tide.py\n?? charts/")
    assert only_work(machine)["uncommitted"] == ["tide.py", "charts/new.py"]


def test_a_last_edit_that_was_refused_is_blocked(machine):
    session = machine.claude("s1").prompt("Write the tide table")
    session.call("Write", {"file_path": "/work/shop/tide.py", "content": "x"}).result("No permission", failed=True)
    assert only_work(machine)["blocked"] == ["The last edit, of tide.py, was not made: No permission"]


def test_a_failure_whose_rerun_shows_nothing_is_open_until_the_work_is_committed(machine):
    session = machine.claude("s1").prompt("Mend the tide table").run("./test-ebb.sh", "ERROR: the tide is out", 1)
    session.run("make test").run("./test-ebb.sh | grep DEBUG", "DEBUG low").answer("I am not sure yet.")
    work = only_work(machine)
    assert work["failing"] == []
    assert work["open"] == ["`./test-ebb.sh` failed, and no verdict was read from its rerun: ERROR: the tide is out"]
    commit(session.prompt("commit"), 1, "Mend tides").answer("Committed.")
    assert only_work(machine)["open"] == []


def test_an_issue_that_was_opened_is_listed(machine):
    page = "https://github.com/acme/shop/issues/9"
    machine.claude("s1").prompt("File the moon bug").run("gh issue create --title 'Moon is late'", page)
    assert only_work(machine)["issues"] == [f"#9 Moon is late {page}"]


def test_a_pasted_log_is_named_by_its_error(machine):
    machine.claude("s1").turn("=== Tide check ===\n" + "measured the water again\n" * 20 + "ERROR: the gauge is dry")
    assert only_work(machine)["goals"][0].endswith("… ERROR: the gauge is dry")


def test_a_push_in_another_repository_pushes_none_of_this_ones_commits(machine):
    session = commit(machine.claude("s1").prompt("Add the tide table to both sites"), 1, "Add tides")
    session.run("cd /work/docs && git commit -am 'Tell of tides' && git push", "[main 0000002] Tell of tides")
    assert "2 commits, 1 of them not pushed in this session" in markdown(report(machine))


def test_a_goal_keeps_the_request_that_follows_a_preamble(machine):
    machine.claude("s1").turn("The site has grown over the years. " * 6 + "Can you move the tides to their own page?")
    assert only_work(machine)["goals"][0].endswith("… Can you move the tides to their own page?")


@pytest.mark.parametrize(
    ("command", "left"),
    [
        ("git reset --soft main", []),
        ("git reset --mixed origin/tides", ["0000001 Add tides"]),
        ("git checkout main && git reset --hard origin/main", ["0000001 Add tides", "0000002 Add the moon"]),
        ("git reset tide.py", ["0000001 Add tides", "0000002 Add the moon"]),
    ],
)
def test_a_reset_to_a_branch_drops_the_commits_that_it_lacks(machine, command, left):
    session = machine.claude("s1").prompt("Add the tide table to the site")
    session.run("git commit -m 'Add tides' && git push", "[tides 0000001] Add tides")
    session.run("git commit -m 'Add the moon'", "[tides 0000002] Add the moon").run(command)
    assert only_work(machine)["commits"] == left


def test_rewritten_commits_have_the_hashes_and_subjects_that_a_later_log_shows(machine):
    session = machine.claude("s1").prompt("Add the tide table to the site")
    for number, subject in enumerate(["Add tides", "Oops", "Add the sun"]):
        commit(session, number, subject)
    session.run("git rebase -i main").run(
        "git log --oneline", "ccccccc Add the sun\nbbbbbbb Add the moon\naaaaaaa Add tides"
    )
    assert only_work(machine)["commits"] == ["aaaaaaa Add tides", "bbbbbbb Add the moon", "ccccccc Add the sun"]


def test_the_pull_request_of_a_branch_that_was_first_pushed_here_was_opened_here(machine):
    session = machine.claude("s1").prompt("Push the tides").run("git push", " * [new branch]  tides -> tides")
    session.answer(f"Pushed, and a bot made {PULL} for it.")
    assert only_work(machine)["pull_requests"][0]["state"] == "opened"


def test_each_rebased_branch_is_open_until_it_is_pushed(machine):
    session = machine.claude("s1").prompt("Catch up with main")
    for branch in ("tides", "moon"):
        session.run(f"git rebase main {branch}", f"Successfully rebased and updated refs/heads/{branch}.")
    session.run("git push -f", " + 1111111...2222222 moon -> moon (forced update)").answer("Done.")
    assert only_work(machine)["open"] == ["Rebased, and not pushed afterwards in this session: tides"]
    session.prompt("push").run("git push -f").answer("Done.")
    assert only_work(machine)["open"] == []


def test_a_retried_commit_counts_once_and_a_status_can_show_it_pushed(machine):
    session = machine.claude("s1").prompt("Commit the tide table").run("git commit -am 'Add tides'", "hook said no")
    commit(session, 1, "Add tides").run("git status", "Your branch is up to date with 'origin/main'.")
    work = only_work(machine)
    assert (work["commits"], work["unpushed"]) == (["0000001 Add tides"], 0)


def test_commits_by_a_script_or_someone_else_are_named_apart_but_not_those_that_were_pulled(machine):
    session = commit(machine.claude("s1").prompt("Have the team add tides"), 1, "Plan tides")
    session.run("git log --oneline", "aaaaaaa Add tides\n0000001 Plan tides")
    session.run("./stories commit-story 2", '{"commit": "bbbbbbb"}').run("git pull")
    session.run("git log --oneline", "ccccccc Add the moon\naaaaaaa Add tides\n0000001 Plan tides")
    work = only_work(machine)
    assert (work["commits"], work["other_commits"]) == (["0000001 Plan tides"], ["aaaaaaa Add tides", "bbbbbbb"])


def test_a_slash_command_that_never_finished_leaves_the_answer_before_it_standing(machine):
    session = machine.claude("s1").turn("How high is the tide?", "Two metres.")
    session.prompt("<command-message>share</command-message><command-name>/share</command-name>")
    session.answer("Uploading.").run("./share")
    work = only_work(machine)
    assert work["outcome"] == "Two metres."
    assert work["open"] == ['Turn 2 ("/share") breaks off in the transcript. Last said: "Uploading."']


def test_a_commit_left_behind_by_a_rebase_is_gone_and_a_push_to_a_scratch_remote_is_none(machine):
    session = commit(commit(machine.claude("s1").prompt("Add the tide table"), 1, "Add a logo"), 2, "Add tides")
    session.run("git rebase --onto origin/main 0000001")
    session.run("git push demo main", "To /tmp/demo.git\n * [new branch]  main -> main")
    work = only_work(machine)
    assert (work["commits"], work["pushed"], work["unpushed"]) == (["0000002 Add tides"], False, 1)


def test_each_earlier_answer_and_the_outcome_stand_with_their_requests(machine):
    session = machine.claude("s1").prompt("Add the tide table").edit("tide.py").answer("The table is in.")
    session.prompt("Show the moon too").edit("moon.py").prompt("No, only its phase").answer("The phase is shown.")
    session.turn("A post about it?", "Never miss a tide again!")
    lines = [line.strip() for line in render(report(machine), Style()).splitlines()]
    assert lines[lines.index("Goals: Add the tide table") + 1 :][:3] == [
        "Earlier: (turn 1) The table is in.",
        '(turn 3, "Show the moon too, then: No, only its phase") The phase is shown.',
        'Outcome: (turn 4, "A post about it?") Never miss a tide again!',
    ]


def test_a_long_session_is_told_from_all_its_stretches_and_keeps_its_last_change(machine):
    session = machine.claude("s1")
    for number in range(10):
        session.prompt(f"Add harbour {number}").edit("tide.py").edit("moon.py").answer("Added.")
    for number in range(10):
        session.turn(f"Draft post {number}", "Here is a draft.")
    session.prompt("Rename the table").edit("tide.py").answer("Renamed.").turn("What time is it?", "Noon.")
    work = only_work(machine)
    answers = [earlier["answer"] for earlier in work["earlier"]]
    assert (len(answers), work["earlier_total"], answers[-1]) == (12, 21, "Renamed.")
    assert "Here is a draft." in answers


def test_a_bare_answer_to_a_go_ahead_stands_with_the_proposal(machine):
    session = machine.claude("s1").turn("Is the table too wide?", "It is. Shall I drop the moon column?")
    session.prompt("yes").edit("tide.py").answer("Applied.").turn("What time is it?", "Noon.")
    assert "drop the moon column" in only_work(machine)["earlier"][-1]["request"]


def test_an_earlier_word_on_what_is_pushed_is_not_repeated(machine):
    session = machine.claude("s1").turn("Add the tide table", "It is in.").turn("Is it pushed?", "No, it is unpushed.")
    session.prompt("Then push it").run("git push").answer("Pushed.")
    assert [earlier["answer"] for earlier in only_work(machine)["earlier"]] == ["It is in."]


def test_a_session_of_which_only_a_subagent_is_on_record_is_told_by_that(machine):
    session = machine.codex("s1")
    session.subagent("a1").turn("Review the tide table", "The ebb is rounded down.")
    work = only_work(machine)
    assert (work["outcome"], work["subagents_only"]) == ("The ebb is rounded down.", True)


def test_a_to_do_list_that_the_finished_work_passed_by_is_not_open(machine):
    session = machine.claude("s1").prompt("Add the tide table to the site")
    session.call("TodoWrite", {"todos": [{"content": "Draw the table", "status": "pending"}]}).result("ok")
    session.edit("tide.py")
    assert only_work(machine)["steps_left"] == ["Draw the table"]
    session.answer("The table is drawn.")
    assert only_work(machine)["steps_left"] == []


@pytest.mark.parametrize(
    ("command", "output", "state"),
    [
        ("gh pr comment 7 --body Fine", f"{PULL}#issuecomment-1", "commented"),
        ("gh pr edit --body Tides", PULL, "updated"),
        ("gh pr merge 7 | tail -1", "", "merging"),
        ("gh pr merge 7 | tail -1; gh pr view 7 --json state --jq .state", "MERGED", "merged"),
    ],
)
def test_a_pull_request_from_elsewhere_has_the_title_that_was_seen(machine, command, output, state):
    session = machine.claude("s1").prompt("See to the pull request")
    session.run("gh pr view 7", f"title:\tTide table\nstate:\tOPEN\nurl:\t{PULL}").run(command, output)
    [pull] = only_work(machine)["pull_requests"]
    assert (pull["title"], pull["url"], pull["state"]) == ("Tide table", PULL, state)


def test_a_pull_request_that_was_only_read_or_could_not_be_merged_is_not_shipped(machine):
    session = machine.claude("s1").prompt("See to the pull request").run("gh pr view 7", "state:\tMERGED")
    session.run("gh pr merge 8 2>&1 | tail -1", "X Pull request #8 is not mergeable").answer(f"See {PULL}.")
    work = only_work(machine)
    assert (work["pull_requests"], [pull["url"] for pull in work["viewed"]]) == ([], [PULL])


def test_the_pull_request_linked_after_a_push_is_listed_in_any_language(machine):
    session = machine.claude("s1").prompt("Publica a tabela").run("git push", "   1111111..2222222  tides -> tides")
    session.answer(f"Pronto: {PULL}")
    assert [(pull["number"], pull["state"]) for pull in only_work(machine)["pull_requests"]] == [(7, "updated")]


def test_a_package_is_published_by_its_name_and_version(machine):
    machine.claude("s1").prompt("Publish the tides").run("npm publish", "npm notice Publishing\n+ tides@1.2.0")
    assert only_work(machine)["releases"] == ["tides@1.2.0"]


def test_an_amend_replaces_the_commit_of_its_own_repository(machine):
    session = machine.claude("s1").prompt("Add the tide table to both sites")
    for number, (folder, option) in enumerate([("shop", ""), ("docs", ""), ("shop", "--amend"), ("docs", "--amend")]):
        session.run(f"cd /work/{folder} && git commit {option} -m 'Try {number}'", f"[main {number:07d}] Try {number}")
    assert only_work(machine)["commits"] == ["0000002 Try 2", "0000003 Try 3"]


def test_a_commit_that_is_made_again_after_a_reset_counts_once(machine):
    session = machine.claude("s1").prompt("Split the work").run("git commit -qm 'Add tides' && git push")
    session.run("git log --oneline", "aaaaaaa Add tides").run("git reset --soft main && git commit -q -C aaaaaaa")
    assert only_work(machine)["commits"] == ["Add tides"]


def test_a_commit_that_a_hook_stopped_is_none_whatever_its_exit_code(machine):
    session = machine.claude("s1").prompt("Commit the tide table").edit("tide.py")
    session.run("wrap git commit -am 'Add tides'", "husky - pre-commit script failed (code 2)")
    work = only_work(machine)
    assert (work["commits"], work["uncommitted"]) == ([], ["tide.py"])


def test_a_commit_of_named_files_leaves_the_others_uncommitted(machine):
    session = machine.claude("s1").prompt("Add the tides and the moon").edit("tide.py").edit("moon.py")
    session.run("git add tide.py").run("git commit -m 'Add tides'", "[main 0000001] Add tides")
    assert only_work(machine)["uncommitted"] == ["moon.py"]


def test_a_failure_that_a_review_found_is_open_and_blocks_nothing(machine):
    machine.claude("s1").prompt("Review the tide table").run("pytest", "1 failed", 1).answer("One test is stale.")
    text = markdown(report(machine))
    assert "Left failing" in text.partition("### Open")[2]
    assert "### Blocked" not in text


def test_pull_requests_of_one_number_in_two_repositories_keep_their_own_titles(machine):
    other = PULL.replace("shop", "docs")
    session = machine.claude("s1").prompt("Open both pull requests").run("gh pr create --title Tides", PULL)
    session.run("gh pr create --draft --title Docs", other).run("gh pr edit 7 --title 'Tide docs'", other)
    pulls = only_work(machine)["pull_requests"]
    assert [(pull["title"], pull["draft"]) for pull in pulls] == [("Tides", False), ("Tide docs", True)]


def test_a_worktree_with_a_slash_in_its_name_stands_under_its_project(machine):
    machine.claude("s1", cwd="/work/shop/.worktrees/feature/tides").turn("Add the tide table")
    assert [project.project for project in report(machine).projects] == ["/work/shop"]


def test_a_turn_that_ends_with_a_subagents_report_quotes_it(machine):
    session = machine.claude("s1").prompt("Mend the tide table")
    session.call("Task", {"prompt": "Find the fault"}).result("The ebb is rounded down.")
    assert only_work(machine)["open"][0].endswith('A subagent said: "The ebb is rounded down."')


def test_a_failed_edit_of_a_file_that_was_edited_all_the_same_blocks_nothing(machine):
    session = machine.claude("s1").prompt("Mend the tide table").edit("tide.py")
    session.call("Edit", {"file_path": "/work/shop/tide.py", "old_string": "a", "new_string": "b"})
    session.result("String not found", failed=True).answer("Mended.")
    assert only_work(machine)["blocked"] == []


def test_a_refused_command_blocks_a_turn_that_broke_off(machine):
    session = machine.claude("s1").prompt("Clear the tide cache").call("Bash", {"command": "rm -r cache"})
    session.result("PreToolUse:Bash hook error: no removals", failed=True)
    assert only_work(machine)["blocked"] == [
        "`rm -r cache` was not allowed to run: PreToolUse:Bash hook error: no removals"
    ]
    session.answer("I left it, as it is empty anyway.")
    assert only_work(machine)["blocked"] == []


def test_the_answer_to_a_go_ahead_is_not_put_under_an_older_request(machine):
    session = (
        machine.claude("s1").turn("Add the tide table", "It is in.").turn("How high is it?", "Two metres. Deploy?")
    )
    session.prompt("yes").run("./deploy.sh").answer("The site is live.").turn("What time is it?", "Noon.")
    earlier = only_work(machine)["earlier"]
    assert [one["turn"] for one in earlier] == [1, 2, 3]
    assert "How high" not in earlier[-1]["request"]


def test_history_that_a_session_wrote_twice_is_told_once(machine):
    session = machine.claude("s1")
    for _ in range(2):
        session.now = START
        session.turn("Add the tide table", "It is in.").turn("How high is it?", "Two metres.")
    session.turn("What time is it?", "Noon.")
    assert [earlier["turn"] for earlier in only_work(machine)["earlier"]] == [1, 2]


def test_a_worktree_in_the_home_folder_is_given_no_project(machine):
    machine.claude("s1", cwd="/home/ana/.worktrees/tides/site").turn("Add the tide table")
    assert [project.project for project in report(machine).projects] == ["/home/ana/.worktrees/tides/site"]


def test_the_uncommitted_files_are_marked_if_others_may_have_changed(machine):
    session = machine.claude("s1").prompt("Tidy the tide table").edit("tide.py")
    assert not only_work(machine)["unlisted_changes"]
    session.call("Task", {"prompt": "Tidy the rest"}).result("I changed five files.")
    assert only_work(machine)["unlisted_changes"]


def test_a_commit_that_skipped_its_failing_hook_is_open_until_one_passes_it(machine):
    session = machine.claude("s1").prompt("Commit the tide table").run("git commit -am Tides", "2 failed", 1)
    session.run("git commit --no-verify -am Tides", "[main 0000001] Tides").answer("Committed.")
    assert only_work(machine)["open"] == ["A commit failed, and was then made without its hooks (--no-verify)"]
    commit(session.prompt("Mend the tests"), 2, "Mend the tests").answer("Mended.")
    assert only_work(machine)["open"] == []


def test_commits_that_a_log_shows_on_the_remote_are_not_unpushed(machine):
    session = machine.claude("s1").prompt("Add the tide table")
    for number, subject in enumerate(["Add tides", "Add the moon", "Add the sun"]):
        commit(session, number, subject)
    session.run(
        "git log --oneline --decorate", "0000002 (HEAD -> main) Add the sun\n0000001 (origin/main) Add the moon"
    )
    assert only_work(machine)["unpushed"] == 1


def test_a_scripts_commit_gets_its_subject_from_a_later_log(machine):
    session = machine.claude("s1").prompt("Run the stories").run("./stories commit-story 2", '{"commit": "bbbbbbb"}')
    session.run("git log --oneline", "bbbbbbb Add the moon")
    assert only_work(machine)["other_commits"] == ["bbbbbbb Add the moon"]


def test_a_fork_names_the_session_that_has_its_earlier_work(machine):
    machine.claude("s1").turn("Add the tide table", "It is in.").fork("s2").turn("Add the moon too", "It shines.")
    works = {work.session_id: work for work in report(machine).projects[0].sessions}
    assert (works["s1"].continues, works["s2"].continues, works["s2"].goals) == ("", "s1", ["Add the moon too"])


def test_a_commit_with_no_result_is_not_counted_but_mentioned(machine):
    session = commit(machine.claude("s1").prompt("Commit the tide table"), 1, "Add tides")
    session.call("Bash", {"command": "git commit -am 'Add the moon' && make test"}).answer("It is running.")
    work = only_work(machine)
    assert (work["commits_total"], work["unconfirmed_commits"]) == (1, 1)


def test_an_amend_whose_output_was_cut_leaves_the_hash_unknown(machine):
    session = commit(machine.claude("s1").prompt("Commit the tide table"), 1, "Add tides")
    session.run("git commit --amend --no-edit | tail -1", " Date: Tuesday")
    assert only_work(machine)["commits"] == ["Add tides"]


def test_commits_by_others_between_its_own_are_named_but_not_those_of_a_second_log(machine):
    session = commit(commit(machine.claude("s1").prompt("Have the team add tides"), 1, "Plan tides"), 2, "Tidy")
    log = "0000002 Tidy\naaaaaaa Add tides\n0000001 Plan tides\nbbbbbbb Begin"
    session.run("git log --oneline", log).run("git log --oneline; git log --oneline -1", f"{log}\n0000002 Tidy")
    assert only_work(machine)["other_commits"] == ["aaaaaaa Add tides"]


@pytest.mark.parametrize(
    ("staged", "summary", "left"),
    [
        ("", "2 files changed", []),
        ("+++ b/tide.py", "9 files changed", []),
        ("+++ b/test_tide.py", "1 file changed", ["tide.py"]),
    ],
)
def test_a_file_that_the_person_staged_goes_into_the_commit(machine, staged, summary, left):
    session = machine.claude("s1").prompt("Add the tide table").edit("tide.py").edit("moon.py")
    session.run("git diff --cached", staged)
    session.run("git add moon.py && git commit -m Tides", f"[main 1a2b3c4] Tides\n {summary}, 2 insertions(+)")
    assert only_work(machine)["uncommitted"] == left


def test_a_turn_that_breaks_off_tells_of_the_check_that_passed_last(machine):
    machine.claude("s1").prompt("Mend the tide tests").edit("tide.py").answer("Now to try it:").run(
        "pytest", "3 passed"
    )
    assert only_work(machine)["open"][0].endswith('Last said: "Now to try it:" Then `pytest` passed.')


def test_a_question_put_in_place_of_a_choice_is_shown_with_its_answer(machine):
    session = machine.claude("s1").turn("Add the tide table").prompt("When will the import end?")
    session.call("AskUserQuestion", {}).result(
        'Answered: "Shall I go on?"="Is it every harbour?". You can now continue'
    )
    session.answer("Only the northern ones.")
    assert only_work(machine)["outcome_request"] == "When will the import end?, then: Is it every harbour?"


def test_a_turn_that_breaks_off_tells_of_the_edit_that_it_made_last(machine):
    machine.claude("s1").prompt("Mend the tide table").answer("Now the last row:").edit("tide.py")
    assert only_work(machine)["open"][0].endswith("Then it edited tide.py.")


def test_a_request_that_was_passed_over_is_not_given_the_next_ones_answer(machine):
    machine.claude("s1").turn("Add the tide table").prompt("Update the roadmap too").turn("commit", "Committed.")
    assert only_work(machine)["outcome_request"] == "Update the roadmap too, then: commit"


def test_of_many_requests_the_one_that_ends_a_struggle_is_shown(machine):
    session = machine.claude("s1")
    for number in range(40):
        answer = "The ferry test is now passing." if number == 22 else "I could not run the ferry test."
        session.prompt(f"Try the ferry test, round {number}").edit("ferry.py").answer(answer)
    assert "The ferry test is now passing." in [one["answer"] for one in only_work(machine)["earlier"]]


def test_a_later_report_shows_what_changed_since_the_last(machine):
    session = (
        machine.claude("s1")
        .turn("Add the tide table", "It is in.")
        .prompt("Run the tests")
        .run("pytest", "1 failed", 1)
    )
    assert only_work(machine)["failing"] == ["pytest"]
    assert only_work(machine)["failing"] == ["pytest"]
    session.run("pytest", "1 passed")
    assert only_work(machine)["failing"] == []


def test_a_later_report_names_no_session_that_was_forgotten_since(machine):
    machine.claude("s1").turn("Add the tide table", "It is in.").fork("s2").turn("Add the moon too", "It shines.")
    assert report(machine).total == 2
    machine.ask("forget", session_id="s1")
    work = only_work(machine)
    assert (work["continues"], work["goals"]) == ("", ["Add the moon too"])
