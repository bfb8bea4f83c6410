"""A seeded state machine: no order of changes and interruptions gives other answers than a fresh build."""

import json
import shutil
import tempfile
from contextlib import suppress
from datetime import timedelta
from unittest import mock

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from agent_history_core.index.refresh import assembly, reader
from agent_history_core.index.store.writer import Writer
from agent_history_core.sources import SPECS
from support.agents import write, writers_of
from support.machine import Machine
from support.transcripts import START, JsonLines

WORDS = ["anchor", "bilge", "capstan", "davit", "ensignFlag", "悬空", "Redis"]
phrases = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map(" ".join)
picks = st.integers(0, 99)


class Interrupted(BaseException):
    pass


class Changes(RuleBasedStateMachine):
    def __init__(self, agent):
        super().__init__()
        self.agent, self.generations = agent, list(writers_of(agent))
        self.machine, self.sessions, self.count = Machine(tempfile.mkdtemp()), [], 0
        self.unfinished = {}  # for a session that is cut, what writes the rest
        self.patches = [
            mock.patch.object(assembly, "_BLOCK_MESSAGES", 3),
            mock.patch.object(reader, "_SLICE_CHARS", 200),
        ]
        for patch in self.patches:
            patch.start()
        self.create(0, "anchor")
        self.create(1, "bilge")

    def name(self):
        self.count += 1
        return f"s{self.count * 7 % 31}-{self.count}"

    def pick(self, number):
        session = self.sessions[number % len(self.sessions)]
        list(self.unfinished.pop(session, ()))
        return session

    @rule(number=picks, text=phrases)
    def create(self, number, text):
        generation, start = self.generations[number % len(self.generations)], START + timedelta(minutes=self.count % 3)
        self.sessions.append(write(self.machine, self.agent, generation, self.name(), start=start).turn(text, text))

    @rule(
        number=picks,
        kinds=st.lists(st.sampled_from(["prompt", "answer", "run", "edit", "title", "queue"]), min_size=1, max_size=4),
        text=phrases,
        cut=st.integers(50, 100),
    )
    def append(self, number, kinds, text, cut):
        session = self.pick(number)
        for kind in kinds:
            if kind == "run":
                session.run(f"make {text}", f"Error: {text}", cut % 2)
            elif kind != "queue":
                getattr(session, kind)(text)
            elif hasattr(session, "queue"):
                session.queue(["enqueue", "remove", "dequeue"][cut % 3], text)
        self.unfinished[session] = session.cuts([cut / 100])
        next(self.unfinished[session])
        self.machine.ask("refresh")

    @rule(number=picks, old=st.sampled_from(WORDS), new=st.sampled_from(WORDS), start=picks, dropped=st.integers(0, 9))
    def rewrite(self, number, old, new, start, dropped):
        session = self.pick(number)
        records = json.loads(json.dumps(session.records(), ensure_ascii=False).replace(old, new))
        start %= len(records) + 1
        session.replace(records[:start] + records[start + dropped :])
        self.machine.ask("refresh")

    @rule(number=picks)
    def move(self, number):
        if isinstance(session := self.pick(number), JsonLines):
            folder = session.path.parent.with_name(self.name())
            folder.mkdir()
            session.path = session.path.rename(folder / session.path.name)

    @rule(number=picks, hinted=st.booleans())
    def fork(self, number, hinted):
        session = self.pick(number)
        fork = session.fork(self.name(), hinted) if hasattr(session, "queue") else session.fork(self.name())
        self.sessions += [fork] if fork else []

    @precondition(lambda self: len(self.sessions) > 1)
    @rule(number=picks)
    def delete(self, number):
        session = self.pick(number)
        session.delete()
        self.sessions.remove(session)

    @rule(method=st.sampled_from(["apply", "put", "finish", "remove"]), after=st.integers(0, 3), rebuild=st.booleans())
    def interrupt(self, method, after, rebuild):
        real, calls = getattr(Writer, method), iter(range(after))

        def dying(*arguments):
            result = real(*arguments)
            if next(calls, None) is None:
                raise Interrupted
            return result

        with mock.patch.object(Writer, method, dying), suppress(Interrupted):
            self.machine.ask("refresh", rebuild=rebuild)

    def teardown(self):
        try:
            self.machine.assert_equals_fresh_build("anchor bilge", "capstan flag 悬空", "redis davti")
        finally:
            for patch in self.patches:
                patch.stop()
            shutil.rmtree(self.machine.home)


@pytest.mark.parametrize("agent", SPECS)
def test_any_order_of_changes_gives_the_answers_of_a_fresh_build(agent):
    run_state_machine_as_test(lambda: Changes(agent), settings=settings(max_examples=30, stateful_step_count=18))
