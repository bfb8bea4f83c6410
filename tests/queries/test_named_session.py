"""The sessions that `last` and `current` name."""

import os
from datetime import timedelta

import pytest

from agent_history_core.caller import Caller
from agent_history_core.errors import HistoryError
from agent_history_core.queries.common import named_session
from support.transcripts import START


@pytest.fixture
def sessions(machine):
    """Each is an hour later than the one before."""
    folders = {"old": "/work/shop", "new": "/work/shop", "tree": "/work/shop/.worktrees/a", "far": "/work/mill"}
    return {
        name: machine.claude(name, cwd=cwd, start=START + timedelta(hours=hour)).turn(f"work on {name}")
        for hour, (name, cwd) in enumerate(folders.items())
    }


def named(machine, word, project="", **caller):
    with machine.history() as history:
        return named_session.resolve(history, word, Caller(**caller), project)[0].sid


@pytest.mark.usefixtures("sessions")
def test_last_is_of_the_project_or_of_the_callers_or_of_all(machine):
    machine.claude("home", cwd=str(machine.home), start=START - timedelta(days=1)).turn("tidy my files")
    assert named(machine, "last", cwd="/work/shop") == named(machine, " Last", cwd="/work/shop/src") == "tree"
    assert named(machine, "last", "shop", cwd="/work/mill") == "tree"
    assert named(machine, "last") == named(machine, "last", cwd=str(machine.home / "new-project")) == "far"
    with pytest.raises(HistoryError, match="no indexed session belongs to the project 'dock'"):
        named(machine, "last", "dock")


def test_a_named_call_or_thread_is_current_and_never_last(machine, sessions):
    call = sessions["tree"].prompt("and?").call("mcp__agent-history__get_session", {"session_id": "x"}).call_id
    assert named(machine, "current", tool_use_id=call, cwd="/work/mill") == "tree"
    assert named(machine, "last", tool_use_id=call, cwd="/work/shop") == "new"
    assert named(machine, "last", tool_use_id="another", cwd="/work/shop") == "tree"
    machine.codex("thread", cwd="/work/dock", start=START + timedelta(days=1)).prompt("go on").subagent("sub").turn("x")
    assert named(machine, "current", thread_id="thread") == named(machine, "current", thread_id="sub") == "thread"
    assert named(machine, "last", thread_id="thread", cwd="/work/dock") == "far"
    with pytest.raises(HistoryError, match="the only session of the project 'dock' is the one that is asking"):
        named(machine, "last", "dock", thread_id="thread")
    with pytest.raises(HistoryError, match="'unknown', is not in the index"):
        named(machine, "current", thread_id="unknown", cwd="/work/shop")


@pytest.mark.usefixtures("sessions")
def test_the_first_session_in_a_subfolder_has_its_projects_last(machine):
    machine.codex("thread", cwd="/work/shop/api", start=START + timedelta(days=1)).prompt("go on")
    assert named(machine, "last", thread_id="thread", cwd="/work/shop/api") == "tree"


def test_an_open_call_shows_who_asks_unless_it_is_old_or_anothers(machine, sessions):
    sessions["far"].prompt("look").call("mcp__agent-history__search_history", {"query": "millstone"})
    assert named(machine, "current", cwd="/work/shop") == "new"
    sessions["tree"].prompt("look").call("Bash", {"command": "agent-history show last"})
    assert (named(machine, "current", cwd="/work/shop"), named(machine, "last", cwd="/work/shop")) == ("tree", "new")
    os.utime(sessions["tree"].path, (0, 0))
    assert named(machine, "last", cwd="/work/shop") == "tree"


@pytest.mark.usefixtures("sessions")
def test_otherwise_current_is_the_latest_in_the_callers_folder(machine):
    assert named(machine, "current", cwd="/work/shop") == "new"
    assert named(machine, "current", cwd="/work/shop/.worktrees/a") == "tree"
    for cwd in ("/work/dock", "/"):
        with pytest.raises(HistoryError, match="cannot tell which session is current"):
            named(machine, "current", cwd=cwd)


def test_an_empty_history_has_no_last_session(machine):
    with pytest.raises(HistoryError, match="no session is indexed"):
        named(machine, "last")
