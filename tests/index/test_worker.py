"""A worker reads a group of transcripts in order, and its death costs only the one that it was at."""

import random
from contextlib import closing

from agent_history_core.index.refresh import Refresher
from agent_history_core.index.refresh.worker import Worker
from agent_history_core.index.slices import Job


def orders_for(machine, names):
    store = machine.store()
    transcripts = [transcript for transcript, _ in Refresher(store).look().changed]
    store.database.close()
    return [
        (Job(transcript, store.policy.omissions), set())
        for name in names
        for transcript in transcripts
        if transcript.path.endswith(f"{name}.jsonl")
    ]


def test_each_slice_comes_with_its_own_job(machine):
    for name in ("first", "second", "third"):
        machine.claude(name).turn(f"the {name} harbour")
    orders = orders_for(machine, ["third", "first", "second"])
    with closing(Worker()) as worker:
        found = [(job, piece.facts.session) for job, piece, _ in worker.read(orders)]
    assert found == [(orders[0][0], "third"), (orders[1][0], "first"), (orders[2][0], "second")]


def test_the_rest_of_a_group_is_read_after_the_process_dies(machine):
    machine.claude("before").turn("harbour")
    machine.claude("after").turn("quay")
    large, noise = machine.claude("large"), random.Random(1)
    for _ in range(40):  # more than a pipe holds, so the process cannot get past it unless its slices are taken
        large.turn(" ".join(str(noise.getrandbits(30)) for _ in range(3000)))
    with closing(Worker()) as worker:
        slices = (piece for _, piece, _ in worker.read(orders_for(machine, ["before", "large", "after"])))
        assert next(slices).facts.session == "before"
        worker.kill()
        lost, following = slices
    assert "the process that read it ended" in lost.error
    assert (following.facts.session, following.error) == ("after", "")
