"""An agent's Markdown as plain lines, for a window with few of them."""

import re

_FENCE = re.compile(r"\s*(?:`{3,}|~{3,})\s*([\w+#.-]*)\s*")  # captures the language
_RULE = re.compile(r"[-*_=|:\s]{3,}")
_HEADING = re.compile(r"^#{2,6} ")  # a single mark may begin a comment, in a passage that starts inside code
# Each choice captures what stays of it.
_MARKED = re.compile(
    r"""(`[^`]+`)                                       # code, whose stars are its own
    | (?<![\w*/]) \*{2,3} ([^\s*/](?:.{0,400}?[^\s*])??) \*{2,3} (?![\w*])
    | (?<![\w*/]) \* (\w[^*`]{0,200}[\w.!?]) \* (?![\w*])
    | ^\*\*(?=[A-Z`]) | (?<=[\w.:!?`)])\*\*(?=\s|$)     # bold text that a passage ends or begins in
    | (?<![\w\]]) \[ ([^\[\]]{1,200}) \] \( (?!https?:) [^\s()]{1,400} \)   # a link to a file
    """,
    re.VERBOSE,
)


def plain(text: str) -> str:
    """Without blank lines, fences, rules and marks of emphasis. Code stays as it is."""
    lines, is_code = [], False
    for line in text.split("\n"):
        if fence := _FENCE.fullmatch(line):
            is_code = bool(fence[1]) or not is_code
        elif is_code:
            lines.append(line)
        elif not _RULE.fullmatch(line):
            lines.append(_MARKED.sub(lambda found: "".join(found.groups("")), _HEADING.sub("", line)))
    return without_blank_lines("\n".join(lines))


def without_blank_lines(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.split("\n") if line.strip())
