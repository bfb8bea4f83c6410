"""Stand-ins for the agents' CLIs and the service manager. Each notes its arguments in ~/calls."""

import sys

import pytest

linux = pytest.mark.skipif(sys.platform != "linux", reason="the stand-in is systemctl")
STAND_IN = """
import json, os, pathlib, sys
home, name, words = pathlib.Path.home(), os.path.basename(sys.argv[0]), sys.argv[1:]
if name == "systemctl" and "is-active" in words:
    sys.exit(not (home / "active").exists())
print(json.dumps([name, *words]), file=open(home / "calls", "a"))
if name == "systemctl":
    (home / "active").touch() if "enable" in words else (home / "active").unlink() if "disable" in words else None
    sys.exit()
command = words[words.index("--") + 1 :] if "add" in words else None
env = dict([words[words.index("--env") + 1].split("=", 1)]) if "--env" in words else {}
if name == "claude":
    servers = {"agent-history": {"command": command[0], "args": command[1:], "env": env}} if command else {}
    account = pathlib.Path(os.environ.get("CLAUDE_CONFIG_DIR", home))
    (account / ".claude.json").write_text(json.dumps({"mcpServers": servers}))
else:
    table = command and f"[mcp_servers.agent-history]\\ncommand = {command[0]!r}\\nargs = {command[1:]!r}\\n"
    (home / ".codex/config.toml").write_text((table or "") + "".join(f"env.{k} = {v!r}" for k, v in env.items()))
"""


@pytest.fixture
def tools(machine):
    machine.bin.mkdir()
    for name in ("claude", "codex", "systemctl"):
        (machine.bin / name).write_text(f"#!{sys.executable}{STAND_IN}")
        (machine.bin / name).chmod(0o755)
