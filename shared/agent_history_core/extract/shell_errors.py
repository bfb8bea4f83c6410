"""One wording for each complaint that every shell words in its own way."""

import re

# How a shell names itself and the place: `bash: line 3: `, `zsh:1: `, `/bin/sh: 1: `, `(eval):cd:1: `, `run.sh:3: `.
_SPEAKER = re.compile(
    r"(?:(?:\S{0,200}[/\\])?-?(?:(?:ba|z|da|k|a|t?c|fi)?sh(?:\.exe)?|\(eval\)|[\w.-]{1,99}\.(?:ba|z)?sh)"
    r"|\S{1,200}(?=: line \d))"
    r"(?::(?P<builtin>[a-z.]{1,9})(?=:\d))?(?:: eval)?(?:: line \d{1,6}|: ?\d{1,6})?: "
)
_NAME = r"""['"‘]?(?P<name>[^\s'"’:]{1,200}+)['"’]?"""
_PATH = r"(?P<name>[^:]{1,300}+)"


def _any_of(*wordings: str) -> list[re.Pattern[str]]:
    return [re.compile(wording, re.IGNORECASE) for wording in wordings]


# The wordings of a missing program that are plain wherever they stand.
_MISSING_PROGRAM = _any_of(
    rf"command not found: {_NAME}$",  # zsh
    rf"(?<!\S){_NAME}: command not found",  # bash, csh and sudo
    rf"(?<!\S){_NAME} is not recognized as (?:an internal or external command|(?:the|a) name of a cmdlet)",  # Windows
    rf"^command {_NAME} not found",  # Ubuntu's handler
    rf"^(?:/usr/bin/)?env: {_NAME}: no such file or directory",
    rf"exec: {_NAME}: executable file not found",
)
# For each complaint, the wordings that follow a shell's own name.
_AFTER_THE_SPEAKER = {
    "command not found": _any_of(rf"(?:exec: )?{_NAME}: not found$", rf"unknown command:? {_NAME}$"),
    "no matches found": _any_of(
        r"no match(?:es found)?: (?P<name>.+)", r"no matches for wildcard ['\"](?P<name>[^'\"]++)"
    ),
    "cd: no such file or directory": _any_of(
        r"cd: no such file or directory: (?P<name>.+)",
        rf"cd: {_PATH}: no such file or directory$",
        r"cd: can't cd to (?P<name>.+)",
    ),
    "no such file or directory": _any_of(
        r"no such file or directory: (?P<name>.+)", rf"{_PATH}: no such file or directory$"
    ),
    "permission denied": _any_of(r"permission denied: (?P<name>.+)", rf"{_PATH}: permission denied$"),
    "unbound variable": _any_of(rf"{_NAME}: (?:unbound variable|parameter not set)$"),
}
# PowerShell's wordings. They are plain with or without the name of a cmdlet before them.
_OF_POWERSHELL = {
    "cd: no such file or directory": r"^(?:cd|set-location|push-location) ?: cannot find path '(?P<name>[^']{1,300})'",
    "permission denied": r"(?:^|: |\| )access to the path '(?P<name>[^']{1,300})' is denied",
    "running scripts is disabled on this system": r"\b(?P<name>[\w-]{1,99}+\.psm?1) cannot be loaded because running",
    "unknown option": r"a parameter cannot be found that matches parameter name '(?P<name>[^']{1,99})'",
    "parse error near": r"the token '(?P<name>[^']{1,9})' is not a valid statement separator",
}
_POWERSHELL_WORDINGS = {common: re.compile(wording, re.IGNORECASE) for common, wording in _OF_POWERSHELL.items()}
_CUES = (
    "not found", "not recogn", "unknown com", "no match", "no such", "can't cd", "denied", "unbound", "not set",
    "cannot find path", "cannot be ", "the token ",
)  # fmt: skip


def common_wording(line: str) -> str:
    """A shell's complaint as `command not found: NAME` and the like; empty for any other line."""
    if not any(map(line.lower().__contains__, _CUES)):
        return ""
    for wording in _MISSING_PROGRAM:
        if found := wording.search(line):
            return f"command not found: {found['name']}"
    for common, wording in _POWERSHELL_WORDINGS.items():
        if found := wording.search(line):
            return f"{common}: {found['name']}"
    speaker = _SPEAKER.match(line)
    if not speaker and not line.startswith("cd: "):
        return ""
    complaint = line[speaker.end() :] if speaker else line
    if speaker and speaker["builtin"]:
        complaint = f"{speaker['builtin']}: {complaint}"
    for common, wordings in _AFTER_THE_SPEAKER.items():
        for wording in wordings:
            if found := wording.match(complaint):
                return f"{common}: {found['name']}"
    return ""
