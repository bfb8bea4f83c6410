"""Grouping tasks into workflows, by like requests and by the distinctive steps that they share."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import chain, groupby
from typing import NamedTuple

from agent_history_core.queries.common.memory import Era, PackedMemory
from agent_history_core.queries.skills.groups import Catalogue, Group, sessions_of
from agent_history_core.queries.skills.runs import Run, RunFinder
from agent_history_core.queries.skills.step_keys import is_call, is_chore, is_distinctive, is_edit, is_telling
from agent_history_core.queries.skills.tasks import MINIMUM_SESSIONS, Task
from agent_history_core.queries.skills.workflows import LEAST_COHESION, Workflow, is_routine, is_worth_it

_COMMON_TERM = 0.1  # a word in this share of the other requests says nothing about these
_LEAST_PART = 1 / 3  # of its telling steps. Work that was asked for otherwise, and has fewer, only contains the steps


class _Asked(NamedTuple):
    """The words that a group's runs share, whatever other requests say."""

    terms: dict[str, int]  # each with the number of its tasks that have it
    tasks: int


class _Verdict(NamedTuple):
    """What a group is worth, given the words that set it apart."""

    strays: frozenset[int] = frozenset()  # the fingerprints of tasks that are other work; the rest is judged anew
    keys: frozenset[str] = frozenset()  # none if it is worth nothing
    runs: int = 0
    effort: float = 0
    needs_cohesion: bool = False


class _Candidate(NamedTuple):
    """A workflow without its runs, which are looked for only if it is reached."""

    effort: float
    group: Group
    keys: frozenset[str]
    terms: frozenset[str]
    cohesion: float


_ASKED, _VERDICTS = PackedMemory(1 << 19, _Asked), PackedMemory(1 << 19, _Verdict)


def find(era: Era, tasks: list[Task]) -> Iterator[Workflow]:
    """Those that are worth a skill, by the effort that it would save."""
    catalogue = Catalogue(tasks)
    judge = _Judge(era, catalogue)
    candidates = sorted(filter(None, map(judge.candidate, catalogue.groups())), key=lambda one: -one.effort)
    kept: list[Workflow] = []
    for _, equals in groupby(candidates, key=lambda one: one.effort):
        for workflow in sorted(map(judge.workflow, equals), key=lambda one: sorted(task.order for task in one.tasks)):
            if not any(_repeats(workflow, other) for other in kept):
                kept.append(workflow)
                yield workflow


class _Judge:
    """Weighs groups for one request. What follows from a group's own sessions is kept between requests."""

    def __init__(self, era: Era, catalogue: Catalogue) -> None:
        self._era, self._catalogue = era, catalogue
        self._runs_of = lru_cache(1)(RunFinder(catalogue.tasks).runs_of)

    def candidate(self, group: Group) -> _Candidate | None:
        if sessions_of(group) < MINIMUM_SESSIONS:
            return None
        fingerprint = hash(tuple(sorted(task.fingerprint for task in group)))
        terms = self._uncommon(_ASKED.recall(self._era, fingerprint, partial(self._asked, group)))
        verdict = _VERDICTS.recall(self._era, hash((fingerprint, terms)), partial(self._verdict, group, terms))
        if verdict.strays:
            return self.candidate(frozenset(task for task in group if task.fingerprint not in verdict.strays))
        if not verdict.keys:
            return None
        cohesion = min(1.0, verdict.runs / min(self._catalogue.sessions_taking[key] for key in _marks(verdict.keys)))
        if verdict.needs_cohesion and cohesion < LEAST_COHESION:
            return None
        return _Candidate(verdict.effort, group, verdict.keys, terms, cohesion)

    def workflow(self, candidate: _Candidate) -> Workflow:
        runs = self._runs_of(candidate.group)
        return Workflow(runs, _tasks(candidate.group, runs), candidate.keys, candidate.terms, candidate.cohesion)

    def _asked(self, group: Group) -> _Asked:
        runs = self._runs_of(group)
        tasks, most = _tasks(group, runs), max(MINIMUM_SESSIONS, len(runs) / 2)
        asked = Counter(chain.from_iterable(run.terms for run in runs))
        inside = Counter(chain.from_iterable(task.terms for task in tasks))
        return _Asked({term: inside[term] for term, count in asked.items() if count >= most}, len(tasks))

    def _uncommon(self, asked: _Asked) -> frozenset[str]:
        usual = max(MINIMUM_SESSIONS, _COMMON_TERM * (len(self._catalogue.tasks) - asked.tasks))
        asking = self._catalogue.tasks_asking
        return frozenset(term for term, inside in asked.terms.items() if asking[term] - inside <= usual)

    def _verdict(self, group: Group, terms: frozenset[str]) -> _Verdict:
        runs = self._runs_of(group)
        taken = Counter(chain.from_iterable(run.keys for run in runs))
        most = max(MINIMUM_SESSIONS, len(runs) // 2 + 1)
        keys = frozenset(key for key, count in taken.items() if count >= most and not is_chore(key))
        if not is_routine(runs, keys):
            keys = frozenset(key for key in keys if not is_edit(key))
        if strays := [task for run in runs if _is_other_work(run, keys, terms) for task in run.tasks]:
            return _Verdict(strays=frozenset(task.fingerprint for task in strays))
        if not terms:  # an agent reaches for the same tools in any work
            keys = frozenset(key for key in keys if not is_call(key))
        cohesive = Workflow(runs, _tasks(group, runs), keys, terms, cohesion=1)
        if not _marks(keys) or not is_worth_it(cohesive):
            return _Verdict()
        needs_cohesion = not is_worth_it(cohesive._replace(cohesion=0))
        return _Verdict(keys=keys, runs=len(runs), effort=cohesive.effort, needs_cohesion=needs_cohesion)


def _tasks(group: Group, runs: list[Run]) -> Group:
    return group.union(*(run.tasks for run in runs))


def _marks(keys: frozenset[str]) -> list[str]:
    return list(filter(is_distinctive, keys)) or list(filter(is_edit, keys))


def _is_other_work(run: Run, keys: frozenset[str], terms: frozenset[str]) -> bool:
    is_asked_otherwise = all(2 * len(terms.intersection(task.terms)) < len(terms) for task in run.tasks)
    return is_asked_otherwise and len(run.telling & keys) < _LEAST_PART * len(run.telling)


def _repeats(workflow: Workflow, better: Workflow) -> bool:
    """Whether it is a part or a variant of a better one: it has little evidence of its own, or no step of its own."""
    if all(key in better.keys for key in workflow.keys if is_telling(key)):
        return True
    if better.tasks.isdisjoint(workflow.tasks):
        return False
    own = (task for run in workflow.runs if better.tasks.isdisjoint(run.tasks) for task in run.tasks)
    return sessions_of(own) < max(MINIMUM_SESSIONS, len(workflow.runs) / 2)
