import json

import pytest

from agent_history_core.frontends.hook.recall import Recall
from support.hook_payloads import Hooked, context_in


@pytest.fixture
def live(machine):
    """Makes a session's payloads."""
    return lambda name="now", agent="claude", cwd="/work/shop": Hooked(agent, name, cwd, machine.home)


@pytest.fixture
def hear(machine):
    """What the hook says to a payload, once the index is current. One `Recall` serves all, as in the daemon."""
    store = machine.store()
    recall = Recall(store, catch_up=lambda: None)

    def said(payload):
        machine.ask("refresh")
        return context_in(recall.respond(json.dumps(payload).encode()))

    yield said
    store.database.close()
