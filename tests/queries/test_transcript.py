"""get_session: pages, cursors and ids."""

import pytest

from agent_history_core.errors import HistoryError

pytestmark = pytest.mark.usefixtures("tidy_decoys")


def test_a_hit_in_a_huge_message_is_bounded_and_can_be_read_on(machine):
    text = "lorem ipsum " * 50_000 + "the albatross landed " + "dolor sit " * 50_000
    machine.claude("s1").turn("tell me", text)
    hit = machine.search("albatross")["results"][0]
    assert (
        hit["excerpt"][0] == hit["excerpt"][-1] == "…"
        and "albatross landed" in hit["excerpt"]
        and len(hit["excerpt"]) < 400
    )
    page = machine.ask("show", session_id="s1", cursor=hit["cursor"], max_chars=2000)
    [turn] = page["turns"]
    assert "albatross" in turn["answer"] and len(turn["answer"]) <= 2000 and turn["cut"] and turn["continued"]
    assert turn["answer"] + machine.ask("show", session_id="s1", cursor=page["next"])["turns"][0]["answer"] in text


@pytest.mark.parametrize("size", [100, 333, 8000])
def test_pages_add_up_to_the_whole_session(machine, size):
    session = machine.claude("s1")
    for number in range(6):
        session.prompt(f"ask{number}-" * 90).run(f"make{number}").edit(f"f{number}.py").answer(f"say{number}-" * 150)
    seen, cursor = {}, ""
    while cursor is not None:
        page = machine.ask("show", session_id="s1", cursor=cursor, max_chars=size)
        assert sum(len(turn["prompt"] + turn["answer"]) for turn in page["turns"]) <= size
        for turn in page["turns"]:
            text = (
                turn["prompt"]
                + turn["answer"]
                + "".join(c["command"] for c in turn["commands"])
                + "".join(turn["edited"])
            )
            seen[turn["turn"]] = seen.get(turn["turn"], "") + text
        cursor = page["next"]
    assert seen == {n + 1: f"ask{n}-" * 90 + f"say{n}-" * 150 + f"make{n}/work/shop/f{n}.py" for n in range(6)}


def test_ids_and_turns_that_do_not_exist_are_named(machine):
    for arguments, message in [
        ({"session_id": "nope"}, "no session has the id 'nope'"),
        ({"session_id": "decoy"}, "ambiguous"),
        ({"session_id": "decoy1", "turn": 9}, "has no turn 9; it has 1"),
        ({"session_id": "decoy1", "cursor": "junk"}, "cursor: 'junk'"),
        ({"session_id": "decoy1", "colour": 1}, "unknown argument 'colour'"),
        ({"session_id": "decoy1", "max_chars": 0}, "max_chars: "),
    ]:
        with pytest.raises(HistoryError, match=message):
            machine.ask("show", **arguments)
