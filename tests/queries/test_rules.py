"""Standing rules: whose words count, how repetitions add up, and which of two stands."""

from datetime import timedelta

from agent_history_core.index.selection import Selection
from agent_history_core.queries.common.lessons.rules import standing_rules
from support.transcripts import START


def on_day(machine, day, **options):
    return machine.claude(f"day{day}", start=START + timedelta(days=day), **options)


def said(machine, *prompts):
    for day, prompt in enumerate(prompts):
        on_day(machine, day).turn(prompt)


def rules(machine, folders=None):
    with machine.history() as history:
        return standing_rules(history, Selection(folders))


def quotes(machine, folders=None):
    return [(rule.quote, rule.sessions) for rule in rules(machine, folders)]


def test_a_rule_has_its_place(machine):
    on_day(machine, 0).turn("Fix the basket").turn("Good. Never amend commits.")
    [rule] = rules(machine)
    assert (rule.quote, rule.session_id, rule.turn, rule.project) == ("Never amend commits.", "day0", 2, "/work/shop")


def test_a_repeated_rule_counts_once_and_comes_first(machine):
    said(machine, "Never edit the lock file", "never edit the lock file by hand", "Never amend commits")
    assert quotes(machine) == [("Never edit the lock file", 2), ("Never amend commits", 1)]


def test_a_routine_request_becomes_a_rule_in_its_third_session(machine):
    said(machine, "Fix the basket and update the changelog", "now update the changelog")
    assert quotes(machine) == []
    on_day(machine, 2).turn("Add coupons, then update the changelog")
    assert quotes(machine) == [("now update the changelog", 3)]


def test_a_fork_is_no_second_session(machine):
    session = on_day(machine, 0).turn("Put the fix on a feature branch")
    session.fork("forked").turn("Put coupons on a feature branch too")
    assert quotes(machine) == []


def test_the_later_of_two_contrary_rules_stands(machine):
    said(machine, "Always squash commits", "Never squash commits")
    assert quotes(machine) == [("Never squash commits", 1)]


def test_a_new_tool_replaces_the_old(machine):
    said(machine, "Always use npm to install things", "Never amend commits", "From now on use pnpm")
    assert quotes(machine) == [("From now on use pnpm", 1), ("Never amend commits", 1)]


def test_an_exception_does_not_lift_a_rule(machine):
    said(machine, "Never push to main", "ok, push to main")
    assert quotes(machine) == [("Never push to main", 1)]


def test_projects_keep_their_own_rules(machine):
    on_day(machine, 0).turn("Always squash commits")
    on_day(machine, 1, cwd="/work/blog").turn("Never squash commits")
    assert quotes(machine) == [("Never squash commits", 1), ("Always squash commits", 1)]
    assert quotes(machine, ["/work/shop"]) == [("Always squash commits", 1)]


def test_a_worktree_belongs_to_its_project(machine):
    on_day(machine, 0).turn("Never amend commits")
    on_day(machine, 1, cwd="/work/shop/.worktrees/coupons").turn("Never amend commits")
    assert quotes(machine) == [("Never amend commits", 2)]


def test_only_the_person_gives_rules(machine):
    session = on_day(machine, 0).turn("Fix the basket", "Never amend commits.")
    session.subagent("a1").turn("Never push to main.")
    machine.codex("run", source="exec", originator="codex_exec").turn("Always squash commits.")
    assert quotes(machine) == []


def test_a_withdrawn_turn_gives_none(machine):
    session = machine.codex("s1").turn("Never amend commits").turn("Always squash merges")
    session.write("event_msg", {"type": "thread_rolled_back", "num_turns": 1})
    session.turn("Fix the basket")
    assert quotes(machine) == [("Never amend commits", 1)]


def test_a_template_gives_none(machine):
    template = "Look into {}. Never run the tests of other packages. " + "Tell me what you find there. " * 8
    said(machine, template.format("the basket"), template.format("coupons"))
    assert quotes(machine) == []
