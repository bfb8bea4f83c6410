"""Each kind of version costs only what it must."""

from unittest import mock

import pytest

from agent_history_core.errors import NewerIndexError
from agent_history_core.index.projections import all_projections
from agent_history_core.index.store import backfill, indexer, schema, store
from agent_history_core.sources import SOURCES, SPECS
from support.agents import specimen, write, writers_of
from support.machine import sql


@pytest.fixture(autouse=True)
def history(machine):
    for agent in SPECS:
        specimen(write(machine, agent, next(iter(writers_of(agent))), f"{agent}-1"))
    machine.ask("refresh")


def agents_read_by_a_refresh(machine):
    spies = {agent: mock.patch.object(source, "read", wraps=source.read) for agent, source in SOURCES.items()}
    reads = {agent: spy.start() for agent, spy in spies.items()}
    try:
        machine.ask("refresh")
    finally:
        mock.patch.stopall()
    return {agent for agent, read in reads.items() if read.called}


@pytest.mark.parametrize("agent", SPECS)
def test_a_sources_version_has_only_its_agent_read_again(machine, monkeypatch, agent):
    with monkeypatch.context() as patch:
        patch.setattr(type(SOURCES[agent]), "version", SOURCES[agent].version + 1)
        assert agents_read_by_a_refresh(machine) == {agent}
        assert agents_read_by_a_refresh(machine) == set()
        machine.assert_equals_fresh_build("ask", "told")
    with pytest.raises(NewerIndexError):
        machine.ask("refresh")


@pytest.mark.parametrize("kind", all_projections(), ids=lambda kind: kind.name)
def test_a_projections_version_has_it_alone_derived_again_from_the_blocks(machine, monkeypatch, kind):
    before = machine.answers(["ask", "titled", "make a.py", "agian"])
    monkeypatch.setattr(kind, "version", kind.version + 1)
    monkeypatch.setattr(backfill, "_STRETCH", 3)
    monkeypatch.setattr(store, "_STEP_SECONDS", 0)
    with mock.patch.object(indexer, "derive", wraps=indexer.derive) as derive:
        assert agents_read_by_a_refresh(machine) == set()
    assert {wanted for call in derive.call_args_list for wanted in call.args[4]} == {kind}
    assert machine.answers(["ask", "titled", "make a.py", "agian"]) == before
    assert machine.ask("status", verify=True)["verified"]


def test_tables_that_no_projection_owns_any_more_are_dropped(machine, monkeypatch):
    before = sql(machine.index, "SELECT name FROM sqlite_master ORDER BY name")
    sql(machine.index, "CREATE TABLE edits_as_they_were (path)")
    sql(machine.index, "CREATE VIRTUAL TABLE old_text USING fts5 (terms)")
    monkeypatch.setattr(all_projections()[0], "version", all_projections()[0].version + 1)
    assert machine.ask("status", verify=True)["verified"]
    assert sql(machine.index, "SELECT name FROM sqlite_master ORDER BY name") == before


def test_the_derivation_has_every_agent_read_again(machine, monkeypatch):
    monkeypatch.setattr(schema, "DERIVATION", schema.DERIVATION + 1)
    assert agents_read_by_a_refresh(machine) == set(SPECS)
    machine.assert_equals_fresh_build("ask", "told")
