"""The recorded handshake. `python scripts/record_handshake.py` renews it."""

from support.openings import META, openings


def test_with_no_daemon_the_shim_opens_as_the_sdk_does_and_starts_a_child_only_for_a_call(machine):
    machine.claude("s1").turn("ferry")
    recorded, shims = openings(machine)
    assert not any(shim.children() for shim in shims)
    assert "s1" in shims[0].call("search_history", META, query="ferry")
    assert "s1" in shims[1].call("search_history", query="ferry") and shims[1].children()
    machine.daemon()
    assert "s1" in shims[2].call("search_history", query="ferry") and not shims[2].children()
    for name, live in openings(machine)[0].items():  # a later SDK may add fields
        assert recorded[name] == {key: live[key] for key in recorded[name]}, __doc__


def test_what_is_not_recorded_is_left_to_the_sdk(machine):
    shim = machine.shim(greet=False).greet("2024-11-05")
    assert shim.greeting["protocolVersion"] == "2024-11-05" and shim.children()
    other = machine.shim(greet=False)
    other.send("tools/list")  # before any handshake
    assert "error" in other.reply()
