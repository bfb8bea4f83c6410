"""The agents' hook: a payload on standard input, and perhaps a reply on standard output. It always exits with 0.

An agent waits for this after every command. So with a daemon it imports nothing that Python has not built in, not even
our own `locations`: `typing`, `re`, `json` and `socket` would each take a third as long as Python's whole start.
A test holds its constants and paths equal to those of the core.
"""

import _socket
import _thread
import os
import sys
import time

DEADLINE = 2.5  # seconds, as `timeouts.HOOK`
MOST_BYTES = 1 << 20  # as `limits.REQUEST_BYTES`
INDEX_VARIABLE = "AGENT_HISTORY_GRAPH_DB"
GREETING = b'{"kind":"hook","protocol":1}'
_ACCEPTED = b'{"ok":true'


def main() -> None:
    try:
        _thread.start_new_thread(_end_at_the_deadline, ())
        if os.isatty(0):
            os.write(2, b"agent-history: hook reads an agent's payload; `agent-history setup --hooks` installs it\n")
        elif reply := _answer(index_path(sys.argv[1:]), _read_payload()):
            os.write(1, reply + b"\n")
    finally:
        os._exit(0)  # whatever went wrong: another status, or a traceback, would be shown to the user or the model


def _end_at_the_deadline() -> None:
    time.sleep(DEADLINE)
    os._exit(0)


def index_path(arguments: list[str]) -> str:
    words = [part for word in arguments for part in (word.split("=", 1) if word.startswith("--index=") else [word])]
    named = words[words.index("--index") + 1] if "--index" in words else os.environ.get(INDEX_VARIABLE)
    return os.path.realpath(os.path.expanduser(named or "~/.agent-history-mcp/history_graph.sqlite"))


def _read_payload() -> bytes:
    """As one line. An agent may leave its end of the pipe open, so reading stops where the object does."""
    data = b""
    while len(data) < MOST_BYTES and (piece := os.read(0, MOST_BYTES)):
        data += piece
        outside_strings = b"".join(data.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"')[::2])
        if 0 < outside_strings.count(b"{") <= outside_strings.count(b"}"):
            return data.replace(b"\n", b" ")
    return b""


def _answer(index: str, payload: bytes) -> bytes:
    if not payload or not os.path.exists(index):
        return b""
    try:
        reply = _ask_the_daemon(index, payload)
    except OSError:
        reply = None
    return _answer_inline(index, payload) if reply is None else reply


def _ask_the_daemon(index: str, payload: bytes) -> bytes | None:
    """None if no daemon serves hooks. Where the socket's path would be too long, a link stands in its place."""
    if sys.platform == "win32":
        return _ask_over_the_pipe(index, payload)
    path = os.path.realpath(os.path.join(index + ".d", "daemon.sock"))
    folder = os.lstat(os.path.dirname(path))
    if folder.st_uid != os.getuid() or folder.st_mode & 0o077:
        return None
    daemon = _socket.socket(_socket.AF_UNIX)
    daemon.connect(path)
    daemon.sendall(GREETING + b"\n" + payload + b"\n")
    received = b""
    while received.count(b"\n") < 2 and (piece := daemon.recv(MOST_BYTES)):
        received += piece
    lines = received.split(b"\n")
    return lines[1] if received.startswith(_ACCEPTED) and len(lines) > 2 else None


def _ask_over_the_pipe(index: str, payload: bytes) -> bytes | None:
    from agent_history_core import transport
    from agent_history_core.errors import ChannelError

    try:
        channel = transport.connect(index, DEADLINE)
        channel.send(GREETING)
        if not (channel.receive() or b"").startswith(_ACCEPTED):
            return None
        channel.send(payload)
        return channel.receive()
    except ChannelError:
        return None


def _answer_inline(index: str, payload: bytes) -> bytes:
    import gc

    gc.disable()
    from agent_history_core import locations
    from agent_history_core.frontends.hook.recall import Recall
    from agent_history_core.index.store import Store

    store = Store(index, [], locations.config_path())
    try:
        return Recall(store).respond(payload)
    finally:
        store.database.close()


if __name__ == "__main__":
    main()
