"""Which of a person's sentences are rules by themselves."""

import pytest

from agent_history_core.extract.standing import statements
from agent_history_core.extract.standing_types import RULE_WEIGHT


def rules(prompt):
    return [found.quote for found in statements(prompt) if found.weight >= RULE_WEIGHT]


@pytest.mark.parametrize(
    "sentence",
    [
        "Always run the linter before you push.",
        "Never use default exports",
        "From now on, write dates in ISO form.",
        "don't add comments to the code",
        "Do not edit generated files by hand.",
        "use uv instead of pip",
        "I never asked you to push",
        "you forgot the changelog again",
        "I told you not to mock the database",
        "We care a lot about accessibility.",
        "Please ask me before you install anything",
        "leave out the Co-authored-by line in commits",
        "don't mention AI in pull requests",
        "We should squash before each merge.",
        "I merge pull requests myself",
        "Remember that weights are kept in grams.",
        "Keep in mind: the staging database is shared.",
        "We have a policy against force pushes",
        "Prefer early returns over nesting, be brief",
        "Always be brief",
        "Never run the slow tests. Unless I ask for them.",
        "Never run the slow tests.\nExcept on release branches.",
        "Don't edit generated files. But you can delete them.",
        "You can commit without asking, but never push.",
        "Always run the linter, fix its findings and add a note",
        "Write a failing test first",
        "can you always run the tests before pushing?",
        "Réponds en français désormais.",
        "Ne modifie jamais les migrations.",
        "Bitte ab jetzt keine Emojis mehr.",
        "Nunca hagas push a la rama principal.",
        "Никогда не коммить без тестов",
        "以后都用中文写提交信息",
        "不要直接push到main",
        "コミットの前に必ずテストを実行して",
        "앞으로 커밋 메시지는 영어로 써줘",
    ],
)
def test_a_rule(sentence):
    assert rules(sentence) == [sentence]


@pytest.mark.parametrize(
    "prompt",
    [
        "don't change the header colour",
        "keep going",
        "Don't push yet",
        "don't commit for now",
        "do not merge this branch",
        "Create a new branch and fix the footer",
        "The build always fails on Tuesdays",
        "never seen a test do that",
        "Never mind, commit it",
        "I'll merge it myself",
        "Make no mistakes!",
        "Never make things up.",
        "not onto main",
        "To silence this warning in the future ...",
        "Prefer clarity, be brief",
        "Work through the list, only stop if you are stuck",
        "We should not overwrite the user's config",
        "We should change the deploy script to make sure that it lints before each release",
        "That endpoint should be blocked in the tests too",
        "Read the old commits. It is not just one file.",
        "Remember that crash on the basket page?",
        "Remember that we renamed the basket",
        "Forget the rule about squashing commits",
        "Their notes:\nSome of it is slow.\nNever commit lock files.",
        "Should we always squash?",
        "if I push twice, do not the hooks run twice",
        "I don't know why the tests are slow",
        "I told you the button is blue",
        'The banner should not say "push to deploy"',
        "Load the list, group it by day, and always show seven rows",
        "You are a careful reviewer. Never approve untested commits.",
        "Here is the feedback:\nNever commit lock files.",
        "Do this\n\n# Plan\nAlways run the tests.",
        "```\nAlways run the tests.\n```",
        "> Never push to main",
        "High severity\nThe hook must not push on failure.",
        "The lock is held too long. Consider releasing it. Do not mock the clock.",
        "Do not touch unrelated tests. " + "The parser reads a line and hands it on. " * 30,
    ],
)
def test_no_rule(prompt):
    assert rules(prompt) == []


@pytest.mark.parametrize(
    ("prompt", "quote"),
    [
        ("Fix the footer. Never amend commits. Then stop.", "Never amend commits."),
        ("looks fine.. never amend commits.. go on", "never amend commits"),
        ("Rules:\n- Never amend commits", "Never amend commits"),
        ("/ship Never amend commits", "Never amend commits"),
        ("You rebased onto staging. Never do that again.", "You rebased onto staging. Never do that again."),
        ("ok, go ahead, fix the footer, and write a failing test first", "write a failing test first"),
        ("Write a failing test first, then fix the footer", "Write a failing test first"),
        ("Write a failing test first, then open a PR", "Write a failing test first, then open a PR"),
        ("Fix the lock file, and never edit it by hand", "Fix the lock file, and never edit it by hand"),
        ("When you add a column, always write a migration", "When you add a column, always write a migration"),
        ("Fix the footer. Unless I say so, never push.", "Unless I say so, never push."),
        ("We have a hook that blocks pushes, right?", "We have a hook that blocks pushes"),
    ],
)
def test_the_quotation_is_what_the_rule_needs(prompt, quote):
    assert rules(prompt) == [quote]


def test_a_remark_weighs_more_than_a_prompt():
    [asked], [interjected] = statements("run the full test suite"), statements("run the full test suite", True)
    assert asked.weight < RULE_WEIGHT <= interjected.weight
