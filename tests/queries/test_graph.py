"""search_graph, with its facts planted among decoys."""

from datetime import timedelta

import pytest

from agent_history_core.caller import Caller
from support.machine import ids
from support.transcripts import START

pytestmark = pytest.mark.usefixtures("failing_decoys")

TEST = "pytest tests/test_pool.py"
TIMEOUT = "TimeoutError: pool exhausted"
TASK = "Export a gauge of waiting borrowers in the redis pool whenever checkout is busy"
NEAR_THE_TASK = "Export a gauge of waiting borrowers in the redis pool"


def later(days):
    return START + timedelta(days=days)


def listed(result, name, field):
    return [item[field] for item in result[name]]


@pytest.fixture
def seed(machine):
    session = machine.claude("seed").prompt("Redis hangs whenever checkout is busy").run("cat cache/pool.py")
    session.run(TEST, TIMEOUT, 1).edit("cache/pool.py").edit("cache/pool.py").run(f"{TEST} 2>&1 | tail", "3 passed")
    session.run("ruff check .", "All checks passed!").answer("Raised the size of the pool.")
    session.prompt("commit it").run("git commit -am 'Enlarge the pool'", "[main 1a2b3c4] Enlarge the pool")
    return session.answer("Committed.")


def test_the_graph_finds_a_session_that_shares_no_word(machine):
    seed = machine.claude("seed").prompt("Redis hangs whenever checkout is busy").edit("README.md")
    seed.run("docker compose logs api", TIMEOUT, 1).edit("cache/pool.py").answer("Raised its size.")
    cousin = machine.codex("cousin").prompt("Basket loads slowly").edit("cache/pool.py")
    cousin.run("locust run").answer("Reused sockets.")
    seed, cousin = machine.ask("graph", query="redis hangs")["results"]
    assert (seed["session_id"], seed["why"][0]) == ("seed", "topic:Redis")
    assert {"error:timeout", "command:docker compose logs api"} <= {*seed["why"], *seed["related"]}
    assert (cousin["session_id"], cousin["why"], cousin["text_match"]) == ("cousin", ["path:cache/pool.py"], False)
    assert (cousin["reason"], cousin["solution"]) == ("later changed pool.py", "Reused sockets.")
    assert "command:locust run" in cousin["related"]
    assert ids(machine.ask("graph", query="redis hangs", source="codex")) == ["cousin"]
    assert machine.ask("graph", query="zzzqqq")["results"] == []


def test_a_subject_has_its_files_commands_errors_and_commits(machine, seed):
    result = machine.ask("graph", query="redis hangs")
    (file,), (command,), (error,), (commit,) = (result[name] for name in ("files", "commands", "errors", "commits"))
    assert (result["confidence"], result["missing"]) == ("strong", [])
    assert (file["path"], file["edits"], file["sessions"], file["turn"]) == ("cache/pool.py", 2, 1, 1)
    assert (command["command"], command["runs"], command["passed"]) == (TEST, 2, True)
    assert (error["error"], error["occurrences"], error["session_id"]) == (TIMEOUT, 1, "seed")
    assert (commit["hash"], commit["subject"], commit["turn"]) == ("1a2b3c4", "Enlarge the pool", 2)
    (found,) = result["results"]
    assert found["reason"] == 'asked "Redis hangs whenever checkout is busy"; changed pool.py'
    assert found["solution"] == "Raised the size of the pool."


def test_the_text_gives_each_item_its_counts_and_its_place(machine, seed):
    lines = machine.cli("graph", "redis hangs").stdout.splitlines()
    assert "- cache/pool.py (2 edits · seed turn 1)" in lines
    assert f"- {TEST} (2 runs, last passed · seed turn 1)" in lines
    assert f"- {TIMEOUT} (1 time · seed turn 1)" in lines
    assert "- 1a2b3c4 Enlarge the pool (seed turn 2)" in lines


def test_other_work_of_the_same_session_is_left_out(machine, seed):
    seed.prompt("Now translate the footer into Welsh").edit("web/footer.html").run("npm run i18n", "Error: no cy", 1)
    seed.run("git commit -am 'Translate the footer'", "[main 5d6e7f8] Translate the footer").answer("Translated.")
    result = machine.ask("graph", query="redis hangs")
    assert result["totals"] == {"files": 1, "commands": 1, "errors": 1, "commits": 1}


