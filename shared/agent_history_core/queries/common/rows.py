"""One line for each session: aligned on a terminal, and parted by tabs in a pipe."""

import re
import time
import unicodedata
from collections.abc import Sequence
from datetime import datetime

from agent_history_core.queries.common.style import AGES, Printout, Style, cells, notes_of
from agent_history_core.queries.common.types import Answer, Place, Session

_PROJECT_SHARE = 5  # a row gives a project's name at most one column in so many
_UUID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_SHORT_UUID = 18  # three groups, since sessions that began in one millisecond can share the first two


def rows(result: Answer, found: Sequence[tuple[Session, list[str]]], footer: str, style: Style) -> Printout:
    """A line for each session and its further fields. All else is a remark, so a pipe gets only those lines."""
    lines = _aligned(found, style) if style.width else [_tabbed(session, further) for session, further in found]
    return Printout("\n".join(lines), "\n".join(filter(None, [*notes_of(result), footer])))


def _aligned(found: Sequence[tuple[Session, list[str]]], style: Style) -> list[str]:
    sessions = [session for session, _ in found]
    ids = _short_ids(sessions)
    id_room = max(map(cells, ids), default=0)
    room = style.width - id_room - 2  # an id is never cut
    lines = []
    for short_id, head, (session, further) in zip(ids, row_heads(sessions, room), found, strict=True):
        if cells(head) >= room:
            head = ""
        title = fitted(" · ".join([session.title, *further]), room - cells(head))
        lines.append(f"{style.paint(fitted(short_id, id_room), 'cyan')} {style.paint(head, 'dim')}{title}".rstrip())
    return lines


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


def folder_name(path: str) -> str:
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2] or path


def time_of(session: Session) -> str | None:
    """When a turn was, or when a session was last active."""
    return session.time if isinstance(session, Place) else session.updated


def row_heads(sessions: Sequence[Session], width: int) -> list[str]:
    """What stands before each title in rows of this width: the age, the agent and the project, in columns."""
    projects = [folder_name(session.project) for session in sessions]
    agent_room = max((len(session.source) for session in sessions), default=0)
    project_room = min(max(map(cells, projects), default=0), width // _PROJECT_SHARE)
    return [
        f"{short_age(time_of(session)):>4}  {session.source:<{agent_room}}  {fitted(project, project_room)}  "
        for session, project in zip(sessions, projects, strict=True)
    ]


def _tabbed(session: Session, further: list[str]) -> str:
    fields = [session.session_id, time_of(session), session.source, session.project, session.title, *further]
    return "\t".join(" ".join((field or "-").split()) for field in fields)


def _short_ids(sessions: Sequence[Session]) -> list[str]:
    """A UUID is shortened, unless two of these would then look alike."""
    ids = [session.session_id for session in sessions]
    short = [whole[:_SHORT_UUID] if re.fullmatch(_UUID, whole) else whole for whole in ids]
    return short if len(set(short)) == len(set(ids)) else ids
