"""An agent's JSON file of hooks, which is the user's: {"hooks": {EVENT: [{"matcher": ..., "hooks": [HANDLER]}]}}."""

import codecs
import json
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from agent_history_core.sources.spec import HookHandler
from agent_history_mcp.setup import json_text
from agent_history_mcp.setup.json_text import JsonPath
from agent_history_mcp.setup.steps import HookTraces, LeftToDo

_HOOKS = "hooks"
_NO_SETTINGS = "{}\n"


def handlers_in(path: str, events: object) -> Iterator[HookHandler]:
    """Those of a table of events. What has another shape is passed over."""
    for event, groups in events.items() if isinstance(events, dict) else ():
        for group_number, group in enumerate(groups if isinstance(groups, list) else ()):
            for number, fields in enumerate(group[_HOOKS] if _is_group(group) else ()):
                if isinstance(fields, dict):
                    yield HookHandler(path, event, group_number, number, group.get("matcher"), fields)


def _is_group(group: object) -> bool:
    return isinstance(group, dict) and isinstance(group.get(_HOOKS), list)


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is no JSON value")


class HookFile:
    """The file as it was read, with the edits made since. Anything that forbids an edit raises LeftToDo."""

    def __init__(self, path: Path) -> None:
        self.path = path
        data = self._read()
        self._mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
        try:
            self._original = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            self._refuse("is not UTF-8 text")
        self._text = self._original if self._original.strip() else _NO_SETTINGS
        self._check_syntax()

    def _refuse(self, problem: str) -> NoReturn:
        raise LeftToDo(f"{self.path} {problem}")

    def _read(self) -> bytes:
        if not os.path.lexists(self.path):
            return b""
        if not os.path.isfile(self.path):
            self._refuse("is not a file" if os.path.exists(self.path) else "links to a file that is missing")
        try:
            return self.path.read_bytes()
        except OSError as error:
            self._refuse(f"cannot be read ({error.strerror})")

    def _check_syntax(self) -> None:
        try:
            settings = json.loads(self._text, parse_constant=_refuse_constant)
        except json.JSONDecodeError as error:
            is_comment = self._text.startswith(("//", "/*", "#"), error.pos)
            self._refuse(f"is not valid JSON (line {error.lineno}: {'a comment' if is_comment else error.msg})")
        except (ValueError, RecursionError) as error:
            self._refuse(f"is not valid JSON ({error})")
        if not isinstance(settings, dict):
            self._refuse("does not hold a JSON object")
        if not isinstance(settings.get(_HOOKS, {}), dict):
            self._refuse(f"has a `{_HOOKS}` that is not an object")

    def _value(self, path: JsonPath) -> Any:
        value = json.loads(self._text.strip() or _NO_SETTINGS)
        for key in path:
            value = value[key]
        return value

    def handlers(self) -> list[HookHandler]:
        return list(handlers_in(str(self.path), self._value(()).get(_HOOKS)))

    def append(self, event: str, group: dict[str, Any], traces: HookTraces) -> None:
        """After the user's own groups, since an agent may know those by their position."""
        if _HOOKS not in self._value(()):
            self._append((), {event: [group]}, _HOOKS, traces)
        elif event not in (events := self._value((_HOOKS,))):
            self._append((_HOOKS,), [group], event, traces)
        elif isinstance(events[event], list) and all(map(_is_group, events[event])):
            self._append((_HOOKS, event), group, "", traces)
        else:
            self._refuse(f"has a `{event}` that is not a list of groups, each with its `{_HOOKS}`")

    def _append(self, path: JsonPath, value: Any, key: str, traces: HookTraces) -> None:
        if not self._value(path):
            traces.empty[_name(path)] = json_text.written(self._text, path) if path else self._original
        self._text = json_text.append(self._text, path, value, key)

    def set_command(self, handler: HookHandler, command: str) -> None:
        value_text = json.dumps(command, ensure_ascii=False)
        self._text = json_text.replace(self._text, (*_path_of(handler), "command"), value_text)

    def remove(self, handler: HookHandler, traces: HookTraces) -> None:
        """With each container that it leaves empty, unless that was there before. Later handlers move up."""
        path = _path_of(handler)
        if len(self._value(path[:-1])) == 1:
            path = path[:-2]  # its whole group
        while True:
            self._text = json_text.remove(self._text, path)
            path = path[:-1]
            if self._value(path):
                return
            as_it_was = traces.empty.get(_name(path))
            if not path:
                self._text = self._text if as_it_was is None else as_it_was
                return
            if as_it_was is not None:
                self._text = json_text.replace(self._text, path, as_it_was)
                return

    def save_or_delete(self, traces: HookTraces) -> None:
        """A file goes only if setup created it, nothing is left in it, and the user has not made it a link since."""
        if traces.created and not self._text.strip():
            if not self.path.is_symlink():
                self.path.unlink()
                return
            self._text = _NO_SETTINGS
        self.save()

    def save(self) -> None:
        """Replace the file in one step. It keeps its mode and its owner, and a link stays a link."""
        target = os.path.realpath(self.path)
        before = os.stat(target) if os.path.exists(target) else None
        if before and not (before.st_mode & stat.S_IWUSR and os.access(target, os.W_OK)):
            self._refuse("is read-only")
        draft = f"{target}.{os.getpid()}.tmp"
        try:
            _write(draft, self._mark + self._text.encode(), before)
            os.replace(draft, target)
        except OSError as error:
            self._refuse(f"cannot be written ({error.strerror})")
        finally:
            with suppress(OSError):
                os.remove(draft)


def _write(path: str, data: bytes, like: os.stat_result | None) -> None:
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if like:
        if hasattr(os, "chown"):
            with suppress(PermissionError):  # only root can give a file away
                os.chown(path, like.st_uid, like.st_gid)
        os.chmod(path, stat.S_IMODE(like.st_mode))


def _path_of(handler: HookHandler) -> JsonPath:
    return (_HOOKS, handler.event, handler.group, _HOOKS, handler.position)


def _name(path: JsonPath) -> str:
    return "/".join(map(str, path))
