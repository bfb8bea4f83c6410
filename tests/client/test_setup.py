"""setup and uninstall, against stand-ins for the agents' CLIs and the service manager."""

import json
import os
import plistlib
import shutil
import subprocess
import sys
import tomllib
from xml.etree import ElementTree

import pytest

from agent_history_mcp.setup import service
from support.machine import ids
from support.stand_ins import linux

AWKWARD = ["/opt/my tools 100%/python.exe", "-P", "--index", '/data/a b%h$HOME&"q".sqlite']


@pytest.fixture(autouse=True)
def history(machine):
    machine.claude("s1").turn("ferry", "Rescheduled.")
    machine.codex("c1").turn("gangway")


def tree(machine):
    return {path: path.is_file() and (path.stat().st_mtime_ns, path.read_bytes()) for path in machine.home.rglob("*")}


def calls(machine):
    return [json.loads(text) for text in (machine.home / "calls").read_text().splitlines()]


@linux
def test_setup_does_everything_once_and_uninstall_undoes_it(machine, tools):
    before = tree(machine)
    assert "Register the MCP server with Codex" in machine.cli("setup", "--dry-run").stdout
    assert tree(machine) == before
    machine.cli("setup", "--yes")
    shim = ["--", sys.executable, "-P", "-m", "agent_history_mcp"]
    assert calls(machine)[:2] == [
        ["claude", "mcp", "add", "--scope", "user", "agent-history", *shim],
        ["codex", "mcp", "add", "agent-history", *shim],
    ]
    status = machine.json("status")
    assert (status["registrations"], status["skills"]) == (
        {"claude": "registered", "codex": "registered"},
        {"claude": "installed", "codex": "installed"},
    )
    assert (status["service"], status["sessions"], status["archive"]) == ("systemd user service, active", 2, False)
    done = tree(machine)
    assert "Nothing to do" in machine.cli("setup", "--yes").stdout
    assert tree(machine) == done
    machine.cli("uninstall", "--yes")
    assert machine.index.exists() and set(machine.json("status")["registrations"].values()) == {"not registered"}
    machine.cli("uninstall", "--yes", "--purge")
    assert {path.name for path in tree(machine).keys() - before.keys()} == {"calls", ".claude.json", "config.toml"}
    assert not machine.data.exists()


@linux
def test_a_custom_index_and_the_shells_roots_reach_everything(machine, tools):
    index, other = machine.home / "my data" / "x.db", machine.home / "second"
    machine.claude_home = other
    machine.claude("s2").turn("lighthouse", "Relit.")
    machine.configure("# mine\nexclude = ['x']\n")
    machine.cli("setup", "--yes", "--archive", env={"AGENT_HISTORY_GRAPH_DB": str(index), "CLAUDE_PATH": str(other)})
    assert all(f"AGENT_HISTORY_GRAPH_DB={index}" in call for call in calls(machine)[:2])
    assert f'"--index" "{index}"' in (machine.home / ".config/systemd/user/agent-history.service").read_text()
    text = (machine.data / "config.toml").read_text()
    assert text.startswith("# mine") and tomllib.loads(text) == {
        "exclude": ["x"],
        "archive": True,
        "roots": {"claude": [str(other)]},
    }
    script = machine.codex_home / "skills/conversation-search/scripts/search_history.py"
    bare = subprocess.run(
        [sys.executable, "-I", "-S", script, "lighthouse"], env=machine.env, capture_output=True, text=True
    )
    assert "Relit." in bare.stdout and not machine.index.exists()
    (index.parent / "theirs").touch()
    machine.cli("uninstall", "--yes")
    machine.cli("uninstall", "--yes", "--purge")
    assert [path.name for path in index.parent.iterdir()] == ["theirs"]


@linux
@pytest.mark.parametrize("from_second", [False, True])
def test_two_accounts_share_one_history_and_uninstall_reaches_both(machine, tools, from_second):
    machine.claude_home = machine.home / "work account"
    machine.claude("s2").turn("lighthouse")
    second = {"CLAUDE_CONFIG_DIR": str(machine.claude_home)}
    machine.cli("setup", "--yes")
    machine.cli("setup", "--yes", env=second)
    assert ids(machine.json("search", "lighthouse")) == ["s2"]
    assert ids(machine.json("search", "ferry", env=second)) == ["s1"]
    settings = [folder / ".claude.json" for folder in (machine.home, machine.claude_home)]
    assert all("agent-history" in path.read_text() for path in settings)
    machine.cli("uninstall", "--yes", "--purge", env=second if from_second else {})
    assert not any("agent-history" in path.read_text() for path in settings)
    assert not list(machine.home.rglob("SKILL.md")) and not machine.data.exists()


