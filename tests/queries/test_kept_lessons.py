"""Lessons and skills are kept between requests. That may save work, but never changes an answer."""

import pytest

from agent_history_core.index.store.snapshot import Snapshot
from agent_history_core.queries.common.lessons import rules, usual_commands
from agent_history_core.queries.common.memory import Memory
from support.pitfalls import PASSED, PLAIN, REJECTED, WRAPPED, day

REQUESTS = [("lessons", {}), ("lessons", {"project": "shop"}), ("skills", {}), ("skills", {"project": "shop"})]


def work(session, number):
    session.prompt(f"Ship version {number} to staging. Never amend commits.").run(WRAPPED, REJECTED, 2)
    session.run(PLAIN, PASSED).run("pytest", "3 passed").run(f"docker build -t shop:{number} .")
    return session.run(f"docker push shop:{number}").run("kubectl rollout restart deploy/shop").answer("Shipped.")


@pytest.fixture
def sessions(machine):
    places = ["/work/shop"] * 4 + ["/work/blog"] * 2
    return [
        work((machine.codex if number % 2 else machine.claude)(f"s{number}", cwd=cwd, start=day(number)), number)
        for number, cwd in enumerate(places)
    ]


def answers(machine):
    return [machine.ask(command, **arguments) for command, arguments in REQUESTS]


def answers_made_anew(machine):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Memory, "get", lambda *_: None)
        patch.setattr(Memory, "put", lambda *_: None)
        return answers(machine)


def rewind(machine, sessions):
    sessions[3].write("event_msg", {"type": "thread_rolled_back", "num_turns": 1})
    sessions[3].turn("Explain the cart")


def outdate_the_cure(machine, sessions):
    """In a session that never meets the error."""
    machine.claude("later", start=day(9)).prompt("Try it").run(WRAPPED, PASSED)


CHANGES = {
    "a turn is added": lambda _, sessions: sessions[0].prompt("Never edit the lock file").run("ruff check", "ok"),
    "a session is added": lambda machine, _: work(machine.claude("new", start=day(8)), 8),
    "a session is forked": lambda _, sessions: work(sessions[2].fork("fork"), 7),
    "a title is given": lambda _, sessions: sessions[3].title("The fourth release"),
    "a turn is taken back": rewind,
    "a cure is no longer needed": outdate_the_cure,
    "a transcript is removed": lambda _, sessions: sessions[2].delete(),
    "a session is forgotten": lambda machine, _: machine.ask("forget", session_id="s2"),
    "a project is excluded": lambda machine, _: machine.configure("exclude = ['/work/blog']"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_after_a_change_the_answers_are_those_of_a_new_process(machine, sessions, change):
    before = answers(machine)
    assert before[0]["pitfalls"] and before[0]["rules"] and before[0]["commands"] and before[2]["results"]
    assert answers(machine) == before
    CHANGES[change](machine, sessions)
    assert before != answers(machine) == answers_made_anew(machine)


def test_rows_beyond_the_limit_move_up_when_later_ones_go(machine, sessions, monkeypatch):
    for kept in (rules._SAID, usual_commands._ROWS):
        monkeypatch.setattr(kept, "_most_rows", 3)
    answers(machine)
    for change in (lambda: work(machine.claude("new", start=day(8)), 8), lambda: sessions[5].replace([])):
        change()
        assert answers(machine) == answers_made_anew(machine)


def test_an_append_has_no_other_sessions_blocks_read(machine, sessions, monkeypatch):
    writing = machine.claude("writing", cwd="/work/notes", start=day(9)).turn("Sort the notes")
    answers(machine)
    writing.turn("Now number them")
    machine.ask("refresh")
    read, messages = [], Snapshot.messages

    def noted(snapshot, block):
        read.extend(ref.sid for ref in snapshot.blocks([block]))
        return messages(snapshot, block)

    monkeypatch.setattr(Snapshot, "messages", noted)
    answers(machine)
    assert read == ["writing"]


def test_a_memory_drops_what_was_used_least_and_all_of_an_earlier_era():
    memory = Memory[str](10, len)
    for key in "abac":
        memory.recall((1,), key, lambda: "four")
    memory.put((1,), "large", "more than can be kept")
    assert [memory.get((1,), key) for key in ("a", "b", "c", "large")] == ["four", None, "four", None]
    assert memory.get((2,), "a") is memory.get((1,), "a") is None
