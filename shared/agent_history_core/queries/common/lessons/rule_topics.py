"""Which statements give the same rule, and which contradict one another."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from agent_history_core.extract.standing_types import Role, Statement, opposite
from agent_history_core.extract.terms import stem

_ALIKE = 0.6  # the share of their terms that two wordings of one rule have in common
_CHOOSING = re.compile(r"\b(?:use|using|prefer|switch to)\b", re.IGNORECASE)
# Of each of these, a project uses one.
_RIVALS = [
    frozenset(map(stem, names.split()))
    for names in ("npm pnpm yarn bun", "pip uv poetry pipenv conda", "jest vitest mocha", "tabs spaces")
]


def topics(statements: Sequence[Statement]) -> list[list[int]]:
    """The statements' places, by the rule that they give. One that names several practices stands under each."""
    by_practice = defaultdict(list)
    others: dict[int, list[int]] = {}  # by the first of each
    firsts_with: dict[str, list[int]] = defaultdict(list)  # by term
    for number, statement in enumerate(statements):
        for practice in statement.practices:
            by_practice[practice].append(number)
        if statement.practices:
            continue
        terms = _terms(statement)
        shared = Counter(first for term in terms for first in firsts_with[term])
        near = sorted(first for first, count in shared.items() if count >= _ALIKE * len(terms))
        first = next((first for first in near if says_the_same(statements[first], statement)), number)
        others.setdefault(first, []).append(number)
        for term in terms if first == number else ():
            firsts_with[term].append(number)
    return [*by_practice.values(), *others.values()]


def says_the_same(one: Statement, other: Statement) -> bool:
    if one.quote == other.quote:
        return True
    return _alike(_terms(one), _terms(other)) and not _take_sides(one, other) and not contradicts(one, other)


def _take_sides(one: Statement, other: Statement) -> bool:
    """One is only for something that the other is only against."""
    pairs = ((one, other), (other, one))
    return any((pro.wanted - pro.rejected) & (contra.rejected - contra.wanted) for pro, contra in pairs)


def lifts(later: Statement, earlier: Statement) -> bool:
    """It gives leave for what was forbidden, or waives what was demanded."""
    if later.role is not Role.LIFTS:
        return False
    if any(opposite(practice) in earlier.practices for practice in later.practices):
        return True
    return _nested(later.wanted, earlier.rejected) or _nested(later.rejected, earlier.wanted)


def _nested(terms: frozenset[str], others: frozenset[str]) -> bool:
    """One names the same thing as the other, in more words or fewer."""
    return bool(terms and others) and (terms <= others or others <= terms)


def contradicts(later: Statement, earlier: Statement) -> bool:
    """One forbids what the other asks for, or the later puts something else in its place."""
    if any(opposite(practice) in earlier.practices for practice in later.practices):
        return True
    if _alike(later.rejected, earlier.wanted) or _alike(later.wanted, earlier.rejected):
        return True
    return _replaces(later, earlier) and all(_CHOOSING.search(one.quote) for one in (later, earlier))


def _replaces(later: Statement, earlier: Statement) -> bool:
    if later.rejected and later.rejected <= earlier.wanted:
        return True
    chosen = ((later.wanted & rivals, earlier.wanted & rivals) for rivals in _RIVALS)
    return any(new and old and new.isdisjoint(old) for new, old in chosen)


def _terms(statement: Statement) -> frozenset[str]:
    return statement.wanted | statement.rejected


def _alike(terms: frozenset[str], others: frozenset[str]) -> bool:
    return bool(terms) and len(terms & others) >= _ALIKE * len(terms | others)
