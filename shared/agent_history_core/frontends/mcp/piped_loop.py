"""An event loop for a sandbox that lets nothing be sent on a socket."""

import asyncio
import os
from contextlib import suppress
from typing import Any


class PipedLoop(asyncio.SelectorEventLoop):
    """Other threads wake it through a pipe too. asyncio's own wake-up is a socket, and fails without a word."""

    def __init__(self) -> None:
        super().__init__()
        self._woken, self._waking = os.pipe()
        self.add_reader(self._woken, os.read, self._woken, 1 << 16)

    def call_soon_threadsafe(self, *arguments: Any, **options: Any) -> asyncio.Handle:  # type: ignore[override]
        handle = super().call_soon_threadsafe(*arguments, **options)
        with suppress(OSError):
            os.write(self._waking, b".")
        return handle
