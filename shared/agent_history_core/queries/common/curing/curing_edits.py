"""Which of the edits after a failure were made for it.

Where a run has one fault and is retried soon, the edits in between answer it. Where it has several, or other work came
between, each edit must be shown to belong to this fault or to another. If that cannot be done, none is named.
"""

import re

from agent_history_core.extract import diffs, paths
from agent_history_core.queries.common.curing import effects
from agent_history_core.queries.common.curing.arguments import words_in
from agent_history_core.queries.common.curing.failed_run import FailedRun
from agent_history_core.sources.events import Message

_DOCUMENTS = (".md", ".mdx", ".rst", ".adoc")
_TEST_FILE = re.compile(r"^test_|[._](?:test|spec)\.|Tests?\.")
_LOGGING = re.compile(r"(?:console\.\w+|e?print(?:ln|f)?!?|dbg!|t\.Logf?|fmt\.F?[Pp]rint\w*|[\w.]*\.[dD]ebug)\(")
_FAILS_THE_TEST = re.compile(r"(?:t\.(?:Fatal|Error)f?|(?:self\.|pytest\.|Assert\.)?[Ff]ail)\(")
_SKIPS = re.compile(r"\bt\.Skip|\b(?:it|test|describe)\.skip\b|mark\.(?:skip|xfail)|#\[ignore|@(?:Disabled|Ignore)\b")
_IMPORT = re.compile(r"""(?:import|from|using|use|#include|require)\b|(?:\w+ )?"[\w./-]+"$|\w+,$""")
_KEYWORDS = frozenset({"import", "from", "using", "use", "include", "require", "type", "as"})
_CODE_NAME = re.compile(r"[a-z][A-Z]|[A-Za-z]_[A-Za-z]")
_TITLE_END = re.compile(r" [\[(][\d.]+ ?m?s[\])]$")
_TELLING_CHARS = 12  # a shorter line, such as `}`, may stand anywhere
_MOST_UNTIED_FILES = 2


def relevant(failure: FailedRun, edits: list[Message]) -> list[Message]:
    """Without documents and scratch files that the run does not name, and tests that were written and deleted again."""
    added = {edit.path for edit in edits if edit.name == "add"}
    passing = {edit.path for edit in edits if edit.name == "delete" and edit.path in added}
    return [edit for edit in edits if edit.path not in passing and not _is_aside(failure, edit)]


def edits_for(failure: FailedRun, edits: list[Message], has_rivals: bool, is_distant: bool) -> list[Message]:
    """Those that answer a failure; none if they cannot be told from the rest. Rivals are other faults to be mended."""
    if _only_reports_more(edits[-1]):
        return []
    edits = [edit for edit in edits if not _only_reports_more(edit)]
    if len({(edit.path, *_changed_lines(edit)) for edit in edits}) == 1:  # one change, perhaps in several places
        return edits if not is_distant or is_tied(failure, edits[0]) else []
    if has_rivals or is_distant:
        return _singled_out(failure, edits, is_distant)
    return _answers_to_one_fault(failure, edits)


def _answers_to_one_fault(failure: FailedRun, edits: list[Message]) -> list[Message]:
    if pointed := [edit for edit in edits if failure.points_at(edit.path)]:
        return _with_linked(pointed + [edit for edit in edits if _uses_its_names(failure, edit)], edits)
    edits = _without_other_tests(failure, edits)
    tied = _with_linked([edit for edit in edits if is_tied(failure, edit)], edits)
    untied = [edit for edit in edits if edit not in tied]
    is_a_new_piece_of_work = any(edit.name == "add" for edit in untied) or len(set(map(_is_in_a_test, untied))) > 1
    return [] if is_a_new_piece_of_work or len({edit.path for edit in untied}) > _MOST_UNTIED_FILES else edits


def _singled_out(failure: FailedRun, edits: list[Message], is_distant: bool) -> list[Message]:
    """The edits that are tied to this very fault, provided that none of the others can have cured it."""
    aimed = [edit for edit in edits if _is_aimed_at(failure, edit)]
    if pointed := [edit for edit in edits if failure.points_at(edit.path)]:
        has_its_file_alone = not is_distant and not any(failure.reports_more_in(edit.path) for edit in pointed)
        is_plain = len(pointed) == 1 or has_its_file_alone
        own = _with_linked(aimed + pointed if is_plain else aimed, edits)
        return own if any(edit in pointed for edit in own) else []
    if all(map(_is_in_a_test, edits)):
        in_its_file = [edit for edit in edits if _is_of_its_subject(failure, edit)]
        return _with_linked(aimed or (in_its_file if len(in_its_file) == 1 else []), edits)
    if len(aimed) == len(edits):
        return edits
    if is_distant or any(map(_is_in_a_test, edits)):
        return []
    own = _with_linked([edit for edit in edits if _is_of_its_subject(failure, edit)], edits)
    other_subjects = {_subject(path) for other in _other_failed_tests(failure) for path in other.test_files}
    if own and all(edit in own or _subject(edit.path) in other_subjects for edit in edits):
        return own
    is_one_change = len(_with_linked(edits[-1:], edits)) == len(edits)
    return edits if is_one_change else []


def _is_of_its_subject(failure: FailedRun, edit: Message) -> bool:
    """Whether it is in the failed test's file, or in the one that this is named after."""
    return _subject(edit.path) in map(_subject, failure.test_files)


def _subject(path: str) -> str:
    return _TEST_FILE.sub(".", paths.file_name(path)).strip(".").partition(".")[0]


def _other_failed_tests(failure: FailedRun) -> list[FailedRun]:
    others = (FailedRun(failure.run, line) for line in failure.errors if line != failure.error)
    return [other for other in others if other.is_a_failed_test]


