"""Quoting a long answer in little room: its opening, its conclusions and each of its points, before any detail."""

import re
from collections.abc import Iterable
from itertools import takewhile

from agent_history_core.extract.text import one_line
from agent_history_core.queries.common.query_text import stems_of
from agent_history_core.queries.recent import loose_ends
from agent_history_core.queries.recent.outline import QUESTION_MARKS, Piece, Role, outline

_SENTENCE_CHARS = 220
_SHORTEST_PIECE = 70
_MOST_CONCLUSIONS = 2
_LAST_PARAGRAPHS = 2
_REQUEST_CHARS = 400  # the words of a request are looked for in so much of it
_MOST_REPLIES = 2
_WORDS_OF_A_REPLY = 2
_GAP = "…"
_CONCLUSION = re.compile(
    r"^(?:\S{1,3} )?(?:yes|no),"
    r"|\b(?:root cause|most likely|verdict|bottom line|in short|conclusion|recommend|key finding|tl;dr|the fix\b)"
    r"|\bfix(?:ed|es)?\b[^.:：]{0,20}[:：] ?\S|[结結][论論]|建[议議]",
    re.IGNORECASE,
)
_STATE_OF_GIT = re.compile(
    r"\bun(?:committed|pushed|staged)\b|\b(?:ready (?:to|for)|not|n't|nothing)\b.{0,30}\b(?:commit|push)", re.IGNORECASE
)


def main_points(answer: str, limit: int, request: str = "") -> str:
    """The answer to `request` on one line, in about `limit` characters. Each gap is marked."""
    return _Quotation(outline(answer), limit).chosen(request) or one_line(answer, limit)


def lasting_points(answer: str, limit: int, request: str = "") -> str:
    """The same of an earlier answer. It keeps its reservations, but not what later turns will have overtaken."""
    pieces = outline(answer)
    passing = {number for number, piece in enumerate(pieces) if _is_passing(piece) and (number or len(pieces) == 1)}
    reservations = [number for number, piece in enumerate(pieces) if loose_ends.is_reservation(piece.text)]
    first = [_what_it_leads_to(pieces, number) for number in reservations[:1]]
    return _Quotation(pieces, limit, passing).chosen(request, also=first)


