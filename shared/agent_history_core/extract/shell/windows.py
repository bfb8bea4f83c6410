"""Programs and paths as Windows spells them, and the shells that one command starts for another."""

import re
from functools import lru_cache
from typing import NamedTuple

from agent_history_core.extract.shell import names, powershell
from agent_history_core.extract.shell.step import word_set

_PART = r"[\w.@$%~+*:=-]"
# A path with a backslash. In quotes, where it may as well be a text with escapes, its start or its end must show it.
_PATH = re.compile(
    rf"{_PART}++(?:[\\/]++{_PART}*+)++"
    r"""|(['"])(?:[A-Za-z]:|\.\.?|~|\$[\w:]++|%\w++%)\\[^'"\n]*+\1"""
    rf"""|(['"])(?:{_PART}++[\\/])++[\w-]++\.\w{{1,6}}(?:::[\w:]++)?\2"""
)
_BACKSLASHES = re.compile(r"\\+")
_EXTENSIONS = word_set("exe com cmd bat ps1")
_INSTALLED_IN = re.compile(r"(?:\bbin|env\w{0,9}/scripts|nodejs|npm)/$", re.IGNORECASE)
_SHELLS = word_set("pwsh powershell cmd")
_SCRIPT_OPTION = re.compile(r"-c(?:om(?:mand)?)?|//?[ck]|(?P<file>-f(?:ile)?)", re.IGNORECASE)
_ENDS_IN_A_SCRIPT = re.compile(r"""\.ps1['"]?$""", re.IGNORECASE)


class Nested(NamedTuple):
    """What a shell was started for."""

    launch: list[str]  # as in `pwsh -NoProfile -Command`
    script: str


def with_slashes(word: str) -> str:
    return _BACKSLASHES.sub("/", word) if "\\" in word and _PATH.fullmatch(word) else word


@lru_cache(maxsize=256)
def program_word(word: str, ignore_case: bool) -> str:
    """The word that names a program, without the extension and the capitals that make no difference on Windows."""
    path = with_slashes(word).strip("\"'")
    name = path.rpartition("/")[2]
    folder, lower = path.removesuffix(name), name.lower()
    stem, _, extension = lower.rpartition(".")
    if extension in _EXTENSIONS and stem:
        # `npm.cmd` only starts a program, where `.\build.cmd` is a script like `./build.sh`.
        is_on_the_path = not folder and extension == "cmd" and stem not in ("test", "build")
        is_a_program = extension in ("exe", "com") or names.is_known(stem) or _INSTALLED_IN.search(folder)
        name = stem if is_a_program or is_on_the_path else lower
    elif ignore_case or names.is_known(lower):
        name = lower
    return with_slashes(word).replace(path, folder + ("python" if name == "py" else name))


def nested(program: str, words: list[str]) -> Nested | None:
    """For `cmd /c ...`, `pwsh -Command ...` and `pwsh -File ...`."""
    if program not in _SHELLS:
        return None
    for number, word in enumerate(words[1:], 1):
        option = _SCRIPT_OPTION.fullmatch(word)
        if option or _ENDS_IN_A_SCRIPT.search(word):
            start = number + 1 if option else number
            rest = words[start:]
            is_quoted_whole = option and not option["file"] and len(rest) == 1
            return Nested(words[:start], _script_in(rest[0]) if is_quoted_whole else " ".join(rest))
    return Nested(words[:1], _script_in(words[1])) if len(words) == 2 and words[1][0] in "'\"" else None


def _script_in(word: str) -> str:
    """A POSIX shell may have been the one to quote it."""
    if word[0] == '"' and word[-1] == '"' and ('\\"' in word[:-2] or "\\$" in word):
        return word[1:-1].replace('\\"', '"').replace("\\$", "$")
    return word[1:-1] if word.startswith('""') else powershell.unquoted(word)
