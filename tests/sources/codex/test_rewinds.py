"""What a Codex thread says of the turns that the person took back."""

from datetime import timedelta

import pytest

from agent_history_core.index.store.transcripts import decode_facts
from support.machine import sql


def facts(machine):
    machine.ask("refresh")
    return [decode_facts(stored) for (stored,) in sql(machine.index, "SELECT facts FROM files ORDER BY born")]


def roll_back(session, inputs):
    return session.write("event_msg", {"type": "thread_rolled_back", "num_turns": inputs})


def test_a_rollback_withdraws_the_latest_turns_that_stand(machine):
    session = machine.codex("c1", generation="legacy").turn("one").turn("two").turn("three")
    roll_back(roll_back(session, 1).turn("four"), 2).turn("five")
    roll_back(session.turn("<timer_fired>six</timer_fired>"), 1)
    assert facts(machine)[0].withdrawn == (2, 3, 4)


def test_a_plan_that_was_taken_back_gives_no_title(machine):
    roll_back(machine.codex("c1", generation="legacy").turn("Follow this plan:\n# Drain it"), 1).turn("Flood it")
    assert facts(machine)[0].auto_title == ""


def rewound(machine, earlier, ordinal, suffix):
    base = {"thread_id": earlier.id, "end_ordinal_exclusive": ordinal}
    session = machine.codex(earlier.id, start=earlier.now + timedelta(days=40), history_base=base)
    session.path = session.path.rename(session.path.with_stem(f"{session.path.stem}_{suffix}"))
    session.count = ordinal
    return session


@pytest.mark.parametrize("is_archived", [False, True])
def test_a_further_file_replaces_the_turns_from_the_line_that_it_names(machine, is_archived):
    first = machine.codex("c1").turn("one")
    ordinal, time = first.count + 1, (first.now.timestamp() + 5) * 1000
    first.turn("two")
    if is_archived:
        (machine.codex_home / "archived_sessions").mkdir()
        first.path.rename(machine.codex_home / "archived_sessions" / first.path.name)
    second = rewound(machine, first, ordinal, "r1").turn("two, reworded")
    later_ordinal, later_time = second.count + 1, (second.now.timestamp() + 5) * 1000
    rewound(machine, second.turn("three"), later_ordinal, "r2").turn("three, reworded")
    assert [one.rewound_to for one in facts(machine)] == [0, time, later_time]


def test_a_fork_replaces_nothing(machine):
    machine.codex("c1").turn("one").turn("two")
    machine.codex("c2", forked_from_id="c1", history_base={"thread_id": "c1", "end_ordinal_exclusive": 9}).turn("three")
    assert [one.rewound_to for one in facts(machine)] == [0, 0]
