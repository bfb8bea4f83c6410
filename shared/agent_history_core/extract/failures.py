"""Finding the lines that report an error, and reducing each to a signature that a recurrence shares."""

import re
from functools import lru_cache

from agent_history_core.extract import powershell_errors, shell_errors
from agent_history_core.extract.redact import ascii_lower

_LONGEST_LINE = 600
_MOST_HINTS = 3
# Words that make a line worth a look. Each is searched for by itself, which is far quicker than one alternation.
_REPORT_CUES = (
    "err", "fail", "fatal", "panic", "exception", "not found", "no such", "denied", "not permitted", ".go:",
    "segmentation", "conflict (", "rejected]", "\ne   ", "not recognized", "fish: ", "no matches", "unbound var",
    "can't cd", "the system cannot", "the process cannot", "syntax of the command", "cannot be loaded",
)  # fmt: skip
# Looser wording, which counts only in the output of a command that failed.
_HINT_CUES = (
    "forbidden", "refused", "timed out", "rejected", "not used", "not defined", "not a ", "illegal", "not match",
    "cannot", "can't", "could not", "invalid", "violat", "undefined", "unable to", "expected", "unknown", "unrecogni",
    "unauthorized", "conflict",
)  # fmt: skip
# Forms in which programs report errors. They count even where the command's exit code shows no failure.
_REPORT = re.compile(
    # `ValueError: ...`, `[ERROR] ...`
    r"(?:^|[\s\[(])(?:[\w.]{0,80}[a-z](?:Error|Exception)|Error|ERROR|FATAL|Fatal error)(?: \[\w{1,40}\])?[:\]] ?\S"
    # `fatal: ...`, `error[E0382]: ...`, `error CS1002: ...`
    r"|(?:^|: |\] )(?:error|fatal|panic|fatal error)(?:\[\w{1,9}\]| [A-Z]{1,6}\d{2,5} ?)?: \S"
    # tsc, ESLint and npm
    r"| - error [A-Z]{1,4}\d{2,5}: |^\d{1,6}:\d{1,4} {1,9}error |^npm (?:ERR!|error) \S"
    # a line of a log, with or without its time
    r"|^(?:[\[\d][\d:.,/TZ+ \]-]{7,40} )?(?:ERROR|FATAL) {1,9}\S"
    # test runners, and Go's compiler
    r"|^(?:--- FAIL:|FAILED|\(fail\)|FAIL {1,3}\S{1,200} >) \S|^E {3}\w|^\S{1,200}\.go:\d{1,6}:\d{1,4}: \S"
    # the shell and the system
    r"|: (?:command not found|No such file or directory|[Pp]ermission denied|[Oo]peration not permitted)"
    r"|^(?:The (?:system cannot find the|process cannot access the|syntax of the command is) |Access is denied\.)"
    # crashes, and git
    r"|^Segmentation fault|^thread '.{1,99}' panicked|^CONFLICT \(|^! \[(?:remote )?rejected\]"
)
# The starts of lines that may mention an error, but report none.
_NOT_A_REPORT = re.compile(
    # a diff, a comment, an echoed command, a numbered listing, a stack frame, JSON, or grep's output
    r"[-+*>|] |[-+](?![-+])|//|#|\$ |\d{1,6} ?[│|→\t]|\d{1,6}[:-]\s|at \S|File \"|[\"{]|\S{1,200}:\d{1,6}:\s{2}"
    # a test that passed, progress, or the agent's own notice
    r"|[✓✔]|ok\s|=== |--- PASS|\(pass\)|\[(?:STARTED|COMPLETED|SKIPPED)|<tool_use_error>"
    r"|\[Request interrupted|\w+\.\w+\(\"|\S+ \s*other declaration of"
    # source code
    r"|(?:return|raise|throw|if|except|catch|const|let|var|def|func|class|import|from|await|assert|with)\b"
    # a level of logging below that of an error
    r"|(?i:\W{0,9}(?:npm |level=)?(?:warn(?:ing)?|notice|info|debug|hint|note|usage)\b)"
)
_HARMLESS = re.compile(r"\b(?:0|[Nn]o) (?:errors?|fail)|: warning\b")
_ADVICE = re.compile(r"complete log of this run|during handling of|direct cause of|for more information|learn more")
_NAME_PAIR = r"(?!@?[\w-]++/[\w-]++(?![./\\]\w))"  # a lint rule, a package or a branch, and no path
_HEX = r"(?=[a-f-]{0,40}\d)[0-9a-f]{7,}+(?:-[0-9a-f]{4,12}){0,4}"  # a hash or a UUID, with a digit in it
# What differs from one occurrence of an error to the next, and what stands for it. They are applied in this order.
_VARYING_PARTS = [
    # a date, with or without a time
    (re.compile(r"\b\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d[:_]\d\d(?:[:_]\d\d)?[\d._,]{0,10}(?:Z|[+-]\d\d:?\d\d)?)?"), ""),
    # a time alone
    (re.compile(r"\b\d\d?:\d\d:\d\d[\d.,]{0,10}"), ""),
    (re.compile(r"\b[a-z]{2,12}://[^\s'\"`)]*+"), "<url>"),
    # a host whose name could not be resolved
    (re.compile(r"(\blookup|resolve host:|ENOTFOUND|EAI_AGAIN) [\w-]{1,63}\.[\w.-]{1,200}+"), r"\1 <host>"),
    # a path with a folder in it
    (re.compile(r"(?<![\w.@~+/\\-])" + _NAME_PAIR + r"(?:[A-Za-z]:)?(?:[\w.@~+-]*+[/\\]++)++[\w.@~+-]*+"), "<path>"),
    # a bare file name before a line number
    (re.compile(r"(?<![\w.-])[\w.-]{1,99}\.[A-Za-z]{1,5}(?=:\d|\(\d{1,6},|\"?, line)"), "<path>"),
    # the line and column after a path
    (re.compile(r"(?<=<path>)(?:(?::\d{1,7}){1,2}|\(\d{1,7},\d{1,5}\))"), ""),
    # an address, a hash or a temporary name
    (re.compile(rf"\b(?:0x[0-9a-fA-F]++|{_HEX})\b|\btmp\w{{6,}}+"), "<id>"),
    (re.compile(r"\b(line|column|col|pid|port|position|attempt) \d++", re.IGNORECASE), r"\1 N"),
    # any other number or duration, except an HTTP status such as 404
    (re.compile(r"(?<![\w<])(?!(?<= )[45]\d\d(?![\w:.]\w))\d++(?:[.:]\d++)*+(?:ms|[smh]\b)?"), "N"),
]  # fmt: skip
# What stands before the message itself: marks, a `[tag]`, a path or a number.
_OPENING = re.compile(r"^(?:E |[✘✗×❌>!: -]|\[ ?\]|\[[a-z][\w:-]{0,30}(?<!rejected)\]|<path>[: ]|N ){1,12}")
_WORD = re.compile(r"[^\W_]{2,}")
_GENERIC = frozenset(
    """error errors err fail failed failure failures failing fatal exit exited exiting code status with command
    process script test tests build npm pnpm yarn make path url id found in the of and to on an task elifecycle
    lifecycle line traceback most recent call last passed pass file files suite suites total problem problems warning
    warnings run running some were while checks emitted skipped occurred see above for details setup assertionerror
    exception completed non zero returned lint check""".split()  # noqa: SIM905
)
# An exception's class, an errno such as ENOENT, or a compiler's code such as TS2345.
_KIND = re.compile(
    r"\b(?:[A-Z][a-zA-Z]{2,40}(?:Error|Exception)|E(?:CONN[A-Z]{3,9}|NO[A-Z]{3,8}|ADDR[A-Z]{3,9}|ACCES|PERM|EXIST|PIPE"
    r"|TIMEDOUT|MFILE|RESOLVE|NEEDAUTH)|(?:TS|CS|MSB)\d{4}|E0\d{3})\b"
)
# A code that names an error in every human language: TS2304, CS0246, LNK2019, E0425, ORA-00942, WinError 5.
_CODE = re.compile(
    r"(?<![A-Za-z0-9])(?:(?:TS|CS|BC|FS|CA|NU|NG|MSB|NETSDK|LNK|SC|C)\d{4,5}|E0\d{3}|(?:ORA|PLS)-\d{5}"
    r"|(?:WinError|Errno|os error) \d{1,5}|ERR_[A-Z_]{4,60})(?![A-Za-z0-9])"
)
# A name in the quotation marks of any language.
_QUOTED = re.compile(r"""['"`‘“„«「] ?([\w@][\w@./:<>-]{1,99}+) ?['"`’“”»」]""")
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
    reports: dict[str, str] = {}  # both hold the first line with each signature
    hints: dict[str, str] = {}
    cues = _REPORT_CUES + _HINT_CUES if failed else _REPORT_CUES
    text = text.replace("\r\n", "\n")
    records = dict.fromkeys(line[:_LONGEST_LINE] for line in powershell_errors.messages(text))
    for line in (*records, *_cued_lines(text, cues)):
        is_code = line.endswith(("{", ";", ",", "(")) and not line.endswith("external command,")
        if line not in records and (is_code or _NOT_A_REPORT.match(line)):
            continue
        if line in records or _REPORT.search(line) or shell_errors.common_wording(line):
            group = reports
        elif failed and len(hints) < _MOST_HINTS:
            group = hints
        else:
            continue
        if _HARMLESS.search(line):
            continue
        line_signature = signature(line)
        if is_specific(line_signature):
            group.setdefault(line_signature, line)
            if len(reports) >= 4 * limit:
                break
    lines = list(reports.values())
    if len(lines) > limit:  # the first error is often the cause, and the last the verdict
        lines = lines[: limit - 2] + lines[-2:]
    return lines or list(hints.values())


