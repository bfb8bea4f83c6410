import os
import sys
from datetime import timedelta

import pytest

from support.machine import CLI
from support.transcripts import START

collect_ignore_glob = [] if os.name == "posix" else ["test_*.py"]  # they need a pseudo-terminal


@pytest.fixture
def shop(machine):
    """The folder that the picker is started in."""
    folder = machine.home / "shop"
    folder.mkdir()
    return folder


@pytest.fixture
def history(machine, shop):
    """Two sessions of this project, and a later one of another."""
    ferry = machine.claude("ferry-1", cwd=str(shop)).turn("The ferry timetable is upside down", "Sorted it by hour.")
    ferry.turn("Why does the gangway jam?", "The gangway jams because its hinge has rusted.")
    bread = machine.codex("bread-1", cwd=str(shop), start=START + timedelta(days=1))
    bread.turn("The sourdough is flat", "Fed the starter twice.")
    tides = machine.claude("tides-1", cwd="/work/harbour", start=START + timedelta(days=2))
    tides.turn("Predict the spring tides", "Used the lunar calendar.")
    return ferry


@pytest.fixture
def terminal(machine, shop):
    from support.terminal import Terminal

    opened = []

    def start(command, env=None, cwd=shop, **size):
        opened.append(Terminal(command, machine.env | (env or {}), cwd, **size))
        return opened[-1]

    yield start
    for one in opened:
        one.close()


@pytest.fixture
def pick(terminal):
    """Starts the picker, and waits until it takes keys."""

    def start(*arguments, **options):
        return terminal([*CLI, "pick", *arguments], **options).shows("Search:")

    return start


@pytest.fixture
def agent(machine):
    """Installs a stand-in, which notes in ~/started its folder, its arguments and its terminal's modes."""

    def install(name):
        machine.bin.mkdir(exist_ok=True)
        (machine.bin / name).write_text(
            f"#!{sys.executable}\nimport json, os, sys, termios\n"
            "echoes = bool(termios.tcgetattr(1)[3] & termios.ECHO)\n"
            "json.dump([os.getcwd(), echoes, *sys.argv[1:]], open(os.path.expanduser('~/started'), 'w'))\n"
        )
        (machine.bin / name).chmod(0o755)

    return install
