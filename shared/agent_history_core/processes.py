"""A shim of 0.1.0 that outlives an upgrade imports this when it first needs a child.

That process has no table of moved modules, so this one must stay a real file.
"""

from agent_history_core.system.processes import NO_WINDOW, module_command, return_memory, spawn

__all__ = ["NO_WINDOW", "module_command", "return_memory", "spawn"]