def test_what_goes_wrong_in_any_work_is_not_the_subjects(machine):
    session = machine.claude("noisy").prompt("Redis hangs at night").edit("/tmp/probe.py").edit("cache/pool.py")
    session.run("rg pool", "zsh: command not found: rg", 127).run("git push", "fatal: no upstream configured", 128)
    session.run("python /tmp/probe.py").run("eslint .", "3:1  error  Unused variable  no-unused-vars", 1).answer(
        "Done."
    )
    result = machine.ask("graph", query="redis hangs")
    assert (listed(result, "files", "path"), result["commands"], result["errors"]) == (["cache/pool.py"], [], [])
    asked_for = machine.ask("graph", query="fatal: no upstream configured")
    assert listed(asked_for, "errors", "error") == ["fatal: no upstream configured"]


def test_a_go_ahead_carries_its_subject_on(machine):
    session = machine.codex("planned").prompt("Why does redis hang?").answer("The pool is small. Shall I enlarge it?")
    session.prompt("yes").edit("cache/sizes.py").answer("Done.")
    (file,) = machine.ask("graph", query="redis hang")["files"]
    assert (file["path"], file["turn"]) == ("cache/sizes.py", 2)


def test_a_subject_that_history_lacks_gets_no_lists(machine, seed):
    result = machine.ask("graph", query="Cassandra tombstones checkout")
    assert (result["confidence"], result["missing"]) == ("weak", ["cassandra", "tombstones"])
    assert not any(result[name] for name in ("files", "commands", "errors", "commits"))
    text = machine.cli("graph", "Cassandra tombstones checkout").stdout
    assert text.startswith("No good match") and "Solution" not in text


def test_a_new_task_gets_the_files_of_the_nearest_work_and_says_so(machine, seed):
    machine.claude("gauges").prompt(NEAR_THE_TASK).edit("cache/gauges.py")
    result = machine.ask("graph", query=TASK)
    assert set(listed(result, "files", "path")) == {"cache/pool.py", "cache/gauges.py"}
    assert (result["confidence"], result["commands"], result["commits"]) == ("weak", [], [])
    unrelated = "Port the invoice printer from Delphi to Kotlin, keep its ledger format, and tidy the tax tables"
    assert machine.ask("graph", query=unrelated)["files"] == []


def test_a_task_is_meant_for_the_callers_project_or_else_for_an_active_one(machine, seed):
    for name, days in (("old", 0), ("new", 60)):
        machine.claude(name, cwd=f"/work/{name}", start=later(days)).prompt(NEAR_THE_TASK).edit(f"src/{name}.py")
    assert listed(machine.ask("graph", query=TASK), "files", "path") == ["src/new.py"]
    assert listed(machine.ask("graph", Caller("/work/old/src"), query=TASK), "files", "path") == ["src/old.py"]


def test_a_file_that_the_query_spells_out_comes_first_if_history_has_it(machine, seed):
    machine.claude("other").turn("Rename things").edit("web/cart.js").run("cat web/menu.js").run(
        "git status -s", "?? web/new.js"
    )
    result = machine.ask("graph", query="Port web/cart.js, web/menu.js, web/new.js and web/unseen.js to Elm")
    found = [(file["path"], file["edits"]) for file in result["files"]]
    assert found == [("web/cart.js", 1), ("web/menu.js", 0), ("web/new.js", 0)]


def test_a_namesake_in_another_project_links_nothing(machine, seed):
    machine.claude("stranger", cwd="/work/elsewhere").prompt("Heat the water").edit("cache/pool.py").answer("Warm.")
    machine.claude("worktree", cwd=f"{seed.cwd}/.worktrees/a").prompt("Log more").edit("cache/pool.py").answer("Done.")
    assert ids(machine.ask("graph", query="redis hangs")) == ["seed", "worktree"]


def test_nothing_outside_the_time_filters_has_a_say(machine):
    machine.claude("before").prompt("Log more").edit("cache/pool.py").answer("Done.")
    machine.claude("after", start=later(9)).prompt("Redis hangs").edit("cache/pool.py").answer("Fixed.")
    result = machine.ask("graph", query="redis hangs", until=later(3).date().isoformat())
    assert (result["files"], result["results"]) == ([], [])


