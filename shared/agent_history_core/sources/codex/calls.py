"""Taking commands, patches and exit codes out of the strings in which Codex records them."""

import re
import shlex
from typing import Any, NamedTuple
from urllib.parse import unquote

from agent_history_core.sources.events import Message
from agent_history_core.sources.patches import file_edits
from agent_history_core.sources.values import diff, exit_code, json_object, mapping, sequence, string, text_of

_EXITED = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
_RUNNING = re.compile(r"^(?P<kind>Process|Script) running with (?:session|cell) ID (?P<id>\w{1,40})$", re.MULTILINE)
_PRINTED_OBJECT = re.compile(r'^\{(?:".*|(?:\n[ \t].*)++\n\})', re.MULTILINE)
_HEADERS = ("Chunk ID:", "Command:", "Exit code:", "Wall time", "Script ", "Process ")
# What a call returns in place of an output if the person, a reviewer or the policy did not let it run.
_REFUSAL = re.compile(
    r"(?:exec command )?rejected by (?:user|configuration)|This action was rejected"
    r"|approval policy is \w{1,20}[;,] reject|`.{1,4000}?` rejected: "
    r"""|(?:exec_command|exec|shell) (?:failed|error).{0,4000}?: (?:CreateProcess \{ message: ")?Rejected\(""",
    re.DOTALL,
)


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


def folder(recorded: Any) -> str:
    """A folder given as a path or as a `file://` URI."""
    given = string(recorded)
    if not given.startswith("file://"):
        return given
    path = unquote(given.removeprefix("file://"))
    return path[1:] if path[2:3] == ":" else path  # `/C:/work`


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


def is_refusal(text: str) -> bool:
    """Of the output of a call that has no exit code. A script reports it as the error that ended it."""
    return bool(_REFUSAL.match(text.rpartition("Script error:\n")[2].removeprefix("Error: ")))


def printed_results(text: str) -> list[Output]:
    """The command results that a script printed as JSON, each on one line or indented."""
    results = map(json_object, _PRINTED_OBJECT.findall(text) if '"output"' in text else ())
    return [
        Output(result["output"], exit_code(result.get("exit_code")), str(exit_code(result.get("session_id")) or ""))
        for result in results
        if isinstance(result.get("output"), str)
    ]
