"""Whether a later check looks at what failed. One that looks at less passes without any cure."""

import re

from agent_history_core.extract import shell
from agent_history_core.extract.check_steps import CheckStep
from agent_history_core.extract.file_names import file_names
from agent_history_core.queries.common.curing.arguments import Arguments, is_an_option
from agent_history_core.queries.common.curing.failed_run import FailedRun

# Options that only narrow a check, stop it early or word its report. A run without them covers no less.
_HARMLESS_TO_DROP = re.compile(
    r"-(?:[ktmxs]|run|count|timeout|failfast|-filter|-grep|-tests?|-test-?[nN]ame\w*|-tb|-report\w*|-bail|-maxfail"
    r"|-no-header|-nocapture)\b"
)
_NARROWING = shell.word_set("-p -m -pl --lib --bin --doc --changed --onlyChanged --shard")
_NAME = re.compile(r"\w{3,}")
_LEAVES_OUT = re.compile(r"\bnot |^!")
# A line that says where something failed: a test runner's heading for a file or a package, or a place in a file.
_PLACES_A_FAILURE = re.compile(
    r"^\W{0,9}FAIL(?:ED)?\s+(\S+)"
    r"|(?<![\w./\\-])(?=[\w./\\-]++:\d)([\w./\\-]*(?:[tT]est|spec)[\w./\\-]*\.\w{1,6}):\d",  # each word is tried once
    re.MULTILINE,
)


def switches_something_off(old: CheckStep, new: CheckStep, given: Arguments) -> bool:
    settings = {word.partition("=")[0] for word in new.step.prefix}
    if any("=" in word and word.partition("=")[0] not in settings for word in old.step.prefix):
        return True
    return any(is_an_option(word) and word != "--" and not _HARMLESS_TO_DROP.match(word) for word in given.dropped)


def covers(failure: FailedRun, old: CheckStep, new: CheckStep, given: Arguments) -> bool:
    """Whether what a check is now narrowed to includes what failed."""
    if any(_LEAVES_OUT.search(word) or word in _NARROWING for word in given.added):
        return False
    new_patterns = new.targets - old.targets - _paths(new)
    if new_patterns and not any(name in failure.error for pattern in new_patterns for name in _NAME.findall(pattern)):
        return False
    folders = [path.removesuffix("...").removeprefix("./").rstrip("/") for path in _paths(new)]
    if not folders:
        return True
    return any(_all_within(places, folders) for places in (_paths(old), _own_places(failure), _all_places(failure)))


def _paths(check: CheckStep) -> set[str]:
    return {target for target in check.targets if "/" in target or "." in target}


def _all_within(places: set[str], folders: list[str]) -> bool:
    def is_within(place: str) -> bool:
        return any(f"/{folder}/" in f"/{place.partition('::')[0]}/" for folder in folders)

    return bool(places) and all(map(is_within, places))


def _own_places(failure: FailedRun) -> set[str]:
    return set(file_names(failure.error, limit=1))


def _all_places(failure: FailedRun) -> set[str]:
    """Of all failures in the run. A bare file name says nothing of its folder."""
    found = {(heading or place).replace("\\", "/") for heading, place in _PLACES_A_FAILURE.findall(failure.run.output)}
    return {place for place in found if "/" in place}
