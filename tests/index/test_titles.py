"""Where a session's title comes from."""

import json


def test_boilerplate_is_neither_a_title_nor_a_hit(machine):
    for number in range(25):
        machine.codex(f"c{number}").turn(f"real request {number}")
        session = machine.claude(f"s{number}").prompt("Caveat: houserule", isMeta=True)
        session.prompt("<local-command-stdout>houserule</local-command-stdout>")
        session.turn(f"<system-reminder>houserule</system-reminder>real request {number}")
    assert {s["title"] for s in machine.ask("list", limit=99)["results"]} == {f"real request {n}" for n in range(25)}
    assert machine.found("houserule") == []


def test_titles_follow_their_records_and_side_files(machine):
    session, rollout = machine.claude("s1").turn("the opening request"), machine.codex("c1").turn("the opening request")

    def titles():
        return [machine.ask("show", session_id=key)["title"] for key in ("s1", "c1")]

    assert titles() == ["the opening request"] * 2
    leaf = json.loads(session.path.read_bytes().splitlines()[-1])["uuid"]
    machine.claude("s2").raw({"type": "summary", "summary": "Told elsewhere", "leafUuid": leaf})
    rollout.title("Named once").title("Named zebu")
    assert titles() == ["Told elsewhere", "Named zebu"]
    assert machine.found("zebu") == ["c1"]
    assert session.title("Generated") and titles()[0] == "Generated"
    session.path.with_suffix("").mkdir()
    (session.path.with_suffix("") / "custom-title.json").write_text('{"customTitle": "Chosen"}')
    (machine.codex_home / "session_index.jsonl").unlink()
    assert titles() == ["Chosen", "the opening request"]
    machine.assert_equals_fresh_build("opening")
