"""What Claude Code's settings say about a hook. It needs no approval."""

import json
from pathlib import Path

from agent_history_core.sources.spec import HookHandler, HookStanding

_SWITCH = "disableAllHooks"


def other_hooks(home: str) -> dict[str, object]:
    """A user's hooks all stand in one file."""
    return {}


def standing(handler: HookHandler, is_home_named: bool) -> HookStanding:
    try:
        is_off = json.loads(Path(handler.path).read_bytes()).get(_SWITCH) is True
    except (OSError, ValueError, AttributeError):
        is_off = False
    return HookStanding(switched_off_by=_SWITCH if is_off else "")
