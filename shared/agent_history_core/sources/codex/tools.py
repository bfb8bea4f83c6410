"""Pairing Codex's tool calls with their results, which come in up to three records each."""

import ntpath
import re
from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct

from agent_history_core.sources import own_calls, plans
from agent_history_core.sources.codex import calls, scripts
from agent_history_core.sources.codex.records import Payload
from agent_history_core.sources.events import Event, Kind, Message, Outcome, digest
from agent_history_core.sources.own_calls import command_message
from agent_history_core.sources.patches import absolute, patch_edits
from agent_history_core.sources.values import exit_code, flatten, json_object, mapping, string

_SHELLS = ("exec_command", "shell_command", "shell", "container.exec", "local_shell")
_DELEGATES = ("spawn_agent", "send_input", "wait_agent")
_SCRIPT_TOOL = re.compile(r"tools\.(mcp__\w+)")
_FAILURES = ("apply_patch verification failed", "patch rejected", "exec_command failed")
_REMEMBERED = 128  # the most entries that each table of `Tools` keeps


class Tools(Struct):
    """The calls under way. Part of the parser's state."""

    parts: dict[str, int] = {}  # call id to the number of commands in its script; 0 for a direct call
    running: dict[str, str] = {}  # a process or script to the call that began it
    polls: dict[str, str] = {}  # a polling call to the call that it asks about
    scripted: dict[str, int] = {}  # a script's command to the key of its text, until its own record comes
    script_processes: dict[str, str] = {}  # a process that outlived its script to the command that began it
    script_polls: dict[str, str] = {}  # a script that asks about such a process to that command
    unrecorded: dict[str, list[Message]] = {}  # a running script to its scrubbed edits, until they get a record
    edited: list[int] = []  # the keys of the names of the files whose edits were last taken from a script

    def call(self, item: Payload, cwd: str, scrub: Callable[[str], str]) -> Iterator[Event]:
        """The messages for a call. One that only polls an earlier call has none."""
        name, call = string(item.name), string(item.call_id) or string(item.id)
        given = json_object(item.arguments) or mapping(item.action)
        text = string(item.input)
        namespace = string(item.namespace)
        if namespace.startswith("mcp__"):
            name = f"{namespace.rstrip('_')}__{name}"
        if name in ("write_stdin", "wait"):
            polled = f"Script{given.get('cell_id')}" if name == "wait" else f"Process{given.get('session_id')}"
            if polled in self.running:
                self.polls[call] = self.running[polled]
                return
        self.parts[call] = 0
        self._forget_oldest()
        if name in _SHELLS or item.type == "local_shell_call":
            text = calls.command_line(given.get("cmd") or given.get("command"))
            if not text.startswith(("apply_patch", "applypatch")):
                yield _command(text, call, given, cwd)
                return
            name = "apply_patch"
        if name == "apply_patch":
            patch = text or string(given.get("input"))
            yield from patch_edits(patch, call, string(given.get("workdir")) or cwd)
        elif name == "exec":
            self._await_records(text, call, cwd, scrub)
            yield from self._script(text, call, cwd)
        elif own_calls.is_own_tool(name):
            yield Message(Kind.LOOKUP, flatten(given), call=call)
        else:
            kind = Kind.NOTE if name in _DELEGATES else Kind.TOOL
            plan = plans.todo_list(given.get("plan"), "step") if name == "update_plan" else None
            yield Message(kind, text or flatten(given), call=call, name=name, plan=plan)

    def _forget_oldest(self) -> None:
        of_scripts = (self.scripted, self.script_processes, self.script_polls, self.unrecorded)
        for table in (self.parts, self.running, self.polls, *of_scripts):
            while len(table) > _REMEMBERED:
                del table[next(iter(table))]

    def _await_records(self, script: str, call: str, cwd: str, scrub: Callable[[str], str]) -> None:
        """A patch's own record says more than the script does. But not every version writes one."""
        if "apply_patch" in script:
            self.edited = []
        if edits := [edit for patch in scripts.patches(script) for edit in patch_edits(patch, f"{call}/patch", cwd)]:
            for edit in edits:
                edit.text, edit.path = scrub(edit.text), scrub(edit.path)
            self.unrecorded[call] = edits

    def _unrecorded_edits(self, call: str, output: str) -> Iterator[Event]:
        edits = self.unrecorded.pop(call)
        self.edited = [digest(ntpath.basename(edit.path)) for edit in edits]
        refused = calls.is_refusal(output)
        failed = refused or any(sign in output for sign in (*_FAILURES, "Script error:"))
        yield from edits
        yield Outcome(edits[0].call, failed=failed, refused=refused)

    def _script(self, script: str, call: str, cwd: str) -> Iterator[Event]:
        """Each command that a script spells out becomes a call of its own, with the id `CALL/NUMBER`."""
        is_own_call = any(own_calls.is_own_tool(name) for name in _SCRIPT_TOOL.findall(script))
        commands = [] if is_own_call else scripts.commands(script)
        if not commands:
            text = "" if "tools.apply_patch" in script else script  # its edits are messages of their own
            yield Message(Kind.LOOKUP if is_own_call else Kind.TOOL, text, call=call, name="exec")
        if polled := self.script_processes.get(scripts.polled_process(script)):
            self.script_polls[call] = polled
        self.parts[call] = len(commands)
        for number, given in enumerate(commands):
            self.scripted[f"{call}/{number}"] = digest(given["cmd"])
            yield _command(given["cmd"], f"{call}/{number}", given, cwd)
        if plan := plans.todo_list(scripts.plan_steps(script), "step"):
            yield Message(Kind.NOTE, "", plan=plan)

    def output(self, item: Payload) -> Iterator[Event]:
        """A call's output as the model was given it. That of a poll goes to the call that it asked about."""
        call = string(item.call_id)
        call = self.polls.pop(call, call)
        text, code, running = calls.output(item.output)
        if running:
            self.running[running] = call
        refused = code is None and not running and calls.is_refusal(text)
        if call in self.unrecorded and not running:
            yield from self._unrecorded_edits(call, text)
        if self.parts.get(call):
            yield from self._script_output(call, text, refused)
        elif call in self.script_polls and len(results := calls.printed_results(text)) == 1:
            yield self._printed(self.script_polls[call], results[0], poll=call)
        else:
            failed = bool(code) or refused or text.startswith(_FAILURES)
            yield Outcome(call, text, code, failed=failed, final=not running, refused=refused)

    def _script_output(self, call: str, text: str, refused: bool) -> Iterator[Event]:
        """It is whatever the script printed, and is final only with a command's exit code in it."""
        commands = [f"{call}/{number}" for number in range(self.parts[call])]
        results = calls.printed_results(text)
        if len(results) == len(commands):
            yield from map(self._printed, commands, results)
        elif refused and len(commands) == 1:
            yield Outcome(commands[0], text.strip("\n"), failed=True, refused=True)
        else:
            yield Outcome(commands[-1], text.strip("\n"), final=False)

    def _printed(self, command: str, result: calls.Output, poll: str = "") -> Outcome:
        if result.running:
            self.script_processes[result.running] = command
        code = result.exit_code
        return Outcome(command, result.text, code, failed=bool(code), final=code is not None, poll=poll)

    def executed(self, item: Payload, cwd: str) -> Iterator[Event]:
        """A finished command's own record."""
        call, text = string(item.call_id) or string(item.id), calls.command_line(item.command)
        if call not in self.parts:
            key = digest(text)
            call_in_script = next((part for part, text_key in self.scripted.items() if text_key == key), None)
            if call_in_script:
                del self.scripted[call_in_script]
                call = call_in_script
            else:
                yield _command(text, call, {"workdir": calls.folder(item.cwd)}, cwd)
        code, refused = exit_code(item.exit_code), item.status == "declined"
        yield Outcome(call, string(item.aggregated_output), code, bool(code) or refused, replace=True, refused=refused)

    def changed(self, item: Payload, cwd: str) -> Iterator[Event]:
        """A finished patch's own record."""
        call = string(item.call_id) or string(item.id)
        if call not in self.parts:
            self.unrecorded.clear()
            for edit in calls.recorded_edits(item.changes, call, cwd):
                if (
                    name := digest(ntpath.basename(edit.path))
                ) in self.edited:  # the record came after the script's end
                    self.edited.remove(name)
                else:
                    yield edit
        elif self.unrecorded.pop(call, None):
            yield from calls.recorded_edits(item.changes, call, cwd)
        yield Outcome(call, failed=item.success is False or item.status in ("failed", "declined"))


def _command(text: str, call: str, given: dict[str, Any], cwd: str) -> Message:
    """A command line, with where and how the call's other arguments have it run."""
    message = command_message(text, call)
    message.folder = absolute(string(given.get("workdir") or given.get("working_directory")), cwd) if cwd else ""
    is_escalated = given.get("sandbox_permissions") == "require_escalated"
    message.unsandboxed = is_escalated or given.get("with_escalated_permissions") is True
    return message
