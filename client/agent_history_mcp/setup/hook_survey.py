"""Which of our hooks an agent has, as its own files tell. Setup's record plays no part, so it may be lost."""

from contextlib import suppress
from importlib import import_module
from typing import cast

from agent_history_core.sources import SPECS
from agent_history_core.sources.spec import HookEvent, HookHandler, HookSettings, HookStanding
from agent_history_mcp.setup import hook_command
from agent_history_mcp.setup.agents import Agent
from agent_history_mcp.setup.hook_command import Kind
from agent_history_mcp.setup.hook_file import HookFile, handlers_in
from agent_history_mcp.setup.steps import LeftToDo


def takes_hooks(agent: Agent) -> bool:
    return SPECS[agent.name].hooks is not None


class Survey:
    """Our handlers in one account of an agent that takes hooks."""

    def __init__(self, agent: Agent, index: str) -> None:
        support = SPECS[agent.name].hooks
        assert support
        self.agent, self.index, self.support = agent, index, support
        self.path = agent.home / support.settings_file
        self._settings = cast(HookSettings, import_module(f"agent_history_core.sources.{agent.name}.hook_settings"))
        self.fault = ""  # why the file cannot be read
        try:
            in_file = HookFile(self.path).handlers()
        except LeftToDo as error:
            in_file, self.fault = [], str(error)
        kinds = [(handler, hook_command.kind(handler.fields, index)) for handler in in_file]
        self.editable = [handler for handler, kind in kinds if kind in (Kind.CURRENT, Kind.OUTDATED)]
        self.outdated = [handler for handler, kind in kinds if kind is Kind.OUTDATED]
        self.users_own = [handler for handler, kind in kinds if kind is Kind.WRAPPED] + self._in_other_files()

    def _in_other_files(self) -> list[HookHandler]:
        return [
            handler
            for path, events in self._settings.other_hooks(str(self.agent.home)).items()
            for handler in handlers_in(path, events)
            if hook_command.kind(handler.fields, self.index) is not Kind.FOREIGN
        ]

    @property
    def handlers(self) -> list[HookHandler]:
        return self.editable + self.users_own

    @property
    def repeats(self) -> list[HookHandler]:
        """Those that run on just the occasions of an earlier one."""
        triggers = [(handler.event, handler.matcher or "") for handler in self.editable]
        return [handler for number, handler in enumerate(self.editable) if triggers[number] in triggers[:number]]

    @property
    def missing(self) -> list[HookEvent]:
        present = {handler.event for handler in self.handlers}
        return [event for event in self.support.events if event.name not in present]

    def may_hide_ours(self) -> bool:
        """Whether the file cannot be parsed, and names our hook."""
        with suppress(OSError):
            if self.fault and self.path.is_file():
                return hook_command.is_mentioned(self.path.read_text("utf-8", "replace"))
        return False

    def standing(self, handler: HookHandler) -> HookStanding:
        return self._settings.standing(handler, bool(self.agent.named_home))
