"""Passwords on command lines, where only the program says what an argument is."""

import re

from agent_history_core.extract.redact.scanning import Span
from agent_history_core.extract.redact.values import QUOTE, Name, secrets_at, string_at
from agent_history_core.system.secrets import shapes
from agent_history_core.system.secrets.names import Secrecy
from agent_history_core.system.secrets.patterns import lazy

# Arguments are parted by spaces, or stand in a list, or one a line.
_APART = r"""\\{0,3}["'],\s{0,40}(?=\\{0,3}["'])|[ ]\\\n {0,40}|[ \n=]"""
_FLAG = lazy(
    rf"""-(?<![^\s"']-)(?P<flag>-user|-proxy-user|p(?!rint|rune|erm|ath|ort|assword)|[uUaPwb])(?P<apart>{_APART})?"""
)
_LOGINS = r"(?:docker|podman|buildah|skopeo|nerdctl|registry|az|oc|cf)\W{1,4}login"
# For each flag, the programs to which it gives a password. Those marked `joined` take it only with no space between,
# and those marked `user` take it after a user's name.
_PROGRAMS = {
    "p": rf"(?P<joined>mysql\w{{0,9}}|mariadb[\w-]{{0,9}}|7z[az]?|unrar)|sshpass|{_LOGINS}|mongo\w{{0,7}}",
    "P": r"sqlcmd|bcp|isql|zip|unzip|mosquitto_[ps]ub|ipmitool",
    "a": r"(?:redis|valkey)-cli|(?P<user>https?)",
    "w": r"ldap[a-z]{3,7}|add-generic-password",
    "b": r"(?P<cookie>curl)|gh secret set",
    "u": r"(?P<user>curl)",
    "U": r"(?P<user>curl|smbclient)",
    "-user": r"(?P<user>curl)",
    "-proxy-user": r"(?P<user>curl)",
}
_NAMED = {flag: lazy(rf"""(?:{programs})(?=[\s"'\\]|\.exe)""") for flag, programs in _PROGRAMS.items()}
_REACH = 1000  # from a program to its flag
_NO_PASSWORD = lazy(r"""--?[a-z][a-z-]*+(?![^\s="'])|["']?[\d.]++:\d++""")  # another flag, or the ports of a container
_USER = lazy(r"""([^\s:%"']{0,200}+)[:%](?!//)""")
_COMMAND_END = lazy(r" [|;&]+ |; ")
_WORD = r"""(?:'[^'\n]{0,2000}+'|\\?"[^"\n]{0,2000}+"|[\w.\[\]'"]{1,80}+)"""
# A command that reads a secret from its input.
_READS_ONE = (
    r"(?:sudo -S|[^\n|;&]{0,200}(?:--password-stdin|--with-token|passwd --stdin"
    r"|secrets?[ :](?:versions )?(?:set|put|add|create)\b|env[ :](?:add|set) \w{0,60}(?:KEY|TOKEN|SECRET|PASS)))"
)
_PIPED = rf"(?=(?:{_WORD}|\S{{1,2000}}+) ?\| ?{_READS_ONE})"
_PIPED_AFTER_USER = r"""\\?["']?[\w.$-]{1,64}+:(?=\S{1,200}+ ?\| ?(?:sudo )?chpasswd)"""
# A call that takes a user's name and then a password. Few calls look so, and so its name is read last.
_SECOND_ARGUMENT = lazy(rf"""\((?<=[hnels= ]\(){_WORD}, ?(?=\\{{0,3}}["'])""")
_LOGS_IN = lazy(r"(?:auth ?= ?|BasicAuth|[Aa]uthenticate|[Ll]ogin|[Ss]ignIn|Credentials?)\Z")
# Each ends where the password begins. It is tried only on a text that has the sign and the word beside it.
_OTHER_PLACES = (
    ("|", "echo ", lazy(rf"echo (?:-n )?(?:{_PIPED}|{_PIPED_AFTER_USER})")),
    ("|", "printf ", lazy(rf"""printf (?:\\?["']?%s(?:\\{{1,2}}n)?\\?["']? )?{_PIPED}""")),
    ("<", "<<<", lazy(r"secret (?:set|put|create) [^\n|;&<]{1,200}+<<< ?")),
    ("-", "htpasswd", lazy(r"htpasswd -[a-zA-Z]{0,5}b\w{0,5} (?:\S{1,200} ){1,2}(?=\S{1,200}+ ?(?:\Z|[\n>|&;]))")),
    ("C", "getConnection(", lazy(rf"""getConnection\(\s{{0,40}}(?:{_WORD},\s{{0,40}}){{2}}(?=\\{{0,3}}["'])""")),
    ("C", "ConvertTo-", lazy(r"""ConvertTo-SecureString (?:-String )?(?=["'])""")),
)


