"""The sentences in which a person may be laying down a rule for later work, each with the weight of its signs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_history_core.extract import instruction_cues
from agent_history_core.extract import standing_cues as cues
from agent_history_core.extract.outlines import terms_of
from agent_history_core.extract.terms import STOP_WORDS
from agent_history_core.extract.typed_sentences import Sentence, typed_sentences

RULE_WEIGHT = 4  # with this much, a sentence is a rule although it was said only once
_LEAST_WEIGHT = 1  # with less, no repetition makes it one
_RAMBLING_CHARS = 200
_CLAUSE_END = re.compile(r"[,;.:，。；] | - |，|\b(?:but|then)\b")
_AGAINST = "not "


class Statement(NamedTuple):
    """A sentence that is a rule, or would be if other sessions repeated it."""

    quote: str
    weight: int
    practices: tuple[str, ...]  # the names of those that it asks for. One that it forbids begins with `not`
    wanted: frozenset[str]  # its terms, apart from the next
    rejected: frozenset[str]  # those that a negation covers


def statements(prompt: str) -> Iterator[Statement]:
    """In their order."""
    for sentence in typed_sentences(prompt):
        plain = sentence.text.lower().replace("’", "'")
        if cues.DESCRIPTION.match(plain) and not cues.FOR_GOOD.search(plain):
            continue
        practices = _practices(plain)
        weight = _weight(sentence, plain, max(practices.values(), default=0))
        if weight >= _LEAST_WEIGHT:
            yield Statement(sentence.quote, weight, tuple(practices), *_stance(plain))


def opposite(practice: str) -> str:
    return practice.removeprefix(_AGAINST) if practice.startswith(_AGAINST) else _AGAINST + practice


def _practices(plain: str) -> dict[str, int]:
    """Each with its weight. Nobody forbids one as a matter of routine."""
    found: dict[str, int] = {}
    for practice in cues.PRACTICES:
        if match := practice.cue.search(plain):
            is_negated = cues.NEGATION.search(_CLAUSE_END.split(plain[: match.start()])[-1])
            name = opposite(practice.name) if is_negated else practice.name
            found[name] = max(found.get(name, 0), cues.USUAL if is_negated else 0, practice.weight)
    for way in () if found else cues.NAMED_WAY.finditer(plain):
        if STOP_WORDS.isdisjoint(way[1].split()) and not cues.NEGATION.search(plain[: way.start()]):
            found[way[1]] = cues.ROUTINE
    return found


def _weight(sentence: Sentence, plain: str, of_practice: int) -> int:
    is_question = instruction_cues.QUESTION.search(plain)
    if is_question and not (cues.REQUEST.search(plain) or cues.REBUKE.search(plain)):
        return 0
    plain = instruction_cues.IDIOM.sub("…", plain)
    of_form = _weight_of_form(plain, is_about_work=bool(cues.WORK.search(sentence.quote.lower())))
    if is_question and of_form < RULE_WEIGHT + 1:
        of_form = 0
    weight = max(of_form, of_practice) + (1 if of_form > 1 and of_practice else 0)
    if weight and (cues.CORRECTION.match(plain) or (cues.REBUKE.search(plain) and cues.AGAIN.search(plain))):
        weight += 1
    if cues.FOR_NOW.search(plain):
        weight -= 2
    if len(plain) > _RAMBLING_CHARS:
        weight -= 1
    return weight if sentence.is_surely_own or weight > RULE_WEIGHT else 0


def _weight_of_form(plain: str, is_about_work: bool) -> int:
    """A ban or a reproach that concerns the product is mostly settled by the next edit."""
    if cues.FOR_GOOD.search(plain) or cues.ALWAYS.search(plain) or cues.VALUE.search(plain):
        return RULE_WEIGHT + (2 if is_about_work else 1)
    is_ban = instruction_cues.RULE.search(plain) or cues.BAN.search(plain)
    if not is_about_work:
        return 2 if is_ban or cues.REBUKE.search(plain) or cues.CHOICE_OF_TOOL.search(plain) else 0
    if cues.REBUKE.search(plain):
        return RULE_WEIGHT + 1
    is_duty = cues.DUTY.search(plain)
    if cues.HABIT.search(plain) and (is_duty or is_ban or plain.startswith(("we ", "in this "))):
        return RULE_WEIGHT + 1
    if is_ban or cues.CHOICE_OF_TOOL.search(plain) or cues.LIKING.search(plain):
        return RULE_WEIGHT - 1 if cues.THIS_ONE.search(plain) else RULE_WEIGHT
    return 2 if is_duty or cues.HABIT.search(plain) else 0


def _stance(plain: str) -> tuple[frozenset[str], frozenset[str]]:
    """The terms that are wanted and those that are rejected. A negation reaches to the end of its clause."""
    wanted, rejected = [], []
    for clause in _CLAUSE_END.split(cues.FOR_GOOD.sub(" ", plain)):
        before, *after = cues.NEGATION.split(clause)
        wanted.append(before)
        rejected += after
    return terms_of(" ".join(wanted)) - _EMPTY_TERMS, terms_of(" ".join(rejected)) - _EMPTY_TERMS


_EMPTY_TERMS = terms_of("always please use using make sure ensure remember must yes ok okay let again ever prefer")
