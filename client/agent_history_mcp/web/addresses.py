"""The address of each thing that a page links to."""

from urllib.parse import quote, urlencode

from agent_history_core.extract import paths
from agent_history_core.queries.common.rows import project_name
from agent_history_core.queries.common.types import Moment, Place


def url(path: str, /, **parameters: object) -> str:
    """Parameters that are empty are left out."""
    query = urlencode({name: value for name, value in parameters.items() if value})
    return f"{path}?{query}" if query else path


def session_url(session_id: str, view: str = "session", **parameters: object) -> str:
    return url(f"/{view}/{quote(session_id, safe='')}", **parameters)


def project_url(folder: str) -> str:
    """A worktree leads to its repository: by its path if that follows from the worktree's, and otherwise by name."""
    checkout, name = paths.in_main_checkout(folder), project_name(folder)
    return url("/project", project=checkout if paths.file_name(checkout) == name else name)


def place_url(place: Place, mark: str = "") -> str:
    """Of its very message, if it names one. `mark` is what to highlight there: texts, parted by tabs."""
    if isinstance(place, Moment):
        return session_url(place.session_id, at=place.cursor, mark=mark)
    return session_url(place.session_id, turn=place.turn)
