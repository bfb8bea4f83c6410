"""Telling a person's instructions from their other words, and from what they pasted."""

import pytest

from agent_history_core.extract.instructions import Force, instructions, is_mostly_printed, wishes


def quotes(prompt):
    return [found.quote for found in instructions(prompt)]


@pytest.mark.parametrize(
    "sentence",
    [
        "Don't touch the lock file.",
        "ok, and never push to main",
        "From now on run the linter first.",
        "Make sure the old clients still work.",
        "Can you make sure it builds offline?",
        "I did not ask for a commit",
        "let's use podman instead of docker",
        "go on, and do separate commits",
        "Ne modifie pas les migrations.",
        "Ändere die Schnittstelle nicht.",
        "No toques el archivo de rutas.",
        "Не трогай миграции.",
        "不要修改数据库结构。",
        "テストは削除しないでください。",
        "설정 파일은 절대 바꾸지 마세요",
    ],
)
def test_an_instruction_is_quoted_by_itself(sentence):
    assert quotes(f"The tide table is empty. {sentence}") == [sentence]


@pytest.mark.parametrize(
    "prompt",
    [
        "Add a tide table to the site.",
        "I don't know why it fails, and the tests don't pass.",
        "Never stores: names or addresses.",
        "Look at the places where we read it but don't close it.",
        "Never mind, keep going.",
        "Why do we always rebuild it?",
        "Which is better?\n1. Never ask again\n2. Always ask",
        "Is this post any good. Draft:\n\nA ferry should not be late, so make sure to book.",
        "ça ne marche pas",
        "Implement the following plan:\n\n# Tides\n\nDo not change the schema.",
        "You are a strict reviewer. Never praise.",
        "It prints this:\n```\nDo not run as root.\n```",
        "$ git push\nPlease make sure that you may write to it.",
        "> Always use the cache.",
    ],
)
def test_other_words_and_pasted_ones_are_no_instructions(prompt):
    assert quotes(prompt) == []


def test_the_words_before_a_pasted_document_count():
    assert quotes("Fix these. Do not rename anything.\n\n## Findings\nNever trust input.") == [
        "Do not rename anything."
    ]


def test_after_a_label_only_orders_count_unless_it_announces_rules():
    prompt = "Log:\nwe must retry\n\nDo not raise the limit.\n\nConstraints:\n- it must run offline"
    assert quotes(prompt) == ["Do not raise the limit.", "it must run offline"]


def test_a_prohibition_binds_more_than_a_preference():
    assert [found.force for found in instructions("I prefer tabs. Never use sudo.")] == [Force.DEMAND, Force.RULE]


def test_output_is_told_from_a_request_that_quotes_some():
    output = "$ make\nberth.c:4: no such type\nberth.c:9: no such name"
    assert is_mostly_printed(output)
    assert not is_mostly_printed(f"The build broke after the upgrade, please mend it\n{output}")


def test_a_ban_on_committing_counts_anywhere_in_a_brief():
    brief = "You are the builder.\n\n# Tides\n" + "Add a row for each harbour.\n" * 400
    assert quotes(f"{brief}- **Do not commit or push.** The lead does that.") == ["Do not commit or push."]
    assert quotes(f"{brief}```\nDo not push to this mirror.\n```") == []


def test_a_wish_about_it_comes_with_the_sentence_that_names_it():
    assert wishes("The header is too tall. It should be one line.") == [
        "The header is too tall. It should be one line."
    ]
    assert wishes("The header is too tall. The logo should be blue.") == ["The logo should be blue."]
