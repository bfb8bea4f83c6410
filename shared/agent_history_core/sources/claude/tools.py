"""Claude Code's tool calls and their results."""

import os
import re
from collections.abc import Iterator
from typing import Any

from agent_history_core.sources import own_calls
from agent_history_core.sources.claude import plans, words
from agent_history_core.sources.claude.records import Block, Record, blocks, details
from agent_history_core.sources.events import Event, Kind, Message, Outcome
from agent_history_core.sources.formats.decoding import open_regular
from agent_history_core.sources.values import diff, flatten, mapping, sequence, string, without_tag

SHELLS = ("Bash", "PowerShell")
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_DELEGATES = ("Agent", "Task")
_PLUMBING = ("ToolSearch", "KillShell", "KillBash", "TaskStop", "EnterPlanMode", "TaskList", "TaskGet")
# Tools whose output, when they succeed, says nothing worth keeping.
_STOCK_REPLIES = (*_EDITORS, *_PLUMBING, "TodoWrite", "TaskUpdate", "Skill", "ExitPlanMode")
_EXIT = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\n?")
# The notice that an output was saved to a side file. It captures the file's name.
_SAVED_AT = re.compile(r"saved to: [^\n]{0,999}[/\\]tool-results[/\\]([\w-][\w.-]{0,99}\.txt)")
_GUTTER = re.compile(r"\n {0,9}+\d{1,9}+[→\t]")  # the line numbers of a file that was read
_REFUSAL = "The user doesn't want to"
_BEFORE_THE_REASON = re.compile(r"(?:the user said|reason for the rejection):")
_AFTER_THE_REASON = "\n\nNote: The user's next message"
_AFTER_THE_ANSWERS = re.compile(r"\. (?:You can now continue|Read the answers carefully)")
# How the result of a command begins that was not run. Recent versions also say so in `toolDenialKind`.
_NOT_RUN = re.compile(
    r"<tool_use_error>|(?:Hook )?PreToolUse:|Permission (?:to use|for this \w{1,20})|Claude requested permissions"
    r"|This (?:Bash )?command (?:requires approval|contains multiple operations)"
    r"|[^\n]{1,500} was blocked\. For security, Claude Code"
)
_SIDE_FILE_BYTES = 4 << 20


def call(block: Block) -> Message | None:
    """The message for a tool's call; None for a tool that only manages the session."""
    name, given, call_id = string(block.name), mapping(block.input), string(block.id)
    if name in SHELLS:
        message = own_calls.command_message(string(given.get("command")), call_id)
        message.unsandboxed = given.get("dangerouslyDisableSandbox") in (True, "true")
        return message
    if name in _EDITORS:
        path = string(given.get("file_path") or given.get("notebook_path"))
        action = "add" if name == "Write" else "update"
        return Message(Kind.EDIT, _changes(given), call=call_id, name=action, path=path)
    if name in _PLUMBING:
        return None
    kind = Kind.NOTE if name in _DELEGATES or name == "ExitPlanMode" else Kind.TOOL
    message = own_calls.tool_message(name, flatten(given), call_id, kind, string(given.get("file_path")))
    message.plan = plans.in_call(name, given)
    return message


def _changes(given: dict[str, Any]) -> str:
    """The input of any of the editing tools, as a diff."""
    edits = [mapping(edit) for edit in sequence(given.get("edits"))] or [given]
    diffs = []
    for edit in edits:
        old = string(edit.get("old_string"))
        new = string(edit.get("new_string") or edit.get("content") or edit.get("new_source"))
        diffs.append(diff(old, new))
    return "\n".join(diffs)


def takes_feedback(tool: str) -> bool:
    """Whether text beside this tool's result may be the person's. Nobody is asked to allow the others."""
    return tool not in (*_PLUMBING, "Skill")


def result(block: Block, record: Record, tool: str, session_folder: str) -> Iterator[Event]:
    """The outcome of a call to `tool`, and any words of the person's that came with it."""
    call_id, failed = string(block.tool_use_id), block.is_error is True
    text = "\n".join([string(part.text) for part in blocks(block.content)])
    text = without_tag(text, "system-reminder").strip()
    if failed and text.startswith(_REFUSAL):
        yield Outcome(call_id, failed=True, refused=_was_refused(text, record))
        if reason := _reason(text):
            yield words.reply(reason)
        return
    if text.startswith("<persisted-output>"):
        text = _saved_output(text, session_folder) or text
    if tool in SHELLS:
        yield _command_outcome(call_id, text, failed, record)
    elif failed:
        yield Outcome(call_id, text, failed=True, refused=_was_refused(text, record))
    elif tool == "AskUserQuestion":
        yield Outcome(call_id)
        after_opening = text.partition(": ")[2]
        answers = _AFTER_THE_ANSWERS.split(after_opening, 1)[0]
        yield words.reply(answers or text)
    elif tool == "TaskCreate":
        yield Outcome(call_id, step_key=plans.created_task(text))
    elif tool in _STOCK_REPLIES or text.startswith("Async agent launched"):
        overwrote_file = tool == "Write" and details(record).type == "update"
        yield Outcome(call_id, action="update" if overwrote_file else "")
    elif tool == "Read":
        yield Outcome(call_id, _GUTTER.sub("\n", "\n" + text)[1:])
    else:
        yield Outcome(call_id, text)


def _reason(refusal: str) -> str:
    found = _BEFORE_THE_REASON.search(refusal)
    return refusal[found.end() :].partition(_AFTER_THE_REASON)[0].strip() if found else ""


def _command_outcome(call_id: str, text: str, failed: bool, record: Record) -> Outcome:
    """Only a failure states its exit code. Otherwise it is 0, unless the record gives a reason for doubt."""
    if failed:
        if stated := _EXIT.match(text):
            return Outcome(call_id, text[stated.end() :], exit_code=int(stated[1]), failed=True)
        return Outcome(call_id, text, failed=True, refused=_was_refused(text, record))
    run = details(record)
    exit_code_unknown = (
        run.return_code_interpretation
        or run.background_task_id
        or run.interrupted
        or text.startswith("Command running in background")
    )
    output = "" if text == "(Bash completed with no output)" else text
    return Outcome(call_id, output, exit_code=None if exit_code_unknown else 0)


def _was_refused(text: str, record: Record) -> bool:
    """Whether a call that failed never ran. One that the person interrupts is reported in the words of a refusal."""
    if record.tool_call_ended == "stopped_during_run":
        return False
    return bool(record.tool_denial_kind or text.startswith(_REFUSAL) or _NOT_RUN.match(text))


def _saved_output(notice: str, session_folder: str) -> str:
    """An oversized output from its side file. Only the file's name is taken from the transcript."""
    found = _SAVED_AT.search(notice, 0, 2000)
    if not found:
        return ""
    path = os.path.join(session_folder, "tool-results", found[1])
    if os.path.islink(path) or os.path.islink(os.path.dirname(path)):
        return ""
    try:
        with open_regular(path) as file:
            data = file.read(_SIDE_FILE_BYTES)
            size = os.fstat(file.fileno()).st_size
            if size > _SIDE_FILE_BYTES:  # its end as well as its start
                file.seek(max(_SIDE_FILE_BYTES, size - _SIDE_FILE_BYTES))
                data += file.read(_SIDE_FILE_BYTES)
    except OSError:
        return ""
    return data.decode(errors="replace")
