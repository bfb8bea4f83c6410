"""Editing an agent's file of hooks: whatever the user wrote there stays, byte for byte."""

import json
import os
import shlex
import stat
import sys

import pytest

from agent_history_core import locations
from agent_history_mcp.setup import agents, hook_command, hook_steps
from agent_history_mcp.setup.hook_command import Kind
from agent_history_mcp.setup.steps import LeftToDo, Record

EVENTS = ["SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure"]
THEIRS = {"type": "command", "command": "notify-send 'größer ✓'", "unheard_of": [1, None]}
SETTINGS = {"model": "日本語", "hooks": {"Stop": [], "PostToolUse": [{"matcher": "Edit", "hooks": [THEIRS]}]}, "z": {}}
PRETTY = json.dumps(SETTINGS, indent=2, ensure_ascii=False) + "\n"
LAYOUTS = {
    "pretty": PRETTY,
    "tabs": json.dumps(SETTINGS, indent="\t"),
    "one line": json.dumps(SETTINGS, separators=(",", ":")),
    "windows": "\ufeff" + PRETTY.replace("\n", "\r\n"),
    "by hand": '\n { "n" : 1.50e1 , "url":"a\\/b//c",\n\n     "allow": ["}", "\\"hooks\\":"] }  \n\n',
    "no hooks": '{\n    "theme": "dark"\n}\n',
    "empty hooks": '{\n  "hooks": { },\n  "theme": "dark"\n}\n',
    "empty event": '{"hooks": {"SessionStart": [\n]}}',
    "empty object": "{ }",
    "blank": "\n",
    "no bytes": "",
}


class Account:
    """Claude Code's usual account, with the steps of setup and uninstall run in this process."""

    def __init__(self, machine):
        self.agent = next(agent for agent in agents.AGENTS if agent.name == "claude")
        self.path, self.index, self.record = machine.claude_home / "settings.json", str(machine.index), Record()
        self.path.parent.mkdir()

    def install(self, add_missing=True):
        return [step.run() for step in hook_steps.install(self.agent, self.index, self.record, add_missing)]

    def remove(self):
        return [step.run() for step in hook_steps.remove(self.agent, self.index, self.record)]

    def settings(self):
        return json.loads(self.path.read_bytes())

    def commands(self, event):
        return [handler["command"] for group in self.settings()["hooks"][event] for handler in group["hooks"]]

    def give(self, event, *commands):
        groups = [{"hooks": [{"type": "command", "command": command, "timeout": 9}]} for command in commands]
        self.path.write_text(json.dumps({"hooks": {event: groups}}, indent=2))


@pytest.fixture
def account(machine, monkeypatch):
    monkeypatch.setenv("PATH", str(machine.bin))
    return Account(machine)


def ours():
    return hook_command.line(locations.default_index_path(), powershell_on_windows=False)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_gains_each_hook_once_and_is_restored(account, layout):
    before = LAYOUTS[layout].encode()
    account.path.write_bytes(before)
    account.install()
    assert [account.commands(event).count(ours()) for event in EVENTS] == [1, 1, 1, 1]
    assert account.install() == []
    account.remove()
    assert account.path.read_bytes() == before


@pytest.mark.parametrize(("indent", "line_end"), [(2, "\n"), (4, "\r\n"), ("\t", "\n")])
@pytest.mark.parametrize("settings", [SETTINGS, {"a": 1}, {"hooks": {}}, {"hooks": {"SessionStart": []}}])
def test_what_is_added_is_laid_out_like_the_rest(account, settings, indent, line_end):
    def laid_out(value):
        return json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", line_end).encode()

    account.path.write_bytes(laid_out(settings))
    account.install()
    assert account.path.read_bytes() == laid_out(account.settings())
    assert list(account.settings())[: len(settings)] == list(settings)
    assert account.commands("PostToolUse")[-1] == ours()


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b'{\n  // mine\n  "a": 1\n}', "line 2: a comment"),
        (b'{"a": 1,}', "is not valid JSON"),
        (b'{"a": NaN}', "is not valid JSON"),
        (b"[" * 100_000, "is not valid JSON"),
        (b"[]", "does not hold a JSON object"),
        (b'{"hooks": null}', "`hooks` that is not an object"),
        (b'{"hooks": {"PostToolUse": {}}}', "`PostToolUse` that is not a list"),
        (b'{"hooks": {"PostToolUse": [{"command": "x"}]}}', "`PostToolUse` that is not a list of groups"),
        (b'{"hooks": {}, "hooks": {}}', "the key `hooks` twice"),
        ('{"a": "é"}'.encode("cp1252"), "is not UTF-8"),
        ("{}".encode("utf-16"), "is not UTF-8"),
    ],
    ids=range(11),
)
def test_a_file_that_cannot_be_edited_stays_and_the_hooks_are_given_to_paste(account, data, reason):
    account.path.write_bytes(data)
    with pytest.raises(LeftToDo, match=reason) as raised:
        account.install()
    assert list(json.loads("{" + str(raised.value).partition("\n")[2] + "}")) == EVENTS
    assert account.install(add_missing=False) == account.remove() == []
    assert account.path.read_bytes() == data and not account.record.hooks


