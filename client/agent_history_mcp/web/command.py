"""Taking a port, saying where the pages are, and serving until Ctrl-C."""

import errno
import os
import signal
import socket
import sys
import threading
import webbrowser
from argparse import Namespace
from contextlib import closing, suppress

import uvicorn

from agent_history_core.errors import HistoryError, UsageError
from agent_history_mcp.cli.reader import Reader
from agent_history_mcp.web import app
from agent_history_mcp.web.guard import LOOPBACK, Guard

_HIGHEST_PORT = 65535
_ADDRESS_BYTES = 2 << 20  # a pasted error travels in the address
_SHUTDOWN_SECONDS = 1
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def run(given: Namespace) -> int:
    with _listen(given.port) as listener, closing(Reader(sample="sample" in given)) as reader:
        guard = Guard(app.build(reader), listener.getsockname()[1])
        config = uvicorn.Config(
            guard,
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="critical",  # a log would hold the token and the queries
            access_log=False,
            proxy_headers=False,
            server_header=False,
            workers=1,
            h11_max_incomplete_event_size=_ADDRESS_BYTES,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        server = uvicorn.Server(config)
        for stop in (signal.SIGINT, *_STOP_SIGNALS):  # uvicorn passes a signal on once it has stopped
            if signal.getsignal(stop) != signal.SIG_IGN:
                signal.signal(stop, server.handle_exit)
        print(guard.address, flush=True)
        print("Serving your history to this machine alone. Ctrl-C stops it.", file=sys.stderr, flush=True)
        threading.Thread(target=app.warm_up, args=(reader,), daemon=True).start()
        if not given.no_open:
            threading.Thread(target=_open_browser, args=(guard.address,), daemon=True).start()
        server.run([listener])
    return 0


def _listen(port: int) -> socket.socket:
    if not 0 <= port <= _HIGHEST_PORT:
        raise UsageError(f"--port must be between 1 and {_HIGHEST_PORT}, or 0 for a free one")
    # With the protocol named, asyncio sends each reply at once, and does not wait 40 ms for an acknowledgement.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    if sys.platform == "win32":  # there, another program could otherwise take the same port
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
    else:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((LOOPBACK, port))
        listener.listen()
    except OSError as error:
        listener.close()
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used ({error.strerror})"
        raise HistoryError(f"port {port} {cause}; give another with --port, or leave it out for a free one") from None
    return listener


def _open_browser(address: str) -> None:
    with suppress(webbrowser.Error, OSError):
        if _may_have_a_browser() and webbrowser.open(address):
            return
    print("No browser could be opened. Open the address above in one.", file=sys.stderr, flush=True)


def _may_have_a_browser() -> bool:
    """Without a desktop, Python would start a text browser in this very terminal."""
    has_a_desktop = sys.platform in ("win32", "darwin")
    return has_a_desktop or any(os.environ.get(name) for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"))
