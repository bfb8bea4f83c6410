"""What Codex's settings say about a hook: whether the user has trusted it, or switched it off. Nothing is written.

config.toml holds `[hooks.state."FILE:EVENT:GROUP:HANDLER"]`, with a hash of the definition that was reviewed. The keys
and the hashes here are those that `hooks/list` of `codex app-server` gives in version 0.177.
"""

import codecs
import json
import os
import re
import tomllib
from hashlib import sha256
from pathlib import Path
from typing import Any

from agent_history_core.sources.spec import HookHandler, HookStanding, HookTrust

_CONFIG = "config.toml"
_FEATURES = ("hooks", "codex_hooks")  # the first that is set counts
_FILE_KEYS = ("description", "hooks")
_DEFAULT_TIMEOUT = 600
_EVENTS_WITHOUT_MATCHER = ("UserPromptSubmit",)
_UNDERSTOOD_FIELDS = frozenset(("type", "command", "timeout", "async", "statusMessage"))
_EXTENDED_PATH_PREFIX = "\\\\?\\"


def other_hooks(home: str) -> dict[str, object]:
    path = os.path.join(home, _CONFIG)
    return {path: _table(_read(path), "hooks")}


def standing(handler: HookHandler, is_home_named: bool) -> HookStanding:
    config = _read(os.path.join(os.path.dirname(handler.path), _CONFIG))
    if config is None:
        return HookStanding(HookTrust.UNKNOWN, fault=_fault(handler.path))
    key = _comparable(_key(handler, is_home_named))
    states = _table(config, "hooks", "state")
    state = next((_table(states, name) for name in states if _comparable(name) == key), {})
    return HookStanding(_trust(handler, state.get("trusted_hash")), _switch(config, state), _fault(handler.path))


def _read(path: str) -> dict[str, Any] | None:
    """None if it is there and cannot be read."""
    try:
        return tomllib.loads(Path(path).read_text("utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, RecursionError):
        return None


def _table(value: object, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _label(event: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()


def _key(handler: HookHandler, is_home_named: bool) -> str:
    """Codex resolves the links in a home that its variable names, and no others."""
    home, name = os.path.split(handler.path)
    path = os.path.join(os.path.realpath(home) if is_home_named else home, name)
    return f"{path}:{_label(handler.event)}:{handler.group}:{handler.position}"


def _comparable(key: str) -> str:
    return os.path.normcase(key.removeprefix(_EXTENDED_PATH_PREFIX))


def definition_hash(handler: HookHandler) -> str:
    fields = handler.fields
    timeout = fields.get("timeout")
    definition = {
        "type": "command",
        "command": fields["command"],
        "timeout": max(timeout, 1) if isinstance(timeout, int) else _DEFAULT_TIMEOUT,
        "async": fields.get("async", False),
    }
    if fields.get("statusMessage") is not None:
        definition["statusMessage"] = fields["statusMessage"]
    identity: dict[str, object] = {"event_name": _label(handler.event), "hooks": [definition]}
    if handler.matcher is not None and handler.event not in _EVENTS_WITHOUT_MATCHER:
        identity["matcher"] = handler.matcher
    canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=str)
    return "sha256:" + sha256(canonical.encode(errors="replace")).hexdigest()


def _trust(handler: HookHandler, trusted_hash: object) -> HookTrust:
    if not isinstance(trusted_hash, str):
        return HookTrust.NEEDS_REVIEW
    if not (handler.fields.keys() <= _UNDERSTOOD_FIELDS and trusted_hash.startswith("sha256:")):
        return HookTrust.UNKNOWN  # a further field may or may not enter the hash
    return HookTrust.TRUSTED if trusted_hash == definition_hash(handler) else HookTrust.CHANGED


def _switch(config: dict[str, Any], state: dict[str, Any]) -> str:
    features = _table(config, "features")
    feature = next((name for name in _FEATURES if name in features), "")
    if features.get(feature) is False:
        return f"features.{feature} in {_CONFIG}"
    return f"hooks.state in {_CONFIG}" if state.get("enabled") is False else ""


def _fault(path: str) -> str:
    """Valid JSON for which Codex passes over the whole file."""
    try:
        data = Path(path).read_bytes()
        unknown = [key for key in json.loads(data) if key not in _FILE_KEYS]
    except (OSError, ValueError, TypeError):
        return ""
    if data.startswith(codecs.BOM_UTF8):
        return f"{path} begins with a byte order mark, which Codex refuses"
    return f"{path} has the key `{unknown[0]}`, which Codex refuses" if unknown else ""
