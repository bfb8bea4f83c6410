"""How soon the picker shows its first rows, and each keystroke's results, on a pseudo-terminal of 80 by 24."""

import time

from harness import BIN, Query, arguments, report, scratch, spread, workload

from support.machine import Machine
from support.terminal import Terminal, control

_STARTS = 10
_QUERIES = 30
_TYPED_CHARS = 40  # of each query
_SURE_CHARS = 7  # fit in the status line even if they are wide
_THINKING_SECONDS = 0.5  # between the first rows and the first keystroke
_GOAL_SECONDS = 0.1


def seconds_until_drawn(screen: Terminal, began: float, status: str) -> float:
    """The status line names what the rows answer, and is in the same frame. The cursor returns when a frame ends."""

    def is_drawn() -> bool:
        cells = screen.screen.buffer[1]
        line = "".join(cells[column].data for column in range(screen.screen.columns))
        return status in line and not screen.screen.cursor.hidden

    screen.until(is_drawn)
    return screen.written_at - began


def end_of_status(typed: str) -> str:
    """The status line has the query in brackets, and keeps at least the end of its last word."""
    last_word = typed[typed.rstrip().rfind(" ") + 1 :].rpartition("/")[2].rpartition("\\")[2]
    return f"{last_word[-_SURE_CHARS:] or typed[-1]}]"


def start(machine: Machine) -> tuple[float, Terminal]:
    began = time.perf_counter()
    screen = Terminal([str(BIN / "agent-history"), "pick"], machine.env, machine.home)
    return seconds_until_drawn(screen, began, " session"), screen


def keystrokes(screen: Terminal, query: str) -> list[float]:
    """Each key follows the results of the one before. Punctuation before the first word asks for no search."""
    seconds, typed = [], ""
    for key in " ".join(query.split())[:_TYPED_CHARS]:
        typed += key
        began = time.perf_counter()
        screen.press(key)
        if any(map(str.isalnum, typed)):
            seconds.append(seconds_until_drawn(screen, began, end_of_status(typed)))
    screen.press(control("u")).until(lambda: " for [" not in screen.lines[1])
    return seconds


def measure(machine: Machine, name: str, queries: list[Query]) -> None:
    """The queries are shared out among several starts, so that first keystrokes are measured too."""
    starts, firsts, every = [], [], []
    for number in range(min(_STARTS, len(queries))):
        seconds, screen = start(machine)
        starts.append(seconds)
        time.sleep(_THINKING_SECONDS)
        typed = [seconds for query in queries[number::_STARTS] for seconds in keystrokes(screen, query["query"])]
        firsts += typed[:1]
        every += typed
        screen.press(control("c")).exit_code()
        screen.close()
    in_time = sum(seconds <= _GOAL_SECONDS for seconds in every) / len(every)
    report(f"{name}: first rows", spread(starts))
    report(f"{name}: first keystroke", spread(firsts))
    report(f"{name}: keystroke to results", f"{spread(every)}; {in_time:.1%} of {len(every):,} within 100 ms")


def main() -> None:
    with workload(arguments(__doc__).parse_args()) as (history, queries), scratch(history) as machine:
        some = queries[:: max(1, len(queries) // _QUERIES)][:_QUERIES]
        machine.cli("refresh")
        measure(machine, "no daemon", some)
        machine.daemon()
        measure(machine, "daemon", some)


if __name__ == "__main__":
    main()
