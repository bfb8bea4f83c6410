"""Invented transcripts in Claude Code's format."""

import json
import re
from datetime import timedelta
from pathlib import Path

from support.transcripts import START, JsonLines


class Claude(JsonLines):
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

    def boilerplate(self, text):
        self.prompt(f"<local-command-stdout>{text}</local-command-stdout>")
        return self.prompt(f"Caveat: {text}", isMeta=True)

    def mcp(self, tool, arguments, output):
        return self.call(f"mcp__agent-history__{tool}", arguments).result(output)

    def subagent(self, name):
        return Claude(self.home, self.id, self.cwd, self.now, self.branch, agent=name)

    def todos(self, *steps):
        todos = [{"content": text, "status": status, "activeForm": text} for text, status in steps]
        return self.call("TodoWrite", {"todos": todos}).result("Todos have been modified successfully.")

    def task(self, key, subject):
        return self.call("TaskCreate", {"subject": subject}).result(f"Task #{key} created successfully: {subject}")

    def task_update(self, key, **changes):
        return self.call("TaskUpdate", {"taskId": key, **changes}).result(f"Updated task #{key}")

    def compact(self, summary):
        return self.raw(self.record("system", subtype="compact_boundary")).prompt(summary, isCompactSummary=True)

    def oddities(self):
        self.queue("enqueue", "q").queue("remove").queued_command("q")
        self.call("Agent", {"prompt": "p"}).result([{"text": "r"}])
        self.call("Read", {"file_path": "/a"}).result("     1\tfirst\n<system-reminder>x</system-reminder>")
        self.call("Write", {"file_path": "/a", "content": "c"}).result("ok", toolUseResult={"type": "update"})
        self.call("Bash", {"command": "rm a"}).result("The user doesn't want to. the user said: keep it", failed=True)
        self.todos(("rig", "pending")).task("1", "hoist").task_update("1", status="completed")
        self.call("ExitPlanMode", {"plan": "sail"}).result("User has approved your plan.")
        self.raw(self.record("system", subtype="compact_boundary"))
        self.prompt("<bash-input>ls</bash-input>").prompt("<bash-stdout>a</bash-stdout>")
        self.prompt("<command-name>/review</command-name><command-args>the rigging</command-args>")
        return self.prompt("summed up", isCompactSummary=True)


WRITERS = {"lines": Claude}
