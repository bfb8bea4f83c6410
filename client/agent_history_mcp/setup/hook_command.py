"""The command line that an agent runs as our hook: writing it, and knowing it again however it was spelled."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from enum import Enum, auto
from itertools import pairwise
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

from agent_history_core import locations
from agent_history_core.system.processes import module_command

_MODULE = "agent_history_mcp.hook"
_PROGRAM = "agent-history"
_NEVER_FAIL = "|| true"  # exit status 2 would block the user's prompt
_PLAIN_IN_EVERY_SHELL = re.compile(r"[\w./:~+-]+")
_WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|\\.|[^\s'"|&;<>()`])+|\S""", re.DOTALL)
_SHELL_SYNTAX = re.compile(r"\w+=|[|&;<>()`]")  # an assignment or an operator, at the start of a word
_PYTHON_OPTION = re.compile(r"-[A-Za-z]+")
_SCRIPT_OPTIONS = ("-c", "-lc", "-Command")  # of a shell, before a command line


class Kind(Enum):
    """What a handler's command is to us."""

    FOREIGN = auto()
    CURRENT = auto()
    OUTDATED = auto()  # it runs another installation, or reads another index
    WRAPPED = auto()  # the user's own command, which runs ours: it is neither doubled, nor changed, nor removed


class _Call(NamedTuple):
    """A command that does nothing but run our hook."""

    program: str
    is_python: bool
    index_path: str  # empty if it names none


def line(index: str, powershell_on_windows: bool) -> str:
    """The index is named, since an agent may run its hooks with the environment of another terminal."""
    words = module_command(_MODULE)
    if index != locations.default_index_path():
        words += ["--index", index]
    if sys.platform == "win32":
        return windows_line(words, powershell_on_windows)
    return f"{shlex.join(words)} {_NEVER_FAIL}"


def windows_line(words: list[str], powershell: bool) -> str:
    """Without `|| true`, which Windows PowerShell cannot parse. A missing program or module never exits 2."""
    words = [word.replace("\\", "/") for word in words]
    if all(map(_PLAIN_IN_EVERY_SHELL.fullmatch, words)):
        return " ".join(words)
    if powershell:  # to which a quoted path is only a string, unless & precedes it
        return "& " + " ".join("'" + word.replace("'", "''") + "'" for word in words)
    return shlex.join(words)


def is_mentioned(text: str) -> bool:
    """For a file that cannot be parsed: whether it may hold our hook."""
    return _MODULE in text or bool(re.search(rf"{_PROGRAM}(?:\.exe)?[\\\"']* hook\b", text))


def kind(handler: Mapping[str, Any], index: str) -> Kind:
    command, arguments = handler.get("command"), handler.get("args")
    if not isinstance(command, str):
        return Kind.FOREIGN
    if isinstance(arguments, list) and arguments:  # run without a shell, which setup never asks for
        return Kind.WRAPPED if _runs_ours([command, *map(str, arguments)]) else Kind.FOREIGN
    words = _words(command)
    if call := _plain_call(words):
        return Kind.CURRENT if _is_current(call, index) else Kind.OUTDATED
    return Kind.WRAPPED if _runs_ours(words) else Kind.FOREIGN


def _words(command: str) -> list[str]:
    """Without their quotes, and with each character of an operator as a word."""
    words = _WORD.findall(command.strip().removesuffix(_NEVER_FAIL))
    if words[:1] == ["&"]:
        return [word[1:-1].replace("''", "'") if word[0] == "'" else word.strip('"') for word in words[1:]]
    return list(map(_unquoted, words))


def _unquoted(word: str) -> str:
    if PureWindowsPath(word).drive and "\\" in word:  # its backslashes escape nothing
        return word
    try:
        return "".join(shlex.split(word))
    except ValueError:
        return word


def _is_our_program(word: str) -> bool:
    return PureWindowsPath(word).name.lower().removesuffix(".exe") == _PROGRAM


def _runs_ours(words: list[str]) -> bool:
    for word, following in pairwise(_without_index(words)[0]):
        if (word, following) == ("-m", _MODULE) or (_is_our_program(word) and following == "hook"):
            return True
        if word in _SCRIPT_OPTIONS and _runs_ours(_words(following)):
            return True
    return False


def _without_index(words: list[str]) -> tuple[list[str], str]:
    rest, index, remaining = [], "", iter(words)
    for word in remaining:
        option, _, value = word.partition("=")
        if option == "--index":
            index = value or next(remaining, "")
        else:
            rest.append(word)
    return rest, index


def _plain_call(words: list[str]) -> _Call | None:
    words, index = _without_index(words)
    if not words or any(map(_SHELL_SYNTAX.match, words)):
        return None
    program, *arguments = words
    if arguments[-2:] == ["-m", _MODULE] and all(map(_PYTHON_OPTION.fullmatch, arguments[:-2])):
        return _Call(program, True, index)
    return _Call(program, False, index) if _is_our_program(program) and arguments == ["hook"] else None


def _is_current(call: _Call, index: str) -> bool:
    """A hand-written `agent-history hook` that works is left alone, since a change would void the trust in it."""
    its_index = _expanded(call.index_path) or locations.default_index_path()
    if os.path.realpath(its_index) != index:
        return False
    if call.is_python:
        return os.path.normpath(call.program) == os.path.normpath(sys.executable)
    return bool(shutil.which(_expanded(call.program)))


def _expanded(path: str) -> str:
    """As the shell would read it. A full path stands for itself, whatever characters it holds."""
    return path if os.path.isabs(path) else os.path.expanduser(os.path.expandvars(path))
