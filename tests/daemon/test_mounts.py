"""Telling the mounts whose events may lack another machine's writes."""

import os
import sys

import pytest

from agent_history_daemon import mounts

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux is asked")

TABLE = """\
21 1 8:2 / / rw,relatime shared:1 - ext4 /dev/sda2 rw
30 21 0:31 /home /home rw shared:2 - btrfs /dev/sdb1 rw
41 21 0:52 / /mnt/team\\040files rw - nfs4 files:/team rw
42 21 0:53 / /mnt/laptop rw master:7 - fuse.sshfs laptop: rw
"""


@pytest.mark.parametrize(
    ("devices", "is_shared"),
    [([(8, 2)], False), ([(0, 31)], False), ([(0, 99)], False), ([(8, 2), (0, 52)], True), ([(0, 53)], True)],
)
def test_network_and_fuse_mounts_may_be_shared(tmp_path, monkeypatch, devices, is_shared):
    (tmp_path / "mountinfo").write_text(TABLE)
    monkeypatch.setattr(mounts, "_MOUNTS", str(tmp_path / "mountinfo"))
    assert mounts.may_be_shared({os.makedev(*device) for device in devices}) is is_shared
