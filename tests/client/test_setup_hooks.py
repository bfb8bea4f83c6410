"""The hooks in setup, status and uninstall, through the command line."""

import json
import os
import shlex
import subprocess
import sys
import tomllib

import pytest

from agent_history_core.frontends.hook.ledger import count_speech
from agent_history_core.sources.codex.hook_settings import definition_hash
from agent_history_core.sources.hooks import Occasion
from agent_history_core.sources.spec import HookHandler
from support.machine import CLI
from support.stand_ins import linux

pytestmark = [linux, pytest.mark.usefixtures("tools")]
COMMAND = f"{shlex.quote(sys.executable)} -P -m agent_history_mcp.hook || true"
LABELS = {"SessionStart": "session_start", "UserPromptSubmit": "user_prompt_submit", "PostToolUse": "post_tool_use"}
THEIRS = {"hooks": [{"type": "command", "command": "mine"}]}


@pytest.fixture(autouse=True)
def history(machine):
    machine.claude("s1").turn("ferry", "Rescheduled.")
    machine.codex("c1").turn("gangway")


@pytest.fixture
def files(machine):
    return machine.claude_home / "settings.json", machine.codex_home / "hooks.json"


def events(path):
    return json.loads(path.read_bytes())["hooks"]


def states(machine, agent, field="state", **options):
    hooks = machine.json("status", **options)["hooks"]
    return {hook["occasion"]: hook[field] for hook in hooks if hook["agent"] == agent}


def every(value):
    return dict.fromkeys(Occasion, value)


def problems(machine):
    return [problem["kind"] for problem in machine.json("status")["problems"] if problem["kind"].startswith("hook")]


def add_to_codex_settings(machine, text):
    with open(machine.codex_home / "config.toml", "a") as file:
        file.write(f"\n{text}\n")


def trust(machine, path):
    """As Codex records the user's review."""
    for event, groups in events(path).items():
        handler = HookHandler(str(path), event, 0, 0, groups[-1].get("matcher"), groups[-1]["hooks"][0])
        table = f'[hooks.state."{path}:{LABELS[event]}:{len(groups) - 1}:0"]'
        add_to_codex_settings(machine, f'{table}\ntrusted_hash = "{definition_hash(handler)}"')


def on_a_terminal(machine, answers, *arguments):
    keyboard, terminal = os.openpty()
    os.write(keyboard, answers.encode())
    try:
        command = [*CLI, "setup", *arguments]
        return subprocess.check_output(command, stdin=terminal, env=machine.env, text=True, timeout=120)
    finally:
        os.close(keyboard)
        os.close(terminal)


def test_hooks_are_installed_only_when_asked_for_and_uninstall_takes_them_out(machine, files):
    machine.cli("setup", "--yes")
    assert "Add the hooks" in machine.cli("setup", "--hooks", "--dry-run").stdout
    assert not any(path.exists() for path in files)
    assert "Hooks: not installed (`agent-history setup --hooks`" in machine.cli("status").stdout
    codex_settings = (machine.codex_home / "config.toml").read_bytes()
    assert "Hooks need review" in machine.cli("setup", "--yes", "--hooks").stdout
    assert (machine.codex_home / "config.toml").read_bytes() == codex_settings
    group = {"hooks": [{"type": "command", "command": COMMAND, "timeout": 5}]}
    common, shell = {"SessionStart": [group], "UserPromptSubmit": [group]}, [{"matcher": "Bash|PowerShell", **group}]
    assert events(files[0]) == {**common, "PostToolUse": shell, "PostToolUseFailure": shell}
    assert events(files[1]) == {**common, "PostToolUse": [{"matcher": "Bash", **group}]}
    written = [path.stat().st_mtime_ns for path in files]
    for again in (("--yes",), ("--yes", "--hooks")):
        assert "Nothing to do" in machine.cli("setup", *again).stdout
    assert [path.stat().st_mtime_ns for path in files] == written
    machine.cli("uninstall", "--yes")
    assert not any(path.exists() for path in files) and not (machine.data / "setup.json").exists()


