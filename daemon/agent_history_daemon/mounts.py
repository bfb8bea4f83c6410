"""Which mounts other machines may write to, with no event here. Only Linux is asked: elsewhere each query sweeps."""

import os
import sys
from contextlib import suppress

_MOUNTS = "/proc/self/mountinfo"
_LOCAL_WITHOUT_A_DISK = ("bcachefs", "btrfs", "ecryptfs", "overlay", "ramfs", "rootfs", "tmpfs", "zfs")


def may_be_shared(devices: set[int]) -> bool:
    """Whether any is the device of a network or FUSE mount. Those have no disk, which their major number of 0 says."""
    if sys.platform == "linux":
        wanted = {f"0:{os.minor(device)}" for device in devices if not os.major(device)}
        with suppress(OSError), open(_MOUNTS, errors="replace") as mounts:
            kinds = (line.partition(" - ")[2].split()[0] for line in mounts if line.split()[2] in wanted)
            return any(kind not in _LOCAL_WITHOUT_A_DISK for kind in kinds)
    return False
