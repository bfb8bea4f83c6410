"""Spending a reply's room on the sentences that are likeliest to answer, and on what later changed the answer."""

import re
from itertools import groupby

from agent_history_core.queries.common.cursor import Cursor
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.ranking import rounded
from agent_history_core.queries.search import cues
from agent_history_core.queries.search.candidates import Candidate
from agent_history_core.queries.search.hits import kind_of
from agent_history_core.queries.search.talk import Said
from agent_history_core.queries.search.types import Quotation
from agent_history_core.sources.events import Kind

_LEAST_WORTH = 0.00009  # the chance of showing the answer that a character must buy
_ALWAYS_SPENT = 900  # characters that the first hit's matches get, however small their chances
_LABEL_CHARS = 15  # what a sentence costs beside its text, since a fragment is harder to read
_ON_THE_SUBJECT = 0.5  # of the query, for a later turn to be about the same thing
_VALUE = re.compile(r"\d+(?:\.\d+)+|\d{2,}|[^\W\d]\w*(?:[_./-]\w+)+")  # a version, a number or a name from code


def _cost(candidate: Candidate) -> int:
    return candidate.end - candidate.start + _LABEL_CHARS


def likeliest(sessions: list[tuple[float, list[Candidate]]], room: int) -> list[list[Candidate]]:
    """For each session, given with its own chance, the sentences to show. A sure answer leaves room unused."""
    offers = [
        (worth, number, candidate)
        for number, (chance, found) in enumerate(sessions)
        for candidate in found
        if (worth := chance * candidate.chance / _cost(candidate)) >= _LEAST_WORTH or (not number and candidate.context)
    ]
    chosen: list[list[Candidate]] = [[] for _ in sessions]
    texts: set[str] = set()
    used = 0
    for worth, number, candidate in sorted(offers, key=lambda offer: -rounded(offer[0])):
        is_wanted = worth >= _LEAST_WORTH or used < _ALWAYS_SPENT
        if is_wanted and used + _cost(candidate) <= room and (text := candidate.text.strip()) not in texts:
            used += _cost(candidate)
            texts.add(text)
            chosen[number].append(candidate)
    return chosen


def later_changes(chosen: list[Candidate], found: list[Candidate], messages: list[Said]) -> list[Candidate]:
    """After the best sentence's turn: the last prompt that overrules it, and the agent's last change of course."""
    if not chosen:
        return []
    best = max(chosen, key=lambda candidate: rounded(candidate.chance)).said.ref

    def is_later(said: Said) -> bool:
        return said.ref.file == best.file and said.ref.turn > best.turn

    prompts = [
        Candidate(said, 0, 0, len(said.message.text), 0, 0)
        for said in messages
        if is_later(said) and _overrules(said, chosen)
    ]
    answers = [candidate for candidate in found if is_later(candidate.said) and _changes_course(candidate)]
    return prompts[-1:] + answers[-1:]


def _overrules(said: Said, chosen: list[Candidate]) -> bool:
    """A short prompt that changes course on the subject, or that picks a value which the turn before it offered."""
    if not said.is_short_prompt:
        return False
    prompt = said.message.text
    if max(said.share, said.share_before) >= _ON_THE_SUBJECT and cues.CHANGES_COURSE.search(prompt.lower()):
        return True
    offers = [candidate.text for candidate in chosen if candidate.said.ref.turn == said.ref.turn - 1]
    return "?" not in prompt and any(value in offer for value in _VALUE.findall(prompt) for offer in offers)


def _changes_course(candidate: Candidate) -> bool:
    is_answer = candidate.said.message.kind is Kind.ANSWER
    return (
        is_answer and candidate.context >= _ON_THE_SUBJECT and bool(cues.CHANGES_COURSE.search(candidate.text.lower()))
    )


def quoted(history: History, chosen: list[Candidate], later: list[Candidate]) -> list[Quotation]:
    """In the session's order. Sentences that stand side by side are one passage."""
    changes = {candidate.order for candidate in later}
    in_order = sorted([*chosen, *later], key=lambda candidate: candidate.order)
    found = []
    for _, of_message in groupby(in_order, key=lambda candidate: candidate.order[:2]):
        for run in _runs(list(of_message)):
            said, start, end = run[0].said, run[0].start, max(candidate.end for candidate in run)
            text, parent = said.message.text, history.parent(said.ref)
            quotation = Quotation(
                turn=parent.session_turn if parent else 1,
                text=text[start:end].strip(),
                cursor=str(Cursor.at(said.ref, said.position, said.message, False, start)),
                kind=kind_of(said.message, said.ref),
                withdrawn=history.is_withdrawn(said.ref),
                cut=len(text[start:end].strip()) < len(text.strip()),
                later=any(candidate.order in changes for candidate in run),
            )
            found.append(quotation)
    return found


def _runs(of_message: list[Candidate]) -> list[list[Candidate]]:
    runs: list[list[Candidate]] = []
    for candidate in of_message:
        if runs and (candidate.number <= runs[-1][-1].number + 1 or candidate.start < runs[-1][0].end):
            runs[-1].append(candidate)
        else:
            runs.append([candidate])
    return runs
