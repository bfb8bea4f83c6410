"""The sentences in which a person may be laying down a rule for later work, each with the weight of its signs."""

import re
from collections.abc import Iterator

from agent_history_core.extract import instruction_cues
from agent_history_core.extract import standing_cues as cues
from agent_history_core.extract.outlines import terms_of
from agent_history_core.extract.standing_practices import NAMED_WAY, PRACTICES, ROUTINE, USUAL
from agent_history_core.extract.standing_types import RULE_WEIGHT, Statement, opposite
from agent_history_core.extract.terms import STOP_WORDS
from agent_history_core.extract.typed_sentences import Sentence, typed_sentences

_STRONG = RULE_WEIGHT + 1
_EXPLICIT = RULE_WEIGHT + 2
_FOR_NOW_COSTS = 3
_OPENING_CHARS = 12
_BANNED_CHARS = 50
_QUOTED = re.compile(r'"[^"]{1,200}"|“[^”]{1,200}”')
_RAMBLING_CHARS = 200
_CLAUSE_END = re.compile(r"[,;.:] | - |[，。；]|\b(?:but|then)\b")
_EMPTY_TERMS = terms_of("always please use using make sure ensure remember must yes ok okay let again ever prefer")


def statements(prompt: str, is_remark: bool = False) -> Iterator[Statement]:
    """In their order. A remark breaks into the agent's work, as the reason for refusing a call does."""
    for sentence in typed_sentences(prompt):
        plain = sentence.text.lower().replace("’", "'")
        if cues.DESCRIPTION.match(plain) and not cues.FOR_GOOD.search(plain):
            continue
        practices = _practices(plain)
        weight = _weight(sentence, plain, max(practices.values(), default=0), is_remark)
        if weight >= ROUTINE:
            yield Statement(sentence.quote, weight, tuple(practices), *_stance(plain))


def _practices(plain: str) -> dict[str, int]:
    """Each with its weight. Nobody forbids one as a matter of routine."""
    found: dict[str, int] = {}
    for practice in PRACTICES:
        if match := practice.cue.search(plain):
            is_negated = cues.NEGATION.search(_CLAUSE_END.split(plain[: match.start()])[-1])
            name = opposite(practice.name) if is_negated else practice.name
            found[name] = max(found.get(name, 0), USUAL if is_negated else 0, practice.weight)
    names = [] if found else NAMED_WAY.findall(plain)
    return found | {name: ROUTINE for name in names if STOP_WORDS.isdisjoint(name.split())}


def _weight(sentence: Sentence, plain: str, of_practice: int, is_remark: bool) -> int:
    """The weight of its form or of its practice, with a point for each further sign."""
    is_question = instruction_cues.QUESTION.search(plain)
    if is_question and not (cues.REQUEST.search(plain) or cues.REBUKE.search(plain)):
        return 0
    of_form = _weight_of_form(plain, sentence.quote.lower())
    if is_question and of_form <= RULE_WEIGHT:
        of_form = 0
    if not of_form and not of_practice:
        return 0
    signs = (
        of_practice and of_form >= USUAL,
        of_practice and cues.REASON.search(plain),
        is_remark or cues.CORRECTION.match(plain),
        cues.REBUKE.search(plain) and cues.AGAIN.search(plain),
    )
    weight = max(of_form, of_practice) + sum(map(bool, signs))
    if cues.FOR_NOW.search(plain):
        weight -= _FOR_NOW_COSTS
    if len(plain) > _RAMBLING_CHARS:
        weight -= 1
    return weight if sentence.is_surely_own or weight > RULE_WEIGHT else 0


def _weight_of_form(plain: str, quote: str) -> int:
    """A ban or a reproach that concerns the product is mostly settled by the next edit."""
    is_about_work = bool(cues.WORK.search(_QUOTED.sub(" ", quote)))
    literal = instruction_cues.IDIOM.sub("…", _QUOTED.sub(" ", plain))
    if cues.FOR_GOOD.search(literal) or cues.VALUE.search(literal):
        return _EXPLICIT if is_about_work else _STRONG
    if always := cues.ALWAYS.search(literal):
        if is_about_work:
            return _EXPLICIT
        return RULE_WEIGHT if always.start() < _OPENING_CHARS else ROUTINE
    ban = instruction_cues.RULE.search(literal) or cues.BAN.search(plain)
    if not is_about_work:
        return ROUTINE if ban or cues.REBUKE.search(plain) or cues.CHOICE_OF_TOOL.search(plain) else 0
    is_duty, is_habit = cues.DUTY.search(plain), cues.HABIT.search(plain)
    if cues.REBUKE.search(plain) or (is_habit and (is_duty or ban or plain.startswith(("we ", "in this ")))):
        return _STRONG
    if cues.CHOICE_OF_TOOL.search(plain) or cues.LIKING.search(plain) or cues.NOT_ONLY.search(plain):
        return USUAL if cues.THIS_ONE.search(plain) else RULE_WEIGHT
    if ban:
        return RULE_WEIGHT if _bans_a_way_of_working(ban, leans=len(quote) > len(plain)) else USUAL
    return ROUTINE if is_duty or is_habit else 0


def _bans_a_way_of_working(ban: re.Match[str], leans: bool) -> bool:
    """What is banned follows at once, or stands in the sentence before. A single thing at hand does not count."""
    banned = ban[0] + _CLAUSE_END.split(ban.string[ban.end() : ban.end() + _BANNED_CHARS])[0]
    is_general = not cues.THIS_ONE.search(banned) and not cues.OWN_WISH.search(banned)
    return is_general and (leans or bool(cues.WORK.search(banned)))


def _stance(plain: str) -> tuple[frozenset[str], frozenset[str]]:
    """The terms that are wanted and those that are rejected. A negation reaches to the end of its clause."""
    wanted, rejected = [], []
    for clause in _CLAUSE_END.split(cues.FOR_GOOD.sub(" ", plain)):
        before, *after = cues.NEGATION.split(clause)
        wanted.append(before)
        rejected += after
    return terms_of(" ".join(wanted)) - _EMPTY_TERMS, terms_of(" ".join(rejected)) - _EMPTY_TERMS
