"""What the picker is showing, and what each command does to that."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from agent_history_core.queries.common.rows import short_id
from agent_history_core.queries.common.types import Session
from agent_history_core.queries.handoff.types import HandoffResult
from agent_history_core.queries.search.types import Hit
from agent_history_core.queries.transcript.types import SessionResult
from agent_history_core.sources import SPECS
from agent_history_core.sources.spec import AgentSpec
from agent_history_mcp.cli import launch
from agent_history_mcp.cli.reader import Reader
from agent_history_mcp.picker.background import Lane
from agent_history_mcp.picker.finder import Finder
from agent_history_mcp.picker.preview import Preview
from agent_history_mcp.picker.reading import Reading


class Ending(NamedTuple):
    """What is left to do once the terminal has been given back."""

    code: int = 0
    session_id: str = ""  # to print
    start: launch.Start | None = None


class AgentMenu:
    """The agents that a session can be handed to, those that are installed first. It opens on another than its own."""

    def __init__(self, row: Session) -> None:
        self.row = row
        startable = [spec for spec in SPECS.values() if spec.start]
        self.installed = {spec.name for spec in startable if launch.is_installed(spec.start)}
        self.agents = sorted(startable, key=lambda spec: spec.name not in self.installed)
        others = self.installed - {row.source}
        self.position = next((number for number, spec in enumerate(self.agents) if spec.name in others), 0)

    def move(self, steps: int) -> None:
        self.position = max(0, min(self.position + steps, len(self.agents) - 1))


class Picker:
    """Owns the rows, their preview, whichever view lies over them, and the commands that wait for an answer."""

    def __init__(self, reader: Reader, query: str, is_captured: bool, end: Callable[[Ending], None]) -> None:
        """It is captured if its standard output is not the terminal. An agent could then not be seen."""
        self._reader, self._end, self.is_captured = reader, end, is_captured
        self._waiting: deque[Callable[[], None]] = deque()
        self._reading_lane, self._starting_lane = Lane(), Lane()
        self._is_starting = False
        self.finder, self.preview = Finder(reader, query, self._go_on), Preview(reader)
        self.view: Reading | AgentMenu | None = None  # over the rows
        self.refusal = ""  # why the last command could not be done

    def type(self, query: str) -> None:
        """Any command that still waits was meant for other rows."""
        self._forget_commands()
        self.finder.search(query)

    def toggle_scope(self) -> None:
        self._forget_commands()
        self.finder.toggle_scope()

    def do(self, command: Callable[[], None]) -> None:
        """Now, or once the answers that are under way have come. So no command acts on rows of an earlier query."""
        self._waiting.append(command)
        self._go_on()

    def back(self) -> None:
        self._forget_commands()
        self._reading_lane.drop()
        self.view = None

    def refuse_typing(self) -> None:
        self.refusal = "Typing does nothing here. Esc goes back to the search."

    def move(self, steps: int) -> None:
        if isinstance(self.view, Reading):
            self.view.scroll(steps)
        else:
            (self.view or self.finder).move(steps)

    def accept(self) -> None:
        if isinstance(self.view, AgentMenu):
            self._hand_over(self.view.row, self.view.agents[self.view.position])
        elif self.is_captured:
            self.print_id()
        else:
            self._resume()

    def print_id(self) -> None:
        if row := self._row:
            self._end(Ending(session_id=row.session_id))

    def read(self) -> None:
        if row := self._row:
            self.view = Reading(self._reader, self._reading_lane, row, self._matches(), self._go_on)

    def choose_agent(self) -> None:
        if (row := self._row) and self._may_start_an_agent():
            self.view = AgentMenu(row)

    @property
    def _row(self) -> Session | None:
        """A view keeps to its session, even if a growing index changes the rows beneath it."""
        return self.view.row if self.view else self.finder.selected

    def _resume(self) -> None:
        if (row := self._row) and self._may_start_an_agent():
            key = row.session_id
            self._start(lambda: launch.resuming(self._reader.ask(SessionResult, session_id=key, max_chars=100)))

    def _hand_over(self, row: Session, agent: AgentSpec) -> None:
        def prepare() -> launch.Start:
            command = launch.located(agent.start, f"install {agent.title}, or choose another agent")
            brief = self._reader.ask(HandoffResult, session_id=row.session_id)
            advice = f"`agent-history handoff {short_id(row.session_id)}` prints the brief"
            return launch.handing_over(brief, command, advice)

        self._start(prepare)

    def _may_start_an_agent(self) -> bool:
        if self._reader.is_sample:
            self.refusal = "The sample history is invented, so no agent can go on with it."
        elif self.is_captured:
            self.refusal = "No agent can be started while the output goes to a pipe or a file."
        return not (self._reader.is_sample or self.is_captured)

    def _start(self, prepare: Callable[[], launch.Start]) -> None:
        def refuse(reason: str) -> None:
            self._forget_commands()
            self.refusal = reason

        self._is_starting = True
        self._starting_lane.start(prepare, lambda start: self._end(Ending(start=start)), refuse)

    def _forget_commands(self) -> None:
        self._waiting.clear()
        self._starting_lane.drop()
        self._is_starting, self.refusal = False, ""

    def _go_on(self) -> None:
        while self._waiting and not self._is_busy():
            self.refusal = ""
            self._waiting.popleft()()
        if found := self.finder.found:
            self.preview.show(self.finder.selected, found.wish.query, self._matches())

    def _is_busy(self) -> bool:
        is_loading = isinstance(self.view, Reading) and self.view.is_loading
        return is_loading or self._is_starting or not self.finder.is_settled

    def _matches(self) -> list[str]:
        """The query's words, as any of the hits spells them."""
        rows = self.finder.found.rows if self.finder.found else []
        return [word for row in rows if isinstance(row, Hit) for word in row.matches]
