"""Reading a run's output: where it reports an error, what it says around that, and how many things failed."""

import re
from itertools import takewhile

from agent_history_core.extract import entities, failures
from agent_history_core.extract.causes import has_a_place, is_a_verdict
from agent_history_core.sources.events import Message

_LINES_COMPARED = 50
_LINES_OF_DETAIL = 8
_CLOSING_LINES = 12
_LINES_NEAR = 15
_COMPLAINT = re.compile(r"error|fail", re.IGNORECASE)
_COUNT = re.compile(r"\s+\d+ (?:pass|fail|skip|error)")
_TALLY = re.compile(
    r"\b(\d{1,6}) (?:fail|error|issue|problem|diagnostic)|\bfail(?:ed|ures)[:=] *(\d{1,6})", re.IGNORECASE
)
# How test runners mark a failure, whether or not the line is a verdict with the test's name.
_FAILURE_MARK = re.compile(
    r"\s*(?:--- FAIL|FAIL|ERROR: test|\(fail\)|Failed \w|not ok|[●✗✕×❌]|\d{1,3}\) |# Unhandled)"
)


def signatures(run: Message) -> set[str]:
    return set(map(failures.signature, entities.errors(run)))


def complaints(run: Message) -> set[str]:
    """The signatures of its last lines that so much as mention a failure."""
    lines = [line.strip() for line in run.output.split("\n") if _COMPLAINT.search(line)]
    return set(map(failures.signature, lines[-_LINES_COMPARED:]))


def lines_showing(output: str, signature: str) -> list[int]:
    """The numbers of an output's first few lines that have a signature."""
    longest = max(failures.telling_words(signature), key=len, default="")
    lines = output.split("\n")
    numbers = [number for number, line in enumerate(lines) if longest in line.lower()]
    return [number for number in numbers[:_LINES_COMPARED] if failures.signature(lines[number].strip()) == signature]


def details(output: str, signature: str) -> list[str]:
    """Each report of an error, with the indented lines that belong to it."""
    lines = output.split("\n")
    found = []
    for number in lines_showing(output, signature):
        below = list(takewhile(_is_indented, lines[number + 1 : number + 1 + _LINES_OF_DETAIL]))
        above = list(takewhile(_is_indented, reversed(lines[max(0, number - _LINES_OF_DETAIL) : number])))
        found += [lines[number], *(below or reversed(above))]
    return found


def reasons(output: str, signature: str) -> list[str]:
    """What an output says of why a test failed. pytest sets that apart from its verdicts."""
    return [line for line in output.split("\n") if line.startswith("E   ")][:_LINES_COMPARED] + details(
        output, signature
    )


def _is_indented(line: str) -> bool:
    return line.startswith((" ", "\t")) and not _COUNT.match(line)


def _closing_lines(output: str) -> str:
    """Where a tool sums up."""
    return "\n".join(output.rstrip().rsplit("\n", _CLOSING_LINES)[-_CLOSING_LINES:])


def failure_count(run: Message) -> int:
    """How many tests or findings failed, by the run's own tally or else by its verdicts. A subtest is not counted."""
    return max(_tallies(run), default=len(_verdicts(run)))


def shows_every_verdict(run: Message) -> bool:
    """Whether its output, though it may be cut, names as many failed tests as its tally counts."""
    return 0 < max(_tallies(run), default=0) <= len(_verdicts(run))


def _tallies(run: Message) -> list[int]:
    return [int(before or after) for before, after in _TALLY.findall(_closing_lines(run.output))]


def _verdicts(run: Message) -> set[str]:
    return {failures.signature(line) for line in run.output.split("\n") if is_a_verdict(line)}


def places_below(output: str, signature: str) -> list[str]:
    """For each report of an error, the first line of the stack that follows it."""
    lines = output.split("\n")
    stacks = (lines[number + 1 : number + _LINES_NEAR] for number in lines_showing(output, signature))
    return [place for stack in stacks if (place := next(filter(has_a_place, stack), ""))]


def stands_by_a_failure(output: str, signature: str) -> bool:
    """Whether a line is near a test runner's mark of a failure, or near the end, where a crash would leave it."""
    lines = output.rstrip().split("\n")
    for number in lines_showing(output, signature):
        near = lines[max(0, number - _LINES_NEAR) : number + _LINES_NEAR]
        if number >= len(lines) - _LINES_NEAR or any(map(_FAILURE_MARK.match, near)):
            return True
    return False
