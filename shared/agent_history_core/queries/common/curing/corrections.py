"""Whether changed arguments still ask for the same thing, and only put right what the error complained of."""

import re
from itertools import pairwise

from agent_history_core.extract import shell
from agent_history_core.extract.causes import Cause
from agent_history_core.queries.common.curing import arguments
from agent_history_core.queries.common.curing.arguments import Arguments, is_an_option, words_in
from agent_history_core.queries.common.curing.failed_run import FailedRun

# Options that say which repository, package or branch a command works on.
_PLACE_OPTIONS = shell.word_set("-C --repo --package --project --prefix --cwd --dir --context --workspace")
_TARGET_OPTIONS = _PLACE_OPTIONS | shell.word_set("-R --filter -b --branch")
_ADVISED_WORD = re.compile(r"[\w@./:-]*\w")
_SAME_ADDRESS = 0.75
_SAME_MESSAGE = 0.5  # the share of their words that two wordings of one message have in common


def is_corrected(failure: FailedRun, given: Arguments, only_looks: bool) -> bool:
    """A command that only looks is easily followed by another look, so less may differ in it."""
    given = _without_rewording(given)
    moved = [] if only_looks else [(old, new) for old in given.dropped for new in given.added if _moves(old, new)]
    dropped = [word for word in given.dropped if all(word != old for old, _ in moved)]
    added = [word for word in given.added if all(word != new for _, new in moved)]
    rejected = [word for word in dropped if _is_rejected(failure, given, word)]
    if not all(word in rejected or _only_adjusts(word, given.old_option(word)) for word in dropped):
        return False
    if not all(_may_be_added(failure, given, word, rejected) for word in added):
        return False
    if rejected:
        return _has_a_target_left(given, rejected)
    options = [word for word in added if is_an_option(word)]
    is_called_for = any(_is_advised(failure, word) or word.startswith("--force") for word in options)
    operands = [word for word in added if not is_an_option(word)]
    is_spelled_out = len(operands) > 1 and " ".join(operands) in failure.run.output
    is_completed = (failure.cause is Cause.USAGE or is_spelled_out) and not dropped
    return bool(moved) or not (dropped or added) or is_completed or (is_called_for and not only_looks)


def only_runs_otherwise(given: Arguments) -> bool:
    """Whether it only adds options, or gives one another number. That is not shown to matter to the error."""
    given = _without_rewording(given)
    return has_same_targets(given) and all(word.isdigit() for word in given.dropped)


def named_targets(step: shell.Step) -> set[str]:
    """The repositories, packages and folders that its options name."""
    words = [part for word in step.words for part in (word.split("=", 1) if is_an_option(word) else [word])]
    return {arguments.unquoted(value) for option, value in pairwise(words) if option in _PLACE_OPTIONS}


def has_same_targets(given: Arguments) -> bool:
    """Whether only options and their values differ."""
    given = _without_rewording(given)
    return all(_only_adjusts(word, given.old_option(word)) for word in given.dropped) and all(
        _only_adjusts(word, given.new_option(word)) for word in given.added
    )


def is_now_quoted(failure: FailedRun, later: shell.Step) -> bool:
    """Whether a word that the shell took for a pattern now stands in quotes."""
    complaint, _, pattern = failure.shell_complaint.partition(": ")
    quoted = [arguments.unquoted(word) for word in later.words if arguments.unquoted(word) != word]
    addresses = [word for word in quoted if "?" in word and "?" in pattern]  # it is their `?` that the shell objects to
    is_quoted = pattern in quoted or any(arguments.likeness(word, pattern) >= _SAME_ADDRESS for word in addresses)
    return complaint == "no matches found" and is_quoted


def _without_rewording(given: Arguments) -> Arguments:
    """A message, such as a commit's, may be reworded without becoming another."""
    old, new = ([word for word in words if " " in word] for words in (given.dropped, given.added))
    if not old or arguments.likeness(" ".join(old), " ".join(new)) < _SAME_MESSAGE:
        return given
    return Arguments([word for word in given.old if word not in old], [word for word in given.new if word not in new])


def _moves(old: str, new: str) -> bool:
    return not is_an_option(old) and not is_an_option(new) and arguments.is_same_path(old, new)


def _only_adjusts(word: str, option: str) -> bool:
    """Whether a word is an option, or the value of one, that leaves the command's target as it is."""
    name = word.partition("=")[0] if is_an_option(word) else option
    return (
        bool(name) and name not in _TARGET_OPTIONS and (is_an_option(word) or name.startswith("--") or "/" not in word)
    )


def _is_rejected(failure: FailedRun, given: Arguments, word: str) -> bool:
    """Whether the error names a word, or the part of a list that is gone now."""
    if given.old_option(word) in _TARGET_OPTIONS or " " in word:
        return False
    parts = word.partition("=")[::2] if is_an_option(word) else word.split(",")
    gone = [part for part in parts if part and all(part not in new.split(",") for new in given.new)]
    return any(map(failure.complains_of, gone)) or failure.shell_complaint == f"unknown option: {word[1:]}"


def _may_be_added(failure: FailedRun, given: Arguments, word: str, rejected: list[str]) -> bool:
    option = given.new_option(word)
    replaces_a_value = any(given.old_option(old) == option for old in given.dropped if not is_an_option(old))
    if option and replaces_a_value and not is_an_option(word):
        return bool(rejected) and (failure.cause in (Cause.USAGE, Cause.BUSY) or words_in(word) < words_in(rejected[0]))
    return _only_adjusts(word, option) or _is_advised(failure, word)


def _is_advised(failure: FailedRun, word: str) -> bool:
    return word in _ADVISED_WORD.findall(failure.run.output)


def _has_a_target_left(given: Arguments, rejected: list[str]) -> bool:
    """Leaving out the only file that was asked for is no cure."""
    left_out = [word for word in rejected if not is_an_option(word) and not given.old_option(word)]
    return len([word for word in given.new if not is_an_option(word)]) >= len(left_out)
