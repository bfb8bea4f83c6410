"""From the indented strings of a story to the texts of a transcript."""

import re
from textwrap import dedent

# A line break that starts no paragraph, heading, row of a table or item of a list.
_WRAP = re.compile(r"(?<=\S)\n(?![\n#|]|- |\d\. |\Z) *")


def block(text: str) -> str:
    """Code or output, without the story's indentation."""
    return dedent(text).strip("\n")


def prose(text: str) -> str:
    """Markdown with each paragraph on one line. Fenced code keeps its lines."""
    pieces = block(text).split("```")
    pieces[::2] = [_WRAP.sub(" ", piece) for piece in pieces[::2]]
    return "```".join(pieces)


def sides(diff: str) -> tuple[str, str]:
    """The text before and after a diff, whose lines start with a space, a minus or a plus."""
    lines = diff.split("\n")
    before, after = ("\n".join(line[1:] for line in lines if not line.startswith(mark)) for mark in "+-")
    return before, after
