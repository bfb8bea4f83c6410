"""This product's own calls and their results."""

import pytest


@pytest.mark.parametrize("how", ["mcp", "cli", "skill", "codex"])
def test_our_own_results_never_outrank_the_original(machine, how):
    machine.claude("original").turn(
        "The kiln overheats during glazing, please have a look", "The kiln thermostat was wired backwards."
    )
    echo = "1. kiln overheats. Solution: the kiln thermostat was wired backwards. resultword"
    for number in range(5):
        session = (machine.codex if how == "codex" else machine.claude)(f"echo{number}").prompt(
            "how did we fix the kiln overheats?"
        )
        if how == "mcp":
            session.call("mcp__memory__search_history", {"query": "kiln overheats"}).result(echo)
        elif how == "codex":
            session.script('text(await tools.mcp__memory__search_history({query: "kiln"}))', echo)
        else:
            session.run(
                "cd x && agent-history search kiln" if how == "cli" else "python3 '/a b/search_history.py' kiln", echo
            )
        session.answer("The kiln thermostat was wired backwards.")
    assert machine.found("kiln overheats")[0] == "original"
    assert machine.found("resultword") == []


def test_another_servers_tool_of_the_same_plain_name_is_history(machine):
    for server in ("git", "agent-history"):
        session = machine.claude(server).prompt("who?")
        session.call(f"mcp__{server}__blame", {"target": "kiln.py:1"}).result("resultword")
    assert machine.found("resultword") == ["git"]
