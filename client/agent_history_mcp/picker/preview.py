"""What is shown of the selected row: a hit's answering passages, or a session's last answer and its goal."""

from typing import NamedTuple

from agent_history_core.queries.common.rows import fitted
from agent_history_core.queries.common.style import cells, count
from agent_history_core.queries.common.types import Listed, Session
from agent_history_core.queries.handoff.types import HandoffResult
from agent_history_core.queries.search.types import Hit, SearchResult
from agent_history_core.queries.transcript.types import SessionResult
from agent_history_mcp.cli import launch
from agent_history_mcp.cli.reader import Reader
from agent_history_mcp.picker import sections
from agent_history_mcp.picker.background import Lane
from agent_history_mcp.picker.lines import LOOKS, Layout, Line, ending, highlighted, paragraph
from agent_history_mcp.picker.reading import start_of
from agent_history_mcp.picker.sections import Answer, Section

_PAUSE_SECONDS = 0.3  # in the typing, before a hit's answers are read. Reading them would slow the next search
_PAGE_CHARS = 30_000
_INDENT = "  "


class _Content(NamedTuple):
    """All that is known of a row so far."""

    sections: list[Section]
    size: str = ""


class Preview:
    """Owns the sections of one row, and how far they are scrolled. What the row lacks is asked for."""

    def __init__(self, reader: Reader) -> None:
        self._reader, self._lane = reader, Lane()
        self._shown: tuple[Session | None, str] = (None, "")
        self._content = _Content([])
        self._matches: list[str] = []
        self._is_folder_gone = False
        self.top = 0

    def show(self, row: Session | None, query: str, matches: list[str]) -> None:
        if (row, query) == self._shown:
            return
        self._lane.drop()
        self._shown, self._matches, self.top = (row, query), matches, 0
        folder = row.project if row and not self._reader.is_sample else ""
        self._is_folder_gone = bool(folder) and not launch.is_there(folder)
        if isinstance(row, Listed):
            self._content = _Content([], count(row.turn_count, "turn"))
            self._lane.start(lambda: self._summary(row), self._take, self._fail)
        elif isinstance(row, Hit) and not row.detailed and row.matched_in != "title":
            self._content = _Content(sections.of_hit(row))
            self._lane.start(lambda: self._with_passages(row, query), self._take_hit, self._fail)
        elif isinstance(row, Hit):
            self._take_hit(row)

    def lines(self, width: int) -> list[Line]:
        row, _ = self._shown
        if row is None:
            return []
        lines = [[(LOOKS["dim"], self._facts(row, width))]]
        for section in self._content.sections:
            lines += [[(LOOKS["label"], fitted(section.label, width))], *self._text(section, width)]
        return lines

    def _facts(self, row: Session, width: int) -> str:
        """A long folder loses its start, so that its name and its mark stay in sight."""
        before = "".join(f"{fact} · " for fact in ("archived" if row.archived else "", self._content.size) if fact)
        mark = " (gone)" if self._is_folder_gone else ""
        folder = ending(Layout(width).path(row.project), width - cells(f"{before}{mark} …")) + mark
        return fitted(" · ".join(filter(None, [before.removesuffix(" · "), folder, row.branch])), width)

    def _text(self, section: Section, width: int) -> list[Line]:
        if section.most_lines is None:
            return highlighted(paragraph(section.text, width, indent=_INDENT), self._matches)
        lines = highlighted(paragraph(section.text, width - len("…  …"), indent=_INDENT), self._matches)
        return (
            _best_stretch(lines, section.most_lines) if section.is_a_match else _stretch(lines, 0, section.most_lines)
        )

    def _with_passages(self, hit: Hit, query: str) -> Hit:
        inside = self._reader.ask(SearchResult, query=query, unfinished=True, session=hit.session_id, limit=1)
        return inside.results[0] if inside.results else hit

    def _with_answers(self, hit: Hit) -> _Content:
        page = self._reader.ask(
            SessionResult, session_id=hit.session_id, cursor=start_of(hit.turn), max_chars=_PAGE_CHARS
        )
        answer, last = sections.answer_in_full(hit, page), None
        if hit.turn < page.turn_count:
            last = self._last_answer(hit.session_id, after=answer.turn if answer else hit.turn)
        size = f"turn {hit.turn:,} of {page.turn_count:,}" if page.turn_count else ""
        return _Content(sections.of_hit(hit, answer, last), size)

    def _last_answer(self, session_id: str, after: int) -> Answer | None:
        brief = self._reader.ask(HandoffResult, session_id=session_id)
        place = brief.last_words_at
        is_later = place and not place.inherited_from and place.turn > after
        return Answer(place.turn, brief.last_words) if place and is_later else None

    def _summary(self, session: Listed) -> _Content:
        brief = self._reader.ask(HandoffResult, session_id=session.session_id)
        return _Content(sections.of_session(brief), count(session.turn_count, "turn"))

    def _take_hit(self, hit: Hit) -> None:
        self._content = _Content(sections.of_hit(hit))
        self._lane.start(lambda: self._with_answers(hit), self._take, self._fail, _PAUSE_SECONDS)

    def _take(self, content: _Content) -> None:
        self._content = content

    def _fail(self, error: str) -> None:
        self._content = self._content._replace(sections=[Section("No full preview", error), *self._content.sections])


def is_label(line: Line) -> bool:
    return bool(line) and line[0][0] == LOOKS["label"]


def _best_stretch(lines: list[Line], length: int) -> list[Line]:
    """The first with the most of the query's words."""

    def words_from(start: int) -> int:
        pieces = (piece for line in lines[start : start + length] for piece in line)
        return len({text.lower() for look, text in pieces if look == LOOKS["match"]})

    return _stretch(lines, max(range(max(1, len(lines) - length + 1)), key=words_from), length)


def _stretch(lines: list[Line], start: int, length: int) -> list[Line]:
    """With a mark at each end that is cut."""
    kept = lines[start : start + length]
    if start:
        kept[0] = [("", f"{_INDENT}… "), *kept[0][1:]]
    if start + length < len(lines) and not "".join(text for _, text in kept[-1]).endswith("…"):
        kept[-1] = [*kept[-1], ("", " …")]
    return kept
