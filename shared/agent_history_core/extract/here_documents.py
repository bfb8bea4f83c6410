"""The here-documents of a command line, PowerShell's here-strings among them, and the files that they go to."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# The opening of a here-document, such as `<<'EOF'`. It captures the word that ends it. `<<<` opens none.
_OPENING = re.compile(r"""(?<!<)<<(?P<indented>-?) {0,9}['"\\]?(?P<end>[^\W\d][\w-]{0,39})['"]?""")
HERE_STRING = re.compile(r"""@(?:'\n(?s:.*?)(?:(?<=\n)'@|\Z)|"\n(?s:.*?)(?:(?<=\n)"@|\Z))""")
_KEPT_OF_A_STRING = 300
_COPIES = re.compile(r"\b(?:cat|tee)\b")
_PATH = r"""["']?(?P<path>(?:[A-Za-z]:)?[\w./\\~@+-]{1,400}+)(?![$*])"""
_DESTINATION = re.compile(rf"(?:(?<![\d&>])(?P<arrow>>>?) ?|\btee (?P<option>-a )?){_PATH}")
# A cmdlet that writes a file, its other parameters, and the file.
_CMDLET_DESTINATION = re.compile(
    r"\b(?:(?:set|add)-content|out-file) (?:-(?:encoding|value) \S++ |-\w++ ){0,6}+" + _PATH, re.IGNORECASE
)
_CMDLET_APPENDS = re.compile(r"add-content| -append\b", re.IGNORECASE)
_STRING_MARK = "@''@"  # stands for a here-string in the line that holds it


class HereDocument(NamedTuple):
    """A text that a command line spells out."""

    opening: str  # the line that opens it. That of a here-string goes on after its end
    body: str

    def destination(self) -> tuple[str, bool] | None:
        """The file that it is copied to, and whether it is appended."""
        parts = re.split(r"&&|;", self.opening)
        command = next((part.strip() for part in parts if "<<" in part or _STRING_MARK in part), "")
        is_copied = _COPIES.search(command) or command.startswith(f"{_STRING_MARK} >")
        if is_copied and (found := _DESTINATION.search(command)):
            return found["path"], found["arrow"] == ">>" or bool(found["option"])
        found = _CMDLET_DESTINATION.search(command) if command.count("|") <= 1 else None
        return (found["path"].replace("\\", "/"), bool(_CMDLET_APPENDS.search(command))) if found else None


class _Place(NamedTuple):
    """Where a here-document stands."""

    line_end: int  # of the line that opens it
    body_end: int
    end: int  # of the word that ends it
    is_indented: bool


def here_documents(command: str) -> list[HereDocument]:
    if _has_here_strings(command):
        return _here_strings(command)
    found = []
    position = 0
    for place in _places(command):
        line = command[position : place.line_end].replace("\\\n", " ").rpartition("\n")[2]
        body = command[place.line_end + 1 : place.body_end]
        found.append(HereDocument(line, re.sub(r"(?m)^\t+", "", body) if place.is_indented else body))
        position = place.end
    return found


def without_bodies(command: str, room: int) -> str:
    """A here-string may be an argument, so it stays, and is only shortened if the line has no room for it."""
    if _has_here_strings(command):
        return command if len(command) < room else HERE_STRING.sub(_shortened, command)
    kept = []
    position = 0
    for place in _places(command):
        kept.append(command[position : place.line_end])
        position = place.end
    return "".join([*kept, command[position:]])


def _places(command: str) -> Iterator[_Place]:
    position = command.find("<<")
    while position >= 0 and (opening := _OPENING.search(command, position)):
        line_end = command.find("\n", opening.end())
        if line_end < 0:
            return
        closing = re.compile(rf"\n\t*+{opening['end']}(?![^\n)\"'])").search(command, line_end)
        body_end, position = closing.span() if closing else (len(command), len(command))
        yield _Place(line_end, body_end, position, bool(opening["indented"]))


def _has_here_strings(command: str) -> bool:
    """One inside a here-document is part of its text."""
    first = HERE_STRING.search(command) if "@" in command else None
    return bool(first and first[0][-1] == "@" and not _OPENING.search(command, 0, first.start()))


def _here_strings(command: str) -> list[HereDocument]:
    between = HERE_STRING.split(command)
    return [
        HereDocument(before.rpartition("\n")[2] + _STRING_MARK + after.partition("\n")[0], string[3:-3])
        for before, string, after in zip(between, HERE_STRING.findall(command), between[1:], strict=False)
    ]


def _shortened(string: re.Match[str]) -> str:
    text = string[0]
    return text if len(text) <= _KEPT_OF_A_STRING else f"{text[: _KEPT_OF_A_STRING - 3]}\n{text[1]}@"
