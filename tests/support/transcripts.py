"""Writers of invented transcripts, in the agents' formats."""

import json
import re
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

START = datetime(2026, 3, 10, 9, 0, tzinfo=UTC)


def line(record):
    return json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


class Transcript:
    """Each call appends to the file at once, as the agent would."""

    def __init__(self, path, session_id, cwd, start):
        self.path, self.id, self.cwd, self.now = Path(path), session_id, cwd, start
        self.count = 0
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.touch()

    def tick(self):
        self.count += 1
        self.now += timedelta(seconds=5)
        return self.now.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def key(self, prefix=""):
        return prefix + str(uuid.uuid5(uuid.NAMESPACE_OID, f"{self.path.name} {self.count}"))

    def raw(self, data):
        with self.path.open("ab") as file:
            file.write(data if isinstance(data, bytes) else line(data))
        return self

    def turn(self, prompt, answer="Done."):
        return self.prompt(prompt).answer(answer)


class Claude(Transcript):
    def __init__(self, home, session_id, cwd="/work/shop", start=START, branch="main", agent="", below="subagents"):
        folder = Path(home, "projects", re.sub("[^A-Za-z0-9]", "-", cwd))
        path = folder / session_id / below / f"agent-{agent}.jsonl" if agent else folder / f"{session_id}.jsonl"
        super().__init__(path, session_id, cwd, start)
        self.home, self.branch, self.agent = home, branch, agent

    def record(self, kind, content=None, **more):
        time = self.tick()
        record = {"type": kind, "uuid": self.key(), "sessionId": self.id, "timestamp": time, "cwd": self.cwd}
        record |= {"gitBranch": self.branch, "isSidechain": bool(self.agent)}
        return record | ({"message": {"role": kind, "content": content}} if content is not None else {}) | more

    def prompt(self, text, **more):
        return self.raw(self.record("user", text, **more))

    def answer(self, text):
        return self.raw(self.record("assistant", [{"type": "text", "text": text}]))

    def call(self, name, arguments):
        self.call_id = self.key("toolu_")
        return self.raw(
            self.record("assistant", [{"type": "tool_use", "id": self.call_id, "name": name, "input": arguments}])
        )

    def result(self, output, failed=False, **more):
        block = {"type": "tool_result", "tool_use_id": self.call_id, "content": output, "is_error": failed}
        return self.raw(self.record("user", [block], **more))

    def run(self, command, output="", code=0):
        return self.call("Bash", {"command": command}).result(
            f"Exit code {code}\n{output}" if code else output, bool(code)
        )

    def edit(self, path, old="before", new="after"):
        path = path if path.startswith("/") else f"{self.cwd}/{path}"
        return self.call("Edit", {"file_path": path, "old_string": old, "new_string": new}).result(
            "The file was updated."
        )

    def title(self, text):
        return self.raw({"type": "ai-title", "aiTitle": text, "sessionId": self.id})

    def queue(self, operation, text=None):
        return self.raw({"type": "queue-operation", "operation": operation, "timestamp": self.tick(), "content": text})

    def queued_command(self, text):
        return self.raw(
            self.record("attachment", attachment={"type": "queued_command", "commandMode": "prompt", "prompt": text})
        )

    def fork(self, session_id, hinted=True):
        fork = Claude(self.home, session_id, self.cwd, self.now + timedelta(hours=1), self.branch)
        for text in self.path.read_bytes().splitlines():
            record = json.loads(text) | {"sessionId": session_id}
            fork.raw(record | ({"forkedFrom": {"sessionId": self.id}} if hinted else {}))
        return fork


class Codex(Transcript):
    """`generation` is bare, legacy or paginated."""

    def __init__(self, home, session_id, cwd="/work/shop", start=START, branch="main", generation="paginated", **meta):
        name = f"rollout-{start:%Y-%m-%dT%H-%M-%S}-{session_id}.jsonl"
        super().__init__(Path(home, "sessions", f"{start:%Y/%m/%d}", name), session_id, cwd, start)
        self.home, self.generation = home, generation
        header = {"id": session_id, "timestamp": self.tick(), "git": {"branch": branch}}
        if generation == "bare":
            self.raw(header).raw({"record_type": "state"})
        else:
            self.write("session_meta", header | {"cwd": cwd} | meta)
        self.message("user", "# AGENTS.md instructions for this folder\n\nAlways wear the houserule hat.")
        self.message("user", f"<environment_context>\n  <cwd>{cwd}</cwd>\n  houserule\n</environment_context>")

    def write(self, kind, payload):
        record = {"timestamp": self.tick(), "type": kind, "payload": payload}
        if self.generation == "bare":
            return self.raw(payload) if kind == "response_item" else self
        return self.raw(record | ({"ordinal": self.count} if self.generation == "paginated" else {}))

    def item(self, **payload):
        return self.write("response_item", payload)

    def completed(self, **item):
        return self.write("event_msg", {"type": "item_completed", "item": item})

    def message(self, role, text):
        return self.item(type="message", role=role, content=[{"type": "input_text", "text": text}])

    def repeat(self, legacy, paginated, text):
        if self.generation == "paginated":
            return self.completed(type=paginated, content=[{"type": "text", "text": text}])
        return self.write("event_msg", {"type": legacy, "message": text})

    def prompt(self, text):
        self.write("event_msg", {"type": "task_started", "turn_id": self.key()})
        return self.message("user", text).repeat("user_message", "UserMessage", text)

    def answer(self, text):
        return self.repeat("agent_message", "AgentMessage", text).message("assistant", text)

    def function(self, name, arguments, output):
        call = self.key("call_")
        self.item(type="function_call", name=name, call_id=call, arguments=json.dumps(arguments))
        return self.item(type="function_call_output", call_id=call, output=output)

    def script(self, source, output, executed=None):
        call = self.key("call_")
        self.item(type="custom_tool_call", name="exec", call_id=call, input=source)
        if executed:
            self.completed(type="CommandExecution", id=self.key("exec-"), **executed)
        return self.item(type="custom_tool_call_output", call_id=call, output=f"Script completed\nOutput:\n{output}")

    def run(self, command, output="", code=0):
        argv = ["bash", "-lc", command]
        if self.generation == "bare":
            return self.function(
                "shell", {"command": argv}, json.dumps({"output": output, "metadata": {"exit_code": code}})
            )
        if self.generation == "legacy":
            return self.function(
                "exec_command", {"cmd": command}, f"Chunk ID: 1\nProcess exited with code {code}\nOutput:\n{output}"
            )
        source = f"text((await tools.exec_command({{cmd: {json.dumps(command)}}})).output)"
        return self.script(source, output, {"command": argv, "exit_code": code, "aggregated_output": output})

    def edit(self, path, old="before", new="after"):
        call, patch = self.key("call_"), f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch"
        self.item(type="custom_tool_call", name="apply_patch", call_id=call, input=patch)
        return self.item(type="custom_tool_call_output", call_id=call, output="Exit code: 0\nOutput:\nSuccess.")

    def title(self, text):
        with Path(self.home, "session_index.jsonl").open("ab") as file:
            file.write(line({"id": self.id, "thread_name": text}))
        return self

    def fork(self, session_id):
        """A legacy fork: its own header, then the parent's lines with new times."""
        fork = Codex(
            self.home, session_id, self.cwd, self.now + timedelta(hours=1), generation="legacy", forked_from_id=self.id
        )
        for text in self.path.read_bytes().splitlines():
            fork.raw(json.loads(text) | {"timestamp": fork.tick()})
        return fork
