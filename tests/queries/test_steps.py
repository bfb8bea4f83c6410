"""`show --steps`: a session's messages in their order."""

import pytest

from agent_history_core.errors import UsageError
from agent_history_core.frontends.mcp import tools
from support.machine import turns


@pytest.fixture
def session(machine):
    session = machine.claude("s1").prompt("Mend the kiln").answer("Looking.").run("pytest", "1 failed", 1)
    session.edit("kiln.py", "hot", "warm").run("pytest", "1 passed").answer("Mended.").prompt("Who else fires it?")
    session.subagent("a1").prompt("Find the callers").answer("There are two.")
    return session.answer("Two callers.").compact("So far, the kiln.").turn("Thanks", "Welcome.")


def steps(found):
    return [(turn["turn"], step["kind"], step["text"]) for turn in found for step in turn["steps"]]


def test_words_and_work_keep_their_order_with_outputs_and_diffs(machine, session):
    first = turns(machine, "s1", steps=True)[0]["steps"]
    assert [step["kind"] for step in first] == ["prompt", "answer", "command", "edit", "command", "answer"]
    assert (first[2]["exit_code"], first[2]["output"], first[3]["text"]) == (1, "1 failed", "-hot\n+warm")
    for form in ([], ["--markdown"]):
        text = machine.cli("show", "s1", "--steps", *form).stdout
        places = [text.index(words) for words in ("Looking.", "1 failed", "+warm", "1 passed", "Mended.", "Thanks")]
        assert places == sorted(places)


@pytest.mark.parametrize("room", [100, 700, 1500])
def test_pages_add_up_to_the_whole(machine, session, room):
    pages, cursor = [], ""
    while cursor is not None:
        page = machine.ask("show", session_id="s1", steps=True, max_chars=room, cursor=cursor)
        pages, cursor = pages + page["turns"], page["next"]
    assert steps(pages) == steps(turns(machine, "s1", steps=True))
    assert [turn["turn"] for turn in pages if not turn["continued"]] == [1, 2, 3]
    assert [run["agent_id"] for turn in pages for step in turn["steps"] for run in step["subagents"]] == ["a1"]
    assert "--steps --cursor" in machine.cli("show", "s1", "--steps", "--max-chars", str(room)).stdout


def test_a_hits_cursor_begins_at_its_message_and_a_turn_stands_alone(machine, session):
    cursor = machine.search("mended", said_by="agent")["results"][0]["cursor"]
    assert steps(turns(machine, "s1", steps=True, cursor=cursor))[0] == (1, "answer", "Mended.")
    assert steps(turns(machine, "s1", steps=True, turn=-1)) == [(3, "prompt", "Thanks"), (3, "answer", "Welcome.")]


def test_an_outline_names_a_subagent_run_in_the_turn_that_began_it(machine, session):
    runs = [turn["subagents"] for turn in turns(machine, "s1", outline=True)]
    assert runs == [[], [{"agent_id": "a1", "task": "Find the callers"}], []]


def test_runs_that_began_together_each_stand_at_their_own_call(machine):
    session = machine.claude("s1").prompt("Survey the kilns").answer("Two at once.")
    for task in ("Count the pots", "Weigh the clay"):
        session.call("Agent", {"prompt": task}).result("Done.")
    session.subagent("clay").prompt("Weigh the clay").answer("Done.")
    session.subagent("pots").prompt("Count the pots").answer("Done.")
    found = turns(machine, "s1", steps=True)[0]["steps"]
    assert [[run["agent_id"] for run in step["subagents"]] for step in found] == [[], [], ["pots"], ["clay"]]


def test_a_failure_behind_a_pipe_or_a_wrapper_is_marked(machine):
    machine.claude("s1").prompt("Test it").run("pytest | tail", "1 failed, 2 passed").run("pytest | tail", "3 passed")
    machine.claude("s2").prompt("Ship it").run("wrap git push", "fatal: the remote end hung up").run(
        "cat log", "fatal: x y"
    )
    assert [step["shows_errors"] for step in turns(machine, "s2", steps=True)[0]["steps"]] == [False, True, False]
    assert [step["shows_errors"] for step in turns(machine, "s1", steps=True)[0]["steps"]] == [False, True, False]


def test_a_change_and_a_fix_give_the_cursor_of_their_message(machine):
    session = machine.claude("s1").prompt("Mend the kiln").answer("Looking.").run("ls")
    session.run("python fire.py", "ValueError: the kiln is too cold", 1).edit("fire.py", "1", "2").run("python fire.py")
    found = [machine.ask("fix", error="ValueError: the kiln is too cold"), machine.ask("file", path="fire.py")]
    firsts = [steps(turns(machine, "s1", steps=True, cursor=one["results"][0]["cursor"]))[0] for one in found]
    assert firsts == [(1, "command", "python fire.py"), (1, "edit", "-1\n+2")]


def test_it_is_no_outline_and_costs_the_tools_schema_nothing(machine, session):
    with pytest.raises(UsageError, match="do not go together"):
        turns(machine, "s1", steps=True, outline=True)
    assert (
        "steps" not in next(tool for tool in tools.declared() if tool.name == "get_session").input_schema["properties"]
    )
