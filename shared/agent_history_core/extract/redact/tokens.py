"""Keys and tokens that are known by their prefix."""

import re
from functools import cache

from agent_history_core.extract.redact.scanning import Runs, Span
from agent_history_core.system.secrets import MARK, shapes
from agent_history_core.system.secrets.patterns import compiled, lazy

_RUNS, _SHORTEST = Runs("_-."), 20
# Each prefix with what follows it. Every match begins with one of those runs, so most text needs no other search.
_WITHOUT_SLASH = {
    "sk-": r"[\w-]{17,}+",
    "sk_": r"(?:(?:live|test)_[A-Za-z0-9]{12,}+|[A-Za-z0-9]{32,}+)",
    "rk_": r"(?:live|test)_[A-Za-z0-9]{12,}+",
    **{f"gh{kind}_": r"[A-Za-z0-9]{20,}+" for kind in "pousr"},
    "github_pat_": r"\w{20,}+",
    **{f"gl{kind}-": r"[\w-]{16,}+(?:\.[\w-]++)*+" for kind in ("pat", "rt", "dt")},
    "glsa_": r"\w{30,}+",
    "xox": r"[abceprs]-[\w-]{15,}+",
    "xapp-": r"\d-[\w-]{13,}+",
    "AKIA": r"[0-9A-Z]{16}\b",
    "ASIA": r"[0-9A-Z]{16}\b",
    "AIza": r"[\w-]{30,}+",
    "AGE-SECRET-KEY-": r"[0-9A-Z]{20,}+",
    "ya29.": r"[\w.-]{20,}+",
    "GOCSPX-": r"[\w-]{20,}+",
    "npm_": r"[A-Za-z0-9]{30,}+",
    "pypi-": r"Ag[\w-]{30,}+",
    "hf_": r"[A-Za-z0-9]{30,}+",
    "gsk_": r"[A-Za-z0-9]{30,}+",
    "xai-": r"[A-Za-z0-9]{30,}+",
    "pplx-": r"[A-Za-z0-9]{30,}+",
    "dop_v1_": r"[0-9a-f]{40,}+",
    "dckr_pat_": r"[\w-]{20,}+",
    "shp": r"(?:at|ca|pa|ss)_[0-9a-f]{32,}+",
    "sbp_": r"(?:oauth_|v0_)?[0-9a-f]{40}",
    "sb_secret_": r"[\w-]{20,}+",
    "dapi": r"[0-9a-f]{32}",
    "PMAK-": r"[0-9a-f-]{40,}+",
    "tskey-": r"[a-z]{3,9}-\w++-\w{20,}+",
    "dp.": r"(?:st|pt|sa|ct)\.(?:[\w-]{1,40}\.)?[A-Za-z0-9]{40,}+",
    **dict.fromkeys(("lin_api_", "ntn_", "r8_", "nfp_", "rubygems_", "doo_v1_"), r"[A-Za-z0-9]{30,}+"),
    **dict.fromkeys(("figd_", "nvapi-", "tvly-", "pcsk_", "lsv2_", "sntryu_", "pscale_pw_"), r"[\w-]{30,}+"),
    "sntrys_": r"[\w+/=]{40,}+",
    "ATATT3": r"[\w=-]{40,}+",
    "hvs.": r"[\w-]{24,}+",
    "SG.": r"[\w-]{16,99}+\.[\w-]{16,}+",
    "eyJ": r"(?<![_-]eyJ)[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]++)*+",  # a JSON web token
}
_WITH_SLASH = {
    "whsec_": r"[A-Za-z0-9+/=]{20,}+",
    "hooks.slack.com/": r"(?:services|workflows|triggers)/[\w/]{20,}+",
    "discord.com/api/webhooks/": r"\d++/[\w-]{20,}+",
}
_TELEGRAM = lazy(r":(?<=\d{8}:)(AA[\w-]{32,}+)", re.ASCII)  # after the bot's number
_PREFIX = lazy(rf"[ _.-](?:[nrt]|\d[\dA-F])??(?=({'|'.join(map(re.escape, _WITHOUT_SLASH))}))")
_TOKENS = _WITHOUT_SLASH | _WITH_SLASH
_AFTER_MARK = lazy(rf"{re.escape(MARK)}([\w+/=-]++(?:\.[\w+/=-]++)*+)", re.ASCII)
_UNBROKEN = lazy(r"[A-Za-z0-9]{20}")


def find(text: str, ascii_text: bytes) -> list[Span]:
    suspects = " " + " ".join({text[start:end] for start, end in _RUNS.within(ascii_text, _SHORTEST)})
    prefixes = list(set(_PREFIX.findall(suspects)))
    spans: list[Span] = []
    if ("/" in text and "hooks" in text) or ("_" in text and "whsec_" in text):
        prefixes += [prefix for prefix in _WITH_SLASH if prefix in text]
    for prefix in prefixes:
        matches = _pattern(prefix).finditer(text, text.find(prefix))
        spans += [found.span() for found in matches if not _is_name(found[0])]
    if " AA" in suspects:
        spans += [found.span(1) for found in _TELEGRAM.finditer(text)]
    if "[" in text and MARK in text:  # the rest of a token whose start arrived, and was redacted, before it
        spans += [found.span() for found in _AFTER_MARK.finditer(text) if _is_rest(found[1])]
    return spans


@cache
def _pattern(prefix: str) -> re.Pattern[str]:
    """A token begins a word, or follows an escape such as `\\n` or `%3D`."""
    literal = re.escape(prefix)
    start = rf"(?<![A-Za-z0-9]{literal})|(?<=\\[nrt]{literal})|(?<=%[0-9][0-9A-F]{literal})"
    return compiled(f"{literal}(?:{start}){_TOKENS[prefix]}", re.ASCII)


def _is_name(found: str) -> bool:
    """Branches and folders begin with `sk-` too, and go on in words."""
    if not found.startswith("sk-") or _UNBROKEN.search(found):
        return False
    return not shapes.is_identifying(found[3:]) and (found.islower() or not shapes.looks_random(found))


def _is_rest(tail: str) -> bool:
    return tail.isalnum() or shapes.looks_generated(tail)
