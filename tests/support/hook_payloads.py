"""What Claude Code and Codex hand to a hook, with the fields that each of them sends."""

import json
from pathlib import Path


class Hooked:
    """One live session's payloads. `folder` is where its transcript would lie."""

    def __init__(self, agent, session_id, cwd, folder):
        self.agent, self.calls = agent, 0
        self.transcript = Path(folder) / (f"rollout-{session_id}.jsonl" if agent == "codex" else f"{session_id}.jsonl")
        self.common = {"session_id": session_id, "transcript_path": str(self.transcript), "cwd": cwd}

    def event(self, name, **fields):
        return {**self.common, "hook_event_name": name, **fields}

    def start(self, source="startup"):
        return self.event("SessionStart", source=source)

    def prompt(self, text):
        return self.event("UserPromptSubmit", prompt=text)

    def run(self, command, output, code=1, **fields):
        """Codex's payload has no exit code, but its transcript has by then."""
        self.calls += 1
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"call-{self.calls}", **fields}
        if self.agent == "codex":
            item = {"type": "CommandExecution", "id": call["tool_use_id"], "exit_code": code}
            record = {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}
            self.transcript.write_text(json.dumps(record) + "\n")
            return self.event("PostToolUse", **call, tool_response=output)
        if code:
            return self.event("PostToolUseFailure", **call, error=f"Exit code {code}\n{output}", is_interrupt=False)
        return self.event("PostToolUse", **call, tool_response={"stdout": output, "stderr": "", "interrupted": False})


def context_in(printed):
    """The text that a hook's output gives the model; empty if it is silent."""
    return json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""