def _cued_lines(text: str, cues: tuple[str, ...]) -> list[str]:
    """The distinct lines that hold one of the cues, in their order."""
    # The added newline shifts the copy by one, so a newline's place in it is where the next line starts in `text`.
    lower = "\n" + ascii_lower(text) + "\n"
    ends_by_start: dict[int, int] = {}
    for cue in filter(lower.__contains__, cues):
        end = 0
        while (cue_at := lower.find(cue, end)) >= 0:
            start = lower.rfind("\n", 0, cue_at + 1)
            end = lower.find("\n", cue_at + 1)
            ends_by_start[start] = min(end - 1, start + _LONGEST_LINE)
    lines = (text[start : ends_by_start[start]].strip() for start in sorted(ends_by_start))
    return list(dict.fromkeys(lines))


@lru_cache(maxsize=2048)
def signature(line: str) -> str:
    """The line without line numbers, ids, times and paths, and the same whichever shell worded it."""
    line = line[:_LONGEST_LINE]
    line = shell_errors.common_wording(line.strip()) or powershell_errors.without_speaker(line.strip())
    for pattern, replacement in _VARYING_PARTS:
        line = pattern.sub(replacement, line)
    return _OPENING.sub("", " ".join(line.split()))[:200]


def telling_words(mark: str) -> list[str]:
    """The words of a signature that set it apart from other errors."""
    return [word for word in _WORD.findall(mark.lower()) if word not in _GENERIC]


@lru_cache(maxsize=256)
def is_specific(mark: str) -> bool:
    """False for lines such as `Build failed with exit code 1`, which any error may end in."""
    return bool(telling_words(mark)) and not _ADVICE.search(mark.lower())


def error_codes(text: str) -> list[str]:
    return list(dict.fromkeys(_CODE.findall(text)))


def quoted_names(line: str) -> list[str]:
    return _QUOTED.findall(line)


def may_report(line: str) -> bool:
    """False for a line of a diff, of a listing or of source code, which can only mention an error."""
    return not _NOT_A_REPORT.match(line)


def error_kinds(line: str) -> list[str]:
    """The families that an error belongs to: its exception or code, and its symptom."""
    lower = line.lower()
    symptoms = [name for name, cues in _SYMPTOMS.items() if any(map(lower.__contains__, cues))]
    return _KIND.findall(line) + symptoms
