"""Best-effort removal of secrets.

Every pattern begins with a literal, which the regex engine finds at memory speed, and has bounded
or possessive repeats, so the work is linear in the text.
"""

import re

MARK = "[REDACTED]"


def _token(prefix: str, rest: str) -> tuple[str, re.Pattern[str]]:
    """A token that begins with `prefix`, at the start of a word or after an escaped newline."""
    literal = re.escape(prefix)
    return prefix, re.compile(rf"{literal}(?:(?<![A-Za-z0-9]{literal})|(?<=\\[nrt]{literal})){rest}", re.ASCII)


_TOKENS = [
    _token("sk-", r"(?:(?:ant|proj|or|svcacct|admin)-[\w-]{16,}+|(?=[\w-]{0,60}[0-9A-Z])[\w-]{20,}+)"),
    _token("sk_", r"(?:live|test)_[A-Za-z0-9]{12,}+"),
    _token("rk_", r"(?:live|test)_[A-Za-z0-9]{12,}+"),
    _token("gh", r"[pousr]_[A-Za-z0-9]{20,}+"),
    _token("github_pat_", r"\w{20,}+"),
    _token("glpat-", r"[\w.-]{16,}+"),
    _token("xox", r"[abeprs]-[\w-]{10,}+"),
    _token("xapp-", r"\d-[\w-]{10,}+"),
    _token("AKIA", r"[0-9A-Z]{16}\b"),
    _token("ASIA", r"[0-9A-Z]{16}\b"),
    _token("AIza", r"[\w-]{30,}+"),
    _token("AGE-SECRET-KEY-", r"[0-9A-Z]{20,}+"),
    _token("ya29.", r"[\w.-]{20,}+"),
    _token("GOCSPX-", r"[\w-]{20,}+"),
    _token("npm_", r"[A-Za-z0-9]{30,}+"),
    _token("pypi-", r"Ag[\w-]{30,}+"),
    _token("hf_", r"[A-Za-z0-9]{30,}+"),
    _token("gsk_", r"[A-Za-z0-9]{30,}+"),
    _token("xai-", r"[A-Za-z0-9]{30,}+"),
    _token("whsec_", r"[A-Za-z0-9+/=]{20,}+"),
    _token("dop_v1_", r"[0-9a-f]{40,}+"),
    _token("SG.", r"[\w-]{16,99}+\.[\w-]{16,}+"),
    _token("eyJ", r"(?<![_-]eyJ)[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]++)*+"),
    _token("hooks.slack.com/services/", r"[\w/]{20,}+"),
]
# Each token holds a run of 20 token characters. Finding those runs first spares most text the patterns above.
_AS_RUNS = bytes(120 if chr(b).isascii() and (chr(b).isalnum() or chr(b) in "_-") else 32 for b in range(256))
_RUN = b"x" * 20
_RUN_CONTEXT = 52
_KEY_BEGIN = re.compile(r"-----BEGIN [A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----")
_KEY_END = re.compile(r"-----END [A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----")
_KEY_BODY = re.compile(r"(?:(?:[\s\d→+-]|\\[nr]){0,40}?[A-Za-z0-9+/=]{16,}+)*+")
_URL_PASSWORD = re.compile(r"(://[^\s:/@\"'<>]{0,200}+:)(?![$%{<\[*])[^\s/\"'<>]{1,300}(?=@[\w\[])")

