from agent_history_mcp.shim import main

main()