def test_a_list_that_is_cut_says_so_and_grows_with_the_limit(machine):
    session = machine.claude("wide").prompt("Redis hangs everywhere")
    for number in range(8):
        session.edit(f"cache/shard{number}.py")
    assert "Files (6 of 8; for more, raise the limit)" in machine.cli("graph", "redis hangs").stdout
    assert len(machine.ask("graph", query="redis hangs", limit=7)["files"]) == 8


def test_narration_is_no_solution(machine):
    machine.claude("cut").prompt("Redis hangs").answer("Let me look at the pool.").edit("cache/pool.py")
    assert listed(machine.ask("graph", query="redis hangs"), "results", "solution") == [""]


def test_a_build_error_counts_if_it_was_there_before_the_first_edit(machine):
    found, slip = "cache/pool.go:7:2: undefined: Dial", "cache/pool.go:9:1: missing return"
    session = machine.claude("bump").prompt("Repair the redis upgrade").run("go build ./...", found, 1)
    session.edit("cache/pool.go").run("go build ./...", slip, 1).edit("cache/pool.go").run("go build ./...")
    assert listed(machine.ask("graph", query="redis upgrade"), "errors", "error") == [found]


def test_a_session_that_met_the_same_error_is_quoted_in_its_own_words(machine):
    machine.claude("first").prompt("Redis hangs").run("pytest", "TimeoutError: no socket after 30s", 1)
    machine.codex("again", start=later(2)).prompt("Speed up CI").run("tox", "TimeoutError: no socket after 5s", 1)
    _, again = machine.ask("graph", query="redis hangs")["results"]
    assert again["reason"] == "later met `TimeoutError: no socket after 5s`"


def test_the_same_words_by_chance_in_another_project_do_not_count(machine, seed):
    chance = machine.claude("chance", cwd="/work/art").prompt("Draw the coat rack").edit("art/rack.svg")
    chance.answer("Drawn. " + "It has five hooks. " * 30 + "A redis scarf hangs there.")
    assert ids(machine.ask("graph", query="redis hangs")) == ["seed"]


def test_a_pasted_error_is_found_wherever_its_files_now_lie(machine):
    error = "ImportError: cannot import name 'load_rates' from 'ledger.tariffs' ({}/ledger/tariffs.py)"
    machine.claude("met").prompt("Add rounding").run("python -m ledger", error.format("/work/app"), 1)
    result = machine.ask("graph", query='File "<string>", line 3, in <module> ' + error.format("/home/zoe/fork"))
    assert (result["confidence"], listed(result, "errors", "session_id")) == ("strong", ["met"])


def test_a_session_whose_title_is_the_subject_counts_in_any_language(machine):
    machine.claude("titled").prompt("幫我更新說明").edit("docs/guide.md").answer("好了").title(
        "Refresh onboarding guide"
    )
    result = machine.ask("graph", query="refresh onboarding")
    assert listed(result, "files", "path") == ["docs/guide.md"]
    assert listed(result, "results", "reason") == ["its title names it; changed guide.md"]


def test_a_later_commit_counts_by_its_words_unless_it_was_amended_away(machine):
    session = machine.claude("late").prompt("Move to redis streams").edit("queue/streams.py").answer("Moved.")
    session.prompt("Shorten the log lines as well").edit("queue/log.py")
    session.run("git commit -am 'Use redis streams'", "[main 1111111] Use redis streams")
    session.run("git commit --amend --no-edit", "[main 2222222] Use redis streams")
    session.run("git commit -am 'Shorten logs'", "[main 3333333] Shorten logs").answer("Done.")
    assert listed(machine.ask("graph", query="redis streams"), "commits", "hash") == ["2222222"]


def test_a_deliverable_outside_the_project_counts_and_an_agents_notes_do_not(machine):
    session = machine.claude("skill").prompt("Write a redis skill").edit("/home/sam/.agents/skills/redis/SKILL.md")
    session.edit("/home/sam/.agents/plans/blue-otter.md").answer("Written.")
    assert listed(machine.ask("graph", query="redis skill"), "files", "path") == [
        "/home/sam/.agents/skills/redis/SKILL.md"
    ]


def test_only_a_check_is_said_to_pass(machine):
    machine.claude("wizard").prompt("Scaffold the redis console").run("npx create-console", "Use TypeScript? (y/N)")
    assert listed(machine.ask("graph", query="redis console"), "commands", "passed") == [None]


