"""Asking questions off the thread that draws, so that typing never waits."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from prompt_toolkit.application import get_app

from agent_history_core.errors import HistoryError, unexpected

Value = TypeVar("Value")


class Lane:
    """Does one piece of work at a time, and cares only for the latest: an earlier one is skipped, or goes unheard."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "picker")
        self._latest: asyncio.Task[Any] | None = None

    def start(
        self,
        work: Callable[[], Value],
        done: Callable[[Value], None],
        failed: Callable[[str], None],
        delay: float = 0,
    ) -> None:
        """`done` or `failed` is called on the thread that draws, and then the screen is drawn again."""

        async def perform() -> None:
            if delay:
                await asyncio.sleep(delay)
            try:
                value = await asyncio.wrap_future(self._thread.submit(work))
            except Exception as error:
                failed(str(error if isinstance(error, HistoryError | OSError) else unexpected(error)))
            else:
                done(value)
            get_app().invalidate()

        self.drop()
        self._latest = get_app().create_background_task(perform())

    def drop(self) -> None:
        if self._latest and self._latest is not asyncio.current_task():
            self._latest.cancel()