def find(text: str) -> list[Span]:
    spans: list[Span] = []
    for flag in _FLAG.finditer(text) if "-" in text else ():
        if not spans or flag.start() >= spans[-1][1]:
            spans += _argument(text, flag)
    for call in _SECOND_ARGUMENT.finditer(text) if "(" in text else ():
        if _LOGS_IN.search(text, max(0, call.start() - 12), call.start()):
            spans += _password(text, call.end())
    for sign, word, pattern in _OTHER_PLACES:
        if sign in text and (first := text.find(word)) >= 0:  # one character is found far faster
            places = pattern.finditer(text, max(0, first - _REACH))
            spans += [span for place in places for span in _password(text, place.end())]
    return spans


def _password(text: str, start: int) -> list[Span]:
    return secrets_at(text, start, Name("PASSWORD", Secrecy.PASSWORD, 0))


def _argument(text: str, flag: re.Match[str]) -> list[Span]:
    program = _program(text, flag)
    if not program or (program.lastgroup == "joined" and flag["apart"]) or _NO_PASSWORD.match(text, flag.end()):
        return []
    if program.lastgroup == "cookie":
        return secrets_at(text, flag.end(), Name("cookie", Secrecy.LIKELY, flag.start()))
    return _after_user(text, flag.end()) if program.lastgroup == "user" else _password(text, flag.end())


def _program(text: str, flag: re.Match[str]) -> re.Match[str] | None:
    """The program that takes a password by this flag, if the flag is among its arguments."""
    before = text[max(0, flag.start() - _REACH) : flag.start()]
    before = before.rpartition(f" -{flag['flag']} " if flag["apart"] else f" -{flag['flag']}")[2]  # it is given once
    before = before.replace("\\\\\\n", " ").replace("\\\n", " ")
    is_one_a_line = before.rstrip("\"' ").endswith("\n")
    command = before if is_one_a_line else before.rpartition("\n")[2]
    named = list(_NAMED[flag["flag"]].finditer(command))
    if not named or command[: named[-1].start()].removesuffix("\\n")[-1:].isalnum():
        return None
    between = command[named[-1].end() :]
    is_other_command = _COMMAND_END.search(between) or (is_one_a_line and between.lstrip("\"',")[:1] != "\n")
    is_its_command = named[-1][0] == "sshpass" and re.search(r"\w\w", between)  # `ssh -p` gives a port
    return None if is_other_command or is_its_command else named[-1]


def _after_user(text: str, start: int) -> list[Span]:
    """As in `-u name:password`. With no password, the name may be a key."""
    quote = QUOTE.match(text, start)
    user = _USER.match(text, quote.end() if quote else start)
    if not user:
        return []
    if text[user.end() : user.end() + 1] in " \n\"'":
        return [user.span(1)] if shapes.looks_generated(user[1]) else []
    spans = _password(text, user.end())
    return [(user.end(), max(user.end() + 1, string_at(text, quote)[0][1]))] if spans and quote else spans
