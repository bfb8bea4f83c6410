"""Turns that were taken back in Claude Code, and how each answer treats them."""

import json

import pytest

from support.machine import prompts, turns


class Linked:
    """Has a writer name each record's parent, as Claude Code does. Setting `tip` moves the next record elsewhere."""

    def __init__(self, machine, session_id="s1"):
        self.session, self.tip = machine.claude(session_id), None
        self._record, self.session.record = self.session.record, self._linked

    def _linked(self, *arguments, **more):
        record = {"parentUuid": self.tip} | self._record(*arguments, **more)
        self.tip = record["uuid"]
        return record

    def aside(self, kind="attachment"):
        self.session.raw(self.session.record(kind, attachment={"type": "hook_success"}))


def withdrawn(machine):
    return [turn["turn"] for turn in turns(machine, "s1") if turn["withdrawn"]]


@pytest.fixture
def rewound(machine):
    linked = Linked(machine)
    session = linked.session.turn("Weigh the ways to moor the boat", "Shall I tie it to the quay?")
    before = linked.tip
    session.prompt("Build a mooring from driftwood. Never use chains.").todos(("gather driftwood", "pending"))
    session.edit("driftwood.py").run("git commit -m 'Add a cleat'", "[main 1a2b3c4] Add a cleat\n 1 file changed")
    session.answer("The driftwood holds. Shall I paint the driftwood?")
    machine.ask("refresh")
    linked.tip = before
    session.prompt("yes").edit("quay.py").answer("It is tied up.")
    return machine


def test_a_withdrawn_turn_stays_readable_and_marked(rewound):
    assert withdrawn(rewound) == [2]
    assert [turn["withdrawn"] for turn in turns(rewound, "s1", outline=True)] == [False, True, False]
    assert [rewound.search(word)["results"][0]["withdrawn"] for word in ("driftwood", "tied")] == [True, False]
    rewound.assert_equals_fresh_build("driftwood")


@pytest.mark.parametrize(("command", "arguments"), [("handoff", {"session_id": "s1"}), ("recent", {})])
def test_of_a_withdrawn_turn_reports_keep_only_what_git_did(rewound, command, arguments):
    report = json.dumps(rewound.ask(command, **arguments))
    assert [word in report for word in ("driftwood", "chains", "Add a cleat", "quay.py")] == [False, False, True, True]


def test_a_hit_and_its_passages_in_a_withdrawn_turn_are_marked(rewound):
    [hit] = rewound.search("driftwood holds")["results"]
    assert hit["withdrawn"] and all(passage["withdrawn"] == (passage["turn"] == 2) for passage in hit["passages"])
    assert rewound.cli("search", "driftwood holds").stdout.count("withdrawn by a rewind") == 1
    rewound.claude("s1").prompt("is the paint dry", uuid="last", timestamp="2026-03-11T09:00:00Z")
    assert "Turn 2, withdrawn by a rewind: " in rewound.cli("search", "paint dry").stdout


def test_a_go_ahead_accepts_what_stood_before_the_rewind(rewound):
    assert "quay" in rewound.ask("file", path="quay.py")["results"][0]["prompt"]
    assert rewound.search("tied")["results"][0]["problem"].startswith("Weigh the ways")


def test_an_edited_first_prompt_gives_the_title(machine):
    linked = Linked(machine)
    linked.session.turn("Paint the hull red").title("Red hull")
    linked.tip = None
    linked.session.turn("Paint the hull blue")
    assert (withdrawn(machine), machine.ask("list")["results"][0]["title"]) == ([1], "Paint the hull blue")


