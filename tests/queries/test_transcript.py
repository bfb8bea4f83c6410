"""get_session: pages, cursors and ids."""

from datetime import timedelta

import pytest

from agent_history_core.errors import HistoryError
from support.machine import turns
from support.transcripts import START

pytestmark = pytest.mark.usefixtures("tidy_decoys")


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


def text_of(machine, *arguments):
    return machine.cli("show", *arguments).stdout


def test_negative_turns_count_from_the_end(machine):
    session = machine.claude("s1").turn("one").turn("two").turn("three")
    session.subagent("run").turn("sub one").turn("sub two")
    assert [(turn["turn"], turn["prompt"]) for turn in turns(machine, "s1", turn=-1)] == [(3, "three")]
    assert turns(machine, "s1", turn=-3) == turns(machine, "s1", turn=1)
    assert [turn["prompt"] for turn in turns(machine, "s1", turn=-1, agent_id="run")] == ["sub two"]
    assert "> two" in text_of(machine, "s1", "--turn", "-2")
    for number in (0, -4):
        with pytest.raises(HistoryError, match=f"has no turn {number}; it has 3. The first turn is 1"):
            turns(machine, "s1", turn=number)


def test_last_and_current_are_told_apart_over_mcp(machine):
    machine.claude("earlier", cwd="/work/dock").turn("moor the barge")
    asking = machine.claude("asking", cwd="/work/dock", start=START + timedelta(days=900)).prompt("where were we?")
    meta = {"claudecode/toolUseId": asking.call("mcp__agent-history__get_session", {"session_id": "last"}).call_id}
    shim = machine.shim()
    assert "where were we?" in shim.call("get_session", meta, session_id="current", outline=True)
    assert "where were we?" not in shim.call("get_session", meta, session_id="last")


def test_an_outline_has_each_turns_gist_and_size(machine):
    session = machine.claude("s1").prompt("mend the sail\n" + "and more " * 500).answer("Looking.").edit("sail.py")
    session.run("git commit -m Mend", "[main 1a2b3c4] Mend", 0).answer("**Mended** it.")
    session.prompt("now the mast").answer("I will look.").run("ls")
    first, second = turns(machine, "s1", outline=True)
    assert first["prompt"].startswith("mend the sail and") and first["prompt"].endswith("…")
    assert (first["answer"], first["commands"], first["edited"]) == ("Mended it.", [], ["/work/shop/sail.py"])
    assert first["work"] == {"commands": 1, "files": 1, "commits": 1, "answered": True}
    assert turns(machine, "s1", outline=True, turn=-1) == [second]
    for form in ([], ["--markdown"]):
        text = text_of(machine, "s1", "--outline", *form)
        assert "[1 command; edited sail.py; 1 commit]" in text and "now the mast [1 command; no closing answer]" in text


@pytest.mark.parametrize(("size", "most_pages"), [(100, 150), (8000, 3), (20_000, 1)])
def test_a_long_outline_says_less_of_each_turn_and_its_cursor_goes_on_as_an_outline(machine, size, most_pages):
    session = machine.claude("s1")
    for number in range(150):
        session.prompt(f"ask {number} " * 90).run("make").answer(f"say {number} " * 90)
    pages = [machine.ask("show", session_id="s1", outline=True, max_chars=size)]
    while pages[-1]["next"]:
        pages.append(machine.ask("show", session_id="s1", cursor=pages[-1]["next"], max_chars=size))
    assert [turn["turn"] for page in pages for turn in page["turns"]] == list(range(1, 151))
    assert len(pages) <= most_pages and all(page["outline"] for page in pages)
    assert len(text_of(machine, "s1", "--outline", "--max-chars", str(size))) < size + 300


def test_a_compaction_is_marked_in_every_form(machine):
    machine.codex("s1").turn("one").prompt("two").run("make").compact("").answer("Done.").turn("three")
    for arguments in ({}, {"outline": True}):
        assert [turn["compacted"] for turn in turns(machine, "s1", **arguments)] == [False, True, False]
    for form in ([], ["--markdown"], ["--outline"], ["--outline", "--markdown"]):
        assert text_of(machine, "s1", *form).count("context compacted") == 1


def test_a_refused_command_does_not_read_as_run(machine):
    session = machine.claude("s1").prompt("tidy up").call("Bash", {"command": "rm -r hold"})
    session.result("The user doesn't want to proceed", failed=True).call("Bash", {"command": "sleep 99"})
    session.result("The user doesn't want to proceed", failed=True, toolCallEnded="stopped_during_run")
    for form in ([], ["--markdown"]):
        text = text_of(machine, "s1", *form)
        assert "$ rm -r hold  [refused, never run]" in text
        assert "$ sleep 99  [failed or was stopped]" in text


def test_a_withdrawn_turn_is_marked_in_every_form(machine):
    session = machine.claude("s1").turn("one")
    session.prompt("two", parentUuid="a").answer("Done.").prompt("three", parentUuid="a")
    for form in ([], ["--markdown"], ["--outline"], ["--outline", "--markdown"]):
        text = text_of(machine, "s1", *form)
        assert text.count("withdrawn") == 1 and text.index("withdrawn") < text.index("three")


@pytest.mark.parametrize(
    ("answer", "closing"),
    [
        ("```py\ncut", "```"),
        ("~~~~\n```\n~~~", "~~~~"),
        ("````md\n```\ninner\n```", "````"),
        ("1. Run:\n   ```sh\n   make", "   ```"),
        ("- ```\n  cut", "  ```"),
        ("> ```\n> cut", "> ```"),
        ("text\r```\rcut", "```"),
        ("<!-- cut", "-->"),
        ("<pre>\ncut", "</pre>"),
        ("```\nwhole\n```\nend", "end"),
        ("- ```\n  closed by its item\nend", "end"),
        ("```inline``` code\n\n    ```\nend", "end"),
    ],
)
def test_markdown_closes_what_an_answer_leaves_open(machine, answer, closing):
    machine.claude("s1").turn("see\n```\ncut", answer).turn("two")
    first = text_of(machine, "s1", "--markdown").partition("\n\n## Turn 2")[0]
    assert "> ```\n> cut\n> ```\n" in first
    assert first.split("\n")[-1] == closing
