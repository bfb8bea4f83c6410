"""What a stand-up report quotes of an answer."""

import pytest

from agent_history_core.queries.recent import loose_ends, quotations, wording

DETAIL = "The reasons for this are many, and they take a good while to explain in full. " * 3


def test_every_finding_is_named_before_any_detail():
    findings = [f"{number}. The ebb of harbour {number} is rounded down, not up." for number in range(1, 5)]
    answer = "Found **four** faults:\n\n" + "\n".join(f"{finding} {DETAIL}\n   - {DETAIL}" for finding in findings)
    assert quotations.main_points(answer, 260) == "Found four faults: " + " ".join(f"{one} …" for one in findings)


def test_a_point_keeps_the_heading_that_it_stands_under():
    answer = f"The table is in, and both tides show.\n{DETAIL}\n\n## Not done\n- The moon\n\n{DETAIL}"
    assert "Not done: - The moon" in quotations.main_points(answer, 200)


def test_a_table_is_quoted_by_its_rows():
    answer = "All done.\n\n| # | Task | State |\n|---|---|---|\n| 1 | [Tides](tide.py) | merged |"
    assert quotations.main_points(answer, 200) == "All done. - Tides, merged"


def test_an_earlier_answer_keeps_its_reservation():
    answer = f"The table is in, and both tides show.\n\n{DETAIL}\n\nI did not run the tests.\n\n{DETAIL}\n\nCommit it?"
    quoted = quotations.lasting_points(answer, 150)
    assert "I did not run the tests." in quoted
    assert "Commit it?" not in quoted


def test_narration_keeps_what_was_to_come_next():
    quoted = quotations.last_said(f"{DETAIL}I am going to add a page for the moon.", 150)
    assert quoted.endswith("… I am going to add a page for the moon.")


@pytest.mark.parametrize(
    ("sentence", "is_open", "is_blocked"),
    [
        ("I could not run the tests, since the database is down.", True, False),
        ("Two tests still fail.", True, False),
        ("Once you merge, I will tag it.", True, False),
        ("I could not push, since the key has expired.", False, True),
        ("If it still fails, we can try the other port.", False, False),
        ("Use --force when you need to rebuild.", False, False),
        ("Blockers: none.", False, False),
        ("Deferred: 0", False, False),
    ],
)
def test_only_a_statement_leaves_something_open_or_blocked(sentence, is_open, is_blocked):
    assert (bool(loose_ends.undone(sentence)), bool(loose_ends.obstacles(sentence))) == (is_open, is_blocked)


def test_what_remains_is_quoted_after_a_long_list_and_with_its_reason():
    ending = "The old chart forbids tables. You need to lift that rule first."
    answer = "\n".join(["The table is planned.", *[f"- {DETAIL}"] * 20, "", ending, "", "What next?"])
    assert "The old chart forbids tables." in quotations.main_points(answer, 800)
    assert loose_ends.undone(ending.replace("tables.", "tables of any kind at all.")) == [
        "The old chart forbids tables of any kind at all. You need to lift that rule first."
    ]


def test_a_short_question_is_found_before_a_last_remark():
    assert loose_ends.question("Pushed.\n\nShall I tag it? It only takes a moment.") == "Shall I tag it?"


def test_the_very_last_sentence_is_kept():
    answer = "\n".join(
        ["The table is checked.", *[f"- {DETAIL}"] * 20, "", f"{DETAIL}It was never tried at high tide."]
    )
    assert quotations.main_points(answer, 800).endswith("… It was never tried at high tide.")


def test_a_shorter_form_ends_with_a_whole_sentence():
    assert wording.shortened("The table is in. It shows both tides. It is wide.", 45) == (
        "The table is in. It shows both tides. …"
    )


def test_a_conclusion_is_followed_past_the_lines_that_lead_up_to_it():
    answer = f"## Root cause\n\nThis is what happened:\n\n**The gauge counts:**\n- only the ebb\n\n{DETAIL * 3}"
    assert "only the ebb" in quotations.main_points(answer, 150)


def test_each_part_of_the_request_gets_its_answer():
    answer = f"The table is in, and both tides show.\n\n{DETAIL * 2}The ferry timetable is unaffected. {DETAIL * 3}"
    assert "ferry" not in quotations.main_points(answer, 420)
    request = "Add a tide table. Does that change the ferry timetable?"
    assert "The ferry timetable is unaffected." in quotations.main_points(answer, 420, request)


def test_a_list_of_conclusions_comes_before_an_earlier_list():
    files = "\n".join(
        f"- I read the tables of harbour {number}, from the first row to the last." for number in range(9)
    )
    findings = [f"- The ebb of harbour {number} is rounded down, not up." for number in range(3)]
    answer = f"I have been through all the tables.\n\n## Read\n{files}\n\n## Key findings\n" + "\n".join(findings)
    assert f"Key findings: {' '.join(findings)}" in quotations.main_points(answer, 300)


@pytest.mark.parametrize("label", ["Fixed just now:", "結論："])
def test_a_labelled_conclusion_is_kept(label):
    answer = f"I have been through all the tables.\n\n{DETAIL}\n\n{label} the ebb is now rounded up.\n\n{DETAIL * 2}"
    assert f"{label} the ebb is now rounded up." in quotations.main_points(answer, 200)


def test_a_glob_is_not_taken_for_bold_type():
    assert (
        quotations.main_points("It **now** reads `**/*.ts` and `src/**/*`.", 200)
        == "It now reads `**/*.ts` and `src/**/*`."
    )


def test_the_headings_of_a_draft_are_quoted_as_a_draft():
    draft = f"**Proposed changelog:**\n\n{DETAIL}\n\n### Added\n- Tides\n\n{DETAIL}"
    answer = f"The version is raised to two, in all three places, and nothing else was touched.\n\n{draft}"
    assert "Proposed changelog: … Added: - Tides" in quotations.main_points(answer, 150)


def test_an_earlier_answer_keeps_the_start_of_what_it_calls_open():
    done = "\n".join(f"- Harbour {number} now has a table of its own, for both tides." for number in range(9))
    answer = f"This is a good place to stop, I think.\n\n{done}\n\nWhat is still open:\n- the moon\n- the sun"
    assert "What is still open: - the moon" in quotations.lasting_points(answer, 150)


def test_a_sentence_that_points_back_comes_with_the_one_before_it():
    answer = f"The upgrade broke three calls, which I mended.\n\n{DETAIL * 2}\n\n"
    ending = "The tests that sign commits fail. These are not tested yet, and are not due to the upgrade."
    assert ending in quotations.lasting_points(f"{answer}{ending}\n\n{DETAIL}", 200)
