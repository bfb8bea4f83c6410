"""What is said of the index's completeness is true, in whatever order the work is done."""

import threading
from unittest import mock

import pytest

from agent_history_core.caller import Caller
from agent_history_core.engine import Engine
from agent_history_core.errors import StorageError
from agent_history_core.index.refresh import Refresher, refresher
from agent_history_core.index.refresh.write_queue import WriteQueue
from agent_history_core.index.store.writer import Writer
from agent_history_core.queries.listing import logic as listing
from agent_history_core.requests import ListSessions
from agent_history_core.system import timeouts
from support.machine import until

full_disk = mock.patch.object(Writer, "apply", side_effect=StorageError("the disk is full"))


@pytest.fixture
def store(machine, monkeypatch):
    """Three transcripts, which count as a backlog. A query does not wait for it."""
    for number in range(3):
        machine.claude(f"s{number}").turn("harbour")
    monkeypatch.setattr(refresher, "_AT_ONCE_BYTES", 0)
    monkeypatch.setattr(refresher, "_AT_ONCE_BESIDE_BACKLOG", 0)
    monkeypatch.setattr(timeouts, "BACKLOG", 0)
    store = machine.store()
    yield store
    store.database.close()


@pytest.fixture
def stepped(store):
    """A refresher whose backlog moves only when the test says so."""
    made = Refresher(store, WriteQueue(threaded=False))
    yield made
    made.cancel()


def finish(stepped):
    def is_over():
        while stepped.writes.step():
            pass
        return not stepped.state.has_backlog

    until(is_over)


class QuietKeeper:
    """Like the daemon's, when no file event has come."""

    def __init__(self, refresher):
        self.catch_up = lambda: refresher.update([])


def listed(stepped):
    result = Engine(stepped, QuietKeeper(stepped)).run(ListSessions(), Caller())
    return result.total, result.index.partial


def test_what_a_failed_backlog_left_stays_pending_and_is_read_later(stepped):
    stepped.update()
    with full_disk:
        finish(stepped)
    with pytest.raises(StorageError, match="the disk is full"):
        stepped.wait(0)
    assert listed(stepped) == (0, True)
    assert stepped.pending == 3
    finish(stepped)
    assert listed(stepped) == (3, False)


def test_the_paths_of_a_failed_update_are_looked_at_by_the_next(machine, stepped):
    stepped.update()
    finish(stepped)
    path = str(machine.claude("late").turn("harbour").path)
    with mock.patch.object(stepped, "look", side_effect=StorageError("no")), pytest.raises(StorageError):
        stepped.update([path])
    assert listed(stepped) == (3, True)
    finish(stepped)
    assert listed(stepped) == (4, False)


def test_an_answer_stays_partial_if_the_backlog_ends_while_it_is_made(stepped, monkeypatch):
    real = listing.list_sessions

    def outrun_by_the_backlog(*arguments):
        result = real(*arguments)
        finish(stepped)
        return result

    stepped.update()
    monkeypatch.setattr(listing, "list_sessions", outrun_by_the_backlog)
    assert listed(stepped) == (0, True)
    assert listed(stepped) == (3, False)


def test_a_backlog_can_be_waited_for_before_any_thread_has_started(store):
    shared, start = Refresher(store), threading.Thread.start
    waits = []

    def wait_and_start(thread):
        shared.wait(0)
        waits.append(thread.name)
        start(thread)

    with mock.patch.object(threading.Thread, "start", wait_and_start):
        shared.update()
        shared.wait(None)
    assert "writer" in waits
    assert (shared.pending, shared.totals.changed) == (0, 3)


def test_a_live_append_goes_ahead_of_the_backlog(machine, stepped, monkeypatch):
    stepped.update()
    stepped.writes.step()
    monkeypatch.setattr(refresher, "_AT_ONCE_BYTES", 1 << 20)
    monkeypatch.setattr(refresher, "_AT_ONCE_BESIDE_BACKLOG", 1 << 20)
    stepped.update([str(machine.claude("live").turn("harbour").path)])
    assert listed(stepped) == (1, True)
    finish(stepped)
    assert listed(stepped) == (4, False)
