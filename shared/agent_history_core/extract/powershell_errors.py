"""PowerShell's error records. They are known by their layout, which is the same in every language."""

import re

from agent_history_core.extract import shell

_MESSAGE = re.compile(
    # From version 6 on, the message stands under the marks that point at the fault.
    r"^ {1,9}\| {1,400}+~++\n {1,9}\| (?![ ~^])(?P<marked>.++)"
    # Before that, a fault of syntax does too.
    r"|^\+ {1,400}+~++\n(?P<syntax>[^\s+].*+)"
    # Any other stands first, after the command's name. Then come its place and the line of the script.
    r"|^(?P<placed>[\w.\\:-]{1,200}+ : \S.*+|Exception calling .*+)\n(?=(?:[^+\n].*+\n){1,6}+\+ )"
    # Or it is one line, after a cmdlet's name.
    r"|^(?P<brief>[A-Z][A-Za-z]{1,11}-[A-Z]\w{1,60}+ ?: \S.*+)",
    re.MULTILINE,
)
_SENTENCE = re.compile(r": (?:\S++ ){2}.*[.)]$")
_CMDLET_SPEAKS = re.compile(r"-[A-Z]\w{1,60}+ ?: ")
# Windows PowerShell makes a record of whatever a program writes to its standard error, progress included.
_FROM_A_PROGRAM = "NativeCommandError"
_RECORD_CHARS = 1200
_SPEAKER = re.compile(r"^(?:\| |[A-Z][A-Za-z]{1,11}-[A-Z]\w{1,60} ?: |(?!error|fatal|warning)[a-z.][\w.\\-]{0,99} : )")


def messages(output: str) -> list[str]:
    """The first line of each record's message."""
    if "~\n" not in output and "+ CategoryInfo" not in output and not _CMDLET_SPEAKS.search(output):
        return []
    found = []
    for record in _MESSAGE.finditer(output):
        line = record[record.lastindex or 0].strip()
        if record.lastgroup == "placed":
            identifier = output[record.end() : record.end() + _RECORD_CHARS].partition("FullyQualifiedErrorId")[2]
            is_an_error = _FROM_A_PROGRAM not in identifier.partition("\n")[0]
        else:
            is_an_error = record.lastgroup != "brief" or _is_a_cmdlets_sentence(line)
        found += [line] if is_an_error else []
    return found


def _is_a_cmdlets_sentence(line: str) -> bool:
    """A header such as `Set-Cookie: a=b` is none."""
    return shell.is_a_cmdlet(line.partition(":")[0].strip().lower()) and bool(_SENTENCE.search(line))


def without_speaker(line: str) -> str:
    """The message alone, since each version puts something else before it."""
    return _SPEAKER.sub("", line)
