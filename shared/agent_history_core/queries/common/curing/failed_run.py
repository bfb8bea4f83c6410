"""One failure: what its error names, which steps it came from, and whether a later run shows it again."""

import re
from fnmatch import fnmatchcase
from functools import cached_property

from agent_history_core.extract import entities, failures, paths, shell, shell_errors
from agent_history_core.extract.causes import Cause, cause, has_a_place, is_a_verdict, is_an_assertion
from agent_history_core.extract.check_steps import check_steps
from agent_history_core.extract.file_names import file_names
from agent_history_core.queries.common.curing import reports
from agent_history_core.queries.common.curing.arguments import likeness, unquoted
from agent_history_core.sources.events import Message

_TOKEN = re.compile(r"""[^\s'"`‘’:,()]+""")
_PATH_PART = re.compile(r"[\w.@+-]+")
# A name that is written as code is: `snake_case`, `camelCase`, or whatever follows `undefined: `.
_IDENTIFIER = re.compile(r"\b\w{0,60}(?:[a-z][A-Z]|[a-z]_[a-z])\w{0,60}+(?![./\w])|(?<=undefined: )[\w.]{2,99}")
_CONFLICT = re.compile(r"^CONFLICT \(.*", re.MULTILINE)
# Steps that prepare for the one that matters, and seldom fail.
_CHORES = frozenset(
    {"git add", "git checkout", "git switch", "git fetch", "mkdir", "rm", "cat", "touch", "chmod", "gofmt", "tee"}
)
_NEARLY_THE_SAME = 0.75
_FILES_READ = 8
_LOG_VIEWS = shell.word_set("log logs --log --log-failed capture-pane journalctl")


