"""Leaving out the turn that is asking."""

import os
import threading

import pytest

from agent_history_core.caller import Caller
from agent_history_core.system import timeouts
from support.machine import ids

pytestmark = pytest.mark.usefixtures("tidy_decoys")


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
