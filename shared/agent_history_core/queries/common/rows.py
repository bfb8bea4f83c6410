"""One line for each session: aligned on a terminal, and parted by tabs in a pipe."""

import re
import time
import unicodedata
from collections.abc import Sequence
from datetime import datetime
from itertools import accumulate
from typing import NamedTuple

from agent_history_core.extract import paths
from agent_history_core.queries.common.style import AGES, Printout, Style, cells, notes_of
from agent_history_core.queries.common.types import Answer, Place, Session
from agent_history_core.sources import SPECS

_PROJECT_SHARE = 6  # a row gives a project's name at most one column in so many
_PROJECT_CELLS = range(8, 25)
_AGE_CELLS = 4
_TITLE_CELLS = 30  # the columns before a title give way until it has these
_SHORT_TITLE_CELLS = 22  # and it gives way down to these, for the fields after it
_USERS_HOME = re.compile(r"/root|(?:[A-Z]:)?/(?:Users|home)/[^/]+")
_UUID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_SHORT_UUID = 18  # three groups, since sessions that began in one millisecond can share the first two


class Columns(NamedTuple):
    """The widths of what stands before each title. One of no width is left out."""

    age: int
    agent: int
    project: int

    @classmethod
    def steady(cls, width: int) -> "Columns":
        """The same whatever the rows hold, for rows that change under one's eyes."""
        return cls(_AGE_CELLS, max(map(len, SPECS)), _project_room(width)).within(width - _TITLE_CELLS)

    @classmethod
    def tight(cls, sessions: Sequence[Session], width: int) -> "Columns":
        """No wider than these rows need."""
        agent = max((len(session.source) for session in sessions), default=0)
        project = max((cells(project_name(session.project)) for session in sessions), default=0)
        return cls(_AGE_CELLS, agent, min(project, _project_room(width)))

    @property
    def width(self) -> int:
        return sum(column + 2 for column in self if column)

    def within(self, room: int) -> "Columns":
        """The agent gives way first, then the age, and then the project."""
        fewer = (self, self._replace(agent=0), self._replace(agent=0, age=0))
        return next((columns for columns in fewer if columns.width <= room), Columns(0, 0, 0))

    def head(self, session: Session) -> str:
        age = f"{short_age(time_of(session)):>{self.age}}  " if self.age else ""
        named = ((session.source, self.agent), (project_name(session.project), self.project))
        return age + "".join(f"{fitted(name, width)}  " for name, width in named if width)


def _project_room(width: int) -> int:
    return max(_PROJECT_CELLS[0], min(width // _PROJECT_SHARE, _PROJECT_CELLS[-1]))


def rows(result: Answer, found: Sequence[tuple[Session, list[str]]], footer: str, style: Style) -> Printout:
    """A line for each session and its further fields. All else is a remark, so a pipe gets only those lines."""
    lines = _aligned(found, style) if style.width else [_tabbed(session, further) for session, further in found]
    return Printout("\n".join(lines), "\n".join(filter(None, [*notes_of(result), footer])))


def _aligned(found: Sequence[tuple[Session, list[str]]], style: Style) -> list[str]:
    sessions = [session for session, _ in found]
    ids = _short_ids(sessions)
    id_room = max(map(cells, ids), default=0)
    room = style.width - id_room - 2  # an id is never cut
    tails = ["".join(f" · {field}" for field in further) for _, further in found]
    columns, title_room = _shared_out(Columns.tight(sessions, room), room, max(map(cells, tails), default=0))
    lines = []
    for key, session, tail in zip(ids, sessions, tails, strict=True):
        text = fitted(fitted(session.title, title_room).rstrip() + tail, room - columns.width)
        head = style.paint(columns.head(session), "dim")
        lines.append(f"{style.paint(fitted(key, id_room), 'cyan')}  {head}{text}".rstrip())
    return lines


def _shared_out(columns: Columns, room: int, tail: int) -> tuple[Columns, int]:
    """The columns and the room for a title. These leave the further fields theirs, if the project can stay."""
    beside_the_tail = columns.within(room - tail - _SHORT_TITLE_CELLS)
    if tail and beside_the_tail.width:
        return beside_the_tail, room - tail - beside_the_tail.width
    columns = columns.within(room - _TITLE_CELLS)
    return columns, room - columns.width


def fitted(text: str, width: int) -> str:
    """A text on one line of exactly so many columns: padded, or cut and marked."""
    text = " ".join(text.split())
    widths = [0 if unicodedata.category(character) in ("Mn", "Me", "Cf") else cells(character) for character in text]
    used = sum(widths)
    if used <= width:
        return text + " " * (width - used)
    while widths and used >= width:
        used -= widths.pop()
    return text[: len(widths)] + "…".ljust(width - used) if width > 0 else ""


def short_age(iso: str | None) -> str:
    """Such as `5m`, `3d` or `11mo`."""
    if not iso:
        return "-"
    age = time.time() - datetime.fromisoformat(iso).timestamp()
    for seconds, unit in AGES:
        if age >= seconds:
            return f"{int(age // seconds)}{'mo' if unit == 'month' else unit[0]}"
    return "now" if age >= -60 else "-"


def project_name(folder: str) -> str:
    """A worktree goes by its repository, where its path gives that away."""
    folder = paths.portable(folder)
    for above in accumulate(folder.split("/"), "{}/{}".format):
        checkout = paths.in_main_checkout(above)
        if checkout != above:
            is_of_any_project = _USERS_HOME.fullmatch(checkout)
            return paths.file_name(above if is_of_any_project else checkout) or folder
    return _in_a_tools_worktrees(folder) or paths.file_name(folder) or folder


def _in_a_tools_worktrees(folder: str) -> str:
    """The project's name, if so. The index is slow to import, so other folders go without it."""
    if "/worktrees/" not in folder and "/workspaces/" not in folder:
        return ""
    from agent_history_core.index.checkouts import worktree_project

    return worktree_project(folder)


def short_id(whole: str) -> str:
    """A prefix that commands take. Only a UUID is shortened."""
    return whole[:_SHORT_UUID] if re.fullmatch(_UUID, whole) else whole


def time_of(session: Session) -> str | None:
    """When a turn was, or when a session was last active."""
    return session.time if isinstance(session, Place) else session.updated


def _tabbed(session: Session, further: list[str]) -> str:
    fields = [session.session_id, time_of(session), session.source, session.project, session.title, *further]
    return "\t".join(" ".join((field or "-").split()) for field in fields)


def _short_ids(sessions: Sequence[Session]) -> list[str]:
    """A UUID is shortened, unless two of these would then look alike."""
    ids = [session.session_id for session in sessions]
    short = [short_id(whole) for whole in ids]
    return short if len(set(short)) == len(set(ids)) else ids
