"""search_history, list_sessions and get_session."""

import os
import threading
from datetime import UTC, datetime, timedelta

import pytest

from agent_history_core.caller import Caller
from agent_history_core.errors import HistoryError, UsageError
from agent_history_core.system import limits, timeouts
from support.machine import ids
from support.transcripts import START


@pytest.fixture(autouse=True)
def decoys(machine):
    for number, topic in enumerate(["billing export", "login page", "search box", "image upload"]):
        machine.claude(f"decoy{number}", cwd="/work/other").prompt(f"Please tidy the {topic}").run(
            "npm test", "fine"
        ).answer("Tidied.")


def test_a_hit_tells_what_was_asked_and_what_solved_it(machine):
    session = (
        machine.claude("s1").turn("hello there, are you awake today?").prompt("The ferry timetable renders upside down")
    )
    session.run("ls").run("pytest -k ferry", "1 failed", 1).edit("ferry.py").answer("Looking.").answer(
        "The axis was flipped."
    )
    hit = machine.search("ferry timetable")["results"][0]
    assert hit == hit | {
        "session_id": "s1", "source": "claude", "project": "/work/shop", "turn": 2,
        "started": "2026-03-10T09:00:05Z",
        "problem": "The ferry timetable renders upside down", "solution": "The axis was flipped.",
        "commands": ["pytest -k ferry"], "resume": "claude --resume s1", "archived": False,
    }  # fmt: skip


def test_a_terse_prompt_is_shown_with_the_request_before_it(machine):
    machine.claude("s1").turn("Should we move the ferry timetable to the top?", "We could.").turn(
        "yes", "Moved the gangway."
    )
    assert (
        machine.search("gangway")["results"][0]["problem"]
        == "Should we move the ferry timetable to the top? (then: yes)"
    )


def test_prompts_outrank_answers_and_those_tool_output(machine):
    machine.claude("output").prompt("one").run("make", "the quince jam burned")
    machine.claude("prompt").prompt("the quince jam burned")
    machine.claude("answer").turn("two", "the quince jam burned")
    assert machine.found("quince jam") == ["prompt", "answer", "output"]


def test_the_graph_lifts_the_session_that_changed_a_file(machine):
    machine.claude("changed").prompt("go").call("Read", {"file_path": "/work/shop/tide/chart.py"}).result("")
    machine.claude("words", start=START + timedelta(days=1)).prompt("go").call(
        "Grep", {"pattern": "tide chart py work shop tide chart py"}
    )
    assert machine.found("tide/chart.py")[0] == "changed"


def test_no_query_needs_all_its_words(machine):
    machine.claude("s1").turn("the quince jam burned")
    assert machine.found("why was the xylophonic quince burning yesterday")[0] == "s1"


def test_a_word_without_hits_is_corrected_and_the_result_says_so(machine):
    machine.claude("s1").turn("the postgres migration stalled")
    result = machine.search("postgers migartion")
    assert ids(result) == ["s1"]
    assert [(c["word"], c["correction"]) for c in result["corrections"]] == [
        ("postgers", "postgres"),
        ("migartion", "migration"),
    ]
    assert machine.search("postgres")["corrections"] == []


@pytest.mark.parametrize(
    ("text", "query"),
    [
        *[
            (f"see {token} here", token)
            for token in ("ask-codex", "don't", "TODO: fix", "a.b/c.py", "--force", "C++", "AND", "NEAR(a b)")
        ],
        ("重建cache后悬空引用", "悬空"),
        ("重建cache后悬空引用", "cache"),
        ("重建cache后悬空引用", "用"),
        ("call loadAvatarBlob", "avatar blob"),
        ("call load_avatar_blob", "loadAvatarBlob"),
        ("the café", "cafe"),
        ("the cafe", "CAFÉ"),
        ("Ошибка сборки", "ошибка"),
        ("빌드 오류가 발생", "오류"),
    ],
)
def test_literal_matches(machine, text, query):
    machine.claude("s1").turn(text)
    assert machine.found(query)[0] == "s1"


def test_queries_that_cannot_match_get_a_clear_message(machine):
    for query in ('"', "*", "()"):
        assert "no letters or digits" in machine.search(query)["notes"][0]
    with pytest.raises(UsageError, match="query is empty"):
        machine.search(" \0 ")
    with pytest.raises(UsageError, match="limit is 100,000"):
        machine.search("x" * (limits.QUERY_CHARS + 1))


def test_a_pasted_traceback_finds_its_error(machine):
    machine.claude("s1").prompt("run").run("python app.py", "KeyError: 'mooring_depth'", 1)
    frames = "".join(
        f'  File "/srv/lib/module{n}.py", line {n}, in step{n}\n    return next_step()\n' for n in range(300)
    )
    assert machine.found(f"Traceback (most recent call last):\n{frames}KeyError: 'mooring_depth'")[0] == "s1"


def test_a_quoted_phrase_must_stand_as_written(machine):
    machine.claude("exact").turn("we saw Not a Git-repository today")
    machine.claude("read").prompt("look").run("cat log", "repository git a\nnot a git repository")
    machine.claude("loose").turn("the git repository is not a problem; git repositories, git repository")
    assert machine.found('"not a git repository"') == ["exact", "read"]
    missing = machine.search('"repository not git"')
    assert (ids(missing), missing["notes"]) == ([], ['The exact phrase "repository not git" does not occur.'])


