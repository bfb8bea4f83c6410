"""What a request has read is freed when it ends. The daemon seldom collects cycles, so one would pile up there."""

import gc
import weakref

import pytest

from agent_history_core.queries.common.history import History

LINE = "TAX_RATE = rate_of(region, 19)"
REQUESTS = [
    ("search", {"query": "tax rate"}),
    ("search", {"query": '"add the tax"', "also": ["levy"]}),
    ("graph", {"query": "tax rate"}),
    ("fix", {"error": "No module named 'levy'"}),
    ("blame", {"target": "TAX_RATE"}),
    ("blame", {"target": "1a2b3c4"}),
    ("blame", {"target": "{project}/tax.py:1"}),
    ("recent", {"since": "2000-01-01"}),
    ("handoff", {"session_id": "person"}),
    ("file", {"path": "tax.py"}),
    ("file", {"path": "{project}/tax.py:1"}),
    ("show", {"session_id": "person"}),
    ("list", {}),
    ("skills", {}),
    ("lessons", {}),
]


@pytest.fixture
def project(machine, tmp_path):
    (tmp_path / "tax.py").write_text(f"{LINE}\n")
    session = machine.claude("person", cwd=str(tmp_path)).prompt("Add the tax")
    session.edit(str(tmp_path / "tax.py"), "pass", LINE).run("python tax.py", "No module named 'levy'", 1)
    session.run("pip install levy").run("python tax.py").run("git commit -am Tax", "[main 1a2b3c4] Tax").answer("Done.")
    machine.codex("program", source="exec").turn("tax rate, tax rate", "The tax rate.")
    return tmp_path


@pytest.fixture
def histories(monkeypatch):
    """A weak reference to each that is made, while no cycle is collected."""
    made, make = [], History.__init__

    def noted(history, snapshot):
        made.append(weakref.ref(history))
        make(history, snapshot)

    monkeypatch.setattr(History, "__init__", noted)
    gc.disable()
    yield made
    gc.enable()


@pytest.mark.parametrize(("command", "arguments"), REQUESTS)
def test_no_cycle_keeps_what_a_request_read(machine, project, histories, command, arguments):
    places = {name: arguments[name].format(project=project) for name in ("target", "path") if name in arguments}
    machine.ask(command, **arguments | places)
    assert histories
    assert not any(history() for history in histories)
