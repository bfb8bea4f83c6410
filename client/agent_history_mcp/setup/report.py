"""The part of `status` that only the caller's own environment can tell."""

from agent_history_core import locations
from agent_history_core.queries.status.types import DaemonState, Problem, StatusResult
from agent_history_daemon import control
from agent_history_mcp.setup import agents, service, skill
from agent_history_mcp.setup.steps import Record


def complete(status: StatusResult) -> None:
    index, record = locations.index_path(), Record.load()
    for agent in agents.AGENTS:
        status.registrations[agent.name] = agents.state(agent, index, record)
        status.skills[agent.name] = skill.state(agent, index, record)
    status.service = service.state(service.manager())
    outdated = [name for name, state in status.registrations.items() if state == "outdated"]
    if outdated:
        message = f"the server is registered with another command or index in {' and '.join(outdated)}"
        status.problems.append(Problem("registration", message, "Run `agent-history setup`, unless you meant it so."))
    if status.mode == "inline" and (pid := control.recorded_pid(index)):
        status.daemon = DaemonState(running=True, pid=pid)
        reason = control.ask(index).get("reason") or "it does not answer"
        advice = "Answers come inline meanwhile. Run `agent-history setup` in this shell, or restart the daemon."
        status.problems.append(Problem("daemon", f"the daemon does not serve this caller: {reason}", advice))
