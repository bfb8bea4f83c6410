"""Never leak: redaction, exclude, forget, and what the product touches."""

import json
import os
import shlex
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from agent_history_core.errors import HistoryError
from support.machine import Machine, ids, until

SECRET = "ghp_" + "Zq7" * 12


def test_a_secret_is_stored_nowhere_and_its_neighbours_are_found(machine):
    machine.configure("archive = true")
    session = (
        machine.claude("s1", branch=SECRET)
        .prompt(f"deploy {SECRET} harbour")
        .run(f"login {SECRET}", f"Error: bad {SECRET}", 1)
    )
    session.edit(f"{SECRET}.py", "a", SECRET).title(f"about {SECRET}").answer(SECRET).queue(
        "enqueue", f"queued {SECRET}"
    )
    machine.codex("c1").turn(SECRET).title(SECRET)
    assert machine.found("harbour") == ["s1"]
    assert b"zq7zq7" not in machine.stored_bytes().lower()
    assert "Zq7" not in json.dumps(machine.answers([SECRET]))


@pytest.mark.parametrize("pattern", ["/work/vault", "/work/vault/", "vault", "/work/v*t"])
def test_exclude_keeps_a_project_out_and_removes_what_was_there(machine, pattern):
    machine.configure("archive = true")
    machine.claude("inside", cwd="/work/vault/sub").turn("zanzibarqx plans").title("zanzibarqx")
    machine.codex("tree", cwd="/work/vault.worktrees/x").turn("zanzibarqx plans").title("zanzibarqx")
    machine.claude("beside", cwd="/work/vault2").turn("open plans")
    assert len(machine.found("plans")) == 3
    machine.configure(f"archive = true\nexclude = ['{pattern}']")
    machine.claude("later", cwd="/work/vault").turn("zanzibarqx again")
    assert machine.found("plans") == ids(machine.ask("list")) == ["beside"]
    assert b"anzibarqx" not in machine.stored_bytes()
    machine.configure("")
    assert len(machine.found("zanzibarqx")) == 3


@pytest.mark.parametrize("with_daemon", [False, True])
def test_forget_removes_every_byte_lasts_and_can_be_undone(machine, with_daemon):
    machine.configure("archive = true")
    session = (
        machine.claude("secret")
        .prompt("zanzibarqx plans")
        .run("zanzibarqx go", "Error: zanzibarqx", 1)
        .edit("zanzibarqx.py")
    )
    session.answer("Told.").title("zanzibarqx title")
    leaf = json.loads(session.path.read_bytes().splitlines()[-2])["uuid"]
    machine.claude("secret", agent="a1").turn("zanzibarqx errand")
    session.fork("fork").turn("innocent words")
    machine.claude("other").raw({"type": "summary", "summary": "zanzibarqx summed", "leafUuid": leaf}).turn(
        "unrelated plans"
    )
    source = session.path.read_bytes()
    if with_daemon:
        machine.daemon()
    assert ids(machine.json("search", "zanzibarqx")) == ["secret", "fork"]  # the fork carries the title
    assert machine.json("forget", "sec")["forgotten"]
    for step in (["status"], ["refresh", "--rebuild"]):
        machine.cli(*step)
        assert b"anzibarqx" not in machine.stored_bytes()
        assert (ids(machine.json("search", "zanzibarqx")), ids(machine.json("search", "innocent"))) == ([], ["fork"])
    fresh = machine.index.with_name("copy.sqlite")
    fresh.with_name("copy.forgotten.json").write_bytes(
        machine.index.with_name("history_graph.forgotten.json").read_bytes()
    )
    assert ids(machine.ask("search", index=fresh, query="zanzibarqx")) == []
    assert session.path.read_bytes() == source
    machine.cli("forget", "--undo", "sec")
    assert ids(machine.json("search", "zanzibarqx")) == ["secret", "fork"]
    assert machine.json("status", "--verify")["verified"]


def test_forgetting_a_fork_leaves_its_parent_and_an_archived_session_can_be_forgotten(machine):
    machine.configure("archive = true")
    parent = machine.claude("parent").turn("shared words")
    fork = parent.fork("fork").turn("zanzibarqx")
    machine.ask("refresh")
    fork.path.unlink()
    machine.ask("forget", session_id="fork")
    assert machine.found("shared words") == ["parent"]
    assert b"anzibarqx" not in machine.stored_bytes()
    with pytest.raises(HistoryError, match="no forgotten sessions"):
        machine.ask("forget", session_id="parent", undo=True)


AUDIT = """
import os, sys
log = open(os.environ["AUDIT_LOG"], "a", buffering=1)
def hook(event, arguments):
    if event == "open" and isinstance(arguments[0], str):
        print("write" if arguments[2] & (os.O_WRONLY | os.O_RDWR) else "read", arguments[0], file=log)
    elif event == "socket.__new__":
        print("socket", int(arguments[1]), file=log)
sys.addaudithook(hook)
"""


