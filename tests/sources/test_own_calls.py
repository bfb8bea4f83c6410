"""This product's own calls and their results."""

import json

import msgspec
import pytest

from agent_history_core.operations import BY_TOOL
from agent_history_core.queries.common.style import Style
from sources.cline.writers import Session
from sources.opencode.writers import Rows, RowsV2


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


def call_in_each_agent(machine, server, tool, result):
    """Returns the ids of the sessions, in their order."""
    opencode, name = machine.home_of("opencode"), f"mcp__{server}__{tool}"
    machine.claude(f"{server}1").prompt("look").call(name, {}).result(result)
    machine.codex(f"{server}2").prompt("look").function(name, {}, result)
    machine.codex(f"{server}3").prompt("look").script(f"text(await tools.{name}({{}}))", result)
    Rows(opencode, f"{server}4").prompt("look").tool(f"{server}_{tool}", {}, result)
    RowsV2(opencode, f"{server}5").prompt("look").tool("execute", {"code": f"tools.{server}.{tool}()"}, result)
    envelope = json.dumps({"content": [{"type": "text", "text": result}]})
    Session(machine.home_of("cline"), f"{server}6").prompt("look").tool(f"{server}__{tool}", {}, envelope)
    return [f"{server}{number}" for number in range(1, 7)]


@pytest.mark.parametrize(
    ("tool", "result"),
    [
        ("list_sessions", "work: 3 windows, resultword"),
        ("get_session", '{"state": "resultword"}'),
        ("search_graph", '{"nodes": ["resultword"]}'),
    ],
)
def test_another_servers_tool_of_the_same_name_is_history(machine, tool, result):
    sessions = call_in_each_agent(machine, "panes", tool, result)
    assert sorted(machine.found("resultword", limit=10)) == sessions


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("list_sessions", {}),
        ("get_session", {"session_id": "original"}),
        ("handoff", {"session_id": "original"}),
        ("blame", {}),
        ("search_history", {"query": "kiln"}),
    ],
)
def test_our_results_are_known_under_any_name_of_the_server(machine, tmp_path, tool, arguments):
    project = tmp_path / "shop"
    project.mkdir()
    (project / "kiln.py").write_text("temperature = read_probe()\n")
    session = machine.claude("original", cwd=str(project)).prompt("Mend the kiln, resultword")
    session.edit("kiln.py", new="temperature = read_probe()").answer("Mended.")
    operation = BY_TOOL[tool]
    given = {"target": f"{project / 'kiln.py'}:1"} if tool == "blame" else arguments
    answer = msgspec.convert(machine.ask(operation.declaration.command, **given), operation.result)
    text = operation.render(answer, Style(agent=True))
    assert "resultword" in text
    call_in_each_agent(machine, "past", tool, text)
    assert machine.found("resultword") == ["original"]
