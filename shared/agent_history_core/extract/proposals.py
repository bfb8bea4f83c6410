"""Finding, in an agent's answer, what it proposes to do next."""

import re
from collections import Counter

from agent_history_core.extract.go_aheads import OPTION_WORDS, is_go_ahead
from agent_history_core.extract.outlines import Outline, terms_of
from agent_history_core.extract.prose import paragraphs, quoted

_ASKS_LEAVE = re.compile(
    r"[?\uff1f]\W{0,3}(?:\[y/n\])?$|\?\W{1,4}\[y\]|\?\*\*|\b(?:if you(?: want|['\u2019]d like| like| agree)|"
    r"want me to|shall i|should i|my plan|say the word|let me know|approve|soll ich|si (?:quieres|tu veux))\b"
    r"|要不要|ましょうか|할까요",
    re.IGNORECASE | re.MULTILINE,
)
_RECOMMENDS = (
    r"\b(?:i (?:can|could|would|suggest)|i['\u2019]d|we (?:can|could|should)|recommend\w{0,5}|propos\w{1,3}|"
    r"my (?:pick|suggestion)|next (?:\w{1,12} ){0,2}(?:step|move|thing)s?|ready to|ich (?:würde|schlage|kann)|"
    r"je peux|puedo|propongo|posso|могу|предлагаю)\b|建议|建議|提案"
)
_OFFER = re.compile(f"{_ASKS_LEAVE.pattern}|{_RECOMMENDS}", re.IGNORECASE | re.MULTILINE)
_BACKWARD = re.compile(r"\b(?:that|this|it|all|which|ahead)\b", re.IGNORECASE)
_SURELY_BACKWARD = re.compile(r"\b(?:these|those|them|both|above|options?|proceed|approve)\b", re.IGNORECASE)
_LABEL = re.compile(r"^\W{0,6}\w\W{1,6}")
_NUMBERED = re.compile(r"\W{0,6}\d{1,2}[.)] ")
_CLOSING_PARAGRAPHS = 4  # an offer stands among the last few
_BARE = 40  # an offer of so few characters does not say what it offers
_SELF_CONTAINED = 150  # one of so many does, even with a "that" in it
_ON_THE_SUBJECT = 0.6  # an offer that has less in common with the work, beside the closest piece, is a side question
_CHANCE_TIE = 1.0  # any two texts share a word
_ECHOED_TERMS = 3
_CLOSEST = 2  # so many pieces that bear on the work come before the rest of the offer


def has_offer(answer: str) -> bool:
    return any(map(_OFFER.search, paragraphs(answer)[-_CLOSING_PARAGRAPHS:]))


def asks_leave(answer: str) -> bool:
    """Whether it closes by waiting for a yes, and not just with advice."""
    return any(map(_ASKS_LEAVE.search, paragraphs(answer)[-_CLOSING_PARAGRAPHS:]))


def is_echoed(answer: str, reply: str) -> bool:
    """Whether a reply points at a line of an answer by repeating its words."""
    said = terms_of(reply)
    return any(len(said & piece.terms) >= max(_ECHOED_TERMS, len(said) / 2) for piece in Outline(answer).pieces)


def proposal_in(answer: str, work: Counter[str], limit: int) -> str:
    """The closing offer with what it refers to, on one line. The terms of the work that followed show what that is."""
    outline = Outline(answer)
    if not outline.pieces:
        return ""
    offer = _closing_offer(outline)
    if offer and _says_it_all(outline, offer, work):
        return outline.quote(offer, limit)
    everything = range(len(outline.pieces))
    if sum(len(piece.text) + 1 for piece in outline.pieces) <= limit:
        return outline.quote(everything, limit)
    subject = work + Counter(outline.pieces[offer[0]].terms if offer else ())
    closest = [number for number in outline.by_tie(subject) if number not in offer][:_CLOSEST]
    recommended = [number for number in reversed(everything) if _OFFER.search(outline.pieces[number].text)]
    numbered = [number for number in everything if _NUMBERED.match(outline.pieces[number].text)]
    wanted = [*offer[:1], *closest[:1], *offer, *closest, *_with_lists(outline, recommended[: _CLOSEST + 1])]
    wanted += [0, *numbered, everything[-1], *(other for number in closest for other in outline.beside(number))]
    return outline.quote(wanted, limit)


def _with_lists(outline: Outline, numbers: list[int]) -> list[int]:
    return [piece for number in numbers for piece in (number, *outline.below(number))]


def _closing_offer(outline: Outline) -> list[int]:
    """The pieces from the first of the last offers to the answer's end; empty if it closes with none."""
    pieces = outline.pieces
    closing = pieces[-1].paragraph - _CLOSING_PARAGRAPHS
    offers = [number for number, piece in enumerate(pieces) if piece.paragraph > closing and _OFFER.search(piece.text)]
    last = [number for number in offers if pieces[number].paragraph == pieces[offers[-1]].paragraph]
    return list(range(last[0], len(pieces))) if last else []


def _says_it_all(outline: Outline, offer: list[int], work: Counter[str]) -> bool:
    """Whether an offer can be read alone, and is what the work was about."""
    text = outline.pieces[offer[0]].text
    is_vague = len(text) <= _BARE or (len(text) < _SELF_CONTAINED and (_BACKWARD.search(text) or not text.isascii()))
    if _SURELY_BACKWARD.search(text) or (is_vague and not text.endswith(":")):
        return False
    ties = [outline.tie(number, work) for number in range(len(outline.pieces))]
    return max(ties) <= _CHANCE_TIE or max(ties[offer[0] :]) >= _ON_THE_SUBJECT * max(ties)


def options_in(answer: str, labels: list[str], limit: int) -> str:
    """The options with those labels, and what they answer. Empty unless each is found, and they say something."""
    if not labels:
        return ""
    if len(labels) == 1 and (item := _menu_item(answer, labels[0])):
        return "" if _says_nothing(item) else quoted(item, limit)
    outline = Outline(answer)
    found = [_option(outline, label) for label in labels]
    options = [number for number in found if number is not None]
    if len(options) < len(labels) or all(_says_nothing(outline.pieces[number].text) for number in options):
        return ""
    return outline.quote([*options, *_with_lists(outline, options)], limit)


def _option(outline: Outline, label: str) -> int | None:
    """From the last list that has it. A heading sets an option out, and a later line only mentions it again."""
    named = re.compile(rf"[\W_]{{0,8}}{OPTION_WORDS} ?{label}\b", re.IGNORECASE)
    listed = re.compile(rf"(?:[#*|-]{{1,4}} ?){{0,2}}[(\[]?{label}(?:[.):\]]\W| [|\u2013\u2014])", re.IGNORECASE)
    for pattern in (named, listed):
        if found := [number for number, piece in enumerate(outline.pieces) if pattern.match(piece.text + " ")]:
            headings = [number for number in found if outline.pieces[number].text.startswith("#")]
            return (headings or found)[-1]
    return None


def _menu_item(answer: str, label: str) -> str:
    """From a menu such as `[V] Validate [D] Done`."""
    items = re.findall(rf"\[{label}\][^\[\n]{{1,200}}", answer.replace("*", ""), re.IGNORECASE)
    return items[-1] if items else ""


def _says_nothing(option: str) -> bool:
    """True of a menu's `[C] Continue`, or of `3. All of the above`."""
    return is_go_ahead(_LABEL.sub("", option))
