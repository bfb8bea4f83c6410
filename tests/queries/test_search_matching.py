"""Weak matches, rewordings, speakers and commit hashes."""

import pytest

from agent_history_core.errors import UsageError
from support.machine import ids
from support.replies import agent_text

pytestmark = pytest.mark.usefixtures("tidy_decoys")
HASH = "9c41e7d03b5a8f6e2d1c0b9a87654f3e2d1c0bae"


@pytest.fixture
def harbour(machine):
    machine.claude("s1").turn("The ferry timetable export to Postgres times out", "An index was lacking on the table.")
    return machine


@pytest.mark.parametrize(
    ("query", "confidence", "missing"),
    [
        ("why did the ferry timetable export time out", "strong", []),
        ("what did we finally decide on the timetable export", "strong", []),
        ("postgers timetable export", "strong", []),
        ("why did the ferry timetable export to Cassandra time out", "weak", ["cassandra"]),
        ("kayak rental timetable", "weak", ["kayak", "rental"]),
        ("kayak rental", "weak", ["kayak", "rental"]),
        ('timetable "export the ferry"', "weak", []),
    ],
)
def test_a_result_says_how_well_it_matches(harbour, query, confidence, missing):
    result = harbour.search(query)
    assert (result["confidence"], result["missing"]) == (confidence, missing)


def test_a_weak_result_still_lists_its_hits_and_asks_for_rewordings(harbour):
    reply = agent_text(harbour, "search", query="kayak rental timetable")
    assert reply.startswith("No good match (weak). The best hit lacks: kayak, rental.")
    assert "`also`" in reply and "s1 turn 1" in reply


def test_words_that_were_only_read_make_no_strong_match(machine):
    machine.claude("s1").prompt("look").run("cat notes", "kayak rental prices")
    result = machine.search("kayak rental prices")
    assert (ids(result), result["confidence"]) == (["s1"], "weak")


def test_rewordings_find_what_the_query_does_not(harbour):
    harbour.claude("other").turn("The boat is slow to paint")
    query, also = "boat schedule dump is slow", ["ferry timetable export", "timetable times out", "postgres index"]
    assert harbour.found(query) == ["other"]
    result = harbour.search(query, also=also)
    assert (ids(result)[:2], result["confidence"]) == (["s1", "other"], "strong")


def test_one_general_rewording_makes_no_strong_match(harbour):
    result = harbour.search("kayak export", also=["export", "kayak rental dump", "canoe hire export"])
    assert result["confidence"] == "weak"


def test_fused_pages_neither_overlap_nor_skip(machine):
    for number in range(70):
        machine.claude(f"s{number}").turn(f"{'harpoon' if number % 2 else 'lantern'} {'rope ' * number}")
    pages = [machine.found("harpoon", also=["lantern"], limit=20, offset=offset) for offset in range(0, 80, 20)]
    assert [key for page in pages for key in page] == machine.found("harpoon", also=["lantern"], limit=99)
    assert sum(map(len, pages)) == 70


def test_rewordings_as_people_and_agents_give_them(harbour):
    assert harbour.found("kayak", also=["", "?", "timetable"]) == ["s1"]
    assert "s1 turn 1" in harbour.shim().call("search_history", query="kayak", also="timetable")
    assert "s1 turn 1" in harbour.cli("search", "kayak", "--also", "canoe", "--also", "ferry timetable").stdout
    with pytest.raises(UsageError, match="also: Expected `array` of length <= 8"):
        harbour.search("kayak", also=["canoe"] * 9)


def test_said_by_keeps_to_one_side(machine):
    machine.claude("user").turn("never oil the capstan", "Understood, the capstan stays dry.")
    machine.claude("agent").turn("what next?", "I would oil the capstan.")
    machine.claude("tool").prompt("look").run("make", "oil the capstan")
    by_user = machine.search("oil capstan", said_by="user")
    assert ids(by_user) == ["user"]
    assert {passage["kind"] for passage in by_user["results"][0]["passages"]} == {"prompt"}
    assert machine.found("oil capstan", said_by="agent") == ["agent", "user"]
    assert machine.found('"oil the capstan"', said_by="agent") == ["agent"]


@pytest.mark.parametrize("length", [4, 6, 7, 8, 12, 39, 40])
@pytest.mark.parametrize("printed", [7, 10, 40])
def test_a_hash_of_any_length_finds_the_session_that_made_the_commit(machine, length, printed):
    short = HASH[:printed]
    machine.claude("made").prompt("save it").run("git commit -m 'Oil the capstan'", f"[main {short}] Oil the capstan")
    machine.claude("named").turn(f"review {short}", f"{short} is fine.")
    machine.claude("near").turn(f"review {HASH[:3]}0000")
    result = machine.search(HASH[:length].upper())
    assert (ids(result), result["confidence"], result["corrections"]) == (["made", "named"], "strong", [])
