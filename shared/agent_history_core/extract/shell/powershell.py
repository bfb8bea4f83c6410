"""The syntax of PowerShell. It serves for cmd too, since in both a backslash escapes nothing."""

import re
import shlex
from dataclasses import dataclass, field

from agent_history_core.extract.here_documents import HERE_STRING
from agent_history_core.extract.shell import cmdlets
from agent_history_core.extract.shell.step import SimpleCommand, word_set

_TOKEN = re.compile(
    r"(?P<comment><#.*?(?:#>|\Z)|(?<![^\s;{(])#[^\n]*+)"
    r"|(?P<redirection>(?:(?<!\S)[\d*])?>(?:&\d|>)?)"
    r"|(?P<operator>&&|\|\||[;|\n&])"
    rf"""|(?P<piece>{HERE_STRING.pattern}|\$\{{[^}}\n]*+\}}?|'[^']*+'?|"(?:[^"`]++|`.)*+"?|`.?"""
    r"""|[^\s;|&(){}'"`@$>]++|[@$])"""
    r"|(?P<opening>[({])|(?P<closing>[)}])",
    re.DOTALL,
)
_CONTINUATION = re.compile(r"`[ \t]*+\n|(?<= )\^\n")
# What ends a script as soon as a program has failed, and so does the work of `&&`.
_GUARD = re.compile(
    r"[;\n]\s{0,20}(?:if ?\((?:\$LASTEXITCODE(?: -ne 0)?|(?:-not |!)\$\?)\)"
    r"\s{0,20}\{\s{0,20}(?:exit|throw)[^{}]{0,200}\}"
    r"|exit \$LASTEXITCODE\b)[;\s]*+",
    re.IGNORECASE,
)

# Signs that a command line is for one of these shells. The first are looked for outside its quotations.
_QUOTATION = re.compile(r"""'[^']*+'|"(?:[^"\\]++|\\.)*+"|\\[;|&(]""", re.DOTALL)
_SYNTAX_SIGN = re.compile(
    r"\$(?i:env:|null\b|lastexitcode|psscriptroot|_\.)|> ?(?i:nul)\b|\s`\n|\]::\w|\bif ?\(\$\?\) ?\{"
    r"|(?:^|[;\n{]) {0,20}(?:\$\w{1,60} ?=|& |'' >|(?i:cd /d|if (?:not )?exist) )"
)
_FIRST_WORD = re.compile(r"(?:^|[;|&\n({]) {0,20}([^\s;|&(){}]++)")
_SIGN_IN_A_QUOTATION = re.compile(r"""@['"]\n|`r`n|`n`n|`n- |"(?:[A-Za-z]:|\.)\\[^"\n]{0,260}(?<=[^\\]\\)"(?![^\s;])""")
_PROGRAM_PATH = re.compile(r"[\w.:-]++\\[\w.]")
_POSIX_SIGN = re.compile(r"/dev/null|<<-? ?['\"]?[A-Z]| \\\n")

_KEYWORDS = word_set(
    """if elseif else for foreach while do until switch default try catch finally trap function filter param begin
    process end return exit throw break continue using class rem goto setlocal endlocal @echo"""
)
_VARIABLE = r"(?:\[[\w.\[\]]{1,60}\])?\$[\w:.{}]{1,99}"
_ASSIGNED = re.compile(rf"(?:{_VARIABLE}|\w{{1,60}}) ?\+?= ?")
_ESCAPE = re.compile(r'`(.)|"(")', re.DOTALL)
_ESCAPED = {"n": "\n", "r": "", "t": "\t"}


def is_spoken_in(command: str) -> bool:
    """Whether a command line has something that only PowerShell or cmd would take. No record names its shell."""
    bare = _QUOTATION.sub("''", command)
    if _POSIX_SIGN.search(bare) and not HERE_STRING.search(command):
        return False
    if _SYNTAX_SIGN.search(bare) or _SIGN_IN_A_QUOTATION.search(command):
        return True
    return any(cmdlets.is_unmistakable(word) or _PROGRAM_PATH.match(word) for word in _FIRST_WORD.findall(bare))


@dataclass
class _Level:
    """The command that is being read, in the script itself or inside a pair of brackets."""

    spans: list[tuple[int, int]] = field(default_factory=list)  # of its words
    before: str = ""
    is_in_a_word: bool = False

    def add(self, start: int, end: int, is_a_piece: bool = True) -> None:
        if is_a_piece and self.is_in_a_word and self.spans[-1][1] == start:
            start = self.spans.pop()[0]
        self.spans.append((start, end))
        self.is_in_a_word = is_a_piece

    def finish(self, script: str, operator: str) -> list[SimpleCommand]:
        if not self.spans:
            return []
        command = SimpleCommand([script[start:end] for start, end in self.spans], self.before, operator)
        self.spans, self.before, self.is_in_a_word = [], operator, False
        return [command]


def simple_commands(command: str) -> list[SimpleCommand]:
    """What stands in brackets is part of a word. Its own commands come before the one that holds it."""
    script = _GUARD.sub(" && ", _CONTINUATION.sub(" ", command))
    found: list[SimpleCommand] = []
    levels, openings = [_Level()], []
    for token in _TOKEN.finditer(script):
        kind, level = token.lastgroup, levels[-1]
        is_the_call_operator = token[0] == "&" and (not level.spans or script[level.spans[-1][1] - 1] == "=")
        if kind in ("piece", "redirection") or is_the_call_operator:
            level.add(*token.span(), is_a_piece=kind == "piece")
        elif kind == "operator":
            found += level.finish(script, token[0])
        elif kind == "opening":
            levels.append(_Level())
            openings.append(token.start())
        elif kind == "closing" and openings:
            found += levels.pop().finish(script, ")")
            levels[-1].add(openings.pop(), token.end())
    for level in reversed(levels):
        found += level.finish(script, "\n")
    return found


def without_statement(words: list[str], piped: bool) -> list[str]:
    """The command in a statement: what follows `$name =` or `if exist FILE`, and nothing after another keyword."""
    lower = [word.lower() for word in words[:3]]
    if lower[:1] == ["if"] and "exist" in lower:
        return words[lower.index("exist") + 2 :]
    if lower and lower[0].partition("(")[0].partition("{")[0] in _KEYWORDS and not piped:
        return []
    assigned = _ASSIGNED.match(" ".join(words))
    rest, length = list(words), assigned.end() if assigned else 0
    while rest and length >= len(rest[0]):
        length -= len(rest.pop(0)) + 1
    return [rest[0][max(length, 0) :], *rest[1:]] if rest else []


def unquoted(word: str) -> str:
    """The text of a word that is one quotation. Any other word stays as it is."""
    if len(word) < 2 or word[0] != word[-1] or word[0] not in "'\"":
        return word
    if word[0] == "'":
        return word[1:-1].replace("''", "'")
    return _ESCAPE.sub(lambda found: found[2] or _ESCAPED.get(found[1], found[1]), word[1:-1])


def requoted(word: str) -> str:
    """A quotation with escapes in it, as a POSIX shell would need it."""
    text = unquoted(word)
    return word if text in (word, word[1:-1]) else shlex.quote(text)