# These run on a lower-cased copy, since a case-insensitive pattern cannot be searched by its literal.
_ASSIGNED = (
    r"""(?:[_-]?(?:key|base|value|prod|dev|live|test|\d))?\\?["'`\]]{0,2}[ \t]{0,9}(?::=|=>|[=:])[ \t]{0,9}"""
    r"""(?:\\?(?P<quote>["'`])(?P<quoted>[^"'`\n\\]{4,999}+)|(?P<bare>[^\s"'`,;&)}\\]{4,999}+))"""
)
_FLAG_VALUE = r"""[ ]["']?(?P<flag>[^\s"'`-][^\s"'`]{3,999}+)"""
_AFTER_NAME = {
    "pass": rf"(?:word|wd|phrase|(?<=_pass))(?:{_ASSIGNED}|(?<=--password){_FLAG_VALUE})",
    "secret": rf"(?:{_ASSIGNED}|(?<=-secret){_FLAG_VALUE})",
    "token": rf"(?:{_ASSIGNED}|(?<=-token){_FLAG_VALUE})",
    "key": r"(?:(?<=[_-]key)|(?<=apikey)|(?<=accesskey)|(?<=accountkey)|(?<=privatekey))"
           rf"(?:{_ASSIGNED}|(?<=-api-key){_FLAG_VALUE})",
    "pwd": rf"(?<=[_;]pwd){_ASSIGNED}",
    "credential": rf"s?{_ASSIGNED}",
    "bearer ": r"(?=[\w.~+/=-]{0,99}\d)(?P<header>[\w.~+/=-]{16,}+)",
    "authorization": r"""["']?: ?["']?(?:basic|token) (?P<header>[\w.~+/=-]{8,}+)""",
}  # fmt: skip
_NAMED = [(name, re.compile(name + rest)) for name, rest in _AFTER_NAME.items()]
_PLACEHOLDER = re.compile(r"[$<{\[(%*=/~]|\.\.|x{4}|your[_-]|(?:true|false|null|none|undefined|string|redacted)$", re.I)
_CODE = re.compile(r"[&*!]?[A-Za-z_][\w.?:-]*[(\[<{].*|[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+!?|[&*]?[A-Za-z_-]+[:.!?]?")
_PUBLIC_KEY_NAME = re.compile(r"(?:cache|primary|foreign|sort|partition|public|idempotency|row|map|lookup)[_-]$")
_DIGIT = re.compile(r"\d")


def ascii_lower(text: str) -> str:
    """A lower-case copy in which every character keeps its place. Non-ASCII ones become `?`."""
    return text.encode("ascii", "replace").lower().decode()


def redact(text: str) -> str:
    """Replace each secret with a mark, and leave the text around it."""
    if len(text) < 10:
        return text
    if "PRIVATE KEY" in text:
        text = _private_keys(text)
    if suspects := _long_runs(text):
        for prefix, pattern in _TOKENS:
            if prefix in suspects:
                text = pattern.sub(MARK, text)
    if "@" in text:
        text = _URL_PASSWORD.sub(rf"\1{MARK}", text)
    return _named_values(text)


def _long_runs(text: str) -> str:
    shape, runs, end = text.encode("ascii", "replace").translate(_AS_RUNS) + b" ", [], 0
    while (start := shape.find(_RUN, end)) >= 0:
        end = shape.find(b" ", start)
        runs.append(text[max(0, start - _RUN_CONTEXT) : end])
    return " ".join(runs)


def _private_keys(text: str) -> str:
    pieces = _KEY_BEGIN.split(text)
    for number, piece in enumerate(pieces[1:], 1):
        found = _KEY_END.search(piece, 0, 20_000) or _KEY_BODY.match(piece)
        pieces[number] = piece[found.end() if found else 0 :]
    return "[REDACTED PRIVATE KEY]".join(pieces)


def _named_values(text: str) -> str:
    lower, spans = ascii_lower(text), []
    for name, pattern in _NAMED:
        if (first := lower.find(name)) >= 0:
            for found in pattern.finditer(lower, first):
                form = found.lastgroup or ""
                if form == "header" or _is_secret(text, found, form):
                    spans.append(found.span(form))
    if not spans:
        return text
    pieces, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            pieces += [text[position:start], MARK]
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def _is_secret(text: str, found: re.Match[str], form: str) -> bool:
    """Judge a value given to a secret's name. Code such as `token = next_token()` is no secret."""
    value, name = text[found.start(form) : found.end(form)], text[found.start() : found.start(form)]
    if _PLACEHOLDER.match(value) or _PUBLIC_KEY_NAME.search(found.string[max(0, found.start() - 12) : found.start()]):
        return False
    password = found[0].startswith(("pass", "pwd", "secret"))
    if not password and (len(value) < 8 or " " in value):
        return False
    if form == "quoted":
        return password or name[:3].isupper() or len(value) >= 16 or bool(_DIGIT.search(value))
    if form == "flag":
        return found[0].startswith("pass") or not value.isalpha()
    if name.endswith("=") and " " not in name and (password or name.isupper()):  # as in a shell or a .env file
        return not re.search(r"[(\[]", value)
    if _CODE.fullmatch(value):
        return password and value.isalpha() and len(value) >= 12 and value.islower()
    return True
