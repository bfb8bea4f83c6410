"""What kind of thing went wrong, as far as an error's own words say. It decides which steps can be its cure."""

import re
from enum import Enum
from functools import lru_cache

from agent_history_core.extract import shell_errors


class Cause(Enum):
    """Where the fault lies."""

    BLOCKED = "blocked"  # access to a file, a port, the network or an account was refused
    BUSY = "busy"  # something was locked, taken or slow just then
    MISSING = "missing"  # a program, a package or a file is not there
    USAGE = "usage"  # the command was written wrongly
    CODE = "code"  # a test, a compiler or a linter found fault with the files
    UNKNOWN = "unknown"


# The first that matches decides. Lines are read in lower case.
_WORDINGS = {
    Cause.BLOCKED: re.compile(
        r"not permitted|permission denied|access (?:is )?denied|\beperm\b|\beacces\b|read-only file system|sandbox"
        r"|no such host|could not resolve host|\benotfound\b|\beai_again\b|name resolution|network is unreachable"
        r"|error connecting to|failed to connect|connection refused|econnrefused|not logged in|unauthorized"
    ),
    Cause.BUSY: re.compile(
        r"\.lock\b.{0,9}file exists|is locked|already in use|eaddrinuse|\bbusy\b|timed out|etimedout|rate limit"
        r"|connection reset|econnreset|temporarily|try again|(?:http|status|error:?) 50[234]\b"
        r"|being used by another process"
    ),
    Cause.MISSING: re.compile(
        r"command not found|no such file|\benoent\b|no module named|cannot find (?:module|package)|not installed"
        r"|module_not_found|no required module|missing go\.sum|did not match any file|not a git repository"
        r"|directory not found|does not exist|could not find|: not found|cannot find the (?:file|path)"
    ),
    Cause.USAGE: re.compile(
        r"(?:unknown|unrecogni[sz]ed|invalid|illegal|unexpected|bad|no such) (?:sub)?(?:command|option|flag|argument)"
        r"|no matches found|flag provided but|missing script|usage:|\bparse error near|unexpected eof while"
    ),
    Cause.CODE: re.compile(
        r"^e {3}|assert|expect\(|^\d{1,6}:\d{1,4} |[a-z](?:error|exception)\b|\b(?:ts|cs)\d{4}\b|^error\[|\bpanic"
    ),
}


# A verdict on a test, or a place in a file. Its further words are the code's own, and may be any of the above.
_VERDICT = re.compile(r"--- FAIL|FAILED |FAIL |\(fail\)")
_ASSERTION = re.compile(r"^E {3}|[Aa]ssert|\bexpect\(")
_PLACE = re.compile(r"\.\w{1,6}(?::\d|\(\d{1,6},)")


def is_a_verdict(line: str) -> bool:
    """Whether a line is a test runner's word that one test failed."""
    return bool(_VERDICT.match(line))


def is_an_assertion(line: str) -> bool:
    """Whether it says what a test expected, or is what pytest gives as the reason for a failure."""
    return bool(_ASSERTION.search(line)) and not has_a_place(line)


def has_a_place(line: str) -> bool:
    """Whether it names a line of a file, as a compiler or a linter does."""
    return bool(_PLACE.search(line))


@lru_cache(maxsize=256)
def cause(line: str) -> Cause:
    lower = (shell_errors.common_wording(line) or line).lower()
    found = next((found for found, wording in _WORDINGS.items() if wording.search(lower)), Cause.UNKNOWN)
    lacks_a_package = found is Cause.MISSING and any(word in lower for word in ("module", "package", "no such file"))
    if is_a_verdict(line) or (has_a_place(lower) and found is not Cause.BLOCKED and not lacks_a_package):
        return Cause.CODE
    return found
