"""Finding, in an agent's answer, what it proposes to do next."""

import re

from agent_history_core.extract import terms
from agent_history_core.extract.go_aheads import is_go_ahead
from agent_history_core.extract.prose import ITEM, paragraphs, quoted, split_sentences
from agent_history_core.extract.text import one_line

_OFFER = re.compile(
    r"[?\uff1f]\W{0,3}(?:\[y/n\])?$|\?\*\*|\b(?:if you(?: want|['\u2019]d like| like| agree)|want me to|shall i|"
    r"should i|i (?:can|could|would|suggest)|i['\u2019]d|we (?:can|could|should)|recommend\w{0,5}|propos\w{1,3}|"
    r"next (?:\w{1,12} ){0,2}(?:step|move|thing)s?|say the word|let me know|ready to|approve|soll ich|"
    r"ich (?:würde|schlage|kann)|je peux|si (?:quieres|tu veux)|puedo|propongo|posso|могу|предлагаю)\b"
    r"|建议|建議|要不要|提案|ましょうか|할까요",
    re.IGNORECASE | re.MULTILINE,
)
_BACKWARD = re.compile(r"\b(?:that|this|these|those|it|them|both|all|above|which|option|proceed|ahead|approve)\b", re.I)
_OFFERING_TERMS = frozenset(terms.terms(terms.tokens("want like make shall proceed change anything ready ")).split())
_CLOSING_PARAGRAPHS = 4  # an offer stands among the last few
_SELF_CONTAINED = 130  # an offer of so many characters says what it offers
_BARE = 35  # one of so few does not
_NAMING_TERMS = 3
_LEAST_ROOM = 60
_GAP = " … "


def has_offer(answer: str) -> bool:
    return _offer_start(paragraphs(answer)) is not None


def proposal_in(answer: str, options: list[str], limit: int) -> str:
    """The options that were chosen, or else the closing offer with what it refers to. A quotation, on one line."""
    parts = paragraphs(answer)
    chosen = _chosen(parts, options)
    if chosen and all(is_go_ahead(option) for option in chosen):  # a menu's `[C] Continue` proposes nothing
        return ""
    if chosen:
        share = max(_LEAST_ROOM, limit // len(chosen) - len(_GAP))
        return one_line(_GAP.join(quoted(option, share) for option in chosen).replace("… …", " …"), limit)
    whole = quoted("\n".join(parts), 2 * limit)
    start = _offer_start(parts)
    if len(whole) <= (limit if start is None else limit // 2):
        return whole
    if start is None:  # its opening says what it is about, and its end what it comes to
        lead_up, text = parts[:-1], quoted(parts[-1], limit // 2 if parts[:-1] else limit)
        return _joined(quoted("\n".join(lead_up), limit - len(text) - len(_GAP)), text)
    lead_up, offer = _parted(parts, start)
    text = quoted(offer, limit)
    room = limit - len(text) - len(_GAP)
    says_enough = len(text) >= _SELF_CONTAINED or (len(text) > _BARE and text.isascii() and not _BACKWARD.search(text))
    if says_enough or room < _LEAST_ROOM or not lead_up:
        return text
    return _joined(_referred_to(lead_up, offer, room), text)


def passage_named(answer: str, reply: str) -> str:
    """The paragraph that a reply picks out by repeating its words; empty if none stands out."""
    wanted = _terms(reply) - _OFFERING_TERMS
    shared = [(len(wanted & _terms(part)), number, part) for number, part in enumerate(paragraphs(answer))]
    count, _, part = max(shared, default=(0, 0, ""))
    return part if count >= _NAMING_TERMS else ""


def _joined(lead_up: str, offer: str) -> str:
    return lead_up.removesuffix("…").rstrip() + _GAP + offer if lead_up else offer


def _offer_start(parts: list[str]) -> int | None:
    """The paragraph with the last offer. If that is a list's item, the offer is the whole list."""
    closing = range(len(parts) - 1, max(-1, len(parts) - 1 - _CLOSING_PARAGRAPHS), -1)
    start = next((number for number in closing if _OFFER.search(parts[number])), None)
    while start and ITEM.match(parts[start]):
        start -= 1
    return start


def _parted(parts: list[str], start: int) -> tuple[list[str], str]:
    """What leads up to the offer, and the offer from its first sentence to the end of the answer."""
    said = split_sentences(parts[start])
    first = next((number for number, sentence in enumerate(said) if _OFFER.search(sentence)), 0)
    if ITEM.match(said[first]):
        first = 0
    before = ["".join(said[:first])] if first else []
    return parts[:start] + before, "\n".join(["".join(said[first:]), *parts[start + 1 :]])


def _referred_to(lead_up: list[str], offer: str, room: int) -> str:
    """What "Shall I?" means: the passage that shares its words, the last recommendation, a heading, or the end."""
    if len(whole := quoted("\n".join(lead_up), 2 * room)) <= room:
        return whole
    wanted = _terms(offer) - _OFFERING_TERMS
    shared = [len(wanted & _terms(part)) if not part.startswith("|") else 0 for part in lead_up]
    alike = [number for number, count in enumerate(shared) if count == max(shared) > 1]
    recommendations = [number for number, part in enumerate(lead_up) if _OFFER.search(part)]
    headings = [number for number, part in enumerate(lead_up) if part.startswith("#")]
    start = next(iter(alike[-1:] or recommendations[-1:] or headings), None)
    if start is None:
        start = len(lead_up) - 1
        while start and len("\n".join(lead_up[start - 1 :])) <= room:
            start -= 1
    return quoted("\n".join(lead_up[start:]), room)


def _terms(text: str) -> set[str]:
    return set(terms.terms(terms.tokens(text + " ")).split())


def _chosen(parts: list[str], options: list[str]) -> list[str]:
    """The text of each option, from the last list that has it. Empty unless all of them are found."""
    lines = "\n\n".join(parts).split("\n")
    found = [_option(lines, option) for option in dict.fromkeys(options)]
    return found if all(found) else []


def _option(lines: list[str], label: str) -> str:
    named = re.compile(rf"[\W_]{{0,8}}(?:option|approach|opción|opção|variante|方案|案) ?{label}\b", re.IGNORECASE)
    listed = re.compile(rf"(?:[#*|-]{{1,4}} ?){{0,2}}\(?{label}(?:[.):]\W| \|)", re.IGNORECASE)
    in_a_menu = re.compile(rf"\[{label}\][^\[\n]{{1,200}}", re.IGNORECASE)
    if item := next(filter(None, map(in_a_menu.search, reversed(lines))), None):
        return item[0].replace("*", "")
    for pattern in (named, listed):
        if starts := [number for number, line in enumerate(lines) if pattern.match(line + " ")]:
            start = _defining(lines, starts)
            return "\n".join([lines[start], *_below(lines[start], lines[start + 1 :])])
    return ""


def _defining(lines: list[str], starts: list[int]) -> int:
    """A heading sets an option out, and a later line only mentions it again."""
    headings = [start for start in starts if lines[start].startswith("#")]
    return (headings or starts)[-1]


def _below(first: str, following: list[str]) -> list[str]:
    """The lines that belong to an option: up to the next one, and unless it is a heading, to its paragraph's end."""
    is_heading = first.startswith("#") or first.endswith("**")
    mark = re.sub(r"\w+", r"\\w+", re.escape(first[:12].partition(" ")[0]))
    sibling = re.compile(mark + "(?: |$)")
    kept = []
    for line in following:
        if sibling.match(line) or not (line or is_heading):
            break
        kept.append(line)
    return kept
