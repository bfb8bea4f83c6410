"""search_graph, with its fact planted among decoys."""

import pytest

from support.machine import ids

pytestmark = pytest.mark.usefixtures("failing_decoys")


def test_the_graph_finds_a_session_that_shares_no_word(machine):
    seed = machine.claude("seed").prompt("Redis hangs whenever checkout is busy").edit("README.md")
    seed.run("docker compose logs api", "TimeoutError: pool exhausted", 1).edit("cache/pool.py").answer(
        "Raised its size."
    )
    machine.codex("cousin").prompt("Basket loads slowly").edit("cache/pool.py").run("locust run").answer(
        "Reused sockets."
    )
    seed, cousin = machine.ask("graph", query="redis hangs")["results"]
    assert (seed["session_id"], seed["why"][0]) == ("seed", "topic:Redis")
    assert {"error:timeout", "command:docker compose logs api"} <= {*seed["why"], *seed["related"]}
    assert (cousin["session_id"], cousin["why"], cousin["text_match"]) == ("cousin", ["path:cache/pool.py"], False)
    assert "command:locust run" in cousin["related"]
    assert ids(machine.ask("graph", query="redis hangs", source="codex")) == ["cousin"]
    assert machine.ask("graph", query="zzzqqq")["results"] == []