class FailedRun:
    """A command, one line of its output that reports an error, and the folder of its session."""

    def __init__(self, run: Message, error: str, session_folder: str = "") -> None:
        self.run, self.error, self.session_folder = run, error, session_folder
        self.signature = failures.signature(error)
        self.cause = cause(error)
        self.shell_complaint = shell_errors.common_wording(error)
        self.missed_its_folder = self.shell_complaint.startswith("cd: ")

    @cached_property
    def errors(self) -> list[str]:
        return list(dict.fromkeys([self.error, *entities.errors(self.run)]))

    @cached_property
    def is_a_failed_test(self) -> bool:
        return is_a_verdict(self.error) or is_an_assertion(self.error)

    @cached_property
    def conflicts(self) -> list[str]:
        """The lines in which a merge reports a conflict: this one, or all of them if this one only sums them up."""
        return _CONFLICT.findall(self.error) or _CONFLICT.findall(self.run.output)

    @cached_property
    def follows_from_a_refusal(self) -> bool:
        """A failed test, or an error that gives no cause, may be due to a refusal that another line reports."""
        if self.cause is Cause.UNKNOWN or self.is_a_failed_test:
            return any(cause(line) is Cause.BLOCKED for line in self.errors + self.details)
        return self.cause is Cause.BLOCKED

    @cached_property
    def is_about_the_command(self) -> bool:
        """Whether the error says that the way it was run is at fault, and not the files."""
        return self.cause in (Cause.USAGE, Cause.BLOCKED) or bool(self.shell_complaint)

    @cached_property
    def is_about_git(self) -> bool:
        """Whether git itself complains, and not a check that one of its hooks ran."""
        return self.cause is not Cause.CODE and any(step.name.startswith(("git", "gh ")) for step in self.suspects)

    @cached_property
    def is_from_a_log(self) -> bool:
        """Whether the command only showed what something else had printed. Showing it again proves nothing."""
        return not self.run.failed and any(_LOG_VIEWS.intersection(step.words) for step in self.suspects)

    @cached_property
    def is_the_only_fault(self) -> bool:
        """Whether the run reports nothing else that needs a cure of its own."""
        own_reports = 1 if is_a_verdict(self.error) else max(1, len(self._reports))
        if reports.failure_count(self.run) > own_reports:
            return False
        if is_a_verdict(self.error):
            return not any(map(has_a_place, self._other_faults))
        return not self._other_faults

    @cached_property
    def _other_faults(self) -> list[str]:
        """The run's other complaints about the files. A verdict is none, since it stands beside its reason."""
        others = [line for line in self.errors if failures.signature(line) != self.signature]
        if self.conflicts:
            return [line for line in others if _CONFLICT.match(line) and line not in self.conflicts]
        return [line for line in others if cause(line) is Cause.CODE and not is_a_verdict(line)]

    @cached_property
    def names(self) -> list[str]:
        """What the error quotes, and the identifiers in it."""
        identifiers = [name for name in _IDENTIFIER.findall(self.error) if not name.endswith(("Error", "Exception"))]
        return failures.quoted_names(self.error) + identifiers

    @cached_property
    def details(self) -> list[str]:
        """What is said of this error, as against the others in the run."""
        return reports.details(self.run.output, self.signature) or [self.error]

    def mentions(self, path: str) -> bool:
        """Whether the command or its output names a file."""
        return paths.file_name(path) in self._path_parts

    def complains_of(self, path: str) -> bool:
        """Whether a file, a package or an option is named in this error's details."""
        return _names_file(" ".join(self.details + self.conflicts), path)

    def complains_of_any(self, pattern: str) -> bool:
        """The same for a name that may have wildcards, such as `*.lock`."""
        name = paths.file_name(pattern)
        parts = _path_parts(" ".join(self.details)) if 0 < name.count("*") <= 2 else ()
        return self.complains_of(pattern) or any(fnmatchcase(part, name) for part in parts)

    @cached_property
    def test_files(self) -> list[str]:
        """Those in which a failed test stands, if its report names them."""
        below = reports.places_below(self.run.output, self.signature) if is_an_assertion(self.error) else []
        return file_names(" ".join(self.details + below), limit=_FILES_READ) if self.is_a_failed_test else []

    def points_at(self, path: str) -> bool:
        """Whether a compiler, a linter or a merge reported this very error in a file."""
        arrows = [line for line in self.details if line.lstrip().startswith("-->")]  # the place, on a line of its own
        return not self.is_a_failed_test and _names_file(" ".join(self.conflicts or self._reports + arrows), path)

    def reports_more_in(self, path: str) -> bool:
        """Whether the run finds other faults in a file too."""
        others = [line for line in self.run.output.split("\n") if has_a_place(line) and line not in self.details]
        return _names_file(" ".join(others), path)

    @cached_property
    def _path_parts(self) -> set[str]:
        return _path_parts(f"{self.run.text} {self.run.output}")

    @cached_property
    def _reports(self) -> list[str]:
        lines = self.run.output.split("\n")
        return [lines[number] for number in reports.lines_showing(self.run.output, self.signature)]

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
        speaking = [step for step in steps if step.typed[0] in said]
        candidates = speaking or [step for step in steps if self.shell_complaint or not step.looks]
        named = [step for step in candidates if said & set(map(unquoted, step.words[len(step.name.split()) :]))]
        return named or speaking[:1]

    def was_pending_at(self, later: Message) -> bool:
        """Whether the command ran in the background, and its error had yet to be seen."""
        return 0 < later.time <= self.run.reported

    def recurs_in(self, later: Message) -> bool:
        if self.signature in reports.signatures(later) or reports.lines_showing(later.output, self.signature):
            return True
        return has_a_place(self.error) and any(map(self._is_reworded_in, entities.errors(later)))

    def _is_reworded_in(self, line: str) -> bool:
        """Whether a new line says nearly the same of the very same place."""
        is_there = line.split()[0] == self.error.split()[0] and line not in self.errors
        return is_there and likeness(failures.signature(line), self.signature) >= _NEARLY_THE_SAME

    def sums_up_other_trouble(self, later: Message) -> bool:
        """A line that gives no cause, such as `Job failed`, may end runs that have nothing else in common."""
        return self.cause is Cause.UNKNOWN and reports.complaints(self.run) != reports.complaints(later)

    def new_reason(self, later: Message) -> str:
        """Where the same test fails again, the first line about it that this run does not have."""
        if not is_a_verdict(self.error):
            return ""
        known = set(map(failures.signature, reports.reasons(self.run.output, self.signature)))
        lines = reports.reasons(later.output, self.signature)
        return next((line.strip() for line in lines if failures.signature(line) not in known), "")

    def is_reported_less_in(self, later: Message) -> bool:
        return len(reports.lines_showing(later.output, self.signature)) < len(self._reports)


def _names_file(text: str, path: str) -> bool:
    return paths.file_name(path.rstrip("/")) in _path_parts(text)


def _path_parts(text: str) -> set[str]:
    return {part.rstrip(".") for part in _PATH_PART.findall(text)} - {""}
