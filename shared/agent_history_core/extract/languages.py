"""The languages in Latin script other than English: the signs of each, and what the forms of a word have in common.

One word seldom shows its language, so the index cannot stem these. Their words are noted with the language of the text
around them, and a query looks for the other forms there.
"""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from agent_history_core.extract import terms


class _Language(NamedTuple):
    small_words: str  # some of its commonest, without those that English or a command line has too
    sign: str  # a pattern for its own letters, and for endings that English lacks


# By the names of their Snowball stemmers.
_LANGUAGES = {
    "german": _Language(
        """der die das den dem des ein eine einen einem einer und oder nicht ist sind wird werden wurde mit von zu zum
        zur im auf aus bei nach für über wir ich bitte warum wie wenn noch auch alle keine viele beim sich""",
        r"[äöüß]|\w{4}ung(?:en)?$|\w{3}[hk]eit(?:en)?$|schaft(?:en)?$|\w{3}ier(?:en|t|te)$",
    ),
    "french": _Language(
        """le la les un une des du de et est sont pas dans pour avec sur que qui ne ce cette ces nous vous je il au aux
        en pourquoi être été à""",
        r"[àâèéêëîôùûçœ]|\w{3}(?:eaux|aient|euses?)$",
    ),
    "spanish": _Language(
        "el la los las un una de del y en es que por para con se al pero como cuando esta este hay está qué más sin",
        r"[áéíóúñ]|acion$|[csx]iones$|\w{3}idad(?:es)?$|mientos?$",
    ),
    "portuguese": _Language(
        "o os um uma de da dos das e em na nas nos que por para se ao mas como quando esta este foi não é está são sem",
        r"[áâãàéêíóôõúç]|\w{3}(?:cao|coes)$|\w{3}idades?$",
    ),
    "italian": _Language(
        "il lo la le gli un una di del della delle dei nel nella che con e è sono questo perché alla sul più non",
        r"[àèìòù]|[sz]ion[ei]$|\w{3}(?:menti|aggio|ezza)$",
    ),
    "dutch": _Language(
        "de het een en van niet dat die dit deze met voor op naar zijn wordt worden ik wij waarom bij te geen is of",
        r"\w{3}ingen$|\w{3}(?:heid|heden)$|lijke?$",
    ),
    "swedish": _Language(
        "och att det den ett en är inte på för med av som jag har till varför när från alla",
        r"[åäö]|\w{3}(?:ingar|ingen|arna|erna|orna)$",
    ),
    "danish": _Language(
        "og det den et en er ikke på med af som jeg har til hvorfor når fra alle", r"[åæø]|\w{3}(?:inger|ingen|erne)$"
    ),
    "norwegian": _Language(
        "og det den et en er ikke på med av som jeg har til hvorfor når fra alle", r"[åæø]|\w{3}(?:inger|ingen|ingene)$"
    ),
    "finnish": _Language(
        "ja ei että se ovat oli tämä kun mutta miksi miten myös kanssa jos tai kaikki",
        r"[äö]|\w{3}(?:ssa|ksen|kset|iden|ista|minen)$",
    ),
    "turkish": _Language(
        "ve bir bu için ile da de mi değil neden nasıl çok ama olarak yok tüm",
        r"[çğıöşü]|\w{3}(?:leri|lerin|lerde|larda)$",
    ),
    "catalan": _Language("el la els les un una de del dels amb que és això aquest aquesta", r"[àèò]|ció$|acions$"),
    "romanian": _Language("și în nu cu pe este sunt pentru un de la să din", r"[ăâîșțşţ]"),
    "hungarian": _Language("az és nem hogy egy ez miért vagy kell", r"[áéíóöőúüű]"),
    "indonesian": _Language("yang dan di ini itu dengan untuk tidak dari ke pada", r"\w{4}nya$"),
    "polish": _Language("nie się na że jest z w czy dla jak dlaczego przy", r"[ąćęłńśźż]"),
    "czech": _Language("se na je že není proč jak při jsou", r"[čďěňřšťůýž]"),
}
_ENGLISH = """the and that this with you your not are it from have has what why how when which there they would should
does did can been were but of to is"""
# The stemmers need the accents of these endings, which are often left out, and part some plurals from their singulars.
_RESPELLINGS = {
    "spanish": [(re.compile("acion$"), "ación")],
    "portuguese": [(re.compile("[cç](?:[aã]o|[oõ]es)$"), "ção"), (re.compile("(?:ao|[oõ]es)$"), "ão")],
}
_TURKISH_JOINT = re.compile(r"(?<=...[aeiou])[sy]$|(?<=.{5})[iu]$")
_SIGNS = {name: re.compile(language.sign, re.MULTILINE) for name, language in _LANGUAGES.items()}
_LATIN_WORD = re.compile(r"(?<!\w)[a-zß-öø-ɏ]{1,40}+(?!\w)")
_SHORTEST = 3
_WORDS_PER_SIGN = 50  # a longer text needs more signs, up to the next number
_MOST_SIGNS_NEEDED = 4
_WORDS_SEARCHED = 60  # for letters and endings


