"""Registering the MCP server with each agent, through the agent's own CLI."""

import json
import os
import shutil
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from agent_history_core import locations
from agent_history_core.system.processes import module_command
from agent_history_mcp.setup.steps import LeftToDo, Record, Step, attempt, run_all

SERVER = "agent-history"
_MODULE = "agent_history_mcp"


class Agent(NamedTuple):
    name: str  # of its source, and of its CLI
    title: str
    home_variable: str
    scope: tuple[str, ...]
    account: str | None = None  # its home variable's value, where that is not taken from the environment

    @property
    def named_home(self) -> str:
        given = os.environ.get(self.home_variable, "") if self.account is None else self.account
        return given and locations.expand(given)

    @property
    def key(self) -> str:
        """Its name in setup's record."""
        return f"{self.name} {self.named_home}".removesuffix(" ")

    @property
    def home(self) -> Path:
        """The agent's own home. CLAUDE_PATH and CODEX_PATH only say where history lies."""
        return Path(self.named_home or locations.expand(locations.AGENTS[self.name][1]))

    def is_installed(self) -> bool:
        return bool(shutil.which(self.name)) or self.home.is_dir()

    def servers(self) -> dict[str, Any] | None:
        """Its registered servers; None if its settings cannot be read."""
        try:
            if self.name == "codex":
                found = tomllib.loads((self.home / "config.toml").read_text("utf-8-sig")).get("mcp_servers", {})
            else:
                folder = self.home if self.named_home else Path.home()
                found = json.loads((folder / ".claude.json").read_bytes()).get("mcpServers", {})
        except (OSError, ValueError, AttributeError):
            return None
        return found if isinstance(found, dict) else None

    def add_command(self, index: str) -> list[str]:
        variables = ["--env", f"{locations.INDEX_VARIABLE}={index}"] if index != locations.default_index_path() else []
        return [self.name, "mcp", "add", *self.scope, SERVER, *variables, "--", *module_command(_MODULE)]

    def remove_command(self) -> list[str]:
        return [self.name, "mcp", "remove", *self.scope, SERVER]


AGENTS = (
    Agent("claude", "Claude Code", "CLAUDE_CONFIG_DIR", ("--scope", "user")),
    Agent("codex", "Codex", "CODEX_HOME", ()),
)


def state(agent: Agent, index: str, record: Record) -> str:
    servers = agent.servers()
    if servers is None:
        recorded = record.registered.get(agent.key)
        return (
            "not registered" if not recorded else "registered" if recorded == agent.add_command(index) else "outdated"
        )
    entry = servers.get(SERVER)
    if not isinstance(entry, dict):
        return "not registered"
    command = [entry.get("command"), *(entry.get("args") or [])]
    if _MODULE not in str(command).replace("-", "_"):
        return "name taken"
    used = (entry.get("env") or {}).get(locations.INDEX_VARIABLE, locations.default_index_path())
    return "registered" if command == module_command(_MODULE) and used == index else "outdated"


def register(agent: Agent, index: str, record: Record) -> list[Step]:
    now, command = state(agent, index, record), agent.add_command(index)

    def run() -> None:
        if now == "name taken":
            raise LeftToDo(
                f"{agent.title} has another server named {SERVER}. Remove or rename it, and run setup again."
            )
        if now == "outdated":
            attempt(agent.remove_command())
        run_all(command)
        record.registered[agent.key] = command

    return [] if now == "registered" else [Step(f"Register the MCP server with {agent.title}", run)]


def accounts(record: Record) -> list[Agent]:
    """Each agent as this shell has it, and with every other home that setup registered it in."""
    known = {agent.name: agent for agent in AGENTS}
    pairs = [key.partition(" ")[::2] for key in record.registered]
    recorded = [known[name]._replace(account=home) for name, home in pairs if name in known]
    return list({agent.key: agent for agent in (*AGENTS, *recorded)}.values())


def unregister(agent: Agent, index: str, record: Record) -> list[Step]:
    def run() -> None:
        run_all(agent.remove_command(), variables={agent.home_variable: agent.named_home})
        record.registered.pop(agent.key, None)

    if state(agent, index, record) in ("registered", "outdated"):
        where = f" in {agent.named_home}" if agent.named_home else ""
        return [Step(f"Remove the MCP server from {agent.title}{where}", run)]
    record.registered.pop(agent.key, None)
    return []
