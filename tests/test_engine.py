"""A request's deadline and freshness."""

import threading
from itertools import pairwise

import pytest

from agent_history_core import engine as engine_module
from agent_history_core.caller import Caller
from agent_history_core.engine import Deadline, Engine, Freshness
from agent_history_core.errors import BusyError, DeadlineError
from agent_history_core.index.refresh import Refresher, refresher
from agent_history_core.index.refresh.write_queue import Priority
from agent_history_core.requests import ListSessions, Search, SuggestSkills
from agent_history_core.system import timeouts


@pytest.fixture
def engine(machine):
    """With one session indexed, and another written since."""
    machine.claude("s1").turn("harbour")
    made = Engine(Refresher(machine.store()))
    made.run(ListSessions(), Caller())
    machine.claude("s2").turn("harbour")
    yield made
    made.refresher.cancel()
    made.store.database.close()


def listed(engine, **options):
    result = engine.run(ListSessions(), Caller(), **options)
    return result.total, result.index.stale, result.index.partial


def test_the_index_as_it_is_reads_no_transcript_and_says_so(engine):
    assert listed(engine, freshness=Freshness.AS_IS) == (1, True, False)
    assert listed(engine) == (2, False, False)


def test_the_index_as_it_is_never_shows_what_was_just_excluded(machine, engine):
    machine.configure("exclude = ['shop']")
    with pytest.raises(BusyError, match="excluded"):
        listed(engine, freshness=Freshness.AS_IS)


def test_only_a_request_for_a_complete_index_waits_for_a_backlog(engine, monkeypatch):
    monkeypatch.setattr(refresher, "_AT_ONCE_BYTES", 0)
    monkeypatch.setattr(refresher, "_AT_ONCE_BESIDE_BACKLOG", 0)
    monkeypatch.setattr(timeouts, "BACKLOG", 0)
    with engine.store.database.lock("backlog.lock"):
        assert listed(engine) == (1, False, True)
    assert listed(engine, freshness=Freshness.COMPLETE) == (2, False, False)


def test_a_busy_writer_gives_a_stale_answer_within_the_deadline(engine):
    release = threading.Event()
    engine.refresher.writes.submit(Priority.LIVE, release.wait)
    try:
        assert listed(engine, deadline=Deadline(3), freshness=Freshness.COMPLETE) == (1, True, False)
    finally:
        release.set()
    assert listed(engine) == (2, False, False)


def test_a_passed_deadline_is_an_error_that_harms_no_later_request(engine):
    with pytest.raises(DeadlineError, match="within 0 seconds"):
        engine.run(Search(query="harbour"), Caller(), Deadline(0))
    assert listed(engine) == (2, False, False)


def test_a_deadline_interrupts_a_statement(engine):
    endless = "WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up) SELECT count(*) FROM up"
    with pytest.raises(DeadlineError), engine.store.snapshot(Deadline(0.05)) as snapshot:
        snapshot.db.execute(endless).fetchone()


def test_each_time_out_is_longer_than_those_inside_it():
    assert all(outer > inner for chain in timeouts.NESTED for outer, inner in pairwise(chain))


def test_a_request_that_takes_much_memory_waits_for_another_but_not_past_its_deadline(engine):
    with engine_module._MUCH_MEMORY:
        assert listed(engine) == (2, False, False)
        with pytest.raises(DeadlineError):
            engine.run(SuggestSkills(), Caller(), Deadline(0.5))
    assert not engine.run(SuggestSkills(), Caller()).index.partial