def test_filters_apply_before_the_cut(machine):
    for number in range(500):
        machine.claude(f"a{number}", cwd="/w/a").turn("harpoon harpoon")
    weak = machine.codex("weak", cwd="/w/b/sub", branch="fix", start=START + timedelta(days=3, hours=14, minutes=50))
    weak.prompt("other").run("cat notes", "words " * 500 + "harpoon")
    for filters in (
        {"project": "/w/b"},
        {"source": "codex"},
        {"branch": "fix"},
        {"since": "2026-03-13", "until": "2026-03-13"},
    ):
        assert machine.found("harpoon", **filters) == ids(machine.ask("list", **filters)) == ["weak"]
    assert machine.found("harpoon", session="wea") == ["weak"]
    pages = [machine.search("harpoon", limit=200, offset=offset) for offset in (0, 200, 400)]
    assert [page["next_offset"] for page in pages] == [200, 400, None]
    assert len({key for page in pages for key in ids(page)}) == 501


def test_times_are_the_callers_and_test_the_turn(machine):
    session = machine.claude("s1", start=datetime(2026, 3, 10, 23, 0, tzinfo=UTC)).turn("early harpoon")
    session.now = datetime.now(UTC) - timedelta(days=1)
    session.turn("late harpoon")
    east = Caller(zone="", utc_offset=9 * 3600 + 60)
    assert [
        hit["turn"]
        for hit in machine.ask("search", east, query="harpoon", since="2026-03-11", until="2026-03-11")["results"]
    ] == [1]
    assert machine.found("harpoon", since="2026-03-11", until="2026-03-11") == []
    assert [hit["turn"] for hit in machine.search("harpoon", since="3d")["results"]] == [2]
    with pytest.raises(UsageError, match="since: cannot read '03/04/2026'"):
        machine.search("harpoon", since="03/04/2026")


def test_the_asking_turn_is_left_out_but_not_the_earlier_ones(machine):
    session = machine.claude("s1").turn("we mended the trawl net").prompt("what about the trawl winch?")
    session.call("mcp__agent-history__search_history", {"query": "trawl winch"})
    assert [hit["turn"] for hit in machine.search("trawl winch")["results"]] == [1]
    assert machine.ask("search", Caller(tool_use_id=session.call_id), query="winch")["results"] == []
    assert machine.found("about the winch, from someone else") == ["s1"]
    os.utime(session.path, (0, 0))  # its agent died long ago
    assert [hit["turn"] for hit in machine.search("trawl winch")["results"]] == [2]
    machine.codex("c1").turn("we painted the buoy").prompt("and the buoy chain?")
    assert [hit["turn"] for hit in machine.ask("search", Caller(thread_id="c1"), query="buoy chain")["results"]] == [1]


def test_a_typo_is_corrected_although_the_asking_turn_holds_it(machine):
    machine.claude("s1").turn("the postgres migration stalled")
    machine.codex("c1").prompt("what about postgers?")
    assert ids(machine.ask("search", Caller(thread_id="c1"), query="postgers")) == ["s1"]


def test_a_call_that_is_written_just_after_it_arrives_still_marks_its_turn(machine, monkeypatch):
    session = machine.claude("s1").prompt("what about the trawl winch?")
    call = session.key("toolu_")
    monkeypatch.setattr(timeouts, "CALL_RECORD", 20)
    threading.Timer(0.3, session.call, ["mcp__agent-history__search_history", {"query": "winch"}]).start()
    assert machine.ask("search", Caller(tool_use_id=call), query="winch")["results"] == []


def test_a_hit_in_a_huge_message_is_bounded_and_can_be_read_on(machine):
    text = "lorem ipsum " * 50_000 + "the albatross landed " + "dolor sit " * 50_000
    machine.claude("s1").turn("tell me", text)
    hit = machine.search("albatross")["results"][0]
    assert (
        hit["excerpt"][0] == hit["excerpt"][-1] == "…"
        and "albatross landed" in hit["excerpt"]
        and len(hit["excerpt"]) < 400
    )
    page = machine.ask("show", session_id="s1", cursor=hit["cursor"], max_chars=2000)
    [turn] = page["turns"]
    assert "albatross" in turn["answer"] and len(turn["answer"]) <= 2000 and turn["cut"] and turn["continued"]
    assert turn["answer"] + machine.ask("show", session_id="s1", cursor=page["next"])["turns"][0]["answer"] in text


@pytest.mark.parametrize("size", [100, 333, 8000])
def test_pages_add_up_to_the_whole_session(machine, size):
    session = machine.claude("s1")
    for number in range(6):
        session.prompt(f"ask{number}-" * 90).run(f"make{number}").edit(f"f{number}.py").answer(f"say{number}-" * 150)
    seen, cursor = {}, ""
    while cursor is not None:
        page = machine.ask("show", session_id="s1", cursor=cursor, max_chars=size)
        assert sum(len(turn["prompt"] + turn["answer"]) for turn in page["turns"]) <= size
        for turn in page["turns"]:
            text = (
                turn["prompt"]
                + turn["answer"]
                + "".join(c["command"] for c in turn["commands"])
                + "".join(turn["edited"])
            )
            seen[turn["turn"]] = seen.get(turn["turn"], "") + text
        cursor = page["next"]
    assert seen == {n + 1: f"ask{n}-" * 90 + f"say{n}-" * 150 + f"make{n}/work/shop/f{n}.py" for n in range(6)}


def test_ids_and_turns_that_do_not_exist_are_named(machine):
    for arguments, message in [
        ({"session_id": "nope"}, "no session has the id 'nope'"),
        ({"session_id": "decoy"}, "ambiguous"),
        ({"session_id": "decoy1", "turn": 9}, "has no turn 9; it has 1"),
        ({"session_id": "decoy1", "cursor": "junk"}, "cursor: 'junk'"),
        ({"session_id": "decoy1", "colour": 1}, "unknown argument 'colour'"),
        ({"session_id": "decoy1", "max_chars": 0}, "max_chars: "),
    ]:
        with pytest.raises(HistoryError, match=message):
            machine.ask("show", **arguments)
