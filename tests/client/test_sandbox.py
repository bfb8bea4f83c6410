"""The client inside a sandbox that refuses socket calls, while a daemon runs outside."""

import platform
import subprocess
import sys
from pathlib import Path

import pytest

import agent_history_mcp
from support.machine import CLI, SHIM

pytestmark = pytest.mark.skipif((sys.platform, platform.machine()) != ("linux", "x86_64"), reason="numbers its calls")
SCRIPT = Path(agent_history_mcp.__file__).parent / "skill/conversation-search/scripts/search_history.py"
SOCKET, CONNECT, SENDTO = 41, 42, 44
ALL_BUT_SOCKETPAIR = [SOCKET, CONNECT, 43, SENDTO, 46, 48, 49, 50, 51, 52, 54, 55]
# Installs a seccomp filter that fails the listed system calls with EPERM, and runs a command under it.
SANDBOX = """
import ctypes, json, os, struct, sys
LOAD_NUMBER, JUMP_IF_EQUAL, RETURN, EPERM, ALLOW = 0x20, 0x15, 0x06, 0x50001, 0x7FFF0000
steps = [(LOAD_NUMBER, 0, 0, 0)]
for number in json.loads(sys.argv[1]):
    steps += [(JUMP_IF_EQUAL, 0, 1, number), (RETURN, 0, 0, EPERM)]
steps.append((RETURN, 0, 0, ALLOW))
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
prctl, NO_NEW_PRIVILEGES, SECCOMP, FILTER = ctypes.CDLL(None).prctl, 38, 22, 2
assert prctl(NO_NEW_PRIVILEGES, 1, 0, 0, 0) == 0
assert prctl(SECCOMP, FILTER, struct.pack("HP", len(steps), ctypes.addressof(code)), 0, 0) == 0
os.execv(sys.argv[2], sys.argv[2:])
"""


@pytest.mark.parametrize("refused", [[CONNECT], [SENDTO], ALL_BUT_SOCKETPAIR], ids=["connect", "send", "all"])
def test_the_script_the_cli_and_the_shim_answer_inline(machine, refused):
    machine.claude("s1").turn("ferry", "Rescheduled.")
    machine.daemon()
    sandbox = [sys.executable, "-c", SANDBOX, str(refused)]

    def run(*command):
        return subprocess.run([*sandbox, *command], env=machine.env, capture_output=True, text=True, check=True).stdout

    text = run(sys.executable, SCRIPT, "ferry")
    assert "Rescheduled." in text and "another host" not in text
    assert "cannot be reached" in run(*CLI, "status")
    shim = machine.shim([*sandbox, *SHIM])
    assert "Rescheduled." in shim.call("search_history", query="ferry") and shim.children()
