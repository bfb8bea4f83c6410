"""Filling a page with a session's messages, whole and in the order in which they came."""

from collections.abc import Iterator

from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.curing.run_evidence import was_harmless
from agent_history_core.queries.common.cursor import Cursor
from agent_history_core.queries.common.history import History
from agent_history_core.queries.transcript.page import empty_turn, is_command
from agent_history_core.queries.transcript.run import Launch, Run
from agent_history_core.queries.transcript.types import Step, SubagentRun, Turn
from agent_history_core.sources.events import IMPLIED_COMMAND, NOTICE, REFUSED_COMMAND, Kind, Message

_LABEL_CHARS = 300  # what a step costs besides its words, so that a page of tiny ones stays short too
_CALLS = (Kind.NOTE, Kind.TOOL)
_COMPARED_CHARS = 2000


class Steps:
    """Owns the steps that fit in so many characters, and the cursor at which the next page begins."""

    def __init__(self, history: History, room: int, start: Cursor, run: Run) -> None:
        self.turns: list[Turn] = []
        self.next: Cursor | None = None
        self._history, self._room, self._start, self._run = history, room, start, run

    def add(self, number: int, blocks: list[BlockRef]) -> bool:
        """Add what fits of a turn. False once the page is full; it always takes one step, so that paging ends."""
        turn = empty_turn(self._history, number, blocks)
        messages = list(self._messages(blocks))
        launched_by = _launchers(messages, self._run.launches(number))
        for cursor, message in messages:
            if cursor.in_time < self._start.in_time:
                turn.continued = True
                continue
            self._room -= _LABEL_CHARS + len(message.text) + len(message.output)
            if self._room < 0 and self.turns:
                turn.cut, self.next = True, cursor
                return False
            if not turn.steps:
                self.turns.append(turn)
            turn.steps.append(_step(cursor, message))
            turn.steps[-1].subagents = launched_by.get(cursor, [])
        return True

    def _messages(self, blocks: list[BlockRef]) -> Iterator[tuple[Cursor, Message]]:
        for ref in blocks:
            for position, message in enumerate(self._history.messages(ref.id)):
                if message.kind not in (Kind.BLANK, Kind.LOOKUP):
                    yield Cursor.at(ref, position, message, is_output=False, offset=0), message


def _launchers(messages: list[tuple[Cursor, Message]], launches: list[Launch]) -> dict[Cursor, list[SubagentRun]]:
    """The message that began each run: a call that holds its task, or failing that the last message before it."""
    found: dict[Cursor, list[SubagentRun]] = {}
    for launch in launches if messages else ():
        task = launch.task.strip()[:_COMPARED_CHARS]
        calls = [at for at, message in messages if task and message.kind in _CALLS and task in message.text]
        before = [at for at, message in messages if message.time <= launch.time] or [messages[0][0]]
        free_calls = [at for at in calls if at not in found]
        found.setdefault((free_calls or calls or before[-1:])[0], []).append(launch.described())
    return found


def _step(cursor: Cursor, message: Message) -> Step:
    if message.name == IMPLIED_COMMAND:  # nobody wrote the command, so only the program's notice is shown
        return Step(kind="note", cursor=str(cursor), name=NOTICE, text=message.output, compacted=message.compacted)
    return Step(
        kind="command" if is_command(message) else message.kind.name.lower(),
        cursor=str(cursor),
        text=message.text,
        name=message.name,
        path=message.path,
        output=message.output,
        exit_code=message.exit_code,
        failed=message.failed,
        shows_errors=_shows_errors(message),
        refused=message.name == REFUSED_COMMAND,
        unsandboxed=message.unsandboxed,
        compacted=message.compacted,
    )


def _shows_errors(run: Message) -> bool:
    seems_fine = run.kind is Kind.COMMAND and not run.failed and not run.exit_code
    return seems_fine and command_runs.shows_trouble(run) and not was_harmless(run)