def _owners_of_small_words() -> dict[bytes, list[str]]:
    owners = defaultdict(list)
    for name, words in [("english", _ENGLISH), *((name, found.small_words) for name, found in _LANGUAGES.items())]:
        for word in words.split():
            for spelling in {word, word.title()}:
                owners[spelling.encode()].append(name)
    return dict(owners)


_OWNERS = _owners_of_small_words()
_SMALL_TOKENS = frozenset(_OWNERS)
_ENGLISH_TOKENS = frozenset(_ENGLISH.encode().split())
_FOREIGN_TOKENS = frozenset(token for token, owners in _OWNERS.items() if owners != ["english"])


def of_text(tokens: list[bytes]) -> list[str]:
    """The languages that a text shows most signs of. There are none if it has as many of English."""
    small_words = set(map(bytes.lower, _SMALL_TOKENS.intersection(tokens)))
    if len(small_words & _ENGLISH_TOKENS) > len(small_words & _FOREIGN_TOKENS):  # most texts, and quick to tell
        return []
    signs = Counter(name for token in small_words for name in _OWNERS.get(token, ()))
    needed = max(signs.pop("english", 0) + 1, min(len(tokens) // _WORDS_PER_SIGN + 1, _MOST_SIGNS_NEEDED))
    if max(signs.values(), default=0) + 1 < needed:
        return []
    signs.update(of_word("\n".join(spellings(tokens[:_WORDS_SEARCHED]))))
    most = max([needed, *signs.values()])
    return sorted(name for name, count in signs.items() if count == most)


def of_word(spelling: str) -> list[str]:
    """The languages whose letters or endings it has."""
    return [name for name, sign in _SIGNS.items() if sign.search(spelling)] if spelling else []


def spellings(tokens: list[bytes]) -> list[str]:
    """The distinct words that may have other forms, in lower case and with their accents."""
    text = b" ".join(dict.fromkeys(tokens)).decode().replace("İ", "i").lower()
    words = dict.fromkeys(_LATIN_WORD.findall(text))
    return [word for word in words if len(word) >= _SHORTEST and word.encode() not in _SMALL_TOKENS]


def plain(spelling: str) -> str:
    """As the index has it."""
    return terms.folded(spelling).casefold()


def roots(language: str, spelling: str) -> set[str]:
    """The forms of a word share one of these in a language. Releases of the stemmers differ, so none is ever stored."""
    for ending, usual in _RESPELLINGS.get(language, ()):
        spelling = ending.sub(usual, spelling)
    root = plain(terms.stemmer(language)(spelling))
    if language != "turkish":
        return {root}
    # Its stemmer takes the end of a bare word for a suffix, and leaves the letter that joins one on.
    return {root, plain(spelling), _TURKISH_JOINT.sub("", root), _TURKISH_JOINT.sub("", plain(spelling))}
