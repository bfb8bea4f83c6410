"""The socket and the pipe pass the same tests. These need neither the SDK nor the watcher, so Wine can run them."""

import importlib
import os
import queue
import threading
from contextlib import suppress

import pytest

from agent_history_core import locations
from agent_history_core.errors import ChannelError
from agent_history_core.system import limits


@pytest.fixture(params=["pipe"] if os.name == "nt" else ["unix", "pipe"])
def transport(request):
    return importlib.import_module(f"agent_history_core.transport.{request.param}")


@pytest.fixture
def index(machine):
    return str(machine.index)


@pytest.fixture
def ended(transport, index):
    """An echoing host. The queue tells of each connection that ends."""
    listener, endings = transport.listen(index), queue.Queue()

    def echo(channel):
        with suppress(ChannelError):
            while True:
                channel.send(channel.receive())
        channel.close()
        endings.put(True)

    def accept():
        with suppress(ChannelError):
            while True:
                threading.Thread(target=echo, args=(listener.accept(),), daemon=True).start()

    thread = threading.Thread(target=accept, daemon=True)
    thread.start()
    yield endings
    listener.close()
    thread.join(30)
    assert not thread.is_alive()
    with pytest.raises(ChannelError):
        transport.connect(index, 1)


def test_messages_arrive_whole_and_in_order(transport, index, ended):
    channel = transport.connect(index, 10)
    messages = [b"one", b"", "悬空".encode(), b"x" * limits.REQUEST_BYTES, b"last"]
    threading.Thread(target=lambda: [channel.send(message) for message in messages], daemon=True).start()
    assert [channel.receive(30) for _ in messages] == messages
    assert channel.receive(0.05) is None
    channel.close()
    assert ended.get(timeout=30)


def test_clients_do_not_wait_for_each_other(transport, index, ended):
    channels = [transport.connect(index, 10) for _ in range(20)]
    for number, channel in reversed(list(enumerate(channels))):
        channel.send(b"%d" % number)
        assert channel.receive(30) == b"%d" % number


def test_a_message_past_the_limit_ends_only_its_connection(transport, index, ended):
    channel = transport.connect(index, 10)
    with pytest.raises(ChannelError):
        channel.send(b"x" * (limits.REQUEST_BYTES + 9))
        channel.receive(30)
    other = transport.connect(index, 10)
    other.send(b"still here")
    assert other.receive(30) == b"still here"


def test_closing_wakes_a_receiver(transport, index, ended):
    channel = transport.connect(index, 10)
    threading.Timer(0.1, channel.close).start()
    with pytest.raises(ChannelError):
        channel.receive(30)


def test_without_a_host_connecting_fails(transport, index):
    with pytest.raises(ChannelError):
        transport.connect(index, 1)


@pytest.mark.parametrize("transport", ["pipe"], indirect=True)
def test_the_pipe_serves_nobody_without_the_key(transport, index, ended):
    with open(locations.runtime_path(index, "pipe")) as record:
        address = record.read().split(" ", 1)[1]
    channel = transport.PipeChannel(transport.connection.Client(address), 999)
    channel.send(b"challenge")
    assert len(channel.receive(30)) == 64
    with pytest.raises(ChannelError):
        channel.send(b"a guess")
        channel.send(b"hello")
        channel.receive(30)
