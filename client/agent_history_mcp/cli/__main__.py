from agent_history_mcp.cli.main import main

main()