def test_a_readme_links_no_sessions_but_a_program_beside_it_does(machine):
    machine.claude("first").prompt("Redis hangs").edit("README.md").edit("server.py").answer("Done.")
    machine.claude("paperwork", start=later(1)).prompt("Add a badge").edit("README.md").answer("Done.")
    machine.claude("code", start=later(2)).prompt("Log more").edit("server.py").answer("Done.")
    assert ids(machine.ask("graph", query="redis hangs")) == ["first", "code"]


def test_a_subject_is_followed_from_the_proposal_through_the_choice_to_the_commit(machine):
    session = machine.claude("long").prompt("Why does redis hang?").answer("Either enlarge `sizes.py` or add a queue.")
    session.prompt("The former, with a cap of fifty").edit("cache/sizes.py").answer("The cap is fifty sockets now.")
    session.prompt("What time is it in Oslo?").answer("Noon.")
    session.prompt("wrap up").run("git commit -am 'Cap sockets'", "[main 1a2b3c4] Cap sockets").answer("Committed.")
    session.prompt("Rename a constant").edit("cache/sizes.py").answer("Renamed.")
    result = machine.ask("graph", query="redis hang")
    assert (listed(result, "files", "edits"), listed(result, "commits", "hash")) == ([1], ["1a2b3c4"])
    (found,) = result["results"]
    assert (found["turn"], found["solution"], found["solution_turn"]) == (1, "The cap is fifty sockets now.", 2)


def test_a_later_turn_that_changes_the_solution_is_shown(machine):
    session = machine.claude("twice").prompt("Redis hangs").edit("cache/pool.py").answer("Gave redis fifty sockets.")
    session.prompt("Redis hangs still").edit("cache/pool.py").answer("Went back to ten, and redis retries.")
    assert "Later: (turn 2) Went back to ten, and redis retries." in machine.cli("graph", "redis hangs").stdout


def test_a_release_that_mentions_the_subject_is_not_its_work(machine, seed):
    seed.prompt("/release").answer("Shall I publish 2.1?")
    seed.prompt("yes").edit("CHANGELOG.md").edit("package.json").answer("Published. " * 50 + "Redis hangs no more.")
    assert listed(machine.ask("graph", query="redis hangs"), "files", "path") == ["cache/pool.py"]


def test_a_commit_that_names_the_subject_leads_back_to_its_changes(machine):
    session = machine.claude("terse").prompt("幫我修一下").edit("cache/pool.py").answer("連線池加大了")
    session.prompt("commit it").run("git commit -am 'Stop redis hangs'", "[main 1a2b3c4] Stop redis hangs").answer("好")
    result = machine.ask("graph", query="redis hangs")
    assert listed(result, "results", "reason") == ['committed "Stop redis hangs"; changed pool.py']
    assert listed(result, "results", "solution") == ["連線池加大了"]


def test_a_turns_other_commits_are_left_out(machine):
    session = machine.claude("split").prompt("Redis hangs").edit("cache/pool.py")
    session.run("git commit -m 'Stop redis hangs'", "[main 1111111] Stop redis hangs")
    session.run("git commit -am 'Correct a typo'", "[main 2222222] Correct a typo")
    assert listed(machine.ask("graph", query="redis hangs"), "commits", "hash") == ["1111111"]


def test_a_solution_begins_with_its_substance(machine):
    answer = "Done. All 31 tests pass. Here's a summary of the changes:\n\n## Summary\n\nThe key is passed to the pool."
    machine.claude("wordy").prompt("Redis hangs").edit("cache/pool.py").answer(answer)
    assert listed(machine.ask("graph", query="redis hangs"), "results", "solution") == [
        "The key is passed to the pool."
    ]


def test_a_much_changed_file_links_only_the_session_that_rewrote_the_same_lines(machine):
    written = "pool = ConnectionPool(max_connections=settings.redis_sockets, timeout=settings.patience)"
    machine.claude("first").prompt("Redis hangs").edit("cache/pool.py", "pool = None", written)
    machine.claude("beside", start=later(1)).prompt("Log more").edit("cache/pool.py")
    machine.claude("over", start=later(2)).prompt("Drop the cache").edit("cache/pool.py", written, "")
    _, over = machine.ask("graph", query="redis hangs")["results"]
    assert (over["session_id"], over["reason"]) == ("over", "later rewrote lines of this work in pool.py")