@linux
def test_missing_or_failing_tools_leave_a_step_to_do_and_inline_mode_works(machine):
    machine.bin.mkdir()
    (machine.bin / "codex").write_text("#!/bin/sh\necho broken >&2; exit 3")
    (machine.bin / "codex").chmod(0o755)
    text = machine.cli("setup", "--yes").stdout
    for left in (
        "claude mcp add --scope user agent-history",
        "`codex` failed: broken",
        "systemctl --user enable --now",
    ):
        assert left in text
    assert (machine.claude_home / "skills/conversation-search/SKILL.md").exists()
    assert machine.json("status")["service"].endswith("installed but not active")
    assert ids(machine.json("search", "ferry")) == ["s1"]


@linux
def test_a_skill_or_server_of_the_users_own_is_never_touched(machine, tools):
    written, edited = (
        home / "skills/conversation-search/SKILL.md" for home in (machine.claude_home, machine.codex_home)
    )
    written.parent.mkdir(parents=True)
    written.write_text("mine")
    (machine.home / ".claude.json").write_text('{"mcpServers": {"agent-history": {"command": "theirs"}}}')
    assert "another server named" in machine.cli("setup", "--yes").stdout
    edited.write_text("edited")
    machine.cli("setup", "--yes")
    machine.cli("uninstall", "--yes")
    assert (written.read_text(), edited.read_text()) == ("mine", "edited")
    assert "claude" not in [call[0] for call in calls(machine)]


def test_the_systemd_unit_quotes_awkward_paths():
    unit = service.Systemd().render(AWKWARD).decode()
    assert 'ExecStart="/opt/my tools 100%%/python.exe" "-P" "--index" "/data/a b%%h$$HOME&\\"q\\".sqlite"\n' in unit
    assert "Type=notify" in unit and "Restart=on-failure" in unit


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_the_systemd_unit_passes_systemds_own_check(machine):
    program = machine.home / "my tools 100%h" / "python"
    program.parent.mkdir()
    program.symlink_to(sys.executable)
    unit = machine.home / "agent-history.service"
    unit.write_bytes(service.Systemd().render([str(program), *AWKWARD[1:]]))
    env = machine.env | {"XDG_RUNTIME_DIR": str(machine.home), "PATH": os.defpath}
    done = subprocess.run(
        ["systemd-analyze", "--user", "--recursive-errors=no", "verify", unit], env=env, capture_output=True, text=True
    )
    assert done.returncode == 0 and "agent-history.service" not in done.stderr, done.stderr


def test_the_launchd_agent_has_only_documented_keys():
    documented = {
        "Label": str,
        "ProgramArguments": list,
        "RunAtLoad": bool,
        "KeepAlive": dict,
        "ThrottleInterval": int,
        "SoftResourceLimits": dict,
        "Nice": int,
        "LowPriorityIO": bool,
        "Umask": int,
    }
    manager = service.Launchd(501)
    agent = plistlib.loads(manager.render(AWKWARD))
    assert {key: type(value) for key, value in agent.items()} == documented
    assert (agent["ProgramArguments"], agent["KeepAlive"], agent["Label"]) == (
        AWKWARD,
        {"SuccessfulExit": False},
        manager.path.stem,
    )


def test_the_logon_task_opens_no_console_and_quotes_awkward_paths():
    task = ElementTree.fromstring(service.LogonTask().render(AWKWARD))
    assert task.findtext(".//{*}Command") == '"/opt/my tools 100%/pythonw.exe"'
    assert task.findtext(".//{*}Arguments") == subprocess.list2cmdline(AWKWARD[1:])
    assert (
        task.findtext(".//{*}LogonTrigger/{*}Enabled") == "true" and task.findtext(".//{*}ExecutionTimeLimit") == "PT0S"
    )


def test_the_logon_task_is_started_again_for_ever_and_never_twice():
    manager = service.LogonTask()
    task = ElementTree.fromstring(manager.render(AWKWARD))
    repetition = task.find(".//{*}TimeTrigger/{*}Repetition")
    assert repetition.findtext("{*}Interval") == "PT5M" and "5 minutes" in manager.after_a_stop
    assert repetition.find("{*}Duration") is None and task.find(".//{*}EndBoundary") is None
    assert task.findtext(".//{*}MultipleInstancesPolicy") == "IgnoreNew"


@linux
@pytest.mark.parametrize("from_second", [False, True])
def test_a_command_that_is_left_to_do_acts_on_its_own_account(machine, tools, from_second):
    account = machine.home / "Sam's work"
    account.mkdir()
    second = {"CLAUDE_CONFIG_DIR": str(account)}
    for env in ({}, second):
        machine.cli("setup", "--yes", env=env)
    shell = second if from_second else {}
    (machine.bin / "claude").rename(machine.bin / "away")
    lines = machine.cli("uninstall", "--yes", env=shell).stdout.splitlines()
    (machine.bin / "away").rename(machine.bin / "claude")
    (machine.bin / "env").symlink_to("/usr/bin/env")
    commands = [line for line in lines if "claude mcp remove" in line]
    assert len(commands) == 2
    subprocess.run("\n".join(commands), shell=True, env=machine.env | shell, check=True)
    assert not any("agent-history" in (folder / ".claude.json").read_text() for folder in (machine.home, account))
