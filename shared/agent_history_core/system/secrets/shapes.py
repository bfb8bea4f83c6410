"""What a value looks like, whatever it is called. Only the start of a long value is read."""

import re
from functools import lru_cache
from itertools import pairwise

from agent_history_core.system.secrets.patterns import lazy

JUDGED_CHARS = 300

# For each letter, those that often follow it in English words and in the names of programs.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwxy b:aceijloprstuy c:acehiklmorstuy d:abdefgilmnorstuvy e:abcdefghiklmnopqrstuvwxy "
    "f:aefilorstuy g:aeghilmnorsu h:aeimorstuy i:abcdefgklmnoprstvxz j:aeosu k:aeilnosw l:acdefilnopstuvy "
    "m:abdeilmopstu n:abcdefghiklmnoprstuvy o:abcdefgiklmnoprstuvwx p:acehiloprstuy q:lu r:abcdefgiklmnoprstuvwy "
    "s:acdefghiklmnopqstuwy t:acdefhilmnoprstuwy u:abcdefgilmnoprst v:aeio w:aehilnors x:aceipt y:ceilmnpst z:aeio"
)
_USUAL_PAIRS = frozenset((entry[0], second) for entry in _FOLLOWERS.split() for second in entry[2:])
_SHORT_WORDS = frozenset(re.findall(r"\w+", "id db to is of in on at by or as if no my up ok io os js ts py ui ip"))
_RUN = lazy(r"[A-Za-z0-9]+")
_PIECE = lazy(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_SYMBOL = lazy(r"[!@#$%^&*+~?|;`]")
_UUID = lazy(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_HEX = lazy(r"(?:0x)?(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,}", re.IGNORECASE)
_SEPARATED = lazy(r"[\w@]*+(?:[-_./:,=+][\w@]*+)++|\w*_\w*")
_SHORT_WORDS_ONLY = lazy(r"(?:(?:[A-Z]{1,9}|[A-Z]?[a-z]{1,9})(?:[-_./:]|$))+")  # as in `TLS/SSH/xyz`
_PATTERN = lazy(r"\(\?(?:[:=!]|<[=!]|i\))\S*\)|a-zA-Z|A-Za-z|\[\^?(?:a-z|A-Z|0-9)|\\[dsw][+*{]")
_URL = lazy(r"[a-z][a-z0-9+.-]{1,20}://|arn:|urn:|data:")
_PATH = lazy(r"(?:~|\.{1,2}|[A-Za-z]:|\$\{?\w+\}?)?[/\\][\w./\\@ ~-]*|[\w./\\@-]+\.[a-z]{2,4}\d{0,2}|id_[a-z0-9]{3,7}")
_NUMBERS = lazy(r"[v^~<>=+-]{0,2}\d[\d.,:_/TZ+-]*(?:[a-z]{1,5}[\d.]{0,4}|%)?")  # also dates and versions
_STAND_IN = lazy(
    r"""\$\{[\w{!#].*\}|\$\{\{.*|\$\([a-z_ ]{2}.*|\$\([A-Z_]+\)|\{\{[ .a-z_-].*\}|\{\{-?|\{%-?|<%=?|\$\{\w+
      | [{<\[(][\w .:|/-]*[}>\])]? | [\#%]\{[\w.\[\]:'"]+\}? | %\(\w+\)s | %\w+% | %[sdvq] | \$\d | @@\w+@@ | __\w+__
      | \\?\$(?![a-z]+\d{2,}$)(?:env:)?[\w.>-]+ | [:@]\w+ | (?=\S*?(?:\{[a-z_.]{3,}\}|%s\b))\S*+""",
    re.VERBOSE,
)
_BLANK = lazy(
    r"""[\w-]{0,12}(?:[*•●.…x_#-]{3,}|…)|\*{4,}\w{0,6}|\W{0,3}
      | (?:your|insert|replace)[ _-].*|.*[ _-]here|\[redacted.*|-----begin.*
      | true|false|null|none|nil|undefined|redacted|hidden|masked|empty|unset|todo|n/a""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_NOTATION = lazy(
    r"""(?:[~^]|[<>]=?\ ?)\d+(?:\.[\dx]+){1,2}(?:-[a-z]+[.\d]*)?(?:\ [<|].*)? | \d\d?\.\d{1,3}\.\d\d?  # a version
      | \(?(?:0x[\da-f]+|\d+)[UL]{0,3}\ ?<<\ ?\d+\)? | 0x0[\dA-Fa-f]{1,7}[UL]{0,3}  # a flag's bit
      | (?:[^\w%]*+%[-\d.]*+[sdrfx]){2,}\W* | (?:[^\w{]*+\{\d?(?:[:!][^{}]{1,6})?\}){2,}\W*  # a format
      | /?\^(?=.*(?:\\.|\[.+-.+\]|\.[*+]|\(\w+\|)).*\$(?:/[a-z]*)?  # a regex
      | /\^?(?:\[|\\[a-zA-Z]).*[\]+*}$]/[gimsuy]*
      | (?:\[[^\]]++\][*+?]?|\\[a-zA-Z][*+?]?)*\[[^\]]++\][*+]
      | (?=(?:.*\|)?(?:required|nullable|sometimes|string|m(?:in|ax):\d+)(?:\||$))
        [a-z_]++(?::[^|]++)?(?:\|[a-z_]++(?::[^|]++)?)+  # rules for a form's field
      | (?:id|type|src|source)=[\w./$~-]{2,}(?:,[a-z]+=[^,]+)*  # options that say where a secret is
    """,
    re.VERBOSE,
)
_PASSPHRASE = lazy(r"(?:[A-Za-z][a-z]{2,11}\d?-){3,11}[A-Za-z][a-z]{2,11}(?:-?\d{1,4})?")
_JOINING_WORDS = frozenset(re.findall(r"\w+", "the and for not with from per non only when than"))


def words(name: str) -> list[str]:
    """The lower-case parts of a name: `dbPassword2` has db, password and 2."""
    return [piece.lower() for piece in _PIECE.findall(name)]


def looks_random(value: str) -> bool:
    """Whether it has too much that words and identifiers seldom have: rare pairs of letters, seams and symbols."""
    value = value[:JUDGED_CHARS]
    if len(value) >= 16 and is_identifying(value):
        return True
    runs = _RUN.findall(value)
    length = sum(map(len, runs))
    oddities = sum(map(_oddities, runs)) + len(_SYMBOL.findall(value))
    return oddities >= max(3, length / 5) and 2 * sum(map(len, filter(_is_word, words(value)))) < length


def has_word(value: str) -> bool:
    return any(map(_is_word, words(value)))


def _is_word(piece: str) -> bool:
    return len(piece) >= 4 and piece.isalpha() and not _oddities(piece)


@lru_cache(maxsize=4096)
def _oddities(run: str) -> int:
    pieces = words(run)
    rare_pairs = sum(
        pair not in _USUAL_PAIRS for piece in pieces if piece.isalpha() and piece not in _SHORT_WORDS
        for pair in pairwise(piece)
    )  # fmt: skip
    is_scrap = [len(piece) <= 2 and piece.isalpha() and piece not in _SHORT_WORDS for piece in pieces]
    return rare_pairs + sum(map(any, pairwise(is_scrap)))


def is_identifying(value: str) -> bool:
    """A hash or a UUID. These are secrets only under a secret's name."""
    return bool(_HEX.fullmatch(value) or _UUID.fullmatch(value))


def is_location(value: str) -> bool:
    """A URL or a path. A key in base64 can begin with a slash too."""
    if _URL.match(value):
        return True
    return bool(_PATH.fullmatch(value)) and (not looks_random(value) or _has_plain_parts(value))


def _has_plain_parts(path: str) -> bool:
    parts = re.split(r"[/\\]", path)
    plain = [part for part in parts if len(part) >= 3 and part.islower() and not _oddities(part)]
    return len(plain) >= 2 or parts[1:2] == ["tmp"]


def is_placeholder(value: str) -> bool:
    """What only stands for a secret: `$TOKEN`, `${{ secrets.X }}`, `<key>`, `****`, `null`, a regex."""
    if _PATTERN.search(value):
        return True
    if _BLANK.fullmatch(value):
        return value.startswith(("[", "-----", "****")) or not looks_random(value.rstrip("xX*.#_-"))
    if not _STAND_IN.fullmatch(value):
        return False
    is_variable = value.lstrip("\\").startswith("$") and value.isupper() and ("_" in value or len(value) < 9)
    return is_variable or not looks_random(value.strip("\\$%@#"))


def is_notation(value: str) -> bool:
    """What programs give to names such as `password` and `token`: a version, a format, a regex, a rule, options."""
    return bool(_NOTATION.fullmatch(value))


def looks_like_passphrase(value: str) -> bool:
    """Four words or more that are joined by hyphens, and make no phrase."""
    return bool(_PASSPHRASE.fullmatch(value)) and _JOINING_WORDS.isdisjoint(words(value))


def looks_like_password(value: str) -> bool:
    """One word that is random, or that mixes letters with digits or symbols, as `Summer2031!` does."""
    if len(value) < 8 or not value.isascii() or len(value.split()) != 1 or is_location(value):
        return False
    if is_identifying(value):
        return True
    if _NUMBERS.fullmatch(value) or _SHORT_WORDS_ONLY.fullmatch(value):
        return False
    if looks_random(value):
        return True
    is_mixed = re.search(r"[0-9]|\w[!@#$%^&*]\w", value) and re.search(r"[A-Za-z]", value)
    return bool(is_mixed) and not _SEPARATED.fullmatch(value) and not re.search(r"""[(\[{<"']""", value)


def looks_generated(value: str) -> bool:
    """One long word that a program made up, as it does a key."""
    runs = _RUN.findall(value[:JUDGED_CHARS])
    if (
        len(value) < 16
        or max(map(len, runs), default=0) < 8
        or not (looks_random(value) and looks_like_password(value))
    ):
        return False
    is_composed = sum(map(_is_word, runs)) >= 2 or (len(runs) >= 5 and _is_word(runs[0]))  # as the key of a cache is
    return is_identifying(value) or not is_composed
