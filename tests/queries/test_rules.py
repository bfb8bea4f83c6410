"""Standing rules: whose words count, how repetitions add up, and which of two stands."""

from datetime import timedelta

import pytest

from agent_history_core.index.selection import Selection
from agent_history_core.queries.common.lessons.rules import standing_rules
from agent_history_core.queries.common.lessons.survey import Survey
from support.transcripts import START


def on_day(machine, day, **options):
    return machine.claude(f"day{day}", start=START + timedelta(days=day), **options)


def said(machine, *prompts):
    for day, prompt in enumerate(prompts):
        on_day(machine, day).turn(prompt)


def rules(machine, folders=None):
    with machine.history() as history:
        return standing_rules(Survey(history), Selection(folders))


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
    assert quotes(machine) == [("update the changelog", 3)]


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


@pytest.mark.parametrize(
    ("rule", "leave"),
    [
        ("Never push without asking me.", "From now on you can push without asking me."),
        ("Never push without asking me.", "From now on, push without asking."),
        ("Ask me before pushing.", "Going forward you may push without asking."),
        ("Always ask before you push.", "Don't ask me before pushing."),
        ("Don't ever squash commits.", "From now on, squash commits."),
    ],
)
def test_a_revocation_replaces_the_rule_and_is_no_support(machine, rule, leave):
    said(machine, rule, rule, leave)
    assert [(found.quote, found.sessions, found.also_said) for found in rules(machine)] == [(leave, 1, [])]


@pytest.mark.parametrize(
    ("rule", "leave"),
    [
        ("Never push without asking me.", "You can push without asking."),
        ("Ask me before deleting files.", "No need to ask before deleting files."),
        ("Always update the changelog.", "You don't have to update the changelog anymore."),
        ("Never push to main, always open a PR.", "I changed my mind, feel free to push to main."),
        ("Never use default exports.", "Default exports are fine now."),
        ("Never use default exports.", "Forget what I said about default exports."),
        ("Always squash commits.", "Drop the rule about squashing."),
    ],
)
def test_a_lifted_rule_is_gone_until_it_is_given_again(machine, rule, leave):
    said(machine, rule, rule, leave)
    assert quotes(machine) == []
    on_day(machine, 5).turn(rule)
    assert quotes(machine) == [(rule, 1)]


@pytest.mark.parametrize(
    "later",
    [
        "You can push now.",
        "You can push this without asking.",
        "For now you can push without asking.",
        "You can delete files without asking.",
        "Do you think you can push without asking?",
        "ok, you can push this one without asking",
    ],
)
def test_leave_for_once_or_for_something_else_lifts_nothing(machine, later):
    said(machine, "Never push without asking me.", later)
    assert quotes(machine) == [("Never push without asking me.", 1)]


def test_asking_first_is_a_rule_for_each_deed(machine):
    said(machine, "Ask me before pushing", "Ask me before deleting files", "Never push without asking")
    assert quotes(machine) == [("Never push without asking", 2), ("Ask me before deleting files", 1)]


@pytest.mark.parametrize(
    ("rule", "echo"),
    [
        ("Work on a feature branch", "not straight to main"),
        ("Never guess at an API", "Don't make things up!"),
        ("you forgot the docs again", "Extend the script to check the docs before releasing"),
    ],
)
def test_what_cannot_stand_alone_is_a_wording_of_its_rule(machine, rule, echo):
    said(machine, rule, echo)
    [found] = rules(machine)
    assert (found.quote, found.sessions, [other.quote for other in found.also_said]) == (rule, 2, [echo])


def test_the_wording_with_least_of_its_task_is_quoted(machine):
    said(machine, "put this on a feature branch", "yes, work on a new feature branch and fix the footer")
    assert quotes(machine) == [("work on a new feature branch", 2)]


@pytest.mark.parametrize(
    "prompts",
    [
        ["Pick the best design for the long term", "I want a long-term fix", "Go for the long-term option"],
        ["Discuss it with me", "先和我商量一下", "My notes:\nIt is slow.\nTalk it over with me."],
    ],
)
def test_a_way_of_working_that_three_sessions_ask_for_is_a_rule(machine, prompts):
    said(machine, *prompts[:2])
    assert quotes(machine) == []
    on_day(machine, 5).turn(prompts[2])
    assert [sessions for _, sessions in quotes(machine)] == [3]


def test_who_merges_is_a_rule_in_its_second_session(machine):
    said(machine, "I'll merge it myself", "Once I merge, you can start on coupons")
    assert quotes(machine) == [("I'll merge it myself", 2)]