def may_have_helped(failure: FailedRun, edit: Message) -> bool:
    """Whether an edit after which fewer tests failed may have been for this one too, though it still fails."""
    others = _other_failed_tests(failure)
    if any(_is_aimed_at(other, edit) for other in others):
        return _is_aimed_at(failure, edit)
    is_one_subject = len({_subject(path) for fault in (failure, *others) for path in fault.test_files}) == 1
    return failure.is_a_failed_test and (is_one_subject or _is_of_its_subject(failure, edit))


def is_tied(failure: FailedRun, edit: Message) -> bool:
    """Whether the run names its file, or the error a name that it changes."""
    return failure.mentions(edit.path) or _uses_its_names(failure, edit)


def is_complained_of(failure: FailedRun, edit: Message) -> bool:
    return failure.complains_of(edit.path) or _uses_its_names(failure, edit)


def _is_aimed_at(failure: FailedRun, edit: Message) -> bool:
    """Whether it changes a name or a line that this error's report shows, or lies within the test that failed."""
    details = "\n".join(failure.details)
    if any(line in details for line in _telling(_lines(edit, diffs.REMOVED))):
        return True
    if failure.is_a_failed_test:
        title = re.split(r" > |::|FAIL: ", _TITLE_END.sub("", failure.error))[-1].partition(" - ")[0]
        return len(title) >= _TELLING_CHARS and title in edit.text
    return _uses_its_names(failure, edit)


def _uses_its_names(failure: FailedRun, edit: Message) -> bool:
    changed = "\n".join(_changed_lines(edit))
    return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", changed) for name in failure.names)


def _with_linked(chosen: list[Message], edits: list[Message]) -> list[Message]:
    """Some edits, and those that they need or that need them, in their order."""
    found = list(chosen)
    for edit in found:  # grows while it is read
        found += [other for other in edits if other not in found and (_needs(edit, other) or _needs(other, edit))]
    return [edit for edit in edits if edit in found]


def _needs(edit: Message, other: Message) -> bool:
    """Whether an edit uses a name that the other brings in or takes away, or goes on with lines that it wrote."""
    added, removed = (words_in("\n".join(_lines(other, sign))) for sign in (diffs.ADDED, diffs.REMOVED))
    shared = (added ^ removed) & words_in("\n".join(_changed_lines(edit)))
    if edit.path != other.path:
        return any(map(_CODE_NAME.search, shared)) and not (_is_in_a_test(edit) and _is_in_a_test(other))
    if all(map(_IMPORT.match, _changed_lines(other))):
        return bool(shared - _KEYWORDS)
    return is_built_upon(other, edit) or (not _is_in_a_test(edit) and any(map(_CODE_NAME.search, shared)))


def is_built_upon(earlier: Message, later: Message) -> bool:
    """Whether an edit changes something within what an earlier one added, and leaves most of that standing."""
    added, removed = _telling(_lines(earlier, diffs.ADDED)), _telling(_lines(later, diffs.REMOVED))
    is_within = bool(added & (removed | _telling(_lines(later, diffs.KEPT))))
    return later.path == earlier.path and is_within and 2 * len(added & removed) < len(added)


def _is_in_a_test(edit: Message) -> bool:
    return bool(_TEST_FILE.search(paths.file_name(edit.path)))


def _lines(edit: Message, sign: str) -> list[str]:
    return [line[1:].strip() for line in edit.text.split("\n") if line.startswith(sign) and line[1:].strip()]


def _changed_lines(edit: Message) -> list[str]:
    added, removed = _lines(edit, diffs.ADDED), _lines(edit, diffs.REMOVED)
    unchanged = set(added) & set(removed)
    return [line for line in added + removed if line not in unchanged]


def _telling(lines: list[str]) -> set[str]:
    return {line for line in lines if len(line) >= _TELLING_CHARS}


def silences_the_test(failure: FailedRun, edit: Message) -> bool:
    """Whether it deletes or skips the test that failed."""
    if not failure.is_a_failed_test or not _is_in_a_test(edit):
        return False
    if edit.name == "delete":
        return failure.mentions(edit.path)
    removed, added = "\n".join(_lines(edit, diffs.REMOVED)), "\n".join(_lines(edit, diffs.ADDED))
    is_removed = not added and any(name in removed for name in failure.names if name.lower().startswith("test"))
    return is_removed or len(_SKIPS.findall(added)) > len(_SKIPS.findall(removed))


def _only_reports_more(edit: Message) -> bool:
    """Whether it only adds logging, or rewords what a test says when it fails."""
    added, removed = set(_lines(edit, diffs.ADDED)), set(_lines(edit, diffs.REMOVED))
    only_reports = all(_LOGGING.match(line) or _FAILS_THE_TEST.match(line) for line in added - removed)
    return bool(added - removed) and only_reports and all(map(_FAILS_THE_TEST.match, removed - added))


def _is_aside(failure: FailedRun, edit: Message) -> bool:
    is_scratch = effects.is_scratch(edit.path) and edit.name == "add"
    return (edit.path.endswith(_DOCUMENTS) or is_scratch) and not failure.mentions(edit.path)


def _without_other_tests(failure: FailedRun, edits: list[Message]) -> list[Message]:
    """A test runner names and quotes the test that failed. Beside an edit of that, one of other tests is other work."""

    def is_quoted(edit: Message) -> bool:
        return any(line in failure.run.output for line in _telling(_lines(edit, diffs.REMOVED)))

    tests = [edit for edit in edits if _is_in_a_test(edit)]
    own = [edit for edit in tests if is_quoted(edit)] or [edit for edit in tests if failure.mentions(edit.path)]
    kept = _with_linked(own, tests) if own else tests
    return [edit for edit in edits if edit not in tests or edit in kept]