def test_a_terminal_is_offered_hooks_once_and_the_default_is_no(machine, files):
    assert "Install the hooks? [y/N]" in on_a_terminal(machine, "y\nn\n\n")
    assert "hooks?" not in on_a_terminal(machine, "y\n")
    assert not any(path.exists() for path in files)


def test_an_earlier_setup_is_offered_hooks_though_nothing_else_is_to_do(machine, files):
    machine.cli("setup", "--yes")
    record = json.loads((machine.data / "setup.json").read_text())
    released = {key: record[key] for key in ("version", "index", "registered", "files", "folders", "service")}
    (machine.data / "setup.json").write_text(json.dumps(released))
    assert "Hooks need review" in on_a_terminal(machine, "y\n")
    assert all(COMMAND in path.read_text() for path in files)


def test_a_plain_setup_repairs_a_dead_path_and_adds_no_hook_that_was_taken_out(machine, files):
    machine.cli("setup", "--yes", "--hooks")
    kept = {"hooks": {name: groups for name, groups in events(files[0]).items() if name != "PostToolUse"}}
    files[0].write_text(json.dumps(kept).replace(sys.executable, "/gone/python"))
    assert states(machine, "claude") == every("outdated") and "hooks" in problems(machine)
    assert "Repair the hooks" in machine.cli("setup", "--yes").stdout
    assert files[0].read_text() == json.dumps(kept)
    assert states(machine, "claude") == every("installed") | {"failure": "partly installed"}


def test_a_second_account_and_a_custom_index_are_followed(machine, files):
    account, index = machine.home / "work account", machine.home / "it's here" / "x.db"
    account.mkdir()
    env = {"CLAUDE_CONFIG_DIR": str(account), "AGENT_HISTORY_GRAPH_DB": str(index)}
    machine.cli("setup", "--yes", "--hooks", env=env)
    command = events(account / "settings.json")["SessionStart"][0]["hooks"][0]["command"]
    assert shlex.split(command)[-4:] == ["--index", str(index), "||", "true"] and not files[0].exists()
    assert states(machine, "claude", env=env) == every("installed")
    machine.cli("uninstall", "--yes")
    assert not (account / "settings.json").exists()


def test_status_follows_codexs_trust_and_counts_what_was_said(machine, files):
    files[1].write_text(json.dumps({"hooks": {"SessionStart": [THEIRS]}}))
    machine.cli("setup", "--yes", "--hooks")
    assert states(machine, "codex", "trust") == every("needs review") and problems(machine) == ["hook_trust"]
    assert states(machine, "claude", "trust") == every(None)
    trust(machine, files[1])
    for _ in range(2):
        count_speech(str(machine.index), "codex", Occasion.FAILURE)
    assert problems(machine) == []
    line = "codex: installed, trusted (times spoken: start 0, compaction 0, failure 2, prompt 0)"
    assert line in machine.cli("status").stdout
    changed = events(files[1])
    changed["UserPromptSubmit"][0]["hooks"][0]["timeout"] = 6
    changed["PostToolUse"][0]["hooks"][0]["unheard_of"] = True
    changed["SessionStart"].reverse()
    files[1].write_text(json.dumps({"hooks": changed}))
    assert states(machine, "codex", "trust") == every("needs review") | {"prompt": "changed", "failure": "unknown"}


def test_trust_is_found_under_the_real_path_of_a_named_home(machine, files):
    machine.cli("setup", "--yes", "--hooks")
    trust(machine, files[1])
    (machine.home / "link").symlink_to(machine.codex_home)
    assert states(machine, "codex", "trust", env={"CODEX_HOME": str(machine.home / "link")}) == every("trusted")


