"""How surely a name says that its value is a secret. A name is read word by word, in any style of writing."""

from enum import IntEnum
from functools import lru_cache

from agent_history_core.system.secrets.patterns import lazy
from agent_history_core.system.secrets.shapes import words


class Secrecy(IntEnum):
    """The surer the name, the less its value must look like a secret."""

    NONE = 0  # `password_file`, `cache_key`
    FAINT = 1  # `key`, `maps_key`: a long, random value
    LIKELY = 2  # `token`, `auth`, `password_hash`: a value that looks like a password
    PHRASE = 3  # `pass`, or a surer name that is only near the value: that, or a passphrase
    KEY = 4  # `api_key`, `GITHUB_TOKEN`: any one word of some length
    PASSWORD = 5  # `password`, `client_secret`: any value


def _set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# Each word that makes a secret's name holds one of these, so a text is searched for them alone.
PASSWORD_STEMS = ("pass", "pw", "secret", "psk")
OTHER_STEMS = ("token", "key", "cred", "auth", "cookie", "_pat", "sig")
_PASSWORDS = _set("password passwd passphrase passcode passwort secret psk requirepass masterauth")
_SHORT_FOR_PASSWORD = _set("pass pwd pw")
_LIKELY = _set("token credential cred auth oauth authorization cookie pat")
_FAINT = _set("key sig signature")
_HAVE_PATS = _set("github gh gitlab git azure devops ado docker jira")  # personal access tokens
_TELLING = _PASSWORDS | _SHORT_FOR_PASSWORD | _LIKELY | _FAINT
# Words that say, before `key`, `token` or `pass`, that it opens something.
_OPENING = _set(
    "api access secret private priv auth oauth refresh bearer session client consumer master admin root app account "
    "license licence signing sign encryption encrypt crypto decryption subscription service shared preshared deploy "
    "bot webhook jwt hmac aes ssh gpg security personal user db database mysql pg postgres redis smtp mail ftp ldap "
    "proxy store github gitlab slack npm vault unseal recovery"
)
# Words that say, before any of them, that the value is a setting or a switch.
_SWITCHING = _set("max min num total is has no use ask with skip show hide forgot invalid existing pull require")
# Words that say, before `key` or `token`, that it opens nothing.
_OTHER_KINDS = {
    "key": _set(
        "public pub publishable cache primary foreign sort partition idempotency row map lookup object repo project "
        "issue routing group dedup unique hash index file host site"
    ),
    "token": _set("page next continuation cancel cancellation"),
}
# Words that say, after it, that the value only describes the secret.
_DESCRIBING = _set(
    "file filename path dir folder name id arn ref url uri endpoint host domain type kind format algorithm alg method "
    "mode length len size count limit usage used ttl timeout expiry expires expiration lifetime at field input label "
    "placeholder hint prompt message error text header prefix suffix pattern regex policy env var provider store "
    "version enabled required index fingerprint command cmd helper stdin user username email"
)
# Words that say, after it, which of several secrets it is, or how it is written.
_WHICH = _set(
    "prod production dev development staging stage test testing qa live local ci old new current previous primary "
    "secondary backup default admin root base value val data string str plain plaintext raw b hex confirm confirmation"
)
# Words that say, of an object, that its fields hold texts about what they name, as in `errors.password`.
_ABOUT_FIELDS = _set("error errors err errs messages labels hints placeholders rules validation translations")
_GLUED = lazy(
    rf"(.*?)(password|passwd|passphrase|secret|token)(key|{'|'.join(sorted(_WHICH))})?"
    rf"|((?:{'|'.join(sorted(_OPENING))})+)(key|pass|pwd|pw)"
)
_STEM = lazy("|".join(stem.lstrip("_") for stem in PASSWORD_STEMS + OTHER_STEMS))


def has_stem(name: str) -> bool:
    """A name without one is no secret's."""
    return bool(_STEM.search(name.lower()))


@lru_cache(maxsize=4096)
def secrecy(name: str) -> Secrecy:
    if not has_stem(name):
        return Secrecy.NONE
    parts = _parts(name)
    if parts[-2:] == ["secret", "id"]:  # to some a password, to others a secret's name
        return Secrecy.LIKELY
    last = max((place for place, part in enumerate(parts) if part in _TELLING), default=None)
    if last is None:
        return Secrecy.NONE
    word, before = parts[last], parts[last - 1] if last else ""
    level = _of_word(word, before, name.isupper())
    after = [part for part in parts[last + 1 :] if not part.isdigit() and part not in _WHICH]
    if after and after[-1].removesuffix("s") in _DESCRIBING and after[0] not in ("for", "of"):
        return min(level, Secrecy.FAINT) if word == "password" else Secrecy.NONE
    if f"{word}s" in name.lower() or _ABOUT_FIELDS.intersection(words(name.rpartition(".")[0])[-1:]):
        return min(level, Secrecy.LIKELY)
    if after:
        return min(level, Secrecy.KEY if word == "password" and name.isupper() else Secrecy.LIKELY)
    return level


def _of_word(word: str, before: str, is_upper_case: bool) -> Secrecy:
    """In upper case, a name is most often that of an environment variable."""
    is_qualified, is_variable = before in _OPENING, bool(before) and is_upper_case
    if before in _SWITCHING or (word == "pat" and before not in _HAVE_PATS):
        return Secrecy.FAINT if word in _PASSWORDS else Secrecy.NONE
    if before in _OTHER_KINDS.get(word, ()):
        return Secrecy.NONE
    if word in _PASSWORDS or (before, word) == ("secret", "key"):
        return Secrecy.PASSWORD
    if word in _SHORT_FOR_PASSWORD:
        return Secrecy.PASSWORD if is_qualified or is_variable else Secrecy.LIKELY if before else Secrecy.PHRASE
    if word in ("key", "token") and (is_qualified or (word == "token" and is_variable)):
        return Secrecy.KEY
    return Secrecy.LIKELY if word in _LIKELY or (word == "key" and is_upper_case) else Secrecy.FAINT


def _parts(name: str) -> list[str]:
    """Its words in the singular, with those such as `pgpassword` and `apikey` taken apart."""
    parts: list[str] = []
    for word in words(name):
        if word not in _TELLING and word.removesuffix("s").endswith(tuple(_TELLING)):
            word = word.removesuffix("s")
        glued = _GLUED.fullmatch(word)
        parts += filter(None, glued.groups()) if glued else [word]
    return parts


def level_within(field: str, outer: Secrecy) -> Secrecy:
    """That of a field of an object which has a secret's name, as in `"tokens": {"prod": ...}`."""
    return min(outer, Secrecy.LIKELY) if outer and secrecy(f"token {field[:60]}") else Secrecy.NONE


def mentions_secret(text: str) -> bool:
    """Whether one of its words is such as `password` or `token`."""
    return any(word.removesuffix("s") in _TELLING or word in _TELLING for word in words(text))
