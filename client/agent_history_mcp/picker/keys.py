"""The keys. None of them types, edits the line in the usual ways, or controls the terminal's flow."""

from collections.abc import Callable
from functools import partial

from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import Condition, FilterOrBool
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys

from agent_history_mcp.picker.lines import harmless
from agent_history_mcp.picker.reading import Reading
from agent_history_mcp.picker.screen import Screen
from agent_history_mcp.picker.state import Picker


def bindings(picker: Picker, screen: Screen, query: Buffer, leave: Callable[[], None]) -> KeyBindings:
    keys = KeyBindings()
    in_a_view = Condition(lambda: picker.view is not None)
    is_reading = Condition(lambda: isinstance(picker.view, Reading))

    def at_once(names: str, action: Callable[[], None], when: FilterOrBool = True) -> None:
        for name in names.split():  # Escape alone must wait, since it also begins Alt with a letter
            keys.add(name, filter=when, eager=name != "escape")(lambda event: action())

    def in_turn(names: str, command: Callable[[], None], when: FilterOrBool = True) -> None:
        at_once(names, partial(picker.do, command), when)

    def while_reading(names: str, command: Callable[[Reading], None]) -> None:
        in_turn(names, lambda: command(picker.view) if isinstance(picker.view, Reading) else None, is_reading)

    at_once(f"c-c c-g {Keys.SIGINT.value}", leave)
    at_once("c-d", leave, Condition(lambda: not query.text))
    at_once("escape", leave, ~in_a_view)
    at_once("escape", picker.back, in_a_view)
    at_once("tab", picker.toggle_scope, ~in_a_view)
    in_turn("up c-p", partial(picker.move, -1))
    in_turn("down c-n", partial(picker.move, 1))
    in_turn("pageup", partial(screen.turn_page, -1))
    in_turn("pagedown", partial(screen.turn_page, 1))
    in_turn("enter", picker.accept)
    in_turn("c-r", picker.read, ~in_a_view)
    in_turn("c-o", picker.choose_agent)
    in_turn("c-x", picker.print_id)
    while_reading("left", lambda reading: reading.step(-1))
    while_reading("right", lambda reading: reading.step(1))
    while_reading("home", lambda reading: reading.go_to(1))
    while_reading("end", Reading.go_to_last)

    @keys.add(Keys.BracketedPaste)
    def paste(event: KeyPressEvent) -> None:
        if picker.view:
            picker.refuse_typing()
        else:
            query.insert_text(harmless(event.data))

    @keys.add(Keys.Any, filter=in_a_view)
    def type_in_a_view(event: KeyPressEvent) -> None:
        if event.data.isprintable():
            picker.refuse_typing()

    @keys.add("c-z")
    def suspend(event: KeyPressEvent) -> None:
        event.app.suspend_to_background()

    @keys.add("escape", Keys.Any)
    def ignore_alt_with_an_unused_key(event: KeyPressEvent) -> None:
        """It would otherwise count as Escape."""

    return keys
