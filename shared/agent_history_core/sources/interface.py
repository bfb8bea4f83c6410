from agent_history_core.sources.base import Source as AgentSource

__all__ = ["AgentSource"]
