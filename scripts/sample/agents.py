"""A story's session in each agent's format, through the writers of the tests."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from datetime import datetime
from typing import Any, Self

from sample.session import Session, digest
from sample.texts import prose
from sources.claude.writers import Claude
from sources.codex.writers import Codex
from sources.gemini.writers import Log
from sources.pi.writers import Tree


class _LinkedClaude(Claude):
    """Names each record's parent, by which a rewind is seen. The next record hangs from `tip`."""

    tip: str | None = None

    def record(self, *arguments: Any, **more: Any) -> dict[str, Any]:
        record = {"parentUuid": self.tip} | super().record(*arguments, **more)
        self.tip = record["uuid"]
        return record


class ClaudeSession(Session):
    """Claude Code, in which the stories also think, delegate, compact, rewind and are refused."""

    def _open(self, start: datetime) -> Claude:
        return _LinkedClaude(self.project.root / "claude", self.id, self.project.folder, start, self.branch)

    def _write(self, path: str, content: str) -> None:
        self.writer.call("Write", {"file_path": f"{self.project.folder}/{path}", "content": content})
        self.writer.result("The file was created.")

    def read(self, path: str) -> None:
        self.writer.call("Read", {"file_path": f"{self.project.folder}/{path}"}).result(self.project.files[path])

    def think(self, text: str) -> None:
        self.writer.raw(self.writer.record("assistant", [{"type": "thinking", "thinking": prose(text)}]))

    def switch(self, branch: str, command: str, output: str) -> None:
        """Run a command that ends on another branch."""
        self.run(command, output)
        self.branch = self.writer.branch = branch

    def refused(self, command: str, reason: str) -> None:
        self.writer.call("Bash", {"command": command})
        self.writer.result(f"The user doesn't want to run this. Instead, the user said:\n{prose(reason)}", failed=True)

    def compact(self, summary: str) -> None:
        self.writer.compact(prose(summary))

    def delegate(self, description: str, task: str, commands: dict[str, str], report: str) -> None:
        """A subagent's run, from its commands with their outputs."""
        self.writer.call("Agent", {"description": description, "prompt": prose(task)})
        name = f"a{digest(description)[:6]}"
        subagent = copy(self)
        subagent.writer = self.writer.subagent(name).prompt(prose(task))
        for command, output in commands.items():
            subagent.run(command, output)
        subagent.say(report)
        self.writer.now = subagent.writer.now
        self.writer.result([{"type": "text", "text": prose(report)}], toolUseResult={"agentId": name})

    @contextmanager
    def taken_back(self) -> Iterator[None]:
        """Turns that the person then rewinds, with their edits."""
        tip, files = self.writer.tip, dict(self.project.files)
        yield
        self.writer.tip, self.project.files = tip, files

    def fork(self, when: str, title: str) -> Self:
        fork = type(self)(self.project, when, title, self.branch)
        for record in self.writer.records():
            if "uuid" in record:
                fork.writer.raw(record | {"sessionId": fork.id, "forkedFrom": {"sessionId": self.id}})
        fork.writer.tip = self.writer.tip
        return fork


class _PlainCodex(Codex):
    """Leaves out the made-up instructions by which the tests know boilerplate."""

    def message(self, role: str, text: str) -> Codex:
        return self if "houserule" in text else super().message(role, text)


class CodexSession(Session):
    """Codex, whose edits are patches."""

    def _open(self, start: datetime) -> Codex:
        return _PlainCodex(self.project.root / "codex", self.id, self.project.folder, start, self.branch, "legacy")

    def _write(self, path: str, content: str) -> None:
        self._patch(f"Add File: {path}", "\n".join(f"+{line}" for line in content.splitlines()))

    def _edit(self, path: str, diff: str) -> None:
        self._patch(f"Update File: {path}", f"@@\n{diff}")

    def _patch(self, heading: str, body: str) -> None:
        call, patch = self.writer.key("call_"), f"*** Begin Patch\n*** {heading}\n{body}\n*** End Patch"
        self.writer.item(type="custom_tool_call", name="apply_patch", call_id=call, input=patch)
        self.writer.item(type="custom_tool_call_output", call_id=call, output="Exit code: 0\nOutput:\nSuccess.")


class _BriefGemini(Log):
    """Writes each call once, in its final state."""

    def tool(self, *details: Any, **more: Any) -> Log:
        return self.raw(self.reply(toolCalls=[self.call(*details, **more)]))


class GeminiSession(Session):
    """Gemini CLI."""

    def _open(self, start: datetime) -> Log:
        writer = _BriefGemini(self.project.root / "gemini", self.id, self.project.folder, start)
        writer.path = writer.path.rename(writer.path.with_stem(f"session-{start:%Y-%m-%dT%H-%M}-{self.id[:8]}"))
        return writer

    def _write(self, path: str, content: str) -> None:
        given = {"file_path": f"{self.project.folder}/{path}", "content": content}
        self.writer.tool("write_file", given, {"output": "Successfully created the file."})


class PiSession(Session):
    """pi."""

    def _open(self, start: datetime) -> Tree:
        return Tree(self.project.root / "pi", self.id, self.project.folder, start)

    def _write(self, path: str, content: str) -> None:
        self.writer.call("write", {"path": path, "content": content}).result("Written.")
