"""One failure: what its error names, which steps it came from, and whether a later run shows it again."""

import re
from functools import cached_property
from itertools import takewhile

from agent_history_core.extract import entities, failures, shell, shell_errors
from agent_history_core.extract.causes import Cause, cause, is_a_verdict
from agent_history_core.queries.common.curing.arguments import file_name, unquoted
from agent_history_core.queries.common.progress.check_steps import check_steps
from agent_history_core.sources.events import Message

_TOKEN = re.compile(r"""[^\s'"`‘’:,()]+""")
_PATH_PART = re.compile(r"[\w.@+-]+")
# A name that is written as code is: `snake_case`, `camelCase`, or whatever follows `undefined: `.
_IDENTIFIER = re.compile(r"\b\w{0,60}(?:[a-z][A-Z]|[a-z]_[a-z])\w{0,60}+(?![./\w])|(?<=undefined: )[\w.]{2,99}")
_COMPLAINT = re.compile(r"error|fail", re.IGNORECASE)
_LINES_COMPARED = 50
_LINES_OF_DETAIL = 8
# Steps that prepare for the one that matters, and seldom fail.
_CHORES = frozenset(
    {"git add", "git checkout", "git switch", "git fetch", "mkdir", "rm", "cat", "touch", "chmod", "gofmt", "tee"}
)


class FailedRun:
    """A command, and one line of its output that reports an error."""

    def __init__(self, run: Message, error: str) -> None:
        self.run, self.error = run, error
        self.signature = failures.signature(error)
        self.cause = cause(error)
        self.shell_complaint = shell_errors.common_wording(error)
        self.is_a_failed_test = is_a_verdict(error) or error.startswith("E   ")
        self.is_a_conflict = error.startswith("CONFLICT (")
        self.missed_its_folder = self.shell_complaint.startswith("cd: ")

    @cached_property
    def errors(self) -> list[str]:
        return list(dict.fromkeys([self.error, *entities.errors(self.run)]))

    @cached_property
    def follows_from_a_refusal(self) -> bool:
        """A failed test, or an error that gives no cause, may be due to a refusal that another line reports."""
        if self.cause is Cause.UNKNOWN or self.is_a_failed_test:
            return any(cause(line) is Cause.BLOCKED for line in self.errors)
        return self.cause is Cause.BLOCKED

    @cached_property
    def names(self) -> list[str]:
        """What the error quotes, and the identifiers in it."""
        identifiers = [name for name in _IDENTIFIER.findall(self.error) if not name.endswith(("Error", "Exception"))]
        return failures.quoted_names(self.error) + identifiers

    def mentions(self, path: str) -> bool:
        """Whether the command or its output names a file."""
        return file_name(path) in self._path_parts

    def points_at(self, path: str) -> bool:
        """Whether a compiler, a linter or a merge reported this very error in a file."""
        if self.is_a_failed_test:
            return False
        return any(file_name(path) in _PATH_PART.findall(line) for line in self._reports)

    @cached_property
    def _path_parts(self) -> set[str]:
        return {part.rstrip(".") for part in _PATH_PART.findall(f"{self.run.text} {self.run.output}")}

    @cached_property
    def _reports(self) -> list[str]:
        lines = self.run.output.split("\n")
        return [lines[number] for number in _lines_showing(self.run.output, self.signature)]

    @cached_property
    def suspects(self) -> list[shell.Step]:
        """The steps that the error may have come from."""
        steps = shell.steps(self.run.text)
        working = [step for step in steps if not step.looks]
        if self.cause is not Cause.CODE and not self.missed_its_folder and (named := self._named_steps()):
            return named
        checks = check_steps(self.run.text)
        tests = [check for check in checks if check.purpose == "test" and self.is_a_failed_test]
        others_are_masked = sum(not step.masked for step in working) == len(checks) and bool(self.run.exit_code)
        if checks and (self.cause is Cause.CODE or others_are_masked):
            return [check.step for check in tests or checks]
        looking = [step for step in steps if step.name not in ("cd", "echo", "printf")]
        return [step for step in working if step.name not in _CHORES] or working or looking

    def _named_steps(self) -> list[shell.Step]:
        """Those with an argument that the error names, or else the first whose program it names."""
        steps = shell.steps(self.run.text)
        said = set(_TOKEN.findall(self.error))
        speaking = [step for step in steps if step.words[0] in said]
        candidates = speaking or [step for step in steps if self.shell_complaint or not step.looks]
        named = [step for step in candidates if said & set(map(unquoted, step.words[len(step.name.split()) :]))]
        return named or speaking[:1]

    def recurs_in(self, later: Message) -> bool:
        return self.signature in signatures(later) or bool(_lines_showing(later.output, self.signature))

    def sums_up_other_trouble(self, later: Message) -> bool:
        """A line that gives no cause, such as `Job failed`, may end runs that have nothing else in common."""
        return self.cause is Cause.UNKNOWN and _complaints(self.run) != _complaints(later)

    def new_reason(self, later: Message) -> str:
        """Where the same test fails again, the first line about it that this run does not have."""
        known = set(map(failures.signature, self._details))
        lines = _details(later.output, self.signature) if is_a_verdict(self.error) else []
        return next((line.strip() for line in lines if failures.signature(line) not in known), "")

    def is_reported_less_in(self, later: Message) -> bool:
        return len(_lines_showing(later.output, self.signature)) < len(self._reports)

    def is_test_in(self, path: str) -> bool:
        """Whether what is said of this failed test, as against others in the run, names a file."""
        return file_name(path) in _PATH_PART.findall(" ".join(self._details))

    @cached_property
    def _details(self) -> list[str]:
        return _details(self.run.output, self.signature)


def signatures(run: Message) -> set[str]:
    return set(map(failures.signature, entities.errors(run)))


def _complaints(run: Message) -> set[str]:
    lines = [line.strip() for line in run.output.split("\n") if _COMPLAINT.search(line)]
    return set(map(failures.signature, lines[-_LINES_COMPARED:]))


def _lines_showing(output: str, signature: str) -> list[int]:
    """The numbers of an output's first few lines that have a signature."""
    longest = max(failures.telling_words(signature), key=len, default="")
    lines = output.split("\n")
    numbers = [number for number, line in enumerate(lines) if longest in line.lower()]
    return [number for number in numbers[:_LINES_COMPARED] if failures.signature(lines[number].strip()) == signature]


def _details(output: str, signature: str) -> list[str]:
    """Each report of an error, with the indented lines that belong to it."""
    lines = output.split("\n")
    details = [line for line in lines if line.startswith("E   ")][:_LINES_COMPARED]  # pytest's stand apart
    for number in _lines_showing(output, signature):
        below = list(takewhile(_is_indented, lines[number + 1 : number + 1 + _LINES_OF_DETAIL]))
        above = list(takewhile(_is_indented, reversed(lines[max(0, number - _LINES_OF_DETAIL) : number])))
        details += [lines[number], *(below or reversed(above))]
    return details


def _is_indented(line: str) -> bool:
    return line.startswith((" ", "\t"))
