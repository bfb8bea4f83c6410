"""A query together with its rewordings: one ranking, one list of terms, and one judgement of a hit."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from statistics import fmean

from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common.confidence import Match
from agent_history_core.queries.common.question import Term
from agent_history_core.queries.common.ranking import Ranked, rounded
from agent_history_core.queries.search.wording import Wording

_DEPTH = 12  # of each ranking that is fused at a time. It is fixed, so that pages never overlap
_REWORDED_WEIGHT = 0.25  # in choosing passages, of a word that only a rewording has


def fused(wordings: list[Wording], by_turn: bool) -> Iterator[Ranked]:
    """Each session is shown where the wording that scored it highest found it."""
    rankings = [wording.ranked() for wording in wordings]
    if len(rankings) == 1:
        yield from rankings[0]
        return
    given: set[tuple[int, ...]] = set()
    ceiling = math.inf
    while layer := [ranked for ranking in rankings for ranked in islice(ranking, _DEPTH)]:
        findings = defaultdict(list)
        for ranked in layer:
            if ranked.key(by_turn) not in given:
                findings[ranked.key(by_turn)].append(ranked)
        given.update(findings)
        averaged = [_averaged(found, len(rankings)) for found in findings.values()]
        for ranked in sorted(averaged, key=lambda ranked: -rounded(ranked.score)):
            ceiling = min(ceiling, ranked.score)
            yield ranked._replace(score=ceiling)


def _averaged(found: list[Ranked], rankings: int) -> Ranked:
    """The root of the mean square, so that being first twice counts for more than being middling everywhere."""
    best = max(found, key=lambda ranked: rounded(ranked.score))
    return best._replace(score=math.sqrt(sum(ranked.score**2 for ranked in found) / rankings))


def terms(wordings: list[Wording]) -> list[Term]:
    """The query's, and with less weight those that only its rewordings have."""
    found = {term.stem: term for term in wordings[0].question.terms}
    for wording in wordings[1:]:
        for term in wording.question.terms:
            found.setdefault(term.stem, term._replace(weight=term.weight * _REWORDED_WEIGHT))
    return list(found.values())


def match(wordings: list[Wording], ref: BlockRef) -> Match:
    """The query's own, unless the better half of the rewordings match better. One alone may just be too general."""
    own = wordings[0].match(ref)
    if own.is_strong or len(wordings) == 1:
        return own
    shares = sorted((wording.match(ref).share for wording in wordings[1:]), reverse=True)
    return own._replace(share=max(own.share, fmean(shares[: math.ceil(len(shares) / 2)])))
