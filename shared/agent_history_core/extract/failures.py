"""Finding the lines that report an error, and reducing each to a signature that a recurrence shares."""

import re

from agent_history_core.extract.redact import ascii_lower

_LONGEST_LINE = 600
_CUES = re.compile(
    r"e(?:rr(?:or|!|no)|xception)|f(?:a(?:il|tal)|orbidden)|panic|denied|refused|timed out|rejected"
    r"|n(?:ot (?:found|permitted|used|defined|a )|o (?:such|matches))|can(?:not|'t)|could not|invalid|violat"
    r"|un(?:defined|able to|expected|known|recogni|authorized)|segmentation|conflict|:\d{1,6}: "
)
# Forms in which programs report errors. They count even where the command's exit code shows no failure.
_REPORT = re.compile(
    r"(?:^|[\s\[(])(?:[\w.]{0,80}[a-z](?:Error|Exception)|Error|ERROR|FATAL|Fatal error)(?: \[\w{1,40}\])?[:\]] ?\S"
    r"|(?:^|: |\] )(?:error|fatal|panic|fatal error)(?:\[\w{1,9}\]| [A-Z]{1,4}\d{2,5})?: \S"
    r"| - error [A-Z]{1,4}\d{2,5}: |^\d{1,6}:\d{1,4} {1,9}error |^npm (?:ERR!|error) \S|^ERROR {1,9}\S"
    r"|^(?:--- FAIL:|FAILED|\(fail\)|FAIL {1,3}\S{1,200} >) \S|^E {3}\w|^\S{1,200}\.go:\d{1,6}:\d{1,4}: \S"
    r"|: (?:command not found|No such file or directory|[Pp]ermission denied|[Oo]peration not permitted)"
    r"|^Segmentation fault|^thread '.{1,99}' panicked|^CONFLICT \(|^! \[(?:remote )?rejected\]"
)
_CODE = re.compile(
    r"^(?:[-+*>|] |[-+](?![-+])|//|#|\d{1,6} ?[│|→\t]|\d{1,6}[:-]\s|at \S|File \"|\"|\S{1,200}:\d{1,6}:\s{2}|✓|✔|ok\s|=== |--- PASS|\(pass\)"
    r"|(?:return|raise|throw|if|except|catch|const|let|var|def|func|class|import|from|await|assert|with)\b)"
    r"|[{;,(]$|\b(?:0|no) (?:errors?|fail)|^\W{0,9}(?:warn(?:ing)?|info|debug|hint|note|usage)\b|: warning\b",
    re.IGNORECASE,
)
_ADVICE = re.compile(r"complete log of this run|during handling of|direct cause of|for more information|learn more")
_VARIABLE = [
    (re.compile(r"\b\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d[:_]\d\d(?:[:_]\d\d)?[\d._,]{0,10}(?:Z|[+-]\d\d:?\d\d)?)?"), ""),
    (re.compile(r"\b\d\d?:\d\d:\d\d[\d.,]{0,10}"), ""),
    (re.compile(r"\b[a-z]{2,12}://[^\s'\"`)]*+"), "<url>"),
    (re.compile(r"(?<![\w.@~+/\\-])(?:[A-Za-z]:)?(?:[\w.@~+-]*+[/\\]++)++[\w.@~+-]*+"), "<path>"),
    (re.compile(r"(?<![\w.-])[\w.-]{1,99}\.[A-Za-z]{1,5}(?=:\d|\(\d{1,6},|\"?, line)"), "<path>"),
    (re.compile(r"(?<=<path>)(?:(?::\d{1,7}){1,2}|\(\d{1,7},\d{1,5}\))"), ""),
    (re.compile(r"\b(?:0x[0-9a-fA-F]++|(?=[a-f-]{0,40}\d)[0-9a-f]{7,}+(?:-[0-9a-f]{4,12}){0,4})\b|\btmp\w{6,}+"), "<id>"),
    (re.compile(r"\b(line|column|col|pid|port|position|attempt) \d++", re.IGNORECASE), r"\1 N"),
    (re.compile(r"(?<![\w<])(?!(?<= )[45]\d\d(?![\w:.]\w))\d++(?:[.:]\d++)*+(?:ms|[smh]\b)?"), "N"),
]  # fmt: skip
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
    """The distinct lines that say what went wrong. In a failed command's output, looser wording counts too."""
    lower = ascii_lower(text)
    reports: dict[str, str] = {}
    hints: dict[str, str] = {}
    position = 0
    while len(reports) < 4 * limit and (cue := _CUES.search(lower, position)):
        start = max(position, lower.rfind("\n", position, cue.start()) + 1)
        end = lower.find("\n", cue.end())
        position = end if end >= 0 else len(lower)
        line = text[start : min(position, start + _LONGEST_LINE)].strip()
        found = reports if _REPORT.search(line) else hints if failed and len(hints) < limit else None
        if found is not None and not _CODE.search(line) and is_specific(mark := signature(line)):
            found.setdefault(mark, line)
    lines = list(reports.values())
    if len(lines) > limit:  # the first error is often the cause, and the last the verdict
        lines = lines[: limit - 2] + lines[-2:]
    return lines + list(hints.values())[: max(0, 3 - len(lines))]


def signature(line: str) -> str:
    """The line without line numbers, ids, times and paths."""
    line = line[:_LONGEST_LINE]
    for pattern, replacement in _VARIABLE:
        line = pattern.sub(replacement, line)
    line = " ".join(line.split()).removeprefix("E ").lstrip("✘✗×❌>!-:[] ")
    return line.removeprefix("<path>: ").removeprefix("<path> ")[:200]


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
