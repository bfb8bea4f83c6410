"""`forget`: the only copy of a session, and the turns that it gains afterwards."""

import json

import pytest

from agent_history_core.errors import UsageError
from agent_history_core.index.store import schema
from support.machine import prompts

LONG_ID = "4f1c9a2e-77d0-4b6e-9d55-0c1f3e8a6b21"


@pytest.mark.parametrize("loss", ["deleted", "compacted", "home away"])
def test_the_only_copy_needs_eight_characters_and_is_promised_no_undo(machine, loss):
    machine.configure("archive = true")
    session = machine.claude(LONG_ID).turn("zanzibarqx")
    machine.ask("refresh")
    if loss == "deleted":
        session.path.unlink()
    elif loss == "compacted":
        session.path.write_bytes(b"")
        session.turn("later words")
    else:
        machine.claude_home.rename(machine.home / "unmounted")
    with pytest.raises(UsageError, match="at least 8 characters"):
        machine.ask("forget", session_id=LONG_ID[:7])
    assert machine.found("zanzibarqx") == [LONG_ID]
    for given in (LONG_ID[:8], LONG_ID):
        said = machine.cli("forget", given).stdout
        assert "gone for good" in said and "undo" not in said and "untouched" not in said
    assert b"anzibarqx" not in machine.stored_bytes()


def test_a_session_with_a_transcript_goes_by_any_prefix_and_comes_back(machine):
    machine.configure("archive = true")
    machine.claude(LONG_ID).turn("zanzibarqx")
    assert f"To undo: agent-history forget --undo {LONG_ID}" in machine.cli("forget", "4").stdout
    machine.ask("forget", session_id="4", undo=True)
    assert machine.found("zanzibarqx") == [LONG_ID]


@pytest.mark.parametrize("hinted", [False, True])
def test_turns_added_after_forgetting_stay_out_of_a_fork_for_good(machine, hinted):
    machine.configure("archive = true")
    session = machine.claude("s1").turn("first words")
    machine.ask("forget", session_id="s1")
    session.answer("more zanzibarqx").turn("later zanzibarqx").run("make zanzibarqx")
    session.fork("fork", hinted).turn("own words")
    assert prompts(machine, "fork") == ["own words"] and b"anzibarqx" not in machine.stored_bytes()
    session.path.unlink()
    machine.index.unlink()
    assert prompts(machine, "fork") == ["own words"] and b"anzibarqx" not in machine.stored_bytes()


def test_tracing_a_forgotten_fork_again_spares_its_parent(machine):
    parent = machine.claude("parent").turn("shared words")
    fork = parent.fork("fork").run("make zanzibarqx").turn("zanzibarqx")
    machine.ask("forget", session_id="fork")
    fork.turn("later zanzibarqx").fork("grandchild").turn("own words")
    assert (prompts(machine, "parent"), prompts(machine, "grandchild")) == (["shared words"], ["own words"])
    assert b"anzibarqx" not in machine.stored_bytes()


@pytest.mark.parametrize("hinted", [False, True])
def test_a_copy_stays_out_when_a_later_release_hashes_it_otherwise(machine, monkeypatch, hinted):
    session = machine.claude("s1").turn("zanzibarqx one", "Yes.").prompt("zanzibarqx two").run("make zanzibarqx")
    fork = session.fork("fork", hinted).turn("own words", "Yes.")
    machine.ask("forget", session_id="s1")
    session.path.unlink()
    records = json.loads(json.dumps(fork.records()).replace("zanzibarqx", "zanzibarqx, read otherwise"))
    records[2]["uuid"] = "another turn key"
    records[3:5] = fork.records()[3:5]
    fork.replace(records)
    monkeypatch.setattr(schema, "DERIVATION", schema.DERIVATION + 1)
    [turn] = machine.ask("show", session_id="fork")["turns"]
    assert (turn["prompt"], turn["answer"]) == ("own words", "Yes.")
    assert b"anzibarqx" not in machine.stored_bytes()