def last_said(narration: str, limit: int) -> str:
    """It keeps its end, which says what was to come next. One as long as a report is quoted like one."""
    texts = [piece.text for piece in outline(narration)]
    whole = " ".join(texts) or narration
    if len(whole) > 2 * limit:
        return main_points(narration, 2 * limit)
    if len(whole) <= limit or len(texts) < 2:
        return one_line(whole, limit)
    end = one_line(texts[-1], limit * 3 // 5)
    return f"{one_line(' '.join(texts[:-1]), limit - len(end))} {end}"


def _what_it_leads_to(pieces: list[Piece], number: int) -> int:
    """A piece that only introduces something gives way to that."""
    return next((one for one in range(number, len(pieces)) if not pieces[one].introduces), number)


def _is_passing(piece: Piece) -> bool:
    return piece.role is Role.PARAGRAPH and (
        piece.text.endswith(QUESTION_MARKS) or bool(_STATE_OF_GIT.search(piece.text))
    )


class _Quotation:
    """Owns the room, and the pieces that were given some of it."""

    def __init__(self, pieces: list[Piece], limit: int, unwanted: Iterable[int] = ()) -> None:
        self._pieces = pieces
        self._unwanted = set(unwanted)
        self._room = limit
        self._kept: dict[int, str] = {}

    def chosen(self, request: str, also: Iterable[int] = ()) -> str:
        everything = [number for number in range(len(self._pieces)) if number not in self._unwanted]
        if sum(len(self._pieces[number].text) + 1 for number in everything) <= self._room:
            return " ".join(self._pieces[number].text for number in everything)
        self._keep(self._opening())
        self._keep([*self._conclusions(), *also])
        if (share := self._room // (2 * _MOST_REPLIES)) >= _SHORTEST_PIECE:
            self._keep(self._replies_to(request), each=min(share, _SENTENCE_CHARS))
        if (share := self._room // (3 * _LAST_PARAGRAPHS)) >= _SHORTEST_PIECE:
            self._keep(self._last_paragraphs(), each=share)
        points = self._chief_list()
        share = self._room // max(1, len(points)) - 4
        self._keep(points, each=min(_SENTENCE_CHARS, max(_SHORTEST_PIECE, share)))
        self._keep(self._last_paragraphs())
        self._keep(self._section_starts())
        self._keep(everything)
        return self._joined()

    def _keep(self, numbers: Iterable[int], each: int = _SENTENCE_CHARS) -> None:
        """In their order, until one does not fit. Each comes with what it stands under."""
        for number in numbers:
            if number in self._unwanted:
                continue
            needed = {one: one_line(self._pieces[one].text, each) for one in self._with_leads(number)}
            excess = sum(len(text) + 2 for text in needed.values()) - self._room
            if excess > 0 and needed:
                left = len(needed[number]) - excess
                if left < _SHORTEST_PIECE and self._kept:
                    return
                needed[number] = one_line(needed[number], max(left, _SHORTEST_PIECE))
            self._kept |= needed
            self._room -= sum(len(text) + 2 for text in needed.values())

    def _with_leads(self, number: int | None) -> list[int]:
        """A piece and those that it stands under or points back to, as far as they are not yet kept."""
        chain = []
        while number is not None and number not in self._kept:
            chain.append(number)
            piece = self._pieces[number]
            number = number - 1 if number and piece.points_back else piece.under
        return chain

    def _opening(self) -> list[int]:
        """The prose before any list, up to a third of the room. What only leads up to more is not enough."""
        found: list[int] = []
        length = 0
        for number, piece in enumerate(self._pieces):
            is_prose = piece.role in (Role.HEADING, Role.PARAGRAPH)
            is_enough = length > _SHORTEST_PIECE // 2 and length + len(piece.text) > self._room // 3
            if is_enough or (not is_prose and (found or piece.role is Role.POINT)):
                break
            found.append(number)
            length += 0 if piece.introduces else len(piece.text)
        return found

    def _conclusions(self) -> list[int]:
        found = []
        for number, piece in enumerate(self._pieces):
            if piece.role in (Role.HEADING, Role.PARAGRAPH) and _CONCLUSION.search(piece.text[:_SHORTEST_PIECE]):
                found.append(_what_it_leads_to(self._pieces, number))
        return found[:_MOST_CONCLUSIONS]

    def _replies_to(self, request: str) -> list[int]:
        """Those that speak of the parts of the request of which nothing is quoted yet."""
        unmet = set(stems_of(request[:_REQUEST_CHARS])).difference(*map(stems_of, self._kept.values()))
        if len(unmet) < _WORDS_OF_A_REPLY:
            return []
        words = {
            number: unmet.intersection(stems_of(piece.text[:_SENTENCE_CHARS]))
            for number, piece in enumerate(self._pieces)
            if piece.role is not Role.CODE and not piece.introduces and number not in self._kept
        }
        found: list[int] = []
        while words and len(found) < _MOST_REPLIES:
            best = max(words, key=lambda number: len(words[number] & unmet))
            if len(words[best] & unmet) < _WORDS_OF_A_REPLY:
                break
            found.append(best)
            unmet -= words[best]
        return found

    def _chief_list(self) -> list[int]:
        """The list that is called a conclusion, or else the first, which has the changes or a review's findings."""
        points = [number for number, piece in enumerate(self._pieces) if piece.role is Role.POINT and piece.opens_line]
        first = [number for number in self._conclusions() if number in points] or points
        return [number for number in points if self._pieces[number].under == self._pieces[first[0]].under]

    def _last_paragraphs(self) -> list[int]:
        """The starts of those after the last list, and their very end, the last first. They say what remains."""
        backwards = reversed(range(len(self._pieces)))
        ending = takewhile(lambda number: self._pieces[number].role is Role.PARAGRAPH, backwards)
        stated = [number for number in ending if not self._pieces[number].text.endswith(QUESTION_MARKS)]
        starts = [number for number in stated if self._pieces[number].opens_line][:_LAST_PARAGRAPHS]
        return list(dict.fromkeys([*starts[:1], *stated[:1], *starts[1:]]))

    def _section_starts(self) -> list[int]:
        return [number for number, piece in enumerate(self._pieces) if piece.under == number - 1 and piece.opens_line]

    def _joined(self) -> str:
        for number in sorted(self._kept, reverse=True):
            piece = self._pieces[number]
            is_a_lead = piece.introduces and piece.role is not Role.POINT
            leads_nowhere = is_a_lead and number + 1 not in self._kept
            if leads_nowhere and number and all(self._pieces[one].under != number for one in self._kept):
                del self._kept[number]
        parts = []
        for number in range(len(self._pieces)):
            if number in self._kept:
                parts.append(self._kept[number])
            elif not parts or not parts[-1].endswith(_GAP):
                parts.append(_GAP)
        return " ".join(parts)
