"""Finding the lines that report an error, and reducing each to a signature that a recurrence shares."""

import re
from functools import lru_cache

from agent_history_core.extract.redact import ascii_lower

_LONGEST_LINE = 600
# Words that make a line worth a look. Each is searched for by itself, which is far quicker than one alternation.
_REPORT_CUES = (
    "err", "fail", "fatal", "panic", "exception", ": command not", "no such", "denied", "not permitted", ".go:",
    "segmentation", "conflict (", "rejected]", "\ne   ",
)  # fmt: skip
_HINT_CUES = (
    "forbidden", "refused", "timed out", "rejected", "not found", "not used", "not defined", "not a ", "no matches",
    "cannot", "can't", "could not", "invalid", "violat", "undefined", "unable to", "expected", "unknown", "unrecogni",
    "unauthorized", "conflict",
)  # fmt: skip
# Forms in which programs report errors. They count even where the command's exit code shows no failure.
_REPORT = re.compile(
    r"(?:^|[\s\[(])(?:[\w.]{0,80}[a-z](?:Error|Exception)|Error|ERROR|FATAL|Fatal error)(?: \[\w{1,40}\])?[:\]] ?\S"
    r"|(?:^|: |\] )(?:error|fatal|panic|fatal error)(?:\[\w{1,9}\]| [A-Z]{1,4}\d{2,5})?: \S"
    r"| - error [A-Z]{1,4}\d{2,5}: |^\d{1,6}:\d{1,4} {1,9}error |^npm (?:ERR!|error) \S"
    r"|^(?:[\[\d][\d:.,/TZ+ \]-]{7,40} )?(?:ERROR|FATAL) {1,9}\S"
    r"|^(?:--- FAIL:|FAILED|\(fail\)|FAIL {1,3}\S{1,200} >) \S|^E {3}\w|^\S{1,200}\.go:\d{1,6}:\d{1,4}: \S"
    r"|: (?:command not found|No such file or directory|[Pp]ermission denied|[Oo]peration not permitted)"
    r"|^Segmentation fault|^thread '.{1,99}' panicked|^CONFLICT \(|^! \[(?:remote )?rejected\]"
)
_CODE = re.compile(
    r"[-+*>|] |[-+](?![-+])|//|#|\d{1,6} ?[│|→\t]|\d{1,6}[:-]\s|at \S|File \"|[\"{]|\S{1,200}:\d{1,6}:\s{2}"
    r"|[✓✔]|ok\s|=== |--- PASS|\(pass\)|\[(?:STARTED|COMPLETED|SKIPPED)|<tool_use_error>"
    r"|\[Request interrupted|\w+\.\w+\(\"|\S+ \s*other declaration of"
    r"|(?:return|raise|throw|if|except|catch|const|let|var|def|func|class|import|from|await|assert|with)\b"
    r"|(?i:\W{0,9}(?:npm |level=)?(?:warn(?:ing)?|notice|info|debug|hint|note|usage)\b)"
)
_HARMLESS = re.compile(r"\b(?:0|[Nn]o) (?:errors?|fail)|: warning\b")
_ADVICE = re.compile(r"complete log of this run|during handling of|direct cause of|for more information|learn more")
_NAME_PAIR = r"(?!@?[\w-]++/[\w-]++(?![./\\]\w))"  # a lint rule, a package or a branch, and no path
_HEX = r"(?=[a-f-]{0,40}\d)[0-9a-f]{7,}+(?:-[0-9a-f]{4,12}){0,4}"
_VARIABLE = [
    (re.compile(r"\b\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d[:_]\d\d(?:[:_]\d\d)?[\d._,]{0,10}(?:Z|[+-]\d\d:?\d\d)?)?"), ""),
    (re.compile(r"\b\d\d?:\d\d:\d\d[\d.,]{0,10}"), ""),
    (re.compile(r"\b[a-z]{2,12}://[^\s'\"`)]*+"), "<url>"),
    (re.compile(r"(?<![\w.@~+/\\-])" + _NAME_PAIR + r"(?:[A-Za-z]:)?(?:[\w.@~+-]*+[/\\]++)++[\w.@~+-]*+"), "<path>"),
    (re.compile(r"(?<![\w.-])[\w.-]{1,99}\.[A-Za-z]{1,5}(?=:\d|\(\d{1,6},|\"?, line)"), "<path>"),
    (re.compile(r"(?<=<path>)(?:(?::\d{1,7}){1,2}|\(\d{1,7},\d{1,5}\))"), ""),
    (re.compile(rf"\b(?:0x[0-9a-fA-F]++|{_HEX})\b|\btmp\w{{6,}}+"), "<id>"),
    (re.compile(r"\b(line|column|col|pid|port|position|attempt) \d++", re.IGNORECASE), r"\1 N"),
    (re.compile(r"(?<![\w<])(?!(?<= )[45]\d\d(?![\w:.]\w))\d++(?:[.:]\d++)*+(?:ms|[smh]\b)?"), "N"),
]  # fmt: skip
_OPENING = re.compile(r"^(?:E |[✘✗×❌>!: -]|\[ ?\]|\[[a-z][\w:-]{0,30}(?<!rejected)\]|<path>[: ]|N ){1,12}")
_WORD = re.compile(r"[^\W_]{2,}")
_GENERIC = frozenset(
    """error errors err fail failed failure failures failing fatal exit exited exiting code status with command
    process script test tests build npm pnpm yarn make path url id found in the of and to on an task elifecycle
    lifecycle line traceback most recent call last passed pass file files suite suites total problem problems warning
    warnings run running some were while checks emitted skipped occurred see above for details setup assertionerror
    exception completed non zero returned lint check""".split()  # noqa: SIM905
)
_KIND = re.compile(
    r"\b(?:[A-Z][a-zA-Z]{2,40}(?:Error|Exception)|E(?:CONN[A-Z]{3,9}|NO[A-Z]{3,8}|ADDR[A-Z]{3,9}|ACCES|PERM|EXIST|PIPE"
    r"|TIMEDOUT|MFILE|RESOLVE|NEEDAUTH)|(?:TS|CS|MSB)\d{4}|E0\d{3})\b"
)
_SYMPTOMS = {
    "timeout": ("timed out", "timeouterror", "etimedout", "deadline exceeded", "timeout of", "timeout exceeded"),
    "connection refused": ("connection refused", "econnrefused"),
    "permission denied": ("permission denied", "eacces", "operation not permitted"),
    "out of memory": ("out of memory", "oomkilled", "memoryerror"),
    "deadlock": ("deadlock",),
    "merge conflict": ("merge conflict",),
}