def test_a_script_that_was_made_and_removed_is_no_file_of_the_subject(machine):
    session = machine.claude("probe").prompt("Redis hangs").edit("cache/pool.py")
    session.call("Write", {"file_path": f"{session.cwd}/probe.py", "content": "x"}).result("File created successfully")
    session.run("rm probe.py")
    assert listed(machine.ask("graph", query="redis hangs"), "files", "path") == ["cache/pool.py"]


def test_a_command_keeps_its_chain_and_loses_what_only_shortens_its_output(machine):
    chain = "GOOS=darwin go build ./... && GOOS=windows go build ./..."
    session = machine.claude("cross").prompt("Redis hangs").edit("pool.go").run(f"{chain} 2>&1 | tail -5")
    session.run("curl https://example.org/manual").run("go version")
    assert listed(machine.ask("graph", query="redis hangs"), "commands", "command") == [chain]


def test_a_tools_own_complaint_is_no_error_of_the_subject(machine):
    machine.claude("stale").prompt("Redis hangs").run("pnpm test", "ERR_PNPM_OUTDATED_LOCKFILE Error: cannot go on", 1)
    assert machine.ask("graph", query="redis hangs")["errors"] == []


def test_words_that_stand_apart_give_way_to_the_phrase(machine, seed):
    apart = machine.claude("apart", cwd="/work/signs").prompt("The redis logo on our long wooden sign hangs crooked")
    apart.edit("art/sign.svg").answer("Straightened.")
    assert ids(machine.ask("graph", query="redis hangs")) == ["seed"]


def test_a_file_that_a_command_changed_counts_once_it_is_staged(machine):
    session = machine.claude("bump").prompt("Upgrade the redis client").run("go get example.org/redis@v9")
    session.run("git add go.mod && git commit -m Bump", "[main 1a2b3c4] Bump")
    assert listed(machine.ask("graph", query="redis client"), "files", "path") == ["go.mod"]


def test_work_after_the_subjects_commit_is_not_carried_along_by_talk(machine, seed):
    seed.prompt("What else is open?").answer("A branch waits. Shall I merge it?")
    seed.prompt("yes").run("git commit -am 'Settle a conflict'", "[main 7777777] Settle a conflict").answer("Merged.")
    assert listed(machine.ask("graph", query="redis hangs"), "commits", "hash") == ["1a2b3c4"]


def test_a_commit_that_a_review_only_saw_is_listed_as_such(machine):
    session = machine.claude("review").prompt("Review the redis streams branch")
    session.run("git log --oneline", "1a2b3c4 Use redis streams\n5d6e7f8 Shorten logs").answer("It is sound.")
    assert "- 1a2b3c4 Use redis streams (seen in a log · review turn 1)" in machine.cli("graph", "redis streams").stdout
    assert listed(machine.ask("graph", query="redis streams"), "commits", "only_seen") == [True]


def test_the_next_commit_counts_although_other_work_came_between(machine):
    session = machine.claude("mixed").prompt("Cure the redis checkout hangs").edit("cache/pool.py").answer("Cured.")
    session.prompt("Translate the footer").edit("web/footer.html")
    session.run("git commit -am 'Footer, and redis'", "[main 1a2b3c4] Footer, and redis").answer("Committed.")
    assert listed(machine.ask("graph", query="redis checkout hangs"), "commits", "hash") == ["1a2b3c4"]


def test_an_answer_that_ends_by_asking_is_followed_by_what_came_of_it(machine):
    session = machine.claude("gate").prompt("Publish the redis chart").edit("chart/redis.tpl").answer("Ready. Proceed?")
    session.prompt("yes").run("helm push chart").answer("The redis chart is published as 2.1.")
    assert listed(machine.ask("graph", query="redis chart"), "results", "follow_up_turn") == [2]


def test_a_run_with_another_variable_is_another_command(machine):
    machine.claude("env").prompt("Redis hangs").run("pytest", "1 failed", 1).run("POOL=9 pytest", "1 passed")
    (command,) = machine.ask("graph", query="redis hangs")["commands"]
    assert (command["command"], command["runs"]) == ("POOL=9 pytest", 1)


def test_an_error_that_led_to_an_edit_is_the_subjects(machine):
    missing = "ModuleNotFoundError: No module named 'shop_cache'"
    session = machine.claude("packed").prompt("Package the redis helper").edit("pyproject.toml")
    session.run("shop-cache flush", missing, 1).edit("pyproject.toml").run("shop-cache stats", "KeyError: 'hits'", 1)
    assert listed(machine.ask("graph", query="redis helper"), "errors", "error") == [missing]
