"""The very next query sees a write, with neither a sweep nor the polling of active files to find it."""

import os
import shutil
import sys
import time

import pytest

from agent_history_core.caller import Caller
from agent_history_core.engine import Engine
from agent_history_core.index.refresh.refresher import Refresher
from agent_history_core.operations import BY_COMMAND
from agent_history_core.system.stamps import Stamp, stamp
from agent_history_daemon import activity, scheduler, watcher
from agent_history_daemon.events.portable import PortableEvents
from support.machine import ids, indexed, until

pytestmark = pytest.mark.posix
linux = pytest.mark.skipif(sys.platform != "linux", reason="concerns inotify")


class Kept:
    """The daemon's engine and keeper, in this process and with no clock running."""

    def __init__(self, machine):
        self.refresher = Refresher(machine.store())
        self.keeper = scheduler.Scheduler(self.refresher, print)
        self.engine = Engine(self.refresher, self.keeper)

    def found(self, word):
        result = self.engine.run(BY_COMMAND["search"].parse({"query": word}), Caller(patient=True))
        assert not result.index.stale and not result.index.partial
        return [hit.session_id for hit in result.results]

    def close(self):
        self.keeper.stop()
        self.refresher.store.database.close()


@pytest.fixture(params=["the system's events", "watchdog"])
def kept(request, machine, monkeypatch):
    monkeypatch.setattr(scheduler, "_CHEAP_SWEEP_SECONDS", 0)
    monkeypatch.setattr(activity.Activity, "changes", lambda self: set())
    if request.param == "watchdog":
        monkeypatch.setattr(watcher, "SystemEvents", PortableEvents)
    machine.claude("first").turn("ferry")
    daemon = Kept(machine)
    assert daemon.found("ferry") == ["first"]
    yield daemon
    daemon.close()


def move_and_link(path, target):
    path.rename(target)
    path.symlink_to(target)


def retarget(link, target):
    link.with_name("new-link").symlink_to(target)
    link.with_name("new-link").replace(link)


def test_each_write_to_an_old_session_is_seen(machine, kept):
    sessions = [machine.codex(f"old{number}").turn("ancient") for number in range(5)]
    for number in range(100):
        sessions[number % 5].turn(f"resumed{number:03}x")
        assert kept.found(f'"resumed{number:03}x"') == [sessions[number % 5].id]


@pytest.mark.parametrize("levels_up", range(4), ids=["transcript", "project", "projects", "home"])
def test_writes_and_deletions_behind_a_link_that_is_made_meanwhile(machine, kept, levels_up):
    session = machine.claude("s1", cwd="/work/linked").turn("gangway")
    assert kept.found("gangway") == ["s1"]
    move_and_link([session.path, *session.path.parents][levels_up], machine.home / "elsewhere")
    for word in ("bollard", "capstan"):
        session.turn(word)
        assert kept.found(word) == ["s1"]
    machine.claude("s1", cwd="/work/linked", agent="a1").turn("derrick")
    assert kept.found("derrick") == ["s1"]
    session.path.resolve().unlink()
    assert kept.found("gangway") == []


@pytest.mark.parametrize("levels_up", range(3), ids=["transcript", "project", "projects"])
@pytest.mark.parametrize("retargeted", ["first", "second"])
def test_either_link_of_a_chain_is_retargeted(machine, kept, levels_up, retargeted):
    session = machine.claude("s1", cwd="/work/linked").turn("gangway")
    first, second = [session.path, *session.path.parents][levels_up], machine.home / "second"
    move_and_link(first, second)
    move_and_link(second, machine.home / "original")
    assert kept.found("gangway") == ["s1"]
    (shutil.copytree if levels_up else shutil.copy)(machine.home / "original", machine.home / "copy")
    retarget(first if retargeted == "first" else second, machine.home / "copy")
    for word in ("bollard", "capstan"):
        session.turn(word)
        assert kept.found(word) == ["s1"]


def test_a_linked_folder_comes_late_and_is_made_anew(machine, kept):
    target = machine.home / "elsewhere"
    (machine.claude_home / "projects" / "-work-linked").symlink_to(target)
    assert kept.found("ferry") == ["first"]
    for word in ("gangway", "bollard"):
        shutil.rmtree(target, ignore_errors=True)
        target.mkdir()
        assert kept.found("gangway") == []
        machine.claude(word, cwd="/work/linked").turn(word)
        assert kept.found(word) == [word]


def test_a_folder_with_two_names_is_indexed_once(machine, kept):
    session = machine.claude("s1", cwd="/work/real").turn("gangway")
    session.path.parent.with_name("-work-alias").symlink_to(session.path.parent)
    for word in ("bollard", "capstan"):
        session.turn(word)
        assert kept.found(word) == ["s1"]
        with kept.refresher.store.snapshot() as snapshot:
            assert snapshot.extent().live_transcripts == 2


def test_a_folder_is_renamed_or_moved_in_with_a_link_inside(machine, kept):
    session = machine.claude("s1", cwd="/work/outside").turn("gangway")
    move_and_link(session.path, machine.home / "transcript")
    folder = session.path.parent.rename(machine.home / "outside")
    assert kept.found("gangway") == []
    for name in ("-work-one", "-work-two"):
        folder = folder.rename(machine.claude_home / "projects" / name)
        assert kept.found("gangway") == ["s1"]
        session.path = folder / session.path.name
        session.turn(f"bollard{name[-3:]}")
        assert kept.found(f'"bollard{name[-3:]}"') == ["s1"]


@linux
@pytest.mark.parametrize("kept", ["the system's events"], indirect=True)
def test_plain_writes_and_new_folders_need_no_sweep(machine, kept, monkeypatch):
    monkeypatch.setattr(kept.keeper, "_sweep", lambda watches: pytest.fail("it swept"))
    for number in range(20):
        machine.claude(f"s{number}", cwd=f"/work/p{number}", agent="a1").turn(f"w{number:02}x")
        assert kept.found(f'"w{number:02}x"') == [f"s{number}"]


@linux
@pytest.mark.parametrize("kept", ["the system's events"], indirect=True)
def test_a_new_folder_that_cannot_be_watched_is_swept_for(machine, kept, monkeypatch):
    def refuse(*_):
        raise OSError(28, "inotify watch limit reached")

    monkeypatch.setattr("agent_history_daemon.events.inotify.Inotify.watch", refuse)
    session = machine.claude("s1", cwd="/work/new")
    for word in ("gangway", "bollard", "capstan"):
        session.turn(word)
        assert kept.found(word) == ["s1"]


def test_the_daemon_takes_in_a_write_behind_a_link_with_no_query(machine):
    session = machine.claude("s1").turn("ferry")
    move_and_link(session.path.parent, machine.home / "elsewhere")
    machine.daemon()
    assert ids(machine.json("search", "ferry")) == ["s1"]
    session.turn("gangway")
    until(lambda: indexed(machine, "gangway"))


def test_files_dated_in_the_future_do_not_push_out_the_active_one(tmp_path):
    (path := tmp_path / "active.jsonl").touch()
    an_hour_ago, far_ahead = time.time_ns() - 3600 * 10**9, 2**62
    seen = {str(tmp_path / f"{number}.jsonl"): Stamp(0, far_ahead, an_hour_ago, number) for number in range(60)}
    polled = activity.Activity()
    polled.note(seen | {str(path): stamp(os.stat(path))}, [], [])
    path.write_text("more")
    assert str(path) in polled.changes()
