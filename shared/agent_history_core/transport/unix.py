"""The Unix socket. The private folder keeps other users out, and on Linux each end also checks its peer."""

import os
import select
import socket
import stat
import sys
import threading
import time
from contextlib import suppress

from agent_history_core import locations
from agent_history_core.errors import ChannelError
from agent_history_core.system import limits, timeouts
from agent_history_core.transport.base import Channel, Listener

assert sys.platform != "win32"

_NAME = "daemon.sock"
_LONGEST_PATH = 100  # bytes; the kernel allows 107 on Linux and 103 on macOS


def socket_path(index: str) -> str:
    path = locations.runtime_path(index, _NAME)
    if len(os.fsencode(path)) <= _LONGEST_PATH:
        return path
    from hashlib import sha256

    # Not TMPDIR: callers with different environments must agree.
    return f"/tmp/agent-history-{os.getuid()}/{sha256(os.fsencode(index)).hexdigest()[:24]}.sock"


def _check_folder(path: str) -> None:
    folder = os.path.dirname(path)
    status = os.lstat(folder)
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise ChannelError(f"{folder} must be a folder that you own and nobody else can enter")


def _is_own(peer: socket.socket) -> bool:
    if sys.platform != "linux":
        return True
    credentials = peer.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    peer_user = int.from_bytes(credentials[4:8], sys.byteorder)  # they are a pid, a uid and a gid, of 4 bytes each
    return peer_user == os.getuid()


class SocketChannel(Channel):
    """One connection over the socket. Each message is a line of at most `limit` bytes."""

    def __init__(self, connected: socket.socket, limit: int) -> None:
        connected.settimeout(timeouts.SEND)
        self._socket, self._limit = connected, limit
        self._buffer = bytearray()
        self._sending = threading.Lock()
        self._poll = select.poll()
        self._poll.register(connected, select.POLLIN)

    def send(self, message: bytes) -> None:
        try:
            with self._sending:
                self._socket.sendall(message + b"\n")
        except OSError as error:
            raise ChannelError("the connection was lost") from error

    def receive(self, timeout: float | None = None) -> bytes | None:
        deadline = None if timeout is None else time.monotonic() + timeout
        end = self._buffer.find(b"\n")
        while end < 0 and len(self._buffer) <= self._limit:
            searched = len(self._buffer)
            if not self._read_more(deadline):
                return None
            end = self._buffer.find(b"\n", searched)
        if not 0 <= end <= self._limit:
            raise ChannelError(f"a message is longer than {self._limit} bytes")
        message = bytes(self._buffer[:end])
        del self._buffer[: end + 1]
        return message

    def _read_more(self, deadline: float | None) -> bool:
        """Add what arrives next to the buffer. False if nothing has come by the deadline."""
        milliseconds = None if deadline is None else max(0, deadline - time.monotonic()) * 1000
        try:
            if not self._poll.poll(milliseconds):
                return False
            data = self._socket.recv(1 << 16)
        except OSError as error:
            raise ChannelError("the connection was lost") from error
        if not data:
            raise ChannelError("the connection was closed")
        self._buffer += data
        return True

    def close(self) -> None:
        # The descriptor itself goes with the object, so a thread that still polls it never meets a reused number.
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def __del__(self) -> None:
        self._socket.close()


class SocketListener(Listener):
    """Owns the listening socket and its file, and a link to that in the usual place, where the hook looks."""

    def __init__(self, path: str, usual_path: str = "") -> None:
        self._path, self._closed = path, False
        self._files = {path, usual_path or path}
        self._socket = socket.socket(socket.AF_UNIX)
        self._remove_files()  # left by a daemon that was killed; the caller holds the daemon's lock
        self._socket.bind(path)
        os.chmod(path, 0o600)
        self._socket.listen(128)
        for link in self._files - {path}:
            with suppress(OSError):  # not every file system has links
                os.symlink(path, link)

    def accept(self) -> Channel:
        while not self._closed:
            try:
                peer, _ = self._socket.accept()
            except OSError:  # out of descriptors, most likely: clients are served inline meanwhile
                time.sleep(0.1)
                continue
            if not self._closed and _is_own(peer):
                return SocketChannel(peer, limits.REQUEST_BYTES)
            peer.close()
        raise ChannelError("the listener is closed")

    def close(self) -> None:
        self._closed = True
        with suppress(OSError), socket.socket(socket.AF_UNIX) as waker:
            waker.setblocking(False)
            waker.connect(self._path)
        self._remove_files()
        self._socket.close()

    def _remove_files(self) -> None:
        for path in self._files:
            with suppress(OSError):
                os.remove(path)


def listen(index: str) -> Listener:
    path = socket_path(index)
    try:
        locations.make_runtime_folder(index)
        os.chmod(index + ".d", 0o700)
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        _check_folder(path)
        return SocketListener(path, locations.runtime_path(index, _NAME))
    except OSError as error:
        raise ChannelError(f"cannot listen on {path}: {error.strerror}") from error


def connect(index: str, timeout: float) -> Channel:
    path = socket_path(index)
    try:
        _check_folder(path)
        client = socket.socket(socket.AF_UNIX)
    except OSError as error:  # a sandbox may refuse even to make a socket
        raise ChannelError(f"no daemon can be reached on {path}") from error
    try:
        client.settimeout(timeout)
        client.connect(path)
        if not _is_own(client):
            raise ChannelError(f"another user listens on {path}")
    except (OSError, ChannelError) as error:
        client.close()
        raise ChannelError(f"no daemon listens on {path}") from error
    return SocketChannel(client, limits.REPLY_BYTES)
