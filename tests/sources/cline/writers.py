"""Invented sessions in Cline's two formats."""

import json
import shutil
from datetime import timedelta
from pathlib import Path

from support.transcripts import START, Document, write_json


class Session(Document):
    """Cline 3."""

    def __init__(self, home, session_id, cwd="/work/shop", start=START, agent="", forked_from=None):
        super().__init__(session_id, cwd, start)
        self.home, self.agent = Path(home), agent
        self.path = self.home / "sessions" / session_id / f"{f'agent_{agent}' if agent else session_id}.messages.json"
        self.about = {"git": {"branch": "main"}, "fork": {"forkedFromSessionId": forked_from}}
        self.manifest = {"cwd": cwd, "started_at": self.tick(), "metadata": self.about}
        self.save()

    def save(self):
        if not self.agent:
            write_json(self.path.with_name(f"{self.id}.json"), self.manifest)
        write_json(self.path, {"messages": self.kept, "system_prompt": "houserule"})

    def delete(self):
        self.path.unlink() if self.agent else shutil.rmtree(self.path.parent)

    def record(self, role, *content, **more):
        time = self.tick_milliseconds()
        return {"id": self.key(self.agent), "role": role, "content": list(content), "ts": time, **more}

    def said(self, role, text, **more):
        return self.add(self.record(role, {"type": "text", "text": text}, **more))

    def prompt(self, text):
        self.about.setdefault("title", text[:40])
        return self.said("user", text if self.agent else f'<user_input mode="act">{text}</user_input>')

    def answer(self, text):
        return self.said("assistant", text)

    def boilerplate(self, text):
        return self.said("user", f"[SYSTEM] {text}").said("user", text, metadata={"userRunSpan": 0})

    def tool(self, name, given, content, **more):
        call = self.key("call_")
        return self.add(
            self.record("assistant", {"type": "tool_use", "id": call, "name": name, "input": given}),
            self.record("user", {"type": "tool_result", "tool_use_id": call, "content": content, **more}),
        )

    def run(self, command, output="", code=0):
        result = {"query": command, "result": output, "success": not code}
        if code:
            failure = f"Command exited with code {code}"
            result |= {"result": f"[{failure}]\n\n[stderr]\n{output}", "error": failure}
        return self.tool("run_commands", {"commands": [command]}, [result])

    def edit(self, path, old="before", new="after", success=True):
        given = {"path": f"{self.cwd}/{path}", "old_text": old, "new_text": new}
        return self.tool("editor", given, json.dumps({"result": "Edited", "success": success}))

    def mcp(self, tool, arguments, output):
        return self.tool(
            f"agent-history__{tool}", arguments, json.dumps({"content": [{"type": "text", "text": output}]})
        )

    def title(self, text):
        self.about["title"] = text
        return self.add()

    def subagent(self, name):
        return Session(self.home, self.id, self.cwd, self.now, agent=name)

    def fork(self, session_id):
        fork = Session(self.home, session_id, self.cwd, self.now + timedelta(hours=1), forked_from=self.id)
        return fork.add(*self.records())

    def compact(self, summary, made=None):
        about = {"kind": "compaction_summary", "summary": summary, "generatedAt": made}
        messages = [{"role": "user", "metadata": about}]
        path = self.path.with_name(f"{self.id}.compaction.json")
        write_json(path, {"source_message_count": len(self.kept), "messages": messages})
        return self

    def oddities(self):
        self.tool("run_commands", {"commands": [{"command": "echo", "args": ["a b"]}, "ls"]}, [{"query": "ls"}])
        self.tool(
            "run_commands", {"cmd": "rm a"}, '{"error": "This tool call was rejected by the user"}', is_error=True
        )
        self.tool("apply_patch", {"input": "*** Begin Patch\n*** Add File: c\n+d\n*** End Patch"}, '{"success": true}')
        self.tool("read_files", {"files": [{"path": "/a"}]}, [{"result": "1 | first", "success": True}])
        self.tool("spawn_agent", {"task": "p"}, '{"text": "r"}').tool("ask_question", {"question": "which?"}, "this")
        self.add(self.record("assistant", {"type": "thinking", "thinking": "pondering"}))
        return self.tool("submit_and_exit", {"summary": "submitted"}, "Recorded: submitted").compact("summed up")


class Task(Document):
    """Cline's editor extension, and its CLI before 3.0."""

    def __init__(self, home, session_id, cwd="/work/shop", start=START, listed=True):
        super().__init__(session_id, cwd, start)
        self.home = Path(home)
        self.path = self.home / "tasks" / session_id / "ui_messages.json"
        if listed:
            self.list_it()
        self.save()

    def list_it(self):
        path = self.home / "state" / "taskHistory.json"
        others = json.loads(path.read_text()) if path.exists() else []
        write_json(path, [*others, {"id": self.id, "cwdOnTaskInitialization": self.cwd}])

    def save(self):
        write_json(self.path, self.kept)

    def delete(self):
        shutil.rmtree(self.path.parent)

    def entry(self, kind, text, how="say", **more):
        text = text if isinstance(text, str) else json.dumps(text)
        return self.add({"ts": self.tick_milliseconds(), "type": how, how: kind, "text": text, **more})

    def request(self, results=""):
        return self.entry(
            "api_req_started", {"request": f"{results}\n\n<environment_details>houserule</environment_details>"}
        )

    def prompt(self, text):
        return self.entry("user_feedback" if self.kept else "task", text).request()

    def answer(self, text):
        return self.entry("completion_result", text)

    def boilerplate(self, text):
        return self.request(f"[TASK RESUMPTION] {text}")

    def run(self, command, output="", code=0):
        verdict = f"Command failed with exit code {code}." if code else "Command executed successfully (exit code 0)."
        self.entry("command", f"{command}REQ_APP", "ask").entry("command_output", output, "ask")
        return self.request(f"[execute_command for '{command}'] Result:\n{verdict}\nOutput:\n{output}")

    def edit(self, path, old="before", new="after", verdict="The content was successfully saved."):
        content = f"------- SEARCH\n{old}\n=======\n{new}\n+++++++ REPLACE"
        self.entry("tool", {"tool": "editedExistingFile", "path": path, "content": content})
        return self.request(f"[replace_in_file for '{path}'] Result:\n{verdict}")

    def mcp(self, tool, arguments, output):
        self.entry(
            "use_mcp_server", {"serverName": "agent-history", "toolName": tool, "arguments": json.dumps(arguments)}
        )
        return self.entry("mcp_server_response", output).request(
            f"[use_mcp_tool for 'agent-history'] Result:\n{output}"
        )

    def todos(self, *steps):
        lines = [f"- [{'x' if status == 'completed' else ' '}] {text}" for text, status in steps]
        return self.entry("task_progress", "\n".join(lines))

    def oddities(self):
        self.entry("reasoning", "pondering").entry("tool", {"tool": "readFile", "path": "a"})
        self.entry("diff_error", "a", partial=True).edit("b", verdict="The user denied this operation.")
        self.entry("tool", {"tool": "newFileCreated", "path": "c", "content": "d"}).request()
        self.entry("followup", {"question": "which?", "selected": "this"}, "ask")
        self.entry("subagent", {"items": [{"prompt": "p", "result": "r"}]})
        return self.entry("condense", "summed up", "ask")


WRITERS = {"sessions": Session, "tasks": Task}
