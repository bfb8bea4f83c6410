"""The passages that a search quotes, and how it spends its reply."""

import pytest

from agent_history_core.extract.sentences import sentences
from support.machine import turns
from support.replies import agent_text

pytestmark = pytest.mark.usefixtures("tidy_decoys")
FILLER = "".join(f"- Item {number} of the harbour checklist was looked over and is in order.\n" for number in range(80))


def passages(machine, query, **arguments):
    return machine.search(query, **arguments)["results"][0]["passages"]


def test_the_answer_is_quoted_from_another_turn_than_the_match(machine):
    session = machine.claude("s1").turn("The ferry timetable renders upside down on tablets", "I will look.")
    session.turn("any idea?", f"{FILLER}\nThe timetable flips because the viewport is rotated twice.\n{FILLER}")
    reply = agent_text(machine, "search", query="why was the ferry timetable upside down")
    assert "Turn 2: " in reply and "because the viewport is rotated twice" in reply
    assert len(reply) < 4000 and "Item 60" not in reply


def test_a_session_of_thousands_of_turns_still_gives_the_answer_from_the_turn_after_the_match(machine):
    session = machine.claude("s1").turn("The ferry timetable renders upside down on tablets", "I will look.")
    session.turn("any idea?", "It flips because the viewport is rotated twice.")
    for number in range(2100):
        session.turn(f"add ferry {number}", "Added.")
    quoted = [passage["text"] for passage in passages(machine, "why was the ferry timetable upside down")]
    assert "It flips because the viewport is rotated twice." in quoted


def test_each_passage_is_a_quotation_and_its_cursor_reads_on_from_it(machine):
    said = f"{FILLER * 40}The **mooring** rope is 45 metres long. It was bought in May.\n{FILLER * 40}"
    machine.claude("s1").turn("measure everything on the quay", said)
    found = passages(machine, "how long is the mooring rope")
    best = next(passage for passage in found if "45 metres" in passage["text"])
    assert all(passage["text"] in said and passage["cut"] for passage in found)
    assert "45 metres" in turns(machine, "s1", cursor=best["cursor"], max_chars=2000)[0]["answer"]


@pytest.mark.parametrize(
    ("prompt", "answer", "shown"),
    [
        ("do 2.9.1", "Done.", "Later, turn 3, user: do 2.9.1"),
        ("hm", "The tide library is no longer pinned: we vendor it instead.", "we vendor it instead"),
    ],
)
def test_a_later_turn_that_changes_the_decision_is_shown(machine, prompt, answer, shown):
    session = machine.claude("s1")
    session.turn("Which release should we pin?", "I pinned the tide library at 2.7.0, as it is stable.")
    session.turn("nothing newer?", "The tide library has 2.9.1 too. I stayed with 2.7.0.").turn(prompt, answer)
    reply = agent_text(machine, "search", query="which tide library release was pinned as stable")
    assert "2.7.0" in reply and shown in reply and "Later, turn 3" in reply


def test_a_later_turn_on_another_subject_changes_nothing(machine):
    session = machine.claude("s1").turn("Pin the tide library", "I pinned the tide library at 2.7.0.")
    session.turn("now paint the logo", "It is blue.").turn("use green instead", "It is green instead of blue.")
    assert not any(passage["later"] for passage in passages(machine, "which tide library release was pinned"))


def test_a_sure_hit_gets_the_reply_and_the_others_two_lines(machine):
    machine.claude("sure").turn("Why does the quince jam burn?", "The quince jam burns because the pan is thin.")
    for number in range(4):
        machine.claude(f"other{number}").turn("list the jars", f"{FILLER}One holds jam.")
    first, *others, _footer = agent_text(machine, "search", query="quince jam burns").split("\n\n")
    assert all(label in first for label in ("Score:", "Problem:", "Solution:", "the pan is thin"))
    assert [len(other.split("\n")) for other in others] == [2, 2, 2, 2]
    assert all(hit["passages"] for hit in machine.search("quince jam burns")["results"])


def test_two_hits_that_are_alike_share_the_reply(machine):
    for name in ("copper", "steel"):
        machine.claude(name).turn("Why does the quince jam burn?", f"The quince jam burns in {name}.")
    assert [hit["detailed"] for hit in machine.search("quince jam burns")["results"]] == [True, True]


def test_a_match_in_the_work_is_quoted_beside_the_talk(machine):
    machine.claude("s1").prompt("build the chart").run("make", "KeyError: 'mooring_depth'", 1).answer("A key error.")
    assert ("output", "KeyError: 'mooring_depth'") in [
        (passage["kind"], passage["text"]) for passage in passages(machine, "KeyError mooring_depth")
    ]


def test_passages_keep_to_the_filters(machine):
    session = machine.claude("s1").turn("the harpoon is bent", "The harpoon was bent by frost.")
    session.now = session.now.replace(day=20)
    session.turn("the harpoon is lost", "The harpoon was lost at sea.")
    assert {passage["turn"] for passage in passages(machine, "harpoon", since="2026-03-19")} == {2}


def test_sentences_know_their_heading_and_their_list():
    text = "## Cause\nThe pump in the engine room stalls, e.g. at 3.5 bar. It then floods the whole deck.\n"
    text += "Steps:\n- one\n```\na. B\n```"
    found = sentences(text)
    assert [(text[piece.start : piece.end].strip(), piece.lead) for piece in found] == [
        ("## Cause", None),
        ("The pump in the engine room stalls, e.g. at 3.5 bar.", 0),
        ("It then floods the whole deck.", 0),
        ("Steps:", 0),
        ("- one", 3),
        ("a. B", 3),
    ]


@pytest.mark.parametrize("text", ["x" * 5000, "word " * 1000, "潮" * 2000])
def test_a_line_without_stops_is_cut_and_nothing_is_lost(text):
    pieces = [text[piece.start : piece.end] for piece in sentences(text)]
    assert "".join(pieces) == text and max(map(len, pieces)) <= 320
