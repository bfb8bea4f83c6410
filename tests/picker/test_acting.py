"""What the picker's keys do with a session, and how it ends."""

import json
import shlex
import signal
import sys

import psutil
import pytest

from support.machine import CLI, is_gone, until
from support.terminal import DOWN, END, ENTER, ESCAPE, HOME, LEFT, PAGE_DOWN, RIGHT, UP, control

PICK = shlex.join([*CLI, "pick"])


def started(machine):
    return json.loads((machine.home / "started").read_text())


def with_prelude(prelude):
    """The picker, after some Python that brings about a condition."""
    return [sys.executable, "-c", f"{prelude}\nimport agent_history_mcp.cli.__main__", "pick"]


def test_enter_resumes_in_the_sessions_folder(machine, history, shop, pick, agent):
    agent("claude")
    assert pick(cwd=machine.home).press(DOWN, ENTER).exit_code() == 0
    assert started(machine) == [str(shop), True, "--resume", "ferry-1"]


def test_a_session_is_handed_to_the_chosen_agent(machine, history, shop, pick, agent):
    agent("codex")
    screen = pick("ferry").press(control("o")).shows("Hand off: The ferry", "> Codex", "Claude Code (not installed)")
    screen.press(DOWN, ENTER).shows("`claude` is not on PATH")
    assert screen.press(UP, ENTER).exit_code() == 0
    folder, echoes, prompt = started(machine)
    assert (folder, echoes) == (str(shop), True) and prompt.startswith(machine.cli("handoff", "ferry-1").stdout)


@pytest.mark.parametrize("installed, chosen", [(["claude", "codex"], "Codex"), (["claude"], "Claude Code")])
def test_the_menu_opens_on_another_installed_agent_if_there_is_one(history, pick, agent, installed, chosen):
    for name in installed:
        agent(name)
    pick("ferry").press(control("o")).shows("Hand off: The ferry", f"> {chosen}")


def test_it_stays_and_says_why_an_agent_cannot_be_started(machine, history, pick, agent):
    agent("codex")
    machine.configure("archive = true")
    machine.cli("refresh")
    history.delete()
    screen = pick("tides", cwd="/usr").press(ENTER).shows("`claude` is not on PATH")
    screen.press(control("o"), ENTER).shows("its folder, /work/harbour, is gone", "handoff tides-1`")
    screen.press(ESCAPE).shows("Search: tides").press(control("u"), "ferry", ENTER).shows("ferry-1 is archived")
    assert "`agent-history show ferry-1 --markdown`" in " ".join(screen.text.split())
    assert screen.press(control("c")).exit_code() == 130 and not (machine.home / "started").exists()


def test_the_id_is_printed_after_the_screen_is_given_back(history, pick):
    screen = pick().press(control("x"))
    assert screen.exit_code() == 0 and screen.is_restored()
    assert screen.written.rpartition(b"\x1b[?1049l")[2].endswith(b"bread-1\r\n")


@pytest.mark.parametrize("redirection", ["", "2>/dev/null"])
@pytest.mark.parametrize("key, outcome", [(ENTER, "[bread-1] 0"), (control("c"), "[] 130")])
def test_a_shell_captures_the_id_alone(history, terminal, redirection, key, outcome):
    screen = terminal(["/bin/sh", "-c", f'id=$({PICK} {redirection}); echo "[$id] $?"']).shows("Enter print id")
    screen.press(control("o")).shows("No agent can be started")
    screen.press(key).shows(outcome)


def test_a_key_waits_for_the_rows_of_what_was_typed_before_it(machine, history, terminal):
    gate = machine.home / "gate"
    prelude = f"""
import os, time
from agent_history_core.queries.search import logic
search = logic.search
def held(*arguments):
    while not os.path.exists({str(gate)!r}):
        time.sleep(0.02)
    return search(*arguments)
logic.search = held"""
    screen = terminal(with_prelude(prelude)).shows("sourdough")
    screen.press("gangway", control("x")).shows("Search: gangway", "2 sessions")
    gate.touch()
    assert screen.exit_code() == 0 and screen.written.endswith(b"ferry-1\r\n")


