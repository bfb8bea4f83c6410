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
    _token("eyJ", r"(?<![_-]eyJ)[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]++)*+"),  # a JSON web token
    _token("hooks.slack.com/services/", r"[\w/]{20,}+"),
]
# Each token holds a run of 20 token characters. Finding those runs first spares most text the patterns above.
# The table turns each token character into an `x`, and every other byte into a space.
_AS_RUNS = bytes(ord("x" if chr(b).isascii() and (chr(b).isalnum() or chr(b) in "_-") else " ") for b in range(256))
_RUN = b"x" * 20
_RUN_CONTEXT = 52  # how far before its run a token's prefix is looked for
_KEY_BEGIN = re.compile(r"-----BEGIN [A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----")
_KEY_END = re.compile(r"-----END [A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----")
# The lines of base64 in a key that was cut short, with any line numbers, diff marks or escaped newlines between them.
_KEY_BODY = re.compile(r"(?:(?:[\s\d→+-]|\\[nr]){0,40}?[A-Za-z0-9+/=]{16,}+)*+")
# The password in `://user:password@host`, unless it is a placeholder such as `${PASSWORD}`.
_URL_PASSWORD = re.compile(r"(://[^\s:/@\"'<>]{0,200}+:)(?![$%{<\[*])[^\s/\"'<>]{1,300}(?=@[\w\[])")

# These run on a lower-cased copy, since a case-insensitive pattern cannot be searched by its literal.
# The name of the group that captures a value is the value's form: quoted, bare, flag or header.
_ASSIGNED = (
    # the rest of the name, as in `secret_key"]`, and the sign that assigns
    r"""(?:[_-]?(?:key|base|value|prod|dev|live|test|\d))?\\?["'`\]]{0,2}[ \t]{0,9}(?::=|=>|[=:])[ \t]{0,9}"""
    # the value, in quotes or without
    r"""(?:\\?(?P<quote>["'`])(?P<quoted>[^"'`\n\\]{4,999}+)|(?P<bare>[^\s"'`,;&)}\\]{4,999}+))"""
)
_FLAG_VALUE = r"""[ ]["']?(?P<flag>[^\s"'`-][^\s"'`]{3,999}+)"""  # as in `--password VALUE`
# A word in a secret's name, and what must follow it. A look-behind checks what stands before the word.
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
# The start of a value that only stands for a secret: `$TOKEN`, `<key>`, `xxxx`, `your-key`, a path, `null`.
_PLACEHOLDER = re.compile(r"[$<{\[(%*=/~]|\.\.|x{4}|your[_-]|(?:true|false|null|none|undefined|string|redacted)$", re.I)
# A value that is source code: a call or a subscript, a dotted name, or a name without digits.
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
        text = _without_private_keys(text)
    if suspects := _long_runs(text):
        for prefix, pattern in _TOKENS:
            if prefix in suspects:
                text = pattern.sub(MARK, text)
    if "@" in text:
        text = _URL_PASSWORD.sub(rf"\1{MARK}", text)
    return _without_named_values(text)


def _long_runs(text: str) -> str:
    """The stretches of a text that may hold a token."""
    shape = text.encode("ascii", "replace").translate(_AS_RUNS) + b" "
    runs = []
    end = 0
    while (start := shape.find(_RUN, end)) >= 0:
        end = shape.find(b" ", start)
        runs.append(text[max(0, start - _RUN_CONTEXT) : end])
    return " ".join(runs)


def _without_private_keys(text: str) -> str:
    before_first_key, *pieces = _KEY_BEGIN.split(text)
    kept = [before_first_key]
    for piece in pieces:  # each begins with a key's body
        key = _KEY_END.search(piece, 0, 20_000) or _KEY_BODY.match(piece)
        kept.append(piece[key.end() :] if key else piece)
    return "[REDACTED PRIVATE KEY]".join(kept)


def _without_named_values(text: str) -> str:
    """Replace the values that are given to a secret's name, as in `password = hunter2`."""
    lower = ascii_lower(text)
    spans = []
    for name, pattern in _NAMED:
        first = lower.find(name)
        if first >= 0:
            for found in pattern.finditer(lower, first):
                form = found.lastgroup or ""
                if form == "header" or _is_secret(text, found, form):
                    spans.append(found.span(form))
    if not spans:
        return text
    pieces = []
    position = 0
    for start, end in sorted(spans):
        if start >= position:  # one that overlaps the last shares its mark
            pieces += [text[position:start], MARK]
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def _is_secret(text: str, found: re.Match[str], form: str) -> bool:
    """Judge a value given to a secret's name. Code such as `token = next_token()` is no secret."""
    value = text[found.start(form) : found.end(form)]
    name = text[found.start() : found.start(form)]  # with the sign that follows it
    before_name = found.string[max(0, found.start() - 12) : found.start()]
    if _PLACEHOLDER.match(value) or _PUBLIC_KEY_NAME.search(before_name):
        return False
    is_password = found[0].startswith(("pass", "pwd", "secret"))
    if not is_password and (len(value) < 8 or " " in value):
        return False
    if form == "quoted":
        return is_password or name[:3].isupper() or len(value) >= 16 or bool(_DIGIT.search(value))
    if form == "flag":
        return found[0].startswith("pass") or not value.isalpha()
    if name.endswith("=") and " " not in name and (is_password or name.isupper()):  # as in a shell or a .env file
        return not re.search(r"[(\[]", value)
    if _CODE.fullmatch(value):
        return is_password and value.isalpha() and len(value) >= 12 and value.islower()
    return True
