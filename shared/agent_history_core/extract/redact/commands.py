"""Passwords on command lines, where only the program says what an argument is."""

import re
from collections.abc import Iterator

from agent_history_core.extract.redact.scanning import Span
from agent_history_core.extract.redact.values import QUOTE, Name, secret_at, string_at
from agent_history_core.system.secrets.names import Secrecy

# Arguments are parted by spaces, or stand in a list, or one a line.
_APART = r"""(?:\\{0,3}["'],\s{0,40}|[ \n=]|[ ]\\\n {0,40})"""
_FLAG = re.compile(rf"""-(?<![^\s"']-)(?P<flag>-user|-proxy-user|[puUaPwb])(?P<apart>{_APART})?""")
_MYSQL = r"mysql\w{0,9}|mariadb[\w-]{0,9}|7z[az]?|unrar"
# For each flag, the programs to which it gives a password.
_PROGRAMS = {
    "p": rf"(?P<glued>{_MYSQL})|sshpass|(?:docker|podman|buildah|skopeo|nerdctl|registry|az|oc|cf)\W{{1,4}}login|mongo\w{{0,7}}",
    "P": r"sqlcmd|bcp|isql|zip|unzip|mosquitto_[ps]ub|ipmitool",
    "a": r"(?:redis|valkey)-cli|https?(?= )",
    "w": r"ldap[a-z]{3,7}|add-generic-password",
    "b": r"curl",
    "u": r"curl",
    "U": r"curl|smbclient",
    "-user": r"curl",
    "-proxy-user": r"curl",
}
_USER = re.compile(r"""[^\s:%"']{0,200}+[:%]""")
_COMMAND_END = re.compile(r" [|;&]|; ")
_WORD = r"""(?:'[^'\n]{0,2000}+'|"[^"\n]{0,2000}+"|\\"[^"\n]{0,2000}+"|[^\s|]{1,2000})"""
_READS_ONE = r"(?:sudo -S|[^\n|]{0,200}(?:--password-stdin|--with-token))"
# Each ends where the password begins. It is tried only on a text that has the word beside it.
_OTHER_PLACES = [
    (word, re.compile(pattern))
    for word, pattern in (
        ("echo ", rf"echo (?:-n )?(?={_WORD} ?\| ?{_READS_ONE})"),
        ("htpasswd", r"htpasswd -[a-zA-Z]{0,5}b\w{0,5} (?:\S{1,200} ){1,2}(?=\S{1,200}+ ?(?:\Z|[\n>|&;]))"),
        ("ConvertTo-", r"""ConvertTo-SecureString (?:-String )?(?=["'])"""),
        ("uth", rf"""uth(?:(?<=auth) ?= ?|(?<=BasicAuth))\({_WORD}, ?(?=["'])"""),
    )
]
_REACH = 400


def find(text: str) -> Iterator[Span]:
    position = 0
    while flag := _FLAG.search(text, position):
        span = _argument(text, flag)
        position = max(flag.end(), span[1] if span else 0)
        yield from filter(None, [span])
    for word, pattern in _OTHER_PLACES:
        if word in text:
            spans = (secret_at(text, found.end(), _password(found)) for found in pattern.finditer(text))
            yield from filter(None, spans)


def _password(found: re.Match[str]) -> Name:
    return Name("PASSWORD", Secrecy.PASSWORD, found.start())


def _argument(text: str, flag: re.Match[str]) -> Span | None:
    program = _program(text, flag)
    if not program or (program.lastgroup == "glued" and flag["apart"]) or text.startswith("-", flag.end()):
        return None
    if flag["flag"] == "b":
        return secret_at(text, flag.end(), Name("cookie", Secrecy.LIKELY, flag.start()))
    if program[0] in ("curl", "smbclient", "http", "https"):
        return _after_user(text, flag)
    return secret_at(text, flag.end(), _password(flag))


def _program(text: str, flag: re.Match[str]) -> re.Match[str] | None:
    """The program that takes a password by this flag, if the flag is among its arguments."""
    before = text[max(0, flag.start() - _REACH) : flag.start()]
    programs = list(re.finditer(rf"(?:{_PROGRAMS[flag['flag']]})(?=[\s\"'\\]|\.exe)", before))
    programs = [found for found in programs if not before[: found.start()].removesuffix("\\n")[-1:].isalnum()]
    if not programs:
        return None
    between = before[programs[-1].end() :].replace("\\\n", " ")
    is_one_a_line = between.endswith("\n") or between.strip("\"', \n").count("\n") == between.count('",\n') - 1
    is_other_command = _COMMAND_END.search(between) or ("\n" in between and not is_one_a_line)
    is_its_command = programs[-1][0] == "sshpass" and re.search(r"\w\w", between)  # `ssh -p` gives a port
    return None if is_other_command or is_its_command else programs[-1]


def _after_user(text: str, flag: re.Match[str]) -> Span | None:
    """As in `-u name:password`. With no password, the name may be a key."""
    quote = QUOTE.match(text, flag.end())
    start = quote.end() if quote else flag.end()
    user = _USER.match(text, start)
    if not user or text.startswith("//", user.end()):
        return None
    if text[user.end() : user.end() + 1] in " \n\"'":
        span = secret_at(user[0][:-1], 0, Name("", Secrecy.LIKELY, 0))
        return (start, user.end() - 1) if span else None
    span = secret_at(text, user.end(), _password(flag))
    return (span[0], max(span[0] + 1, string_at(text, quote)[0][1])) if span and quote else span
