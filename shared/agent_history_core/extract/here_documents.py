"""The here-documents of a command line, and the files that they are written to."""

import re
from typing import NamedTuple

_OPENING = re.compile(r"""<<-? ?['"\\]?(\w{1,40})""")
_COPIES = re.compile(r"\b(?:cat|tee)\b")
_DESTINATION = re.compile(r"""(?:(?<![\d&>])(>>?) ?|\btee (-a )?)["']?([\w./~@+-]{1,400}+)(?![$*])""")


class HereDocument(NamedTuple):
    """A text that a command line spells out."""

    opening: str  # the line that opens it
    body: str

    def destination(self) -> tuple[str, bool] | None:
        """The file that `cat` or `tee` copies it to, and whether it is appended."""
        command = next(part for part in re.split(r"&&|;", self.opening) if "<<" in part)
        found = _DESTINATION.search(command) if _COPIES.search(command) else None
        return (found[3], found[1] == ">>" or bool(found[2])) if found else None


def here_documents(command: str) -> list[HereDocument]:
    found = []
    position = 0
    while opening := _OPENING.search(command, position):
        body_start = command.find("\n", opening.end())
        if body_start < 0:
            break
        body_end = command.find(f"\n{opening[1]}", body_start)
        body_end = len(command) if body_end < 0 else body_end
        line = command[position:body_start].replace("\\\n", " ").rpartition("\n")[2]
        found.append(HereDocument(line, command[body_start + 1 : body_end]))
        position = body_end
    return found
