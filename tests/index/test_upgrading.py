"""An upgrade goes a step at a time. Between any two, the index answers truthfully, and the process may end."""

import json
from contextlib import closing
from unittest import mock

import msgspec
import pytest

from agent_history_core.caller import Caller
from agent_history_core.engine import Engine
from agent_history_core.index.projections.text import Text
from agent_history_core.index.refresh import Refresher, refresher
from agent_history_core.index.refresh.write_queue import WriteQueue
from agent_history_core.index.store import backfill, schema, store, working_copy
from agent_history_core.operations import BY_COMMAND
from agent_history_core.system import timeouts
from support.frozen import unpack_home
from support.machine import ids, sql, until

HIDDEN = ("lk7wpq2vn9xr4tz8", "opensesame", "anzibarqx")  # secrets that 0.1.0 missed, and a forgotten word


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    monkeypatch.setattr(backfill, "_STRETCH", 1)
    monkeypatch.setattr(store, "_STEP_SECONDS", 0)
    monkeypatch.setattr(timeouts, "BACKLOG", 0)
    monkeypatch.setattr(working_copy, "working_copy", mock.Mock(side_effect=AssertionError("the index was copied")))


def ask_as_it_is(machine, command, **arguments):
    """As a new process whose writing thread has not come to anything yet."""
    opened = machine.store()
    with closing(opened.database):
        engine = Engine(Refresher(opened, WriteQueue(threaded=False)), mock.Mock())
        return msgspec.to_builtins(engine.run(BY_COMMAND[command].parse(arguments), Caller()))


def tidy_one_step(machine):
    """In a process that then ends. False if that was the last."""
    opened = machine.store()
    with closing(opened.database):
        opened.reload()
        return next(opened.tidy_steps(1), "none") != "none"


@pytest.fixture
def years(machine):
    """Sessions that were indexed out of their order in time."""
    for year in (2022, 2024, 2021, 2023):
        session = machine.claude(f"s{year}").turn(f"harbour dues of {year}")
        session.replace([record | {"timestamp": f"{year}{record['timestamp'][4:]}"} for record in session.records()])
        machine.ask("refresh")


@pytest.mark.parametrize("raised", [(Text, "version"), (schema, "DERIVATION")], ids=["text", "derivation"])
def test_the_latest_history_comes_back_first(machine, years, monkeypatch, raised):
    monkeypatch.setattr(*raised, getattr(*raised) + 1)
    for count in range(4):
        result = ask_as_it_is(machine, "search", query="harbour")
        assert set(ids(result)) == {f"s{2024 - age}" for age in range(count)} and result["index"]["partial"]
        tidy_one_step(machine)
    machine.assert_equals_fresh_build("harbour")


def test_a_backfill_holds_up_neither_new_turns_nor_forgetting(machine, years, monkeypatch):
    monkeypatch.setattr(Text, "version", Text.version + 1)
    monkeypatch.setattr(refresher, "_TIDY_AT_ONCE_SECONDS", 0)
    machine.claude("new").turn("harbour pilot")
    with closing((opened := machine.store()).database):
        stepped = Refresher(opened, WriteQueue(threaded=False))
        stepped.update()
        stepped.cancel()
    assert ids(ask_as_it_is(machine, "search", query="harbour pilot"))[0] == "new"
    machine.ask("forget", session_id="s2021", caller=Caller())
    assert b"dues of 2021" not in machine.stored_bytes()
    assert sorted(machine.found("harbour")) == ["new", "s2022", "s2023", "s2024"]
    assert machine.ask("status", verify=True)["verified"]


def test_a_second_upgrade_may_come_before_the_first_has_ended(machine, years, monkeypatch):
    monkeypatch.setattr(Text, "version", Text.version + 1)
    tidy_one_step(machine)
    sql(machine.index, "UPDATE meta SET value = json_remove(value, '$.edits') WHERE key = 'projections'")
    machine.assert_equals_fresh_build("harbour")


@pytest.mark.posix
def test_what_an_earlier_release_missed_is_shown_at_no_step(machine, monkeypatch):
    def is_over_after_a_step():
        listed = ask_as_it_is(machine, "list")
        answers = [listed, *(ask_as_it_is(machine, "search", query=word) for word in ("moor sloop", "early", "quay"))]
        answers += [ask_as_it_is(machine, "show", session_id=key) for key in ids(listed)]
        assert [word for word in HIDDEN if word in json.dumps(answers).lower()] == []
        stepped.writes.step()
        return not stepped.state.has_backlog

    unpack_home(machine, "leaky-0.1.0")
    monkeypatch.setattr(refresher, "_AT_ONCE_BYTES", 0)
    monkeypatch.setattr(refresher, "_AT_ONCE_BESIDE_BACKLOG", 0)
    with closing((opened := machine.store()).database):
        stepped = Refresher(opened, WriteQueue(threaded=False))
        is_over_after_a_step()  # the reader comes first, and upgrades
        stepped.update()
        until(is_over_after_a_step, 120)
    assert [word for word in HIDDEN if word.encode() in machine.stored_bytes().lower()] == []