def test_reading_begins_at_the_hit_and_goes_both_ways(machine, pick):
    session = machine.claude("long-1")
    for number in range(1, 901):
        session.turn("Where is the albatross?" if number == 300 else f"Question {number}.", f"Reply {number}.")
    screen = pick("albatross", lines=25).press(control("r"))
    screen.shows("turn 300 of 900", "> Where is the albatross?", "Reply 301.")
    screen.press(UP * 2).shows("turn 299 of 900", "Reply 299.")
    screen.press(RIGHT, RIGHT, RIGHT, LEFT).shows("turn 301 of 900")
    screen.press(END).shows("turn 900 of 900", "Reply 900.")
    screen.press(HOME).shows("turn 1 of 900").press(PAGE_DOWN * 5).shows("turn 21 of 900")
    for page in range(6, 80):  # past the end of what was loaded first
        screen.press(PAGE_DOWN).shows(f"turn {4 * page + 1} of 900")
    screen.press("/ghost G jkbq").shows("Typing does nothing here", "turn 317 of 900", "Home End")
    screen.press(ESCAPE).shows("Search: albatross\n", "1 hit")


@pytest.mark.parametrize("key", [ESCAPE, control("c"), control("d"), control("g")])
def test_quitting_prints_nothing_and_restores_the_terminal(history, pick, key):
    screen = pick().shows("sourdough").press(key)
    assert screen.exit_code() == 130 and screen.is_restored() and not screen.text.strip()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_restores_the_terminal(history, pick, number):
    screen = pick().shows("sourdough")
    screen.child.kill(number)
    assert screen.exit_code() == 128 + number and screen.is_restored()


def test_a_bug_restores_the_terminal_and_is_named_in_one_line(history, terminal):
    prelude = "from agent_history_mcp.picker.state import Picker\nPicker.read = lambda self: 1 / 0"
    screen = terminal(with_prelude(prelude)).shows("sourdough").press(control("r"))
    assert screen.exit_code() == 1 and screen.is_restored()
    assert screen.text.strip().startswith("agent-history: internal error: ZeroDivisionError")


def test_without_a_terminal_it_points_to_oneline(machine, terminal):
    done = machine.cli("pick", code=2)
    assert not done.stdout and done.stderr.count("\n") == 1 and "`list --oneline` or `search --oneline`" in done.stderr
    dumb = terminal([*CLI, "pick"], {"TERM": "dumb"})
    assert dumb.exit_code() == 2 and b"--oneline" in dumb.written and b"\x1b" not in dumb.written
    assert b"TERM=dumb" in dumb.written


def test_the_help_lists_the_keys(machine):
    assert "\n  Ctrl-R        Read it\n" in machine.cli("pick", "--help").stdout


def test_the_sample_can_be_read_but_not_resumed_and_leaves_nothing(machine, pick, agent, tmp_path):
    agent("claude")
    (temporary := tmp_path / "temporary").mkdir()
    screen = pick("--sample", "redis", env={"TMPDIR": str(temporary)}).press(ENTER).shows("history is invented")
    assert any(temporary.iterdir())
    assert screen.press(control("r")).shows("── Turn").press(control("c")).exit_code() == 130
    assert not any(temporary.iterdir()) and not machine.data.exists()


class TestDuringAFirstIndex:
    """The one large transcript is not indexed until the test opens a gate."""

    @pytest.fixture
    def screen(self, machine, history, terminal):
        large = machine.claude("large-1", cwd=history.cwd).turn("Count the barnacles")
        for number in range(400):
            large.run(f"count {number}", "barnacle " * 1000)
        prelude = f"""
import os
from agent_history_core.index.refresh.pool import WorkerPool
is_ready, take = WorkerPool.is_ready, WorkerPool.take
is_open = lambda: os.path.exists({str(machine.home / "gate")!r})
WorkerPool.is_ready = lambda self: is_open() and is_ready(self)
WorkerPool.take = lambda self: take(self) if is_open() else []
from agent_history_core.index.refresh import pool
pool._BATCHES_WAITING = 1e-9"""
        return terminal(with_prelude(prelude)).shows("Still indexing: 3 of 4 files.", "This project · 2 sessions")

    def test_the_rows_refresh_themselves_and_keep_the_selection(self, machine, screen):
        screen.press(DOWN).shows("── ferry-1")
        (machine.home / "gate").touch()
        screen.until(lambda: "Count the barnacles" in screen.text and "Still indexing" not in screen.text)
        assert screen.press(control("x")).exit_code() == 0 and screen.written.endswith(b"ferry-1\r\n")

    @pytest.mark.parametrize("key, code", [(control("c"), 130), (ENTER, 0)])
    def test_leaving_ends_the_workers_and_does_no_damage(self, machine, screen, agent, key, code):
        agent("codex")
        workers = until(psutil.Process(screen.child.pid).children)
        assert screen.press(key).exit_code() == code and all(map(is_gone, workers))
        machine.assert_equals_fresh_build("barnacle")