@pytest.mark.parametrize(
    ("event", "matcher", "fields", "expected"),
    [
        ("PostToolUse", "Bash", {"timeout": 5}, "ece1c1e57ccfd32dc977c50b602b9d0153cc99ecd15e8d16288fe5adb3b4ed7c"),
        ("SessionStart", None, {"timeout": 5}, "f22ec7ad98f934ef64b3ab132c69b5c8e3bc4f9dfb7f630bd45d2a6e12b463ea"),
        ("SessionStart", "", {}, "6b279c2c511f9a27be7cf79fc5d00309249da1204f190c05ef50e2e7ba13d0cc"),
        ("UserPromptSubmit", "x", {"timeout": 5}, "c9eed3c7a9d06733bdf64a2b328bd9d55b59cf869dc62ac97d7f9611a088c658"),
    ],
)
def test_the_hash_is_the_one_that_codex_0_177_gave(event, matcher, fields, expected):
    fields = {"type": "command", "command": "/opt/café/python -P -m agent_history_mcp.hook || true", **fields}
    assert definition_hash(HookHandler("hooks.json", event, 0, 0, matcher, fields)) == f"sha256:{expected}"


def test_status_names_what_switches_a_hook_off_and_that_is_no_problem(machine, files):
    files[0].write_text('{"disableAllHooks": true}')
    machine.configure("[recall]\nprompt = false\n")
    assert "disableAllHooks switches these hooks off" in machine.cli("setup", "--yes", "--hooks").stdout
    assert states(machine, "claude", "reason") == every("disableAllHooks")
    add_to_codex_settings(machine, f'[hooks.state."{files[1]}:post_tool_use:0:0"]\nenabled = false')
    assert states(machine, "codex", "reason") == every("") | {
        "prompt": "[recall]",
        "failure": "hooks.state in config.toml",
    }
    add_to_codex_settings(machine, "[features]\nhooks = false")
    assert states(machine, "codex") == every("switched off") and problems(machine) == []


def test_a_file_that_broke_later_is_a_problem_and_uninstall_waits_for_it(machine, files):
    machine.cli("setup", "--yes", "--hooks")
    good = files[0].read_text()
    files[0].write_text(f"// mine\n{good}")
    files[1].write_text("\ufeff" + files[1].read_text())
    assert states(machine, "claude") == states(machine, "codex") == every("unreadable")
    assert problems(machine) == ["hooks", "hooks"]
    assert "Left to do: Remove the hooks" in machine.cli("uninstall", "--yes").stdout
    files[0].write_text(good)
    machine.cli("uninstall", "--yes")
    assert not files[0].exists()


@pytest.mark.parametrize("theirs_first", [True, False])
def test_uninstall_says_when_the_users_codex_hooks_need_a_new_review(machine, files, theirs_first):
    machine.cli("setup", "--yes", "--hooks")
    for path in files:
        hooks = events(path)
        hooks["SessionStart"].insert(0 if theirs_first else 1, THEIRS)
        path.write_text(json.dumps({"hooks": hooks}))
    said = machine.cli("uninstall", "--yes").stdout
    assert said.count("Your own SessionStart hooks have moved up") == (0 if theirs_first else 1)
    assert events(files[0]) == events(files[1]) == {"SessionStart": [THEIRS]}


def test_a_hook_in_codexs_own_settings_is_not_doubled(machine, files):
    machine.cli("setup", "--yes")
    add_to_codex_settings(
        machine, '[[hooks.SessionStart]]\nhooks = [{type = "command", command = "agent-history hook"}]'
    )
    machine.cli("setup", "--yes", "--hooks")
    assert list(events(files[1])) == ["UserPromptSubmit", "PostToolUse"]
    assert "config.toml runs the hook, and stays" in machine.cli("uninstall", "--dry-run").stdout


@pytest.mark.parametrize("text", ["[recall]\nprompt = false", "recall.prompt = false\n", "recall = {prompt = false}\n"])
def test_setup_saves_its_settings_around_recall(machine, text):
    machine.claude_home = machine.home / "second"
    machine.claude("s2").turn("lighthouse")
    machine.configure(text)
    machine.cli("setup", "--yes", "--archive", env={"CLAUDE_PATH": str(machine.claude_home)})
    assert tomllib.loads((machine.data / "config.toml").read_text()) == {
        "archive": True,
        "recall": {"prompt": False},
        "roots": {"claude": [str(machine.claude_home)]},
    }
