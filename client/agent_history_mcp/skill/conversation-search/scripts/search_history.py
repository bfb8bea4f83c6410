#!/usr/bin/env python3
"""usage: search_history.py QUERY [--also TEXT]... [--project PATH] [--since TIME] [--until TIME] [--limit N]
       search_history.py --recent [--project PATH] [--since TIME] [--until TIME]

Searches past conversations with coding agents, and prints Score, Problem, Solution, the passages that answer, and
Commands Run. Give two or three rewordings of the query with --also.
"""

# Any python3 runs this: it only hands over to the interpreter in which agent-history-mcp is installed.
import importlib.util
import json
import os
import shutil
import subprocess
import sys


def command() -> "list[str]":
    try:
        with open(os.path.join(os.path.dirname(os.path.abspath(__file__)), "launcher.json")) as file:
            launcher = json.load(file)
    except (OSError, ValueError):
        launcher = {}
    if launcher.get("index"):
        os.environ.setdefault("AGENT_HISTORY_GRAPH_DB", launcher["index"])
    python = launcher.get("python") or ""
    if not os.path.exists(python):
        python = sys.executable if importlib.util.find_spec("agent_history_mcp") else ""
    if python:
        return [python, "-P", "-m", "agent_history_mcp.cli"]
    return [shutil.which("agent-history") or sys.exit("agent-history-mcp was not found; install it and run its setup")]


def main() -> int:
    arguments = sys.argv[1:]
    if not arguments or arguments[0] in ("-h", "--help"):
        print(__doc__, file=sys.stdout if arguments else sys.stderr)
        return 0 if arguments else 2
    question = "recent" if "--recent" in arguments else "search"
    return subprocess.call([*command(), question, *(word for word in arguments if word != "--recent")])


if __name__ == "__main__":
    sys.exit(main())
