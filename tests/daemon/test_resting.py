"""An idle daemon stays ready for the next query, and in nobody's way."""

import os
from contextlib import closing

import psutil
import pytest

from support.machine import ids, until


@pytest.fixture(autouse=True)
def session(machine):
    return machine.claude("s1").turn("ferry")


def test_at_rest_one_reader_stays_and_every_change_is_in_the_main_file(machine):
    machine.ask("refresh")
    with closing(machine.store().database) as database:
        with database.reading() as inner, database.reading() as outer, database.writing() as db:
            db.execute("INSERT INTO meta VALUES ('tide', 1)")
            assert not database.rest(0)
        assert not database.rest(3600)
        assert database.rest(0) and not database.rest(0)
        assert os.path.getsize(f"{machine.index}-wal") == 0
        with database.reading() as again:
            assert again in (inner, outer)


def test_another_process_can_set_the_index_aside(machine):
    machine.daemon()
    assert ids(machine.json("search", "ferry")) == ["s1"]
    with closing(machine.store().database) as database:
        assert database.is_current()
        database.set_aside()
        assert os.path.exists(database.damaged_path)
    assert ids(machine.json("search", "ferry")) == ["s1"]


@pytest.mark.skipif(not hasattr(psutil.Process, "memory_maps"), reason="cannot see what a process has loaded")
def test_what_a_search_needs_is_loaded_before_the_first_one(machine):
    machine.ask("refresh")
    daemon = psutil.Process(machine.daemon().pid)
    for library in ("numpy", "rapidfuzz"):
        until(lambda library=library: any(library in loaded.path for loaded in daemon.memory_maps()))