def test_rewinds_are_found_past_asides_and_count_prompts_from_the_queue(machine):
    linked = Linked(machine)
    session, places = linked.session, []
    for text in ("one", "two", "three"):
        places.append(linked.tip)
        linked.aside("progress")
        session.turn(text)
    session.queued_command("four").answer("Done.")
    for place, expected in ((places[2], [3, 4]), (places[1], [2, 3, 4, 5])):
        linked.tip = place
        linked.aside()
        session.prompt("<local-command-caveat>Ignore.</local-command-caveat>", isMeta=True)
        session.prompt("<command-name>/model</command-name>").turn("anew")
        assert withdrawn(machine) == expected
    machine.assert_equals_fresh_build("anew")


@pytest.mark.parametrize("asides", [0, 1, 70])
def test_the_turns_on_the_path_to_the_latest_prompt_stand(machine, asides):
    linked, ends = Linked(machine), {}
    # The turn that each one follows, and those that are withdrawn once it has begun.
    steps = [
        (0, []),
        (1, []),
        (2, []),
        (1, [2, 3]),
        (3, [4]),
        (4, [2, 3, 5]),
        (2, [3, 4, 5, 6]),
        (5, [4, 6, 7]),
        (8, [4, 6, 7]),
    ]
    for number, (follows, expected) in enumerate(steps, 1):
        linked.tip = ends.get(follows)
        linked.session.turn(f"leg {number}")
        for _ in range(asides):
            linked.aside()
        ends[number] = linked.tip
        assert withdrawn(machine) == expected
    machine.assert_equals_fresh_build("leg")


def parallel_calls(linked):
    linked.session.prompt("two").call("Bash", {"command": "a"})
    first = linked.tip
    linked.session.run("b")
    linked.tip = first
    linked.session.result("")


def a_retry(linked):
    linked.session.prompt("two")
    prompt = linked.tip
    linked.session.answer("Done.")
    linked.tip = prompt
    linked.aside("system")


def a_compaction(linked):
    linked.tip = None
    linked.session.compact("So far, one.")


def a_sidechain(linked):
    tip, linked.tip = linked.tip, None
    linked.session.prompt("a subagent's task", isSidechain=True)
    linked.tip = tip


def a_cleared_context(linked):
    linked.tip = None
    linked.aside("progress")


def a_prompt_that_waited_in_the_queue(linked):
    tip = linked.tip
    linked.session.queue("enqueue", "last").turn("two").queue("dequeue")
    linked.tip = tip


@pytest.mark.parametrize(
    "branch", [parallel_calls, a_retry, a_compaction, a_sidechain, a_cleared_context, a_prompt_that_waited_in_the_queue]
)
def test_other_branches_take_nothing_back(machine, branch):
    linked = Linked(machine)
    linked.session.turn("one")
    branch(linked)
    linked.session.turn("last")
    assert (withdrawn(machine), prompts(machine, "s1")[-1]) == ([], "last")


def test_records_that_are_written_again_count_once(machine):
    linked = Linked(machine)
    session = linked.session.turn("one").turn("two")
    machine.ask("refresh")
    for record in session.records():
        parent = record["parentUuid"]
        session.raw(record | {"uuid": f"again {record['uuid']}", "parentUuid": parent and f"again {parent}"})
    linked.tip = f"again {linked.tip}"
    session.turn("three")
    assert (prompts(machine, "s1"), withdrawn(machine)) == (["one", "two", "three"], [])


def test_a_fork_can_take_back_what_it_inherited(machine):
    linked = Linked(machine)
    linked.session.turn("Weigh the ways to moor the boat")
    before = linked.tip
    linked.session.turn("Build a mooring from driftwood")
    linked.session.fork("s2").prompt("Build a mooring from stone", parentUuid=before).answer("Built.")
    assert "driftwood" not in json.dumps(machine.ask("handoff", session_id="s2"))
    assert "driftwood" in machine.ask("handoff", session_id="s1")["goal"]


def test_a_period_that_holds_only_a_withdrawn_turn_has_no_goal(rewound):
    began = turns(rewound, "s1")[1]["time"]
    [project] = rewound.ask("recent", since=began, until=began)["projects"]
    assert [work["goals"] for work in project["sessions"]] == [[]]
