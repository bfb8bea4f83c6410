"""The folders that macOS guards. A service that looks into one raises a privacy prompt, and is blocked meanwhile."""

import os
import sys

_IN_HOME = ("Desktop", "Documents", "Downloads", "Library/CloudStorage", "Library/Mobile Documents")
_VOLUMES = "/Volumes"


def is_launchd_job() -> bool:
    """launchd names each job in this variable. A terminal's programs have `0`, or the name of an application."""
    label = os.environ.get("XPC_SERVICE_NAME", "0")
    return sys.platform == "darwin" and label != "0" and not label.startswith("application.")


def is_guarded(path: str) -> bool:
    if not is_launchd_job():
        return False
    guarded = [_VOLUMES, *(os.path.expanduser(f"~/{name}") for name in _IN_HOME)]
    return f"{path}/".lower().startswith(tuple(f"{folder}/".lower() for folder in guarded))


def is_in_reach(path: str) -> bool:
    """Whether a recorded path can be looked up on this machine, without a prompt and without the network."""
    return os.path.isabs(path) and "\0" not in path and not path.startswith(("//", "\\\\")) and not is_guarded(path)


def real_path(path: str) -> str:
    """The path without links, if it is in reach."""
    return os.path.realpath(path) if is_in_reach(path) else path
