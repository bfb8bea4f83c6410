"""Reaching a project's blocks without a look at all the others."""

from agent_history_core.index.selection import AMONG, Selection, as_list

_IN_FOLDERS = f"""place.id IN (
    SELECT blocks.id FROM sessions CROSS JOIN files ON session = sessions.id CROSS JOIN blocks ON file = files.id
    WHERE project {AMONG}
    UNION ALL SELECT id FROM blocks WHERE folder != '' AND folder {AMONG}
)"""


def narrowed(selection: Selection) -> tuple[str, list[int | str]]:
    """The same test as `Selection.condition`, in a form that lets SQLite begin with the folders' indexes."""
    if selection.folders is None or selection.session is not None:
        return selection.condition()
    others, values = selection._replace(folders=None).condition()
    return f"{_IN_FOLDERS} AND {others}", [as_list(selection.folders), as_list(selection.folders), *values]