def error_lines(text: str, failed: bool, limit: int = 12) -> list[str]:
    """The distinct lines that say what went wrong. If a failed command gave none, looser wording counts."""
    reports: dict[str, str] = {}
    hints: dict[str, str] = {}
    for line in _cued_lines(text, _REPORT_CUES + _HINT_CUES if failed else _REPORT_CUES):
        if _CODE.match(line) or line.endswith(("{", ";", ",", "(")):
            continue
        found = reports if _REPORT.search(line) else hints if failed and len(hints) < 3 else None
        if found is not None and not _HARMLESS.search(line) and is_specific(mark := signature(line)):
            found.setdefault(mark, line)
            if len(reports) >= 4 * limit:
                break
    lines = list(reports.values())
    if len(lines) > limit:  # the first error is often the cause, and the last the verdict
        lines = lines[: limit - 2] + lines[-2:]
    return lines or list(hints.values())


def _cued_lines(text: str, cues: tuple[str, ...]) -> list[str]:
    lower, spans = "\n" + ascii_lower(text) + "\n", {}
    for cue in cues:
        end = 0
        while (at := lower.find(cue, end)) >= 0:
            start, end = lower.rfind("\n", 0, at + 1), lower.find("\n", at + 1)
            spans[start] = min(end - 1, start + _LONGEST_LINE)
    return list(dict.fromkeys(text[start : spans[start]].strip() for start in sorted(spans)))


@lru_cache(maxsize=2048)
def signature(line: str) -> str:
    """The line without line numbers, ids, times and paths."""
    line = line[:_LONGEST_LINE]
    for pattern, replacement in _VARIABLE:
        line = pattern.sub(replacement, line)
    return _OPENING.sub("", " ".join(line.split()))[:200]


def telling_words(mark: str) -> list[str]:
    """The words of a signature that set it apart from other errors."""
    return [word for word in _WORD.findall(mark.lower()) if word not in _GENERIC]


def is_specific(mark: str) -> bool:
    """False for lines such as `Build failed with exit code 1`, which any error may end in."""
    return bool(telling_words(mark)) and not _ADVICE.search(mark.lower())


def error_kinds(line: str) -> list[str]:
    """The families that an error belongs to: its exception or code, and its symptom."""
    lower = line.lower()
    return _KIND.findall(line) + [name for name, cues in _SYMPTOMS.items() if any(cue in lower for cue in cues)]
