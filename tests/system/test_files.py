"""Locks."""

import subprocess
import sys

import pytest

from agent_history_core.errors import BusyError
from agent_history_core.system.files import FileLock, is_locked


def test_a_lock_excludes_others_and_ends_with_its_process(machine):
    path = str(machine.home / "a.lock")
    holding = f"from agent_history_core.files import FileLock; lock = FileLock({path!r}); print(flush=True); input()"
    holder = subprocess.Popen(
        [sys.executable, "-c", holding], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    holder.stdout.readline()
    with pytest.raises(BusyError):
        FileLock(path, 0.05)
    holder.kill()
    holder.communicate()
    with FileLock(path, 30):
        assert is_locked(path)
    assert not is_locked(path)
