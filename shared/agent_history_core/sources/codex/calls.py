"""Taking commands, patches and exit codes out of the strings in which Codex records them."""

import json
import re
import shlex
from typing import Any, NamedTuple

from agent_history_core.sources.events import Message
from agent_history_core.sources.patches import file_edits
from agent_history_core.sources.values import diff, exit_code, json_object, mapping, sequence, string, text_of

_SCRIPT_COMMAND = re.compile(
    # a call in JavaScript up to its command, as in `tools.exec_command({cmd: `
    r"""tools\.(?:exec_command|shell_command)\(\s{0,99}\{[^{}]{0,300}?\b(?:cmd|command)["']?\s{0,9}:\s{0,99}"""
    # the command: a string in any of the three kinds of quotes
    r"""("(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|`(?:[^`\\]++|\\.)*+`)"""
)
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t"}  # any other character after a backslash stands for itself
_EXITED = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
_RUNNING = re.compile(r"^(?P<kind>Process|Script) running with (?:session|cell) ID (?P<id>\w{1,40})$", re.MULTILINE)
_HEADERS = ("Chunk ID:", "Command:", "Exit code:", "Wall time", "Script ", "Process ")


class Output(NamedTuple):
    """What a call printed, and whether and how it ended."""

    text: str
    exit_code: int | None = None
    running: str = ""  # names the process or script, if it has not ended


def command_line(command: Any) -> str:
    """A command given as a string or as argv. `bash -lc SCRIPT` is its script."""
    argv = [string(part) for part in sequence(command)]
    if len(argv) >= 3 and argv[-2].lower() in ("-lc", "-c", "-command", "/c"):
        return argv[-1]
    if argv[:1] == ["apply_patch"]:
        return "\n".join(argv)
    return shlex.join(argv) if argv else string(command)


def script_commands(script: str) -> list[str]:
    """The command lines that an `exec` script spells out."""
    return [_unquote(literal) for literal in _SCRIPT_COMMAND.findall(script)]


def _unquote(literal: str) -> str:
    try:
        return string(json.loads(literal, strict=False))
    except ValueError:
        return _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], found[1]), literal[1:-1])


def recorded_edits(changes: Any, call: str, cwd: str) -> list[Message]:
    """One edit for each file in a `changes` record."""
    edits = []
    for path, value in mapping(changes).items():
        change = mapping(value)
        action = change["type"] if change.get("type") in ("add", "delete") else "update"
        content = string(change.get("content"))
        text = string(change.get("unified_diff"))
        if not text:
            text = diff(content, "") if action == "delete" else diff("", content)
        edits += file_edits(call, action, path, text, cwd, string(change.get("move_path")))
    return edits


def output(value: Any) -> Output:
    """A call's output without its header."""
    text = text_of(value) or text_of(mapping(value).get("content"))
    wrapped = json_object(text) if text.startswith('{"output"') else None
    if wrapped:
        metadata = mapping(wrapped.get("metadata"))
        return Output(string(wrapped.get("output")), exit_code(metadata.get("exit_code")))
    header, separator, body = text.partition("\nOutput:\n")
    if not header.startswith(_HEADERS):
        return Output(text)
    exited, running = _EXITED.search(header), _RUNNING.search(header)
    return Output(
        text=body if separator else text,
        exit_code=int(exited[1]) if exited else None,
        running=running["kind"] + running["id"] if running else "",
    )


def printed_results(text: str) -> list[Output]:
    """The command results that a script printed as JSON, one a line."""
    found = (json_object(line) for line in text.split("\n") if line.startswith('{"') and '"output"' in line)
    return [
        Output(result["output"], exit_code(result.get("exit_code")))
        for result in found
        if isinstance(result.get("output"), str)
    ]
