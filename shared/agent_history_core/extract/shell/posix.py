"""The syntax of sh, bash and zsh."""

import re

from agent_history_core.extract.shell.step import KEYWORDS, SimpleCommand, word_set

_SUBSTITUTION = r"\$\((?:[^()]++|\([^()]*+\))*+"  # up to its closing mark
_WORD = re.compile(
    # a redirection of output, or an operator
    r"""\d?>&[\d-]|[\d&]?>[>|]?|&&|\|\||\|&|[;|\n&()]"""
    # a word, made of plain characters, substitutions, escapes and quoted strings. A closing mark may be missing
    rf"""|(?:[^\s;|&()'"\\$`>]++|{_SUBSTITUTION}\)?|`[^`\n]*+`|[$`]|\\.?|'[^']*+'?"""
    rf"""|"(?:[^"\\$]++|\\.|{_SUBSTITUTION}\)|\$)*+"?)++""",
    re.DOTALL,
)
_OPERATORS = frozenset({"&&", "||", ";", "|", "|&", "\n", "&", "(", ")"})
ASSIGNMENT = re.compile(r"\w+=")
# Words that stand before the program.
_PREFIXES = KEYWORDS | word_set("sudo doas env time nohup exec command nice stdbuf rtk xvfb-run")
_TIMERS = word_set("timeout gtimeout")  # a duration stands between these and the program
_PREFIX_OPTIONS = {  # those that take a value
    **dict.fromkeys(("sudo", "doas"), word_set("-u -g -D -iu -Hu -Eu --user --group --chdir")),
    "env": word_set("-u -C --unset --chdir"),
    "nice": word_set("-n"),
    **dict.fromkeys(_TIMERS, word_set("-k -s --kill-after --signal")),
}
SYNTAX = word_set("for done fi esac case elif function in } [ [[ break continue return exit local declare select trap")


def simple_commands(command: str) -> list[SimpleCommand]:
    found: list[SimpleCommand] = []
    words: list[str] = []
    for word in [*_WORD.findall(command.replace("\\\n", " ")), "\n"]:
        if word not in _OPERATORS:
            words.append(word)
        elif words:
            found.append(SimpleCommand(words, found[-1].after if found else "", word))
            words = []
        elif found and found[-1].after == ")":  # what counts is the operator after the subshell
            found[-1] = found[-1]._replace(after=word)
    return found


def prefix_length(words: list[str]) -> int:
    """How many words stand before the program."""
    wrapper = ""
    number = 0
    while number < len(words):
        word = words[number]
        if word in _PREFIX_OPTIONS.get(wrapper, ()):
            number += 1
        elif word in _PREFIXES or word in _TIMERS:
            wrapper = word
        elif wrapper in _TIMERS and word[0] != "-":
            wrapper = ""  # the word is the duration
        elif word[0] != "-" and not ASSIGNMENT.match(word):
            break
        number += 1
    return number
