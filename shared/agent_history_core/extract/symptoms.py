"""What a command complained of, reduced to keys that are equal whenever the same mistake is made again.

This is more generous than `failures.error_lines`. A line that only looks like an error does no harm here, since nothing
becomes a pitfall unless a changed retry was seen to get rid of it.
"""

import re
from typing import NamedTuple

from agent_history_core.extract import failures, shell, shell_errors
from agent_history_core.extract.causes import Cause, cause, has_a_place, is_a_verdict
from agent_history_core.sources.events import Kind, Message

_MOST_OUTSIDE_THE_CODE = 4
_MOST_IN_THE_CODE = 3
_SHORT_OUTPUT = 3000  # a command that was turned away says little
_ONLY_A_COMPLAINT = 800
_LINE_CHARS = 600
_REFUSAL = re.compile(r"not permitted|permission denied|read-only file system")
_NO_NETWORK = re.compile(r"\b(?:no such host|could not resolve host|enotfound|eai_again)\b")
# How zsh rejects an unquoted `*` or `?`, and a word such as `===`, of which it drops the first sign.
_MISREAD = re.compile(
    r"(?:zsh|\(eval\))(?::\d{1,6})?: (?:no matches found: (?P<pattern>.{1,400})|(?P<name>=+) not found)"
)
_PATH = re.compile(r"(?<![\w./-])(?:[\w.~-]{0,99}+/)++[\w.-]{0,99}+")
_HOME = re.compile(r"^(?:~|/root|/(?:Users|home)/[^/]++)/")
_SHARED_FOLDERS = (".cache", ".config", ".local")  # each program has a folder of its own in these
_PLACE_DEPTH = 3


class Symptom(NamedTuple):
    """One complaint of a command."""

    key: str
    line: str


def symptoms(run: Message, errors: list[str]) -> list[Symptom]:
    """Given its error lines. Those about the surroundings come first, and of those about the code only a few."""
    if run.kind is not Kind.COMMAND or not run.output:
        return []
    lines: dict[str, str] = {}
    for line in (*_misread_words(run.output), *_with_a_reason(errors, run.output), *_looser_complaints(run, errors)):
        lines.setdefault(_key(line), line)
    found = [Symptom(key, line) for key, line in lines.items() if failures.is_specific(key)]
    in_the_code = [symptom for symptom in found if cause(symptom.line) is Cause.CODE]
    others = [symptom for symptom in found if symptom not in in_the_code]
    others.sort(key=lambda symptom: cause(symptom.line) is Cause.UNKNOWN)
    return others[:_MOST_OUTSIDE_THE_CODE] + in_the_code[:_MOST_IN_THE_CODE]


def misread_word(line: str) -> str:
    """The word that the shell took for a pattern or for a program's name, if the line says so."""
    found = _MISREAD.fullmatch(line)
    return "" if not found else found["pattern"] or f"={found['name']}"


def _misread_words(output: str) -> list[str]:
    """The shell's own words pass through no pipe, so these count even among a file's content."""
    if "no matches found: " not in output and "= not found" not in output:
        return []
    return [line for line in output.split("\n") if misread_word(line)]


def _with_a_reason(errors: list[str], output: str) -> list[str]:
    """Different tests may fail for one reason, which stands indented below the verdict."""
    verdict = next(filter(is_a_verdict, errors), "")
    below = output.partition(f"{verdict}\n")[2][:_LINE_CHARS].partition("\n")[0] if verdict else ""
    return [below.strip(), *errors] if below.startswith((" ", "\t")) and has_a_place(below) else errors


def _looser_complaints(run: Message, errors: list[str]) -> list[str]:
    """Of a run without error lines. A pipe may have hidden its exit code, or the agent not have recorded that."""
    if errors or len(run.output) > _SHORT_OUTPUT:
        return []
    working = [step for step in shell.steps(run.text) if not step.looks]
    may_have_failed = run.exit_code is None or run.failed or any(step.masked for step in working)
    if not working or not may_have_failed:
        return []
    if found := failures.error_lines(run.output, failed=True):
        return found
    lines = run.output.split("\n") if len(run.output) <= _ONLY_A_COMPLAINT else []
    telling = (line for line in map(str.strip, lines) if failures.may_report(line) and failures.is_specific(_key(line)))
    first = next(telling, "")
    return [first] if first and (run.exit_code or cause(first) in (Cause.BLOCKED, Cause.USAGE)) else []


def _key(line: str) -> str:
    """The signature, except where the mistake is the same whichever file, address or pattern it was made with."""
    if word := misread_word(line):
        shape = "an option" if word[0] == "-" else "equals signs" if word[0] == "=" else "a path"
        return f"the shell misread {'an address' if '?' in word else shape}"
    lower = line.lower()
    if offline := _NO_NETWORK.search(lower):
        return offline[0]
    refusal = _REFUSAL.search(lower)
    if refusal and not shell_errors.common_wording(line) and (place := _refused_place(line)):
        return f"{refusal[0]} in {place}"
    return failures.signature(line)


def _refused_place(line: str) -> str:
    """The hidden folder that a file lies in, such as `.git`, or else the first folders of its path."""
    longest = max(_PATH.findall(line), key=len, default="")
    folders = [part for part in _HOME.sub("", longest).split("/")[:-1] if part.strip(".")]
    for number, folder in enumerate(folders):
        if folder.startswith("."):
            return "/".join(folders[number : number + 2]) if folder in _SHARED_FOLDERS else folder
    return "/".join(folders[:_PLACE_DEPTH])
