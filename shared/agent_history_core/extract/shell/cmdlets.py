"""PowerShell's cmdlets and cmd's own commands: what each does, and which POSIX program does the same."""

import re
from functools import lru_cache

from agent_history_core.extract.shell.step import word_set

# A cmdlet's verb says whether it changes anything.
_LOOKING_VERBS = word_set(
    """get test select where foreach sort group measure compare find search resolve split join convert convertfrom
    convertto format out write read show wait watch trace import"""
)
_CHANGING_VERBS = word_set(
    """add build clear compress connect copy disable disconnect dismount enable enter exit expand export initialize
    install invoke mount move new pop publish push register remove rename repair reset restart restore resume save send
    set start stop suspend tee unblock uninstall unregister update"""
)
# The nouns with which a verb does the opposite of what it does elsewhere.
_ONLY_IN_THE_SHELL = word_set("object member type variable alias strictmode timespan guid host psdebug")
_LASTING = word_set("volume certificate pfxcertificate eventlog")
_CMDLET = re.compile(r"([a-z]{2,12})-([a-z][a-z0-9]{1,60})")
_CAPITALISED = re.compile(r"[A-Z]\w++-[A-Z]")

# For each POSIX program, the cmdlets, their aliases and the commands of cmd that do its work.
_TWINS = {
    "cd": "set-location sl chdir",
    "pushd": "push-location",
    "popd": "pop-location",
    "ls": "get-childitem gci get-item gi",
    "cat": "get-content gc",
    "grep": "select-string sls findstr where-object ?",
    "cut": "select-object select",
    "which": "get-command gcm where",
    "echo": "write-output write-host write",
    "ps": "get-process gps tasklist",
    "sleep": "start-sleep",
    "clear": "clear-host cls chcp",
    "tee": "set-content add-content ac out-file tee-object clear-content clc export-csv epcsv",
    "rm": "remove-item ri del erase rd",
    "cp": "copy-item cpi copy xcopy robocopy",
    "mv": "move-item mi move rename-item rni ren",
    "mkdir": "md",
    "touch": "new-item ni",
    "ln": "mklink",
    "chmod": "set-acl unblock-file icacls attrib",
    "tar": "compress-archive",
    "unzip": "expand-archive",
    "kill": "stop-process spps taskkill",
    "curl": "invoke-webrequest iwr invoke-restmethod irm",
    "open": "invoke-item ii",
}
_TWIN_OF = {name: twin for twin, names in _TWINS.items() for name in names.split()}
_ALIASES = {
    **dict.fromkeys(("%", "foreach"), "foreach-object"),
    "ft": "format-table",
    "fl": "format-list",
    "measure": "measure-object",
    "group": "group-object",
    "gm": "get-member",
    "gl": "get-location",
    "rvpa": "resolve-path",
    "compare": "compare-object",
    "saps": "start-process",
    "iex": "invoke-expression",
}
_ALSO_ELSEWHERE = word_set("select where write compare fl gm iex group")  # a POSIX system has these too
# A method of .NET that changes a file, as in `[IO.File]::WriteAllText(`. It captures the verb.
_FILE_METHOD = re.compile(r"\[(?:system\.)?io\.(?:file|directory)\]::(write|append|delete|move|copy|create)", re.I)
_METHOD_TWINS = {"write": "tee", "append": "tee", "delete": "rm", "move": "mv", "copy": "cp", "create": "touch"}


@lru_cache(maxsize=256)
def is_unmistakable(word: str) -> bool:
    """Whether only Windows has a command of that name. In lower case, `update-grub` looks like any cmdlet."""
    lower = word.lower()
    if lower in _TWIN_OF or lower in _ALIASES:
        return lower not in _ALSO_ELSEWHERE
    return is_a_cmdlet(lower) and (lower == "test-path" or lower.endswith("-object") or bool(_CAPITALISED.match(word)))


def is_a_cmdlet(name: str) -> bool:
    """Whether a name in lower case is one of PowerShell's verbs with a noun."""
    found = _CMDLET.fullmatch(name)
    return bool(found and (found[1] in _LOOKING_VERBS or found[1] in _CHANGING_VERBS))


def only_looks(cmdlet: str) -> bool:
    action, _, noun = cmdlet.partition("-")
    return noun not in _LASTING if action in _LOOKING_VERBS else noun in _ONLY_IN_THE_SHELL


def posix_name(name: str, arguments: list[str]) -> str:
    """The POSIX program that does what a command does; failing that, its full name."""
    twin = _TWIN_OF.get(name) or _ALIASES.get(name, name)
    given = [word.lower().strip("\"'") for word in arguments]
    if twin == "cut" and ("-first" in given or "-last" in given):
        return "head" if "-first" in given else "tail"
    if twin == "touch" and "directory" in given:
        return "mkdir"
    if twin == "rm" and any(word.startswith("env:") for word in given):
        return "unset"
    if twin == "set" and any("=" in word for word in given):
        return "export"
    return twin


def name_of_expression(text: str) -> str:
    """The POSIX program that does what an expression does. Most have none."""
    if text[:5].lower() == "$env:" and text[5:].partition("=")[0].rstrip(" +").isidentifier() and "=" in text:
        return "export"
    method = _FILE_METHOD.match(text)
    return _METHOD_TWINS[method[1].lower()] if method else ""
