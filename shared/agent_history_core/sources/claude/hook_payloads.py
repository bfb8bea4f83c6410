"""How Claude Code tells a hook that a command has ended. The transcript does not have the result yet."""

import re
from typing import Any

from agent_history_core.sources.events import Kind, Message
from agent_history_core.sources.values import mapping, string

_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (\d{1,10})\n?")


def is_own(payload: dict[str, Any]) -> bool:
    return "prompt_id" in payload or "error" in payload or isinstance(payload.get("tool_response"), dict)


def run_of(payload: dict[str, Any], command: str) -> Message | None:
    response = mapping(payload.get("tool_response"))
    if payload.get("is_interrupt") or response.get("interrupted"):
        return None
    run = Message(Kind.COMMAND, command, settled=True)
    run.unsandboxed = mapping(payload.get("tool_input")).get("dangerouslyDisableSandbox") in (True, "true")
    if error := string(payload.get("error")):
        code = _EXIT_CODE.match(error)
        run.output, run.exit_code, run.failed = error[code.end() if code else 0 :], code and int(code[1]), True
    else:
        run.output = "\n".join(filter(None, (string(response.get(stream)) for stream in ("stdout", "stderr"))))
        run.exit_code = 0
    return run
