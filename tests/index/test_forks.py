"""Text that several transcripts hold."""

import itertools
from datetime import timedelta

import pytest

from support.machine import prompts


@pytest.mark.parametrize("kind", ["claude", "claude without hints", "codex"])
@pytest.mark.parametrize("order", list(itertools.permutations(range(4)))[::7])
def test_text_that_forks_copied_is_one_hit_and_survives_its_parent(machine, kind, order):
    parent = machine.codex("p", generation="legacy") if kind == "codex" else machine.claude("p")
    parent.prompt("calibrate the sextant").run("make stars").answer("Calibrated.")
    files = [parent]
    for name in ("f3", "f2", "f1"):
        parent.now += timedelta(days=1)
        files.append(
            (parent.fork(name, hinted=False) if "without" in kind else parent.fork(name)).turn(f"own words {name}x")
        )
    contents = [file.path.read_bytes() for file in files]
    for file in files:
        file.path.unlink()
    for number in order:
        files[number].path.write_bytes(contents[number])
        machine.ask("refresh")
    assert machine.found("sextant") == ["p"]
    assert prompts(machine, "f2") == ["own words f2x"]
    assert machine.ask("show", session_id="f2")["forked_from"] == "p"
    parent.path.unlink()
    assert len(machine.found("sextant")) == 1
    assert [machine.found(f"{name}x") for name in ("f1", "f2", "f3")] == [["f1"], ["f2"], ["f3"]]
    machine.assert_equals_fresh_build("sextant", "own words")


def test_a_fork_in_the_middle_of_a_turn_keeps_only_its_own_part(machine):
    parent = machine.claude("p").prompt("calibrate the sextant")
    parent.fork("f").answer("By the moon.")
    parent.answer("By the sun.")
    assert [machine.found(word) for word in ("sextant", "sun", "moon")] == [["p"], ["p"], ["f"]]


def test_a_fork_that_reorders_a_long_turn_inherits_all_of_it(machine):
    parent = machine.claude("p").prompt("calibrate the sextant")
    for number in range(70):
        parent.answer(f"step {number}")
    fork = parent.fork("f")
    lines = fork.path.read_bytes().splitlines(keepends=True)
    fork.path.write_bytes(b"".join([lines[0], lines[-1], *lines[1:-1]]))
    fork.turn("own words")
    assert (machine.found("step"), prompts(machine, "f")) == (["p"], ["own words"])


def test_copies_with_new_ids_and_dates_are_not_merged(machine):
    original = machine.claude("s1").turn("calibrate the sextant")
    original.path.with_name("s2.jsonl").write_text(
        original.path.read_text().replace('"s1"', '"s2"').replace("2026-", "2025-")
    )
    rollout = machine.codex("c1").turn("calibrate the sextant")
    rollout.path.with_name("rollout-c2.jsonl").write_text(rollout.path.read_text().replace('"c1"', '"c2"'))
    assert sorted(machine.found("sextant")) == ["c1", "c2", "s1", "s2"]
