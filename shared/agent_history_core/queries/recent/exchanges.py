"""A session as requests with their answers, and which of those a report has room for."""

import re
from itertools import groupby
from typing import NamedTuple

from agent_history_core.extract import git, shell
from agent_history_core.queries.common.requests_made import is_go_ahead
from agent_history_core.queries.recent.turns import Turn
from agent_history_core.sources.events import Kind, Message

_KEY_BYTES = 8  # a shorter prompt, such as a choice from a menu, asks for nothing of its own
_CHARS_OF_A_STEP = 300  # so much of an answer weighs as much as a command
_EDIT_WEIGHT = 3
_OPENING_CHARS = 200
_SUCCEEDED = re.compile(r"\bnow (?:pass|work|succeed|green)|\b(?:pass(?:es|ing)?|work(?:s|ing)|green) now\b", re.I)


class Exchange(NamedTuple):
    """The turns from a prompt to its answer, with those after it that a notice began."""

    turns: list[Turn]

    @property
    def requests(self) -> list[str]:
        """There are several if the person broke in before the answer."""
        said: list[str] = []
        for before, turn in zip([None, *self.turns], self.turns, strict=False):
            overrides = said and before and not before.was_taken_up and turn.prompt and not is_go_ahead(turn.prompt)
            said += [turn.prompt, *turn.interjected] if asks(turn) or overrides else turn.interjected
        return list(dict.fromkeys(said))

    @property
    def last_request(self) -> str:
        return "".join(self.requests[-1:])

    @property
    def edits(self) -> int:
        return sum(turn.edits for turn in self.turns)

    @property
    def telling(self) -> Turn | None:
        """The turn whose answer says best what came of it. That is seldom the last, which a late notice began."""
        closed = [turn for turn in self.turns if turn.closing]
        busiest = max(range(len(closed)), key=lambda place: closed[place].edits, default=0)
        return max(reversed(closed[busiest:]), key=lambda turn: len(turn.closing), default=None)

    @property
    def ends_a_struggle(self) -> bool:
        """Whether its answer opens by saying that something works at last, which outdates the doubts before it."""
        return bool(self.telling and _SUCCEEDED.search(self.telling.closing[:_OPENING_CHARS]))

    @property
    def commits(self) -> bool:
        return any(git.commits_among(turn.messages) for turn in self.turns)

    @property
    def steps(self) -> int:
        return sum(_is_step(message) for turn in self.turns for message in turn.messages)

    @property
    def weight(self) -> int:
        """How much was done and said for its last request. It counts half if a commit tells of it anyway."""
        start = max((place for place, turn in enumerate(self.turns) if asks(turn)), default=0)
        last = Exchange(self.turns[start:])
        said = len(last.telling.closing) if last.telling else 0
        weight = _EDIT_WEIGHT * last.edits + last.steps + said // _CHARS_OF_A_STEP
        return weight // 2 if last.commits else weight


def asks(turn: Turn) -> bool:
    """Whether a turn's prompt says what is wanted."""
    is_command = turn.prompt.startswith("/")
    return is_command or (len(turn.prompt.encode()) >= _KEY_BYTES and not is_go_ahead(turn.prompt))


def exchanges(turns: list[Turn]) -> list[Exchange]:
    found: list[Exchange] = []
    for turn in turns:
        if not found or (turn.prompt and any(earlier.closing for earlier in found[-1].turns)):
            found.append(Exchange([]))
        found[-1].turns.append(turn)
    return found


def chief(candidates: list[Exchange], most: int) -> list[Exchange]:
    """The first, the first and last with edits, two successes and the weightiest. Then from the widest gaps."""
    if len(candidates) <= most:
        return candidates
    weights = [exchange.weight for exchange in candidates]
    places = range(len(candidates))
    editing = [place for place in places if candidates[place].edits]
    successes = [place for place in places if candidates[place].ends_a_struggle]
    chosen = {0, *editing[:1], *editing[-1:], *successes[-2:]}
    chosen.update(sorted(places, key=lambda place: -weights[place])[: most // 2])
    while len(chosen) < most:
        gaps = [list(gap) for is_chosen, gap in groupby(places, key=chosen.__contains__) if not is_chosen]
        longest: list[int] = max(gaps, key=len)
        edge = len(longest) // 3
        chosen.add(max(longest[edge : len(longest) - edge], key=lambda place: weights[place]))
    return [candidates[place] for place in sorted(chosen)]


def _is_step(message: Message) -> bool:
    """A command that does more than look, or work that was handed to a subagent."""
    if message.kind is Kind.COMMAND:
        return not shell.only_looks(message.text)
    return message.kind is Kind.NOTE and bool(message.call)
