"""Programs written against 0.1.0. The frozen list has each of its modules, and the signatures of its API."""

import inspect
import json
import subprocess
import sys
from importlib import import_module
from importlib.util import find_spec
from operator import attrgetter
from pathlib import Path

import pytest

from support import plain_source

RELEASED = json.loads((Path(__file__).parents[1] / "frozen" / "api-0.1.0.json").read_bytes())
MARKS = {
    inspect.Parameter.VAR_POSITIONAL: "*",
    inspect.Parameter.VAR_KEYWORD: "**",
    inspect.Parameter.KEYWORD_ONLY: "kw ",
}


def parameters(function):
    """As the list spells them: `name=` has a default, and `kw name` cannot be given by position."""
    found = inspect.signature(function).parameters.values()
    return [MARKS.get(one.kind, "") + one.name + ("" if one.default is one.empty else "=") for one in found]


def still_fits(old, new):
    positional = [name for name in old if not name.startswith("kw ")]
    in_place = all(after in (before, f"{before}=") for before, after in zip(positional, new, strict=False))
    kept = all(name in new or f"{name}=" in new for name in old)
    return in_place and kept and all(name.endswith("=") for name in new if name not in old)


@pytest.mark.parametrize("module", RELEASED)
def test_each_module_imports_and_the_api_keeps_its_signatures(module):
    if module.endswith("__main__") or (module.endswith(".unix") and sys.platform == "win32"):
        assert find_spec(module)
        return
    exec(f"from {module} import *", {})
    for name, old in RELEASED[module].items():
        value = attrgetter(name)(import_module(module))
        assert old is None or still_fits(old.split(", ") if old else [], parameters(value)), name


PROGRAM = """
from agent_history_core.index.database import statements
from agent_history_core.queries.history import History
from agent_history_core.queries.ranking import Signals
from agent_history_core.queries.search import search
from agent_history_core import locations, requests
from agent_history_core.caller import Caller
from agent_history_core.engine import Engine
from agent_history_core.index.refresh import Refresher
from agent_history_core.index.store import Store
from agent_history_core.render import findings
from agent_history_core.render.style import Style

store = Store(locations.index_path(), locations.caller_roots(), locations.config_path())
result = Engine(Refresher(store)).run(requests.Search(query="harbour"), Caller(patient=True))
with store.database.reading() as db:
    assert search(History(db), requests.Search(query="harbour"), Caller(), Signals()).results == result.results
    print(len(History(db).select("s.sid = ?", "s1")), "s1 turn 1" in findings.search(result, Style()))
"""


def test_a_program_that_uses_the_old_names_runs(machine):
    machine.claude("s1").turn("harbour")
    done = subprocess.run([sys.executable, "-c", PROGRAM], env=machine.env, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("1 True\n", "")


def test_a_source_that_a_program_adds_at_run_time_is_indexed(machine):
    with plain_source.registered():
        session = plain_source.Plain(machine.home_of("plain"), "p1").turn("harbour")
        machine.ask("refresh")
        session.turn("capstan")
        [hit] = machine.search("capstan")["results"]
    assert (hit["source"], hit["turn"], hit["resume"]) == ("plain", 2, "plain --open p1")
