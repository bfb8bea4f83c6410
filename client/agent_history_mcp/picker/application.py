"""The picker as a prompt_toolkit application."""

import asyncio
import signal
import sys
from collections.abc import Callable
from typing import Any, TextIO

from prompt_toolkit.application import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.layout import BufferControl, ConditionalContainer, HSplit, Layout, UIContent, UIControl, Window
from prompt_toolkit.layout.processors import BeforeInput
from prompt_toolkit.output import create_output

from agent_history_core.errors import unexpected
from agent_history_mcp.cli.reader import Reader
from agent_history_mcp.picker.keys import bindings
from agent_history_mcp.picker.lines import LOOKS, Line, harmless
from agent_history_mcp.picker.screen import Screen
from agent_history_mcp.picker.state import Ending, Picker

_NO_CHOICE = Ending(code=130)
_ESCAPE_SECONDS = 0.05  # for the rest of a key that begins with Escape


def run(reader: Reader, words: str, terminal: TextIO, is_captured: bool) -> Ending:
    """Returns with the terminal as it was."""

    def end(ending: Ending) -> None:
        if not application.is_done:
            application.exit(result=ending)

    words = harmless(words)
    picker = Picker(reader, words, is_captured, end)
    screen = Screen(picker)
    query = Buffer(
        document=Document(words),
        multiline=False,
        read_only=Condition(lambda: picker.view is not None),
        on_text_changed=lambda buffer: picker.type(buffer.text),
    )
    application: Application[Ending] = Application(
        _layout(picker, screen, query),
        key_bindings=bindings(picker, screen, query, lambda: end(_NO_CHOICE)),
        output=create_output(terminal),
        full_screen=True,
        include_default_pygments_style=False,
        max_render_postpone_time=None,
    )
    application.ttimeoutlen = application.timeoutlen = _ESCAPE_SECONDS
    try:
        return application.run(lambda: _end_on_trouble(application, end), set_exception_handler=False)
    except EOFError:  # the terminal has gone
        return _NO_CHOICE


def _layout(picker: Picker, screen: Screen, query: Buffer) -> Layout:
    in_a_view = Condition(lambda: picker.view is not None)
    typed = BufferControl(query, [BeforeInput("Search: ", LOOKS["bold"])])
    typing = _QueryWindow(typed, height=1)
    heading = Window(_Lines(lambda width, _: [screen.heading(width)]), height=1)
    first_line = [ConditionalContainer(typing, ~in_a_view), ConditionalContainer(heading, in_a_view)]
    return Layout(HSplit([*first_line, Window(_Lines(screen.body))]), focused_element=typing)


def _end_on_trouble(application: Application[Ending], end: Callable[[Ending], None]) -> None:
    """A signal or a bug must not leave the terminal in the picker's modes."""

    def on_bug(_: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        if "exception" in context and application.is_running and not application.is_done:
            application.exit(exception=unexpected(context["exception"]))

    loop = asyncio.get_running_loop()
    loop.set_exception_handler(on_bug)
    if sys.platform != "win32":
        for number in (signal.SIGTERM, signal.SIGHUP):
            loop.add_signal_handler(number, end, Ending(code=128 + number))


class _QueryWindow(Window):
    """Scrolls no further than the cursor needs, so the line's start returns when the terminal grows again."""

    def write_to_screen(self, *arguments: Any, **options: Any) -> None:
        self.horizontal_scroll = 0
        super().write_to_screen(*arguments, **options)


class _Lines(UIControl):
    """Draws what a function makes of its width and height."""

    def __init__(self, make: Callable[[int, int], list[Line]]) -> None:
        self._make = make

    def create_content(self, width: int, height: int) -> UIContent:
        lines = self._make(width, height)
        return UIContent(
            lambda number: [(look, harmless(text)) for look, text in lines[number]], len(lines), show_cursor=False
        )
