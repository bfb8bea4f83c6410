"""search_history and its filters."""

from datetime import UTC, datetime, timedelta

import pytest

from agent_history_core.caller import Caller
from agent_history_core.errors import UsageError
from agent_history_core.system import limits
from support.machine import ids
from support.transcripts import START

pytestmark = pytest.mark.usefixtures("tidy_decoys")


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
