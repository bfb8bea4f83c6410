"""Which of the edits after a failure were made for it."""

import re

from agent_history_core.extract.causes import Cause
from agent_history_core.queries.common.curing.arguments import file_name
from agent_history_core.queries.common.curing.failed_run import FailedRun
from agent_history_core.sources.events import Kind, Message

_DOCUMENTS = (".md", ".mdx", ".rst", ".adoc")
_SCRATCH = re.compile(r"(?:/private)?/(?:tmp|var/folders)/")
_TEST_FILE = re.compile(r"^test_|[._](?:test|spec)\.|Tests?\.")
_LOGGING = re.compile(r"(?:console\.\w+|e?print(?:ln|f)?!?|dbg!|t\.Logf?|fmt\.F?[Pp]rint\w*|[\w.]*\.[dD]ebug)\(")
_FAILS_THE_TEST = re.compile(r"(?:t\.(?:Fatal|Error)f?|(?:self\.|pytest\.|Assert\.)?[Ff]ail)\(")
_TELLING_CHARS = 12  # a shorter line, such as `}`, may stand anywhere


def may_be_cured_by_an_edit(failure: FailedRun, steps: list[Message]) -> bool:
    """If so, and no edit can be named, then whatever else differed is no likelier to be the cure."""
    is_edited = any(step.kind is Kind.EDIT and not _is_aside(failure, step) for step in steps)
    return is_edited and failure.cause in (Cause.CODE, Cause.UNKNOWN)


def edits_for(failure: FailedRun, edits: list[Message]) -> list[Message]:
    """Without those that are plainly other work, or made for another error of the same run."""
    if any(_removes_the_test(failure, edit) for edit in edits):
        return []
    scratch_tests = {edit.path for edit in edits if edit.name == "delete" and is_in_a_test(edit)}
    edits = [edit for edit in edits if edit.path not in scratch_tests and not _is_aside(failure, edit)]
    if any(failure.points_at(edit.path) for edit in edits):
        return [edit for edit in edits if failure.points_at(edit.path) or _uses_its_names(failure, edit)]
    edits = _without_other_tests(failure, [edit for edit in edits if not _only_reports_more(edit)])
    if any(is_tied_edit(failure, edit) for edit in edits):
        is_its_test = failure.is_test_in if any(failure.is_test_in(edit.path) for edit in edits) else failure.mentions
        return [edit for edit in edits if is_its_test(edit.path) or not is_in_a_test(edit)] or edits
    is_a_new_piece_of_work = failure.is_a_failed_test and len({is_in_a_test(edit) for edit in edits}) > 1
    return [] if is_a_new_piece_of_work else edits


def is_in_a_test(edit: Message) -> bool:
    return bool(_TEST_FILE.search(file_name(edit.path)))


def _lines(edit: Message, sign: str) -> list[str]:
    return [line[1:].strip() for line in edit.text.split("\n") if line.startswith(sign) and line[1:].strip()]


def _removes_the_test(failure: FailedRun, edit: Message) -> bool:
    if not failure.is_a_failed_test or not is_in_a_test(edit):
        return False
    if edit.name == "delete":
        return failure.mentions(edit.path)
    removed, added = "\n".join(_lines(edit, "-")), "\n".join(_lines(edit, "+"))
    return not added and any(name in removed for name in failure.names if name.lower().startswith("test"))


def _only_reports_more(edit: Message) -> bool:
    """Whether it only adds logging, or rewords what a test says when it fails."""
    added, removed = set(_lines(edit, "+")), set(_lines(edit, "-"))
    only_reports = all(_LOGGING.match(line) or _FAILS_THE_TEST.match(line) for line in added - removed)
    return bool(added - removed) and only_reports and all(map(_FAILS_THE_TEST.match, removed - added))


def _is_aside(failure: FailedRun, edit: Message) -> bool:
    """A document or a scratch file matters only to a run that names it."""
    is_scratch = bool(_SCRATCH.match(edit.path)) and edit.name == "add"
    return (edit.path.endswith(_DOCUMENTS) or is_scratch) and not failure.mentions(edit.path)


def _uses_its_names(failure: FailedRun, edit: Message) -> bool:
    changed = "\n".join(_lines(edit, "+") + _lines(edit, "-"))
    return any(name in changed for name in failure.names)


def is_tied_edit(failure: FailedRun, edit: Message) -> bool:
    return failure.mentions(edit.path) or _uses_its_names(failure, edit)


def _telling(lines: list[str]) -> set[str]:
    return {line for line in lines if len(line) >= _TELLING_CHARS}


def _without_other_tests(failure: FailedRun, edits: list[Message]) -> list[Message]:
    """A test runner quotes the test that failed. Beside an edit of those lines, one of other tests is other work."""

    def is_quoted(edit: Message) -> bool:
        return any(line in failure.run.output for line in _telling(_lines(edit, "-")))

    files = {edit.path for edit in edits if is_in_a_test(edit) and is_quoted(edit)}
    return [edit for edit in edits if edit.path not in files or is_quoted(edit) or not _lines(edit, "-")]


def is_built_upon(earlier: Message, later: Message) -> bool:
    """Whether an edit changes something within what an earlier one added, and leaves most of that standing."""
    if earlier.kind is not Kind.EDIT or later.path != earlier.path:
        return False
    added, removed = _telling(_lines(earlier, "+")), _telling(_lines(later, "-"))
    is_within = bool(added & (removed | _telling(_lines(later, " "))))
    return is_within and 2 * len(added & removed) < len(added)
