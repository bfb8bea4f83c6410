"""The entry point. The hook has so little time that it is told from the other commands before anything is imported."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and {"-h", "--help"}.isdisjoint(sys.argv):
        from agent_history_mcp import hook

        hook.main()
    else:
        from agent_history_mcp.cli import command

        command.main()
