"""The sentences in which a person may be laying down a rule for later work, each with the weight of its signs."""

import re
from collections.abc import Iterator

from agent_history_core.extract import instruction_cues
from agent_history_core.extract import standing_cues as cues
from agent_history_core.extract.standing_clauses import rule_clause
from agent_history_core.extract.standing_practices import (
    ANY_PRACTICE,
    IMPLIED,
    NAMED_WAY,
    OF_ONE_TASK,
    PRACTICES,
    ROUTINE,
    USUAL,
)
from agent_history_core.extract.standing_stance import stance
from agent_history_core.extract.standing_types import RULE_WEIGHT, Role, Statement, opposite
from agent_history_core.extract.terms import STOP_WORDS
from agent_history_core.extract.typed_sentences import Sentence, typed_sentences

_STRONG = RULE_WEIGHT + 1
_EXPLICIT = RULE_WEIGHT + 2
_FOR_NOW_COSTS = 3
_OPENING_CHARS = 12
_BANNED_CHARS = 50
_QUOTED = re.compile(r'"[^"]{1,200}"|“[^”]{1,200}”')
_RAMBLING_CHARS = 200
_SLOGAN_WORDS = 2


def statements(prompt: str, is_remark: bool = False) -> Iterator[Statement]:
    """In their order. A remark breaks into the agent's work, as the reason for refusing a call does."""
    for sentence in typed_sentences(prompt):
        plain = _plain(sentence.text)
        role = Role.ECHOES if sentence.follows_a_label else _role(plain)
        practices = _practices(plain)
        if role is Role.ECHOES and not practices:
            continue
        weight = _weight_in_role(_weight(sentence, plain, practices, is_remark), role, plain)
        if weight < ROUTINE or (role is not Role.LIFTS and _asks_for_nothing(plain)):
            continue
        implied = [IMPLIED[name] for name in practices if name in IMPLIED and role is Role.ECHOES]
        quote = _quotation(sentence, plain)
        own_part = _plain(quote) if sentence.quote == sentence.text else plain
        yield Statement(quote, weight, tuple(dict.fromkeys([*practices, *implied])), *stance(own_part), role)


def _plain(text: str) -> str:
    """In the form that the cues are written for."""
    return cues.TAG_QUESTION.sub("", " ".join(text.lower().replace("’", "'").split()))


def _asks_for_nothing(plain: str) -> bool:
    """It describes, breaks off, or gives leave for once."""
    if cues.PURPOSE_ALONE.match(plain):
        return True
    rest, waivers = cues.UNASKED.subn(" ", plain)
    is_leave = waivers and cues.PERMISSION.search(rest) and not cues.NEGATION.search(rest)
    return bool(is_leave or cues.DESCRIPTION.match(plain)) and not cues.FOR_GOOD.search(plain)


def _role(plain: str) -> Role:
    if _lifts_a_rule(plain):
        return Role.LIFTS
    is_an_echo = cues.FRAGMENT.match(plain) or cues.EXHORTATION.match(plain) or cues.ONE_CHANGE.match(plain)
    return Role.ECHOES if is_an_echo else Role.GIVES


def _lifts_a_rule(plain: str) -> bool:
    """Leave that is given for once, or as the exception to a ban, lifts nothing."""
    leave = cues.PERMISSION.search(plain) or cues.RELEASE.search(plain) or cues.RETRACTION.search(plain)
    if not leave or instruction_cues.QUESTION.search(plain) or cues.FOR_NOW.search(cues.RELEASE.sub(" ", plain)):
        return False
    if cues.NEGATION.search(cues.CORRECTION.sub("", plain[: leave.start()])):
        return False
    if leave.re is cues.RETRACTION or cues.FOR_GOOD.search(plain) or cues.CHANGE_OF_MIND.search(plain):
        return True
    is_about_asking = cues.UNASKED.search(plain) or cues.ASK_FIRST.search(plain)
    return bool(is_about_asking) and not cues.AT_HAND.search(plain)


def _weight_in_role(weight: int, role: Role, plain: str) -> int:
    """Leave is itself a rule only if it says so. Of echoes, only a correction adds force."""
    if role is Role.LIFTS:
        return max(weight, ROUTINE) if _says_it_lasts(plain) else ROUTINE
    return min(weight, ROUTINE) if role is Role.ECHOES and not cues.FRAGMENT.match(plain) else weight


def _quotation(sentence: Sentence, plain: str) -> str:
    """One that leans on the sentence before it stays whole."""
    if sentence.quote != sentence.text:
        return sentence.quote
    governs_the_rest = _weight_of_form(plain, plain) > 0
    return rule_clause(cues.TAG_QUESTION.sub("", sentence.quote), _has_a_cue, governs_the_rest)


def _has_a_cue(clause: str) -> bool:
    plain = _plain(clause)
    return bool(_practices(plain) or _weight_of_form(plain, plain))


def _practices(plain: str) -> dict[str, int]:
    """Each with its weight. Nobody forbids one as a matter of routine."""
    found: dict[str, int] = {}
    for practice in PRACTICES if ANY_PRACTICE.search(plain) else ():
        if match := practice.cue.search(plain):
            is_negated = cues.NEGATION.search(cues.CLAUSE_END.split(plain[: match.start()])[-1])
            name = opposite(practice.name) if is_negated else practice.name
            found[name] = max(found.get(name, 0), USUAL if is_negated else 0, practice.weight)
    names = [] if found else NAMED_WAY.findall(plain)
    return found | {name: ROUTINE for name in names if STOP_WORDS.isdisjoint(name.split())}


def _weight(sentence: Sentence, plain: str, practices: dict[str, int], is_remark: bool) -> int:
    """The weight of its form or of its practice, with a point for each further sign."""
    is_question = instruction_cues.QUESTION.search(plain)
    if is_question and not (cues.REQUEST.search(plain) or cues.REBUKE.search(plain)):
        return 0
    of_form = _weight_of_form(plain, sentence.quote.lower())
    if is_question and of_form <= RULE_WEIGHT:
        of_form = 0
    of_practice = max(practices.values(), default=0)
    if not of_form and not of_practice:
        return 0
    if _is_about_one_task(plain, practices):
        return 0 if cues.FOR_NOW.search(plain) or not sentence.is_surely_own else of_practice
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


def _is_about_one_task(plain: str, practices: dict[str, int]) -> bool:
    """It asks for a manner of work, and no clause of any substance beside that is a rule."""
    if not practices or not practices.keys() <= OF_ONE_TASK or _says_it_lasts(plain):
        return False
    clauses = [clause for clause in cues.CLAUSE_END.split(plain) if len(clause.split()) > _SLOGAN_WORDS]
    return all(_practices(clause) or _weight_of_form(clause, clause) < RULE_WEIGHT for clause in clauses)


def _says_it_lasts(plain: str) -> bool:
    return any(cue.search(plain) for cue in (cues.FOR_GOOD, cues.ALWAYS, cues.REBUKE))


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
    if cues.GUARD.search(literal) or cues.ASK_FIRST.search(literal):
        return _STRONG if is_about_work else RULE_WEIGHT
    if cues.REMEMBER.search(literal):
        return RULE_WEIGHT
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
    banned = ban[0] + cues.CLAUSE_END.split(ban.string[ban.end() : ban.end() + _BANNED_CHARS])[0]
    is_general = not cues.THIS_ONE.search(banned) and not cues.OWN_WISH.search(banned)
    return is_general and (leans or bool(cues.WORK.search(banned)))