@pytest.mark.posix
def test_history_is_never_written_credentials_never_opened_and_no_network_socket_made(machine):
    session = machine.claude("s1").prompt("harbour").call("Bash", {"command": "x"})
    session.result("<persisted-output>\nsaved to: /x/tool-results/../../../../../.codex/auth.json\n</persisted-output>")
    machine.claude("bulk").raw({"type": "progress", "data": "x" * (4 << 20)})  # enough for a worker process
    rollout = machine.codex("c1").turn("harbour")
    (machine.codex_home / "auth.json").write_text("{}")
    (rollout.path.parent / "rollout-link.jsonl").symlink_to(machine.codex_home / "auth.json")
    (machine.home / "hook").mkdir()
    (machine.home / "hook" / "sitecustomize.py").write_text(AUDIT)
    machine.env |= {"PYTHONPATH": str(machine.home / "hook"), "AUDIT_LOG": str(machine.home / "audit")}
    homes = (machine.claude_home, machine.codex_home)

    def state():
        return {
            path: (path.lstat().st_mtime_ns, path.lstat().st_ctime_ns) for home in homes for path in home.rglob("*")
        }

    before = state()
    assert "s1" in machine.shim().call("search_history", query="harbour")
    machine.daemon()
    assert "s1" in machine.shim().call("search_history", query="harbour")
    for command in (["refresh", "--rebuild"], ["status", "--verify"], ["forget", "c1"]):
        machine.cli(*command)
    events = (machine.home / "audit").read_text().splitlines()
    assert state() == before
    assert f"read {session.path}" in events
    assert not [event for event in events if event.endswith(("auth.json", "link.jsonl"))]
    assert not [event for event in events if event.startswith(tuple(f"write {home}" for home in homes))]
    assert {event for event in events if event.startswith("socket")} == {"socket 1"}  # AF_UNIX


@pytest.mark.posix
def test_files_are_private_and_the_log_holds_no_history(machine):
    machine.configure("archive = true")
    machine.claude("s1").turn("zanzibarqx").raw(b"zanzibarqx damaged\n")
    machine.claude("s2").turn("other")
    machine.cli("forget", "s2", umask=0)
    machine.daemon()
    machine.shim().call("search_history", query="zanzibarqx", since="zanzibarqx")
    modes = {stat.S_IMODE(path.stat().st_mode) for path in machine.data.rglob("*") if path.name != "config.toml"}
    assert modes == {0o600, 0o700}
    log = until(Path(f"{machine.index}.d/daemon.log").read_text)
    assert "listening" in log and "zanzibarqx" not in log


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can become another user")
def test_another_user_can_neither_connect_nor_read():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        machine = Machine(folder)
        machine.data.mkdir()
        for path in (machine.home, machine.data):
            path.chmod(0o755)
        machine.claude("s1").turn("private")
        machine.daemon()
        attempts = f"""
import os, socket
os.setgid(65534); os.setuid(65534)
index = {str(machine.index)!r}
for attempt in (lambda: open(index), lambda: socket.socket(socket.AF_UNIX).connect(index + ".d/daemon.sock")):
    try:
        attempt()
    except PermissionError:
        print("refused")
"""
        try:
            machine.cli("refresh")
            assert subprocess.check_output([sys.executable, "-c", attempts], text=True).split() == ["refused"] * 2
        finally:
            machine.close()


def test_transcripts_cannot_inject_into_a_command_or_the_terminal(machine):
    escape = "\x1b]0;owned\x07\x1b[2J\x9b1m\u202e\r"
    for number, name in enumerate(["x; touch owned", "--help", "../../x", "$(id)", escape + "y"]):
        rollout = (
            machine.codex(f"c{number}", cwd=f"/w/{escape}'; id #")
            .prompt(f"harbour{escape}")
            .run(f"make{escape}", escape, 1)
            .answer(escape + "a")
        )
        rollout.path.write_bytes(rollout.path.read_bytes().replace(f'"c{number}"'.encode(), json.dumps(name).encode()))
    machine.codex("plain").turn("harbour")
    hits = machine.search("harbour", limit=9)["results"]
    assert len(hits) == 6
    assert {tuple(shlex.split(hit["resume"])) for hit in hits if hit["resume"]} == {("codex", "resume", "plain")}
    for command in (["search", "harbour"], ["list"], ["recent"], ["show", "$(id)", "--turn", "1"]):
        assert not set(machine.cli(*command).stdout) & set("\x1b\x07\x9b\u202e\r")
    assert "no transcript" in machine.cli("resume", "x; touch owned", code=1).stderr
