"""The person's standing instructions and corrections, in their own words."""

import re
from collections import defaultdict
from functools import partial
from typing import Any, NamedTuple

from agent_history_core.extract.standing_types import RULE_WEIGHT, Role
from agent_history_core.index.projections import statements
from agent_history_core.index.projections.statements import StatementRow
from agent_history_core.index.selection import Selection
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.lessons.latest_rows import LatestRows
from agent_history_core.queries.common.lessons.lesson_types import Rule, Wording
from agent_history_core.queries.common.lessons.rule_topics import contradicts, lifts, says_the_same, topics
from agent_history_core.queries.common.lessons.selected_projects import SelectedProjects
from agent_history_core.queries.common.lessons.survey import Survey
from agent_history_core.queries.common.memory import PackedMemory

_MOST_STATEMENTS = 2000
_MOST_RULES = 60  # of one project
_MOST_FOR_REPETITION = 4
_MOST_WORDINGS = 15
_TEMPLATE_CHARS = 200  # that a prompt has beside the sentence
_STOCK_PHRASE_WORDS = 5  # a person may type so many alike by habit
_POINTING = re.compile(r"\b(?:this|these|those|both|above)\b", re.IGNORECASE)


class _Topic(NamedTuple):
    """One rule, in all its wordings."""

    clearest: StatementRow
    force: int  # the weight of its weightiest wording
    sessions: int
    last_given: int
    others: list[StatementRow]

    @property
    def weight(self) -> int:
        return self.force + min(self.sessions - 1, _MOST_FOR_REPETITION)

    @property
    def rank(self) -> tuple[int, int, int, str]:
        return -self.weight, -self.sessions, -self.last_given, self.clearest.statement.quote


class _Said(NamedTuple):
    """A statement, with what can be told of it from its own session."""

    session: int
    time: int
    row: StatementRow
    is_withdrawn: bool
    is_amid_much: bool  # it is no stock phrase, and its prompt has much other text


class _Ranked(NamedTuple):
    rank: tuple[int, int, int, str]
    rule: Rule


def _read(history: History, selection: Selection, limit: int) -> list[_Said]:
    def said(row: StatementRow) -> _Said:
        quote = row.statement.quote
        is_amid_much = row.prompt_chars - len(quote) > _TEMPLATE_CHARS and len(quote.split()) > _STOCK_PHRASE_WORDS
        return _Said(row.ref.session, row.time, row, history.is_withdrawn(row.ref), is_amid_much)

    return list(map(said, statements.latest(history.snapshot, selection, limit)))


_SAID = LatestRows(_read, _MOST_STATEMENTS, 5 << 20, size_of=lambda said: 1500 + 8 * len(said.row.statement.quote))
_PROJECTS = PackedMemory(1 << 19, list[_Ranked])


def standing_rules(survey: Survey, selection: Selection) -> list[Rule]:
    """All that are worth showing, the best first. Each project's rules are counted, and contradicted, on their own."""
    rows = [said.row for said in _without_templates(_SAID.of(survey, selection)) if not said.is_withdrawn]
    projects = SelectedProjects(survey, selection, {row.project for row in rows})
    by_project = defaultdict(list)
    for row in rows:
        places = (projects.in_main_checkout("", folder) for folder in (row.cwd, row.project))
        by_project[next(filter(None, map(projects.holding, places)), "")].append(row)
    found = []
    for given in by_project.values():
        key = hash((*given, survey.fingerprint_of([row.ref.session for row in given])))
        found += _PROJECTS.recall(survey.era, key, partial(_of_project, survey, given))
    return [rule for _, rule in sorted(found, key=lambda one: one.rank)]


def _without_templates(every: list[_Said]) -> list[_Said]:
    """A sentence that recurs to the letter amid much other text was not typed each time."""
    sessions = defaultdict(set)
    for said in every:
        if said.is_amid_much:
            sessions[said.row.statement.quote].add(said.session)
    return [said for said in every if len(sessions.get(said.row.statement.quote, ())) < 2]


def _of_project(survey: Survey, rows: list[StatementRow]) -> list[_Ranked]:
    standing = _standing(_topics(rows, survey.families))
    return [_Ranked(topic.rank, _described(survey.history, topic)) for topic in standing]


def _topics(rows: list[StatementRow], family_of: dict[int, str]) -> list[_Topic]:
    """Those that weigh enough, the best first. The rows come latest first."""
    leaves = [row for row in rows if row.statement.role is Role.LIFTS][:_MOST_RULES]
    rows = [row for row in rows if row.statement.role is not Role.LIFTS or row.statement.weight >= RULE_WEIGHT]
    found = []
    for numbers in topics([row.statement for row in rows]):
        given = _since_it_was_lifted([rows[number] for number in numbers], leaves)
        if quotable := [row for row in given if row.statement.role is not Role.ECHOES]:
            clearest, force = max(quotable, key=_clarity), max(row.statement.weight for row in given)
            sessions = len({family_of[row.ref.session] for row in given})
            others = [row for row in given if row is not clearest]
            found.append(_Topic(clearest, force, sessions, given[0].time, others))
    return sorted((topic for topic in found if topic.weight >= RULE_WEIGHT), key=lambda topic: topic.rank)[:_MOST_RULES]


def _since_it_was_lifted(given: list[StatementRow], leaves: list[StatementRow]) -> list[StatementRow]:
    """Leave that answers one wording of a rule ends all that came before it."""
    for leave in leaves:
        if any(row.time < leave.time and lifts(leave.statement, row.statement) for row in given):
            return [row for row in given if row.time >= leave.time]
    return given


def _clarity(row: StatementRow) -> tuple[int, bool, int]:
    """A short wording that points at nothing has least of its task."""
    return row.statement.weight, not _POINTING.search(row.statement.quote), -len(row.statement.quote)


def _standing(found: list[_Topic]) -> list[_Topic]:
    """Without those that a later rule contradicts. One whose words a better one has becomes a wording of that."""
    kept: list[_Topic] = []
    for topic in found:
        statement = topic.clearest.statement
        later = (other.clearest.statement for other in found if other.last_given > topic.last_given)
        if any(other != statement and contradicts(other, statement) for other in later):
            continue
        if better := next((one for one in kept if says_the_same(one.clearest.statement, statement)), None):
            wordings = dict.fromkeys([*better.others, topic.clearest, *topic.others])
            better.others[:] = sorted((row for row in wordings if row != better.clearest), key=lambda row: -row.time)
        else:
            kept.append(topic)
    return kept


def _described(history: History, topic: _Topic) -> Rule:
    def fields(row: StatementRow) -> dict[str, Any]:
        return {**history.place(row.ref, row.time), "quote": row.statement.quote}

    also_said = [Wording(**fields(row)) for row in topic.others[:_MOST_WORDINGS]]
    return Rule(**fields(topic.clearest), also_said=also_said, sessions=topic.sessions)
