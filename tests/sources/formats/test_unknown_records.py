"""Records that no parser knows."""


def test_unknown_record_types_are_reported(machine):
    machine.claude("s1").raw({"type": "hologram", "beam": "hello"})
    machine.codex("c1").item(type="hologram")
    machine.claude("bookkeeping").raw({"type": "file-history-snapshot"})
    problem = machine.problems()["nothing_extracted"]
    assert "read, nothing extracted" in problem["message"]
    assert [path[-8:] for path in problem["paths"]] == ["s1.jsonl", "c1.jsonl"]
