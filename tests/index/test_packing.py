"""The packed copies of posting lists: whenever they were made, answers are those of FTS5 alone."""

import random
from contextlib import closing

import pytest

from agent_history_core.index import posting_lists
from agent_history_core.index.projections import packing
from agent_history_core.index.refresh import Refresher, packer
from agent_history_core.index.refresh.write_queue import WriteQueue
from agent_history_core.system.arrays import np
from support.machine import sql, until

WORDS = ["anchor", "harbour", "rudder", "sail", "tide", "keel", "mast", "港口", "港湾"]
QUERIES = ["anchor harbour", "rudder sail tide", '"keel mast"', "港"]


@pytest.fixture(autouse=True)
def small_lists_are_packed(monkeypatch):
    monkeypatch.setattr(packing, "LONG_LIST", 3)
    monkeypatch.setattr(packing, "LARGE_INDEX", 10)
    monkeypatch.setattr(packing, "_STALE_SHARE", 0)
    monkeypatch.setattr(packer, "_DELAY_SECONDS", 0)


def talk(session, chance):
    return session.turn(*(" ".join(chance.choices(WORDS, k=5)) for _ in range(2)))


def fill(machine, chance):
    sessions = [machine.claude(f"s{number}") for number in range(6)]
    for session in sessions * 2:
        talk(session, chance)
    return sessions


def packed_terms(machine):
    return {term for (term,) in sql(machine.index, "SELECT term FROM packed_lists")}


def assert_as_without_packing(machine, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(packing, "LARGE_INDEX", 10**9)  # for the fresh build. What is packed stays in use
        machine.assert_equals_fresh_build(*QUERIES)


@pytest.mark.parametrize("seed", range(20))
def test_a_list_comes_back_from_its_packed_form(seed):
    chance, rows, place = random.Random(seed), [], 0
    for _ in range(seed * 5):
        place += chance.choice([1, 2, 700, 0xFFFE, 0xFFFF, 0x10000, 1 << 40])
        rows.append(place << 8 | chance.randrange(256))
    assert posting_lists.unpack(posting_lists.pack(posting_lists.as_array(rows))).tolist() == rows


@pytest.mark.parametrize("seed", range(20))
def test_lists_combine_as_sets_do(seed):
    chance = random.Random(seed)
    one, other = (set(chance.sample(range(30), chance.randrange(12))) for _ in range(2))
    arrays = [np.array(sorted(rows), np.int64) for rows in (one, other)]
    assert posting_lists.union(arrays).tolist() == sorted(one | other)
    assert posting_lists.without(*arrays).tolist() == sorted(one - other)


def test_a_refresh_packs_a_large_index_and_leaves_a_small_one(machine):
    machine.claude("first").turn("anchor", "anchor").turn("anchor", "anchor")
    machine.ask("refresh")
    assert not packed_terms(machine)
    fill(machine, random.Random(1))
    machine.ask("refresh")
    assert {"anchor", "_sail"} <= packed_terms(machine)


@pytest.mark.parametrize("seed", range(3))
def test_answers_are_right_while_history_changes_between_the_steps_of_packing(machine, monkeypatch, seed):
    monkeypatch.setattr(packer, "_STEP_SECONDS", 0)  # one term at a time
    chance = random.Random(seed)
    sessions = fill(machine, chance)
    store = machine.store()
    refresher = Refresher(store, WriteQueue(threaded=False))
    with closing(store.database):
        for number in range(30):
            talk(chance.choice(sessions), chance)
            if number % 7 == 3:  # the newest blocks go too, and their ids are used again
                sessions.pop().path.unlink()
                sessions.append(talk(machine.claude(f"later{number}"), chance))
            refresher.update()
            refresher.writes.step()
            assert not refresher.state.has_backlog
            with store.snapshot() as snapshot:
                assert packing.faults(snapshot.db) == []
    assert "tide" in packed_terms(machine)
    assert sql(machine.index, "SELECT count(*) FROM changed_passages WHERE was_removed") != [(0,)]
    assert_as_without_packing(machine, monkeypatch)


def test_after_many_changes_the_lists_are_packed_anew_unasked(machine, monkeypatch):
    monkeypatch.setattr(packing, "_STALE_SHARE", 4)
    chance = random.Random(2)
    sessions = fill(machine, chance)
    machine.ask("refresh")
    for session in sessions:
        session.turn("compass", "compass")
    store = machine.store()
    refresher = Refresher(store)
    refresher.update()
    until(lambda: "compass" in packed_terms(machine))
    refresher.cancel()
    store.database.close()
    assert sql(machine.index, "SELECT count(*) FROM changed_passages") == [(0,)]
    assert_as_without_packing(machine, monkeypatch)


def test_forget_leaves_no_byte_in_the_copies_or_in_what_came_since(machine):
    fill(machine, random.Random(3))
    private = machine.claude("private").turn("zanzibarqx", "zanzibarqx").turn("zanzibarqx", "zanzibarqx")
    machine.ask("refresh")
    private.turn("quimbleflot")
    machine.ask("refresh")
    assert "zanzibarqx" in packed_terms(machine)
    machine.ask("forget", session_id="private")
    machine.ask("refresh")
    assert "anchor" in packed_terms(machine)
    stored = machine.stored_bytes()
    assert b"anzibarqx" not in stored
    assert b"uimbleflot" not in stored


def test_verify_finds_a_copy_that_differs(machine):
    fill(machine, random.Random(4))
    machine.ask("refresh")
    other = "SELECT postings FROM packed_lists WHERE term = 'tide'"
    sql(machine.index, f"UPDATE packed_lists SET postings = ({other}) WHERE term = 'anchor'")
    assert "packed posting list" in str(machine.ask("status", verify=True)["problems"])


def test_a_search_that_meets_a_damaged_copy_builds_the_index_again(machine):
    fill(machine, random.Random(5))
    machine.ask("refresh")
    expected = machine.found("anchor")
    sql(machine.index, "UPDATE packed_lists SET postings = substr(postings, 1, 11)")
    assert machine.found("anchor") == expected
