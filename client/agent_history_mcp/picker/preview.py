"""What is shown of the selected row: a hit's answering passages, or a session's goal and last answer."""

from itertools import groupby
from typing import NamedTuple

from agent_history_core.queries.common.rows import fitted
from agent_history_core.queries.common.style import count
from agent_history_core.queries.common.types import WITHDRAWN, Listed, Session
from agent_history_core.queries.handoff.types import HandoffResult
from agent_history_core.queries.search.types import Hit, Quotation, SearchResult
from agent_history_mcp.cli.reader import Reader
from agent_history_mcp.picker.background import Lane
from agent_history_mcp.picker.lines import LOOKS, Layout, Line, highlighted, paragraph

_SPEAKERS = {"prompt": "you", "remark": "you"}  # any other kind of passage goes by its own name


class Section(NamedTuple):
    """A labelled text."""

    label: str
    text: str


class Preview:
    """Owns the sections of one row, and how far they are scrolled. What the row lacks is asked for."""

    def __init__(self, reader: Reader) -> None:
        self._reader, self._lane = reader, Lane()
        self._shown: tuple[Session | None, str] = (None, "")
        self._sections: list[Section] = []
        self._matches: list[str] = []
        self.top = 0

    def show(self, row: Session | None, query: str, matches: list[str]) -> None:
        if (row, query) == self._shown:
            return
        self._lane.drop()
        self._shown, self._matches, self.top = (row, query), matches, 0
        self._sections = _of_hit(row) if isinstance(row, Hit) else []
        if isinstance(row, Hit) and not row.detailed and row.matched_in != "title":
            self._lane.start(lambda: self._passages(row, query), self._take, self._fail)
        elif isinstance(row, Listed):
            self._lane.start(lambda: self._summary(row), self._take, self._fail)

    def lines(self, width: int) -> list[Line]:
        row, _ = self._shown
        if row is None:
            return []
        lines = [[(LOOKS["dim"], fitted(_facts(row, Layout(width)), width))]]
        for label, text in self._sections:
            lines += paragraph(label, width, "cyan")
            lines += highlighted(paragraph(text, width, indent="  "), self._matches)
        return lines

    def _passages(self, hit: Hit, query: str) -> list[Section]:
        inside = self._reader.ask(SearchResult, query=query, unfinished=True, session=hit.session_id, limit=1)
        return _of_hit(inside.results[0] if inside.results else hit)

    def _summary(self, session: Listed) -> list[Section]:
        brief = self._reader.ask(HandoffResult, session_id=session.session_id)
        sections = [Section("Goal", brief.goal), Section("Last answer", brief.last_words)]
        return [section for section in sections if section.text]

    def _take(self, sections: list[Section]) -> None:
        self._sections = sections

    def _fail(self, error: str) -> None:
        self._sections = [Section("No full preview", error), *self._sections]


def _facts(row: Session, layout: Layout) -> str:
    size = count(row.turn_count, "turn") if isinstance(row, Listed) else ""
    facts = ["archived" if row.archived else "", size, layout.path(row.project), row.branch]
    return " · ".join(filter(None, facts))


def _of_hit(hit: Hit) -> list[Section]:
    """The passages of the hit's own turn come first, since a small window shows little else."""
    in_order = sorted(hit.passages, key=lambda passage: passage.turn != hit.turn)
    passages = [Section(label, _joined(list(group))) for label, group in groupby(in_order, key=_label)]
    around = [Section(f"Asked in turn {hit.turn}", hit.problem), Section(f"Answer of turn {hit.turn}", hit.solution)]
    quoted = " ".join(" ".join(section.text for section in passages).split())
    return [*passages, *(section for section in around if section.text not in quoted)]


def _joined(passages: list[Quotation]) -> str:
    """With a mark where words are left out."""
    texts = [" ".join(passage.text.split()) if passage.is_prose else passage.text for passage in passages]
    return " … ".join(texts) + (" …" if passages[-1].cut else "")


def _label(passage: Quotation) -> str:
    turn = f"{'Later, turn' if passage.later else 'Turn'} {passage.turn}"
    speaker = _SPEAKERS.get(passage.kind, passage.kind)
    return ", ".join([turn, speaker, *([WITHDRAWN] if passage.withdrawn else [])])
