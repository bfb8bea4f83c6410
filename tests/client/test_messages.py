"""Odd messages and odd openings get the same replies with and without the daemon."""

import json
import signal

import pytest

from support.openings import META

PING = b'{"jsonrpc":"2.0","id":"p","method":"ping"}'
REFUSED = [
    (b"ahoy", None, -32700),
    (b"\xff\xfe junk", None, -32700),
    (PING[:-1], None, -32700),
    (PING + PING, None, -32700),
    (b"[" * 100_000, None, -32700),
    (b"[]", None, -32600),
    (b"[%s]" % PING, None, -32600),
    (b"42", None, -32600),
    (b"null", None, -32600),
    (b"{}", None, -32600),
    (b'{"jsonrpc":"2.0","id":7}', 7, -32600),
    (b'{"id":0,"method":"tools/list"}', 0, -32600),
    (b'{"jsonrpc":"2.0","id":null,"method":"ping"}', None, -32600),
    (b'{"jsonrpc":"2.0","id":1.5,"method":"ping"}', None, -32600),
    (b'{"jsonrpc":"2.0","id":"a","method":"ping","params":[1]}', "a", -32600),
    (b'{"jsonrpc":"2.0","id":"b","method":""}', "b", -32601),
    (b'{"jsonrpc":"2.0","id":"c","method":"ping","params":{"a":%s}}' % (b"[" * 400 + b"]" * 400), "c", -32700),
]
UNANSWERED = [
    b"  ",
    b'{"jsonrpc":"2.0","id":3,"result":{}}',
    b'{"jsonrpc":"2.0","method":"notifications/cancelled"}',
    b'{"jsonrpc":"2.0","method":"notifications/unheard_of"}',
]


@pytest.fixture(params=["inline", "daemon"])
def shim(machine, request):
    machine.claude("s1").turn("ferry")
    if request.param == "daemon":
        machine.daemon()
    return machine.shim(greet=False)


def test_each_line_that_is_no_request_gets_its_error(shim):
    shim.write(b"ahoy")
    assert shim.replies.get(timeout=90)["error"]["code"] == -32700
    shim.greet()
    for line, key, code in REFUSED:
        shim.write(line)
        reply = shim.replies.get(timeout=90)
        assert (reply["id"], reply["error"]["code"]) == (key, code), line[:80]
    for line in UNANSWERED:
        shim.write(line)
    shim.write(b"\xef\xbb\xbf" + PING)
    assert shim.replies.get(timeout=90) == {"jsonrpc": "2.0", "id": "p", "result": {}}
    assert "s1" in shim.call("search_history", query="ferry")


@pytest.mark.parametrize("version", ["2025-11-25", "2024-11-05"])
def test_initialize_may_follow_discover(shim, version):
    assert shim.request("server/discover", _meta=META)["capabilities"]
    assert shim.greet(version).greeting["protocolVersion"] == version
    assert "s1" in shim.call("search_history", query="ferry")
    shim.send("tools/list", _meta=META)
    assert shim.reply()["error"]["code"] == -32600


def test_initialize_may_follow_a_call_that_is_not_answered_yet(shim):
    shim.send("tools/call", name="search_history", arguments={"query": "ferry"}, _meta=META)
    shim.send("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "test", "version": "1"})
    assert "s1" in shim.replies.get(timeout=90)["result"]["content"][0]["text"]
    assert shim.reply()["result"]["protocolVersion"] == "2025-06-18"


def test_a_connection_that_began_with_discover_stays_stateless(shim):
    shim.request("server/discover", _meta=META)
    shim.send("ping")
    assert "error" in shim.reply()
    assert "s1" in shim.call("search_history", META, query="ferry")


@pytest.mark.posix
def test_a_cancellation_with_no_id_cancels_nothing(machine):
    daemon, shim = machine.daemon(), machine.shim()
    daemon.send_signal(signal.SIGSTOP)
    shim.write(json.dumps({"jsonrpc": "2.0", "id": 0, "method": "tools/list"}).encode())
    shim.write(b'{"jsonrpc":"2.0","method":"notifications/cancelled","params":{}}')
    assert shim.replies.get(timeout=90)["id"] == 0
