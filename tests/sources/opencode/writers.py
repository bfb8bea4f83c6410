"""Invented sessions in opencode's three formats."""

import json
import shutil
import sqlite3
from contextlib import closing, contextmanager
from datetime import timedelta
from pathlib import Path

from support.transcripts import START, Rewritten, write_json

_SESSION = "id TEXT PRIMARY KEY, parent_id TEXT, directory TEXT, title TEXT, time_created INT, time_updated INT"
_ROW = "session_id TEXT, time_created INT, time_updated INT, data TEXT"
TABLES = f"""
CREATE TABLE IF NOT EXISTS credential (value TEXT);
CREATE TABLE IF NOT EXISTS session ({_SESSION});
CREATE TABLE IF NOT EXISTS message (id TEXT PRIMARY KEY, {_ROW});
CREATE TABLE IF NOT EXISTS part (id TEXT PRIMARY KEY, message_id TEXT, {_ROW});
CREATE INDEX IF NOT EXISTS message_by_session ON message (session_id);
CREATE INDEX IF NOT EXISTS part_by_session ON part (session_id);
"""
TABLES_V2 = f"""
CREATE TABLE IF NOT EXISTS session_v2 ({_SESSION}, fork_session_id TEXT, path TEXT);
CREATE TABLE IF NOT EXISTS session_message (id TEXT PRIMARY KEY, type TEXT, seq INT, {_ROW});
CREATE TABLE IF NOT EXISTS session_part (message_id TEXT, ordinal INT, {_ROW}, PRIMARY KEY (message_id, ordinal));
CREATE INDEX IF NOT EXISTS session_message_by_session ON session_message (session_id, seq);
"""


class Opencode(Rewritten):
    """Records of 1.x: `{"info": the message, "parts": [...]}`."""

    shell, path_key = "bash", "filePath"

    def __init__(self, home, session_id, cwd="/work/shop", start=START, parent=None, forked_from=None):
        super().__init__(session_id, cwd, start)
        self.home, self.parent, self.forked_from = Path(home), parent, forked_from
        self.created = self.updated = self.tick_milliseconds()
        self.name = f"New session - {start.isoformat()}"
        self.save()

    def message(self, role, *parts, **more):
        self.updated = self.tick_milliseconds()
        return self.add({"info": {"role": role, "time": {"created": self.updated}, **more}, "parts": list(parts)})

    def prompt(self, text):
        return self.message("user", {"type": "text", "text": text})

    def answer(self, text):
        return self.message("assistant", {"type": "step-start"}, {"type": "text", "text": text})

    def boilerplate(self, text):
        return self.message("user", {"type": "text", "text": text, "synthetic": True})

    def tool_part(self, name, given, output="", status="completed", error=None, **metadata):
        state = {"status": status, "input": given, "output": output, "metadata": metadata, "error": error}
        return {"type": "tool", "tool": name, "callID": self.key("call_"), "state": state}

    def tool(self, *arguments, **options):
        return self.message("assistant", self.tool_part(*arguments, **options))

    def run(self, command, output="", code=0):
        return self.tool(self.shell, {"command": command}, output, exit=code)

    def edit(self, path, old="before", new="after"):
        return self.tool("edit", {self.path_key: f"{self.cwd}/{path}", "oldString": old, "newString": new}, "Edited.")

    def mcp(self, tool, arguments, output):
        return self.tool(f"agent-history_{tool}", arguments, output)

    def title(self, text):
        self.name = text
        return self.add()

    def subagent(self, name):
        return type(self)(self.home, name, self.cwd, self.now, parent=self.id)

    def fork(self, session_id):
        fork = type(self)(self.home, session_id, self.cwd, self.now + timedelta(hours=1), forked_from=self.id)
        return fork.add(*self.records())

    def todos(self, *steps):
        return self.tool("todowrite", {"todos": [{"content": text, "status": status} for text, status in steps]})

    def odd_tools(self):
        self.tool("read", {self.path_key: "/a"}, "<content>\n1: first\n</content><system-reminder>x</system-reminder>")
        self.tool("write", {self.path_key: "b", "content": "c"}, exists=True)
        self.tool("apply_patch", {"patchText": "*** Begin Patch\n*** Add File: c\n+d\n*** End Patch"})
        self.tool("task", {"prompt": "p"}, "<task_result>\nr\n</task_result>")
        self.tool("question", {"questions": [{"question": "which?"}]}, answers=[["this"]])
        return self.tool(self.shell, {"command": "sleep 9"}, status="running")

    def oddities(self):
        refusal = "The user rejected permission to use this specific tool call with the following feedback: keep it"
        self.odd_tools().tool("bash", {"command": "rm a"}, status="error", error=refusal)
        self.message("assistant", self.tool_part("bash", {"command": "touch e"}), {"type": "patch", "files": ["/e"]})
        self.message("assistant", {"type": "reasoning", "text": "pondering"})
        self.message("user", {"type": "subtask", "prompt": "audit it"}).message("user", {"type": "compaction"})
        return self.message("assistant", {"type": "text", "text": "summed up"}, summary=True)

    def values(self):
        """Each message's id and value, with those of its parts. A test may have put anything in their place."""
        for number, record in enumerate(self.kept):
            record = record if isinstance(record, dict) else {"info": record}
            parts = record.get("parts") if isinstance(record.get("parts"), list) else []
            message = f"msg_{self.id}_{number:05}"
            yield message, record.get("info"), {f"prt_{message}_{place:03}": part for place, part in enumerate(parts)}