@pytest.mark.posix
def test_a_link_and_a_mode_stay_and_a_read_only_or_missing_target_is_refused(account, machine):
    target = machine.home / "dotfiles" / "claude.json"
    account.path.symlink_to(target)
    with pytest.raises(LeftToDo, match="links to a file that is missing"):
        account.install()
    target.parent.mkdir()
    target.write_text(PRETTY)
    target.chmod(0o444)
    with pytest.raises(LeftToDo, match="is read-only"):
        account.install()
    assert target.read_text() == PRETTY
    target.chmod(0o664)
    account.install()
    assert account.path.is_symlink() and stat.S_IMODE(target.stat().st_mode) == 0o664
    assert account.commands("SessionStart") == [ours()] and os.listdir(target.parent) == [target.name]


def test_a_file_is_deleted_only_if_setup_created_it_and_nothing_else_is_in_it(account):
    account.install()
    account.remove()
    assert not account.path.exists()
    account.install()
    account.path.write_text(json.dumps(account.settings() | {"theme": "dark"}))
    account.remove()
    assert account.settings() == {"theme": "dark"}
    account.path.unlink()
    account.install()
    account.record = Record()
    assert account.install() == []
    account.remove()
    assert account.settings() == {}


@pytest.mark.posix
def test_a_created_file_that_became_a_link_stays_valid(account, machine):
    account.install()
    account.path.symlink_to(account.path.rename(machine.home / "kept.json"))
    account.remove()
    assert account.path.is_symlink() and account.settings() == {}


def test_only_our_handler_leaves_a_shared_group(account):
    group = {"matcher": "Bash", "hooks": [{"type": "command", "command": ours()}, THEIRS]}
    account.path.write_text(json.dumps({"hooks": {"PreToolUse": [group]}}))
    account.remove()
    assert account.settings() == {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [THEIRS]}]}}


def test_a_repair_changes_the_command_alone_and_drops_repeats(account):
    dead = "/gone/python -P -m agent_history_mcp.hook || true"
    account.give("SessionStart", "first", dead, "last", dead)
    account.install(add_missing=False)
    groups = [{"hooks": [{"type": "command", "command": text, "timeout": 9}]} for text in ("first", ours(), "last")]
    assert account.settings() == {"hooks": {"SessionStart": groups}}


@pytest.mark.posix
def test_a_hand_written_hook_is_not_doubled_and_a_wrapper_is_never_touched(account, machine):
    machine.bin.mkdir()
    (machine.bin / "agent-history").touch(mode=0o755)
    account.give("SessionStart", "agent-history hook")
    account.install()
    assert account.commands("SessionStart") == ["agent-history hook"]
    account.give("SessionStart", "tee log | agent-history hook")
    account.install()
    account.remove()
    assert list(account.settings()["hooks"]) == ["SessionStart"]
    assert account.commands("SessionStart") == ["tee log | agent-history hook"]


@pytest.mark.posix
@pytest.mark.parametrize(
    ("command", "kind"),
    [
        ("PYTHON -m agent_history_mcp.hook", Kind.CURRENT),
        ("PYTHON -P -m agent_history_mcp.hook --index ~/.agent-history-mcp/history_graph.sqlite", Kind.CURRENT),
        ("PYTHON -P -m agent_history_mcp.hook --index=/other.sqlite || true", Kind.OUTDATED),
        ("'/my old/python' -P -m agent_history_mcp.hook || true", Kind.OUTDATED),
        ("/gone/agent-history --index /x hook", Kind.OUTDATED),
        (r"C:\Tools\agent-history.exe hook", Kind.OUTDATED),
        ("& 'C:/O''Neil x/python.exe' '-P' '-m' 'agent_history_mcp.hook'", Kind.OUTDATED),
        ("uvx --from agent-history-mcp agent-history hook", Kind.WRAPPED),
        ("TZ=UTC agent-history hook", Kind.WRAPPED),
        ("agent-history hook;backup", Kind.WRAPPED),
        ("bash -lc 'agent-history hook'", Kind.WRAPPED),
        ("agent-history refresh", Kind.FOREIGN),
        ("my-agent-history hook", Kind.FOREIGN),
        ("echo 'agent-history hook ran'", Kind.FOREIGN),
        ("PYTHON -m agent_history_mcp.hooked", Kind.FOREIGN),
        ("echo it's", Kind.FOREIGN),
        ("", Kind.FOREIGN),
    ],
)
def test_a_command_is_known_however_it_is_spelled(account, command, kind):
    handler = {"command": command.replace("PYTHON", shlex.quote(sys.executable))}
    assert hook_command.kind(handler, account.index) is kind


def test_a_command_with_an_awkward_index_is_known_again(account, machine):
    index = str(machine.home / "it's $HOME & (100%) é" / "x.db")
    assert hook_command.kind({"command": hook_command.line(index, True)}, index) is Kind.CURRENT


def test_on_windows_a_command_is_quoted_only_if_it_must_be_and_then_for_its_agents_shell():
    plain, spaced = [r"C:\Tools\python.exe", "-P"], [r"C:\O'Neil x\python.exe", "-P"]
    assert {hook_command.windows_line(plain, shell) for shell in (True, False)} == {"C:/Tools/python.exe -P"}
    assert hook_command.windows_line(spaced, powershell=True) == "& 'C:/O''Neil x/python.exe' '-P'"
    assert shlex.split(hook_command.windows_line(spaced, powershell=False)) == ["C:/O'Neil x/python.exe", "-P"]
