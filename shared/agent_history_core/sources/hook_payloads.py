"""Reading what an agent hands to its hook. The agents share one shape, except for how a command ended.

An agent whose spec has `hooks` has a hook_payloads.py in its folder, which is a `Dialect`.
"""

from importlib import import_module
from typing import Any, NamedTuple, Protocol, cast

from agent_history_core.sources import SOURCES, SPECS
from agent_history_core.sources.events import Message
from agent_history_core.sources.hooks import Occasion
from agent_history_core.sources.values import mapping, string

Payload = dict[str, Any]


class Dialect(Protocol):
    """What one agent's payloads have of their own."""

    def is_own(self, payload: Payload) -> bool:
        """Whether something in it shows that this agent sent it."""

    def run_of(self, payload: Payload, command: str) -> Message | None:
        """The command with its result, not yet scrubbed. None if it has no result to judge."""


class HookCall(NamedTuple):
    """One call of the hook."""

    agent: str
    occasion: Occasion
    session: str
    subagent: str  # it has a context of its own
    cwd: str
    prompt: str = ""
    run: Message | None = None
    is_forgetful: bool = False  # the model's context was replaced, so it no longer has what it was told


def hook_call(payload: Payload) -> HookCall | None:
    """None for an event at which there is nothing to say."""
    session, cwd = string(payload.get("session_id")), string(payload.get("cwd"))
    if not session or not cwd:
        return None
    agent = _sender(payload)
    call = HookCall(agent, Occasion.START, session, string(payload.get("agent_id")), cwd)
    event, source = payload.get("hook_event_name"), payload.get("source")
    if event == "SessionStart" and source != "fork":  # a fork has all that its parent was told
        occasion = Occasion.COMPACTION if source == "compact" else Occasion.START
        return call._replace(occasion=occasion, is_forgetful=source in ("compact", "clear"))
    if event == "UserPromptSubmit":
        return call._replace(occasion=Occasion.PROMPT, prompt=string(payload.get("prompt")))
    if event in ("PostToolUse", "PostToolUseFailure") and payload.get("tool_name") in ("Bash", "PowerShell"):
        command = string(mapping(payload.get("tool_input")).get("command"))
        run = _dialect(agent).run_of(payload, command) if command else None
        return call._replace(occasion=Occasion.FAILURE, run=run) if run else None
    return None


def reply(payload: Payload, text: str) -> dict[str, Any]:
    """An agent drops all of a reply that has a further key, or that names another event."""
    return {"hookSpecificOutput": {"hookEventName": payload["hook_event_name"], "additionalContext": text}}


def _sender(payload: Payload) -> str:
    agents = [spec.name for spec in SPECS.values() if spec.hooks]
    return next((agent for agent in agents if _dialect(agent).is_own(payload)), agents[0])


def _dialect(agent: str) -> Dialect:
    folder = type(SOURCES[agent]).__module__.rpartition(".")[0]
    return cast(Dialect, import_module(f"{folder}.hook_payloads"))
