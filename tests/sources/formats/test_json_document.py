"""Documents that are rewritten whole. Cline's stand for them all."""

import os

import pytest

from agent_history_core.system import limits
from sources.cline.writers import Session
from support.machine import ids, indexed, until


@pytest.fixture
def session(machine):
    made = Session(machine.home_of("cline"), "s1").turn("harbour")
    machine.ask("refresh")
    return made


def cut_short(path):
    path.write_bytes(path.read_bytes()[:40])


def test_a_half_written_document_gives_a_stale_answer_and_is_no_damage(machine, session):
    cut_short(session.path)
    result = machine.search("harbour")
    assert (ids(result), result["index"]["stale"]) == (["s1"], True)
    assert not machine.problems().keys() & {"damaged", "unreadable"}
    session.turn("capstan")
    result = machine.search("capstan")
    assert (ids(result), result["index"]["stale"]) == (["s1"], False)


def test_the_daemon_comes_back_to_a_half_written_document(machine, session):
    cut_short(session.path)
    machine.daemon()
    assert machine.json("list")["index"]["stale"]
    session.turn("capstan")
    until(lambda: indexed(machine, "capstan"))
    assert not machine.json("list")["index"]["stale"]


def test_one_that_stays_so_is_reported_and_what_was_indexed_stays(machine, session):
    cut_short(session.path)
    os.utime(session.path, (1e9, 1e9))
    assert "not valid JSON" in str(machine.problems()["unreadable"])
    result = machine.search("harbour")
    assert (ids(result), result["index"]["stale"]) == (["s1"], False)


def test_one_that_is_too_large_is_reported(machine, session, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 1 << 20)
    session.answer("x" * (1 << 20))
    assert "larger than 1 MiB" in str(machine.problems()["unreadable"])
    assert machine.found("harbour") == ["s1"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-8"])
def test_a_byte_order_mark_and_other_line_ends_make_no_difference(machine, session, encoding):
    before = machine.answers(["harbour"])
    session.path.write_bytes(session.path.read_text().replace(", ", ",\r\n").encode(encoding))
    assert machine.answers(["harbour"]) == before


@pytest.mark.posix
def test_credentials_are_not_opened_through_a_link(machine, session):
    credentials = machine.home_of("cline") / "secrets.json"
    session.turn("zanzibarqx").path.rename(credentials)
    session.path.symlink_to(credentials)
    assert machine.found("zanzibarqx") == []