class Files(Opencode):
    """Up to 1.1."""

    @property
    def path(self):
        return self.home / "storage" / "session" / "project" / f"{self.id}.json"

    def save(self):
        times = {"created": self.created, "updated": self.updated}
        files = {self.path: {"directory": self.cwd, "title": self.name, "parentID": self.parent, "time": times}}
        for message, info, parts in self.values():
            files[self.home / "storage" / "message" / self.id / f"{message}.json"] = info
            for name, part in parts.items():
                value = part | {"sessionID": self.id} if isinstance(part, dict) else part
                files[self.home / "storage" / "part" / message / f"{name}.json"] = value
        self._write(files)

    def _write(self, files):
        before, self._written = (
            getattr(self, "_written", {}),
            {path: json.dumps(value) for path, value in files.items()},
        )
        for path in before.keys() - files.keys():
            path.unlink()
        for path, value in files.items():
            if before.get(path) != self._written[path]:
                write_json(path, value)

    def delete(self):
        self._write({})
        shutil.rmtree(self.home / "storage" / "message" / self.id, ignore_errors=True)


class Rows(Opencode):
    """1.2 and later. As in opencode, a row's time moves whenever the row changes."""

    schema, sessions, tables = TABLES, "session", ("message", "part")

    @property
    def path(self):
        return self.home / "opencode.db"

    @contextmanager
    def connection(self):
        self.home.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path)) as db, db:
            db.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; BEGIN; {self.schema} COMMIT;")
            yield db

    def rows(self):
        """Each row's table and id, its further columns and its value."""
        for message, info, parts in self.values():
            yield "message", message, {}, info
            yield from (("part", name, {"message_id": message}, part) for name, part in parts.items())

    def session_row(self):
        return self.id, self.parent, self.cwd, self.name, self.created, self.updated

    def save(self):
        with self.connection() as db:
            row = self.session_row()
            db.execute(f"REPLACE INTO {self.sessions} VALUES ({', '.join('?' * len(row))})", row)
            select = "SELECT id, data, time_updated FROM {} WHERE session_id = ?"
            stored = {
                (table, key): rest
                for table in self.tables
                for key, *rest in db.execute(select.format(table), (self.id,))
            }
            self.clock = getattr(self, "clock", self.created) + 1
            for table, key, columns, value in self.rows():
                data, _ = stored.pop((table, key), (None, 0))
                if data != json.dumps(value):
                    times = {"time_created": self.created, "time_updated": self.clock}
                    row = {"id": key, "session_id": self.id, "data": json.dumps(value), **times, **columns}
                    db.execute(f"REPLACE INTO {table} ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
            for table, key in stored:
                db.execute(f"DELETE FROM {table} WHERE id = ?", (key,))

    def delete(self):
        self.replace([])
        with self.connection() as db:
            db.execute(f"DELETE FROM {self.sessions} WHERE id = ?", (self.id,))


class RowsV2(Rows):
    """2.x. Its records are `{"type": ..., "data": ...}`."""

    shell, path_key = "shell", "path"
    schema, sessions, tables = TABLES_V2, "session_v2", ("session_message",)

    def typed(self, kind, **data):
        self.updated = self.tick_milliseconds()
        return self.add({"type": kind, "data": {"time": {"created": self.updated}, **data}})

    def message(self, role, *parts, **more):
        return self.typed(role, content=list(parts), **more)

    def prompt(self, text):
        return self.typed(
            "user", text=f"You are a subagent spawned by another session.\n{text}" if self.parent else text
        )

    def answer(self, text):
        return self.message("assistant", {"type": "text", "text": text}).typed("idle", outcome="succeeded")

    def boilerplate(self, text):
        return self.typed("system", text=text).typed("synthetic", text=text)

    def tool_part(self, name, given, output="", status="completed", error=None, **metadata):
        verdict = [f"Exited with code {metadata['exit']}"] if metadata.get("exit") else []
        content = [{"type": "text", "text": text} for text in (output, *verdict)]
        state = {"status": status, "input": given, "content": content, "metadata": metadata, "error": error}
        return {"type": "tool", "name": name, "id": self.key("call_"), "state": state}

    def mcp(self, tool, arguments, output):
        return self.tool(
            "execute", {"code": f'return await tools["agent-history"].{tool}({json.dumps(arguments)})'}, output
        )

    def in_background(self, command, shell):
        part = self.tool_part("shell", {"command": command}, "It goes on.", shellID=shell)
        part["state"]["metadata"]["status"] = "running"
        return self.message("assistant", part)

    def background_ended(self, shell, output, code):
        text = f'<shell id="{shell}" state="exited">\n{output}\n\nExited with code {code}\n</shell>'
        return self.typed("synthetic", text=text, metadata={"source": "shell", "shellID": shell, "exit": code})

    def oddities(self):
        self.odd_tools().in_background("serve", "sh_1").background_ended("sh_1", "fell over", 3)
        self.tool(
            "shell", {"command": "rm a"}, status="error", error={"type": "permission.rejected", "message": "keep it"}
        )
        self.message("assistant", self.tool_part("shell", {"command": "touch e"}), snapshot={"files": ["e"]})
        self.typed("shell", command="ls", exit=2, output={"output": "no"})
        self.typed("synthetic", text='<subagent sessionID="x">\nr\n</subagent>', metadata={"source": "subagent"})
        return self.typed("compaction", summary="summed up")

    def rows(self):
        for number, record in enumerate(self.kept):
            record = record if isinstance(record, dict) else {"data": record}
            columns = {"type": json.dumps(record.get("type")).strip('"'), "seq": number}
            yield "session_message", f"msg_{self.id}_{number:05}", columns, record.get("data")

    def session_row(self):
        return *super().session_row(), self.forked_from, ""


WRITERS = {"files": Files, "rows": Rows, "rows-v2": RowsV2}
