"""Laying out all that stands below the first line, for a window of any size."""

from agent_history_core.queries.common.rows import Columns, fitted
from agent_history_core.queries.common.style import cells
from agent_history_mcp.picker import notices
from agent_history_mcp.picker.lines import LOOKS, Line, filled, harmless, paragraph
from agent_history_mcp.picker.preview import is_label
from agent_history_mcp.picker.reading import Reading
from agent_history_mcp.picker.state import AgentMenu, Picker

_ROWS_SHARE = 0.4
_LEAST_FOR_A_PREVIEW = 9  # lines
_LEAST_FOR_MORE_KEYS = 8
_MOST_NOTICE_LINES = 3
_Keys = list[tuple[str, str]]


class Screen:
    """Owns what depends on the window: which row is at the top, and how much a page is."""

    def __init__(self, picker: Picker) -> None:
        self._picker = picker
        self._top = 0
        self._page = 1

    def heading(self, width: int) -> Line:
        """The first line of a view, in place of the query."""
        view = self._picker.view
        assert view
        if isinstance(view, AgentMenu):
            return [(LOOKS["bold"], fitted(harmless(f"Hand off: {view.row.title}"), width))]
        place = f"  {view.place}"
        return [(LOOKS["bold"], fitted(harmless(view.row.title), width - len(place))), (LOOKS["dim"], place)]

    def body(self, width: int, height: int) -> list[Line]:
        view = self._picker.view
        keys = _key_lines(self._keys(), width)[: 3 if height >= _LEAST_FOR_MORE_KEYS else int(height > 2)]
        room = height - len(keys)
        if view is None:
            return [*self._finder(width, room), *keys]
        problem = self._picker.refusal or (view.error if isinstance(view, Reading) else "")
        said = _notice_lines([problem], width, room // 2)
        self._page = max(1, room - len(said) - 1)
        lines = view.lines(width, self._page) if isinstance(view, Reading) else _agents(view, width, self._page)
        return [*filled([_rule(view.row.session_id, "", width), *lines], room - len(said)), *said, *keys]

    def turn_page(self, pages: int) -> None:
        """Of the view, or else of the preview. One line stays in sight."""
        steps = pages * max(1, self._page - 1)
        if self._picker.view:
            self._picker.move(steps)
        else:
            self._picker.preview.top += steps

    def _finder(self, width: int, room: int) -> list[Line]:
        finder = self._picker.finder
        status = [[(LOOKS["dim"], fitted(notices.summary(finder.found, width), width))]] if room > 1 else []
        room -= len(status)
        in_sight = int(room * _ROWS_SHARE) if room >= _LEAST_FOR_A_PREVIEW else room
        finder.fit(max(1, in_sight))
        warnings = [self._picker.refusal] if self._picker.refusal else notices.warnings(finder.found)
        if not finder.selected:
            return [*status, *filled([[], *_notice_lines(warnings, width, room - 1)], room)]
        said = _notice_lines(warnings, width, room // 2 if self._picker.refusal else min(_MOST_NOTICE_LINES, room // 3))
        room -= len(said)
        rows = self._rows(width, min(in_sight, room))
        return [*status, *rows, *self._preview(width, room - len(rows)), *said]

    def _rows(self, width: int, height: int) -> list[Line]:
        finder = self._picker.finder
        assert finder.found
        self._top = max(0, min(self._top, finder.position), finder.position - height + 1)
        rows = finder.found.rows[self._top : self._top + height]
        columns = Columns.steady(width)
        lines = [_row(harmless(columns.head(row)), harmless(row.title), width, row is finder.selected) for row in rows]
        return filled(lines, height)

    def _preview(self, width: int, height: int) -> list[Line]:
        preview, row = self._picker.preview, self._picker.finder.selected
        if height < 2 or not row:
            return filled([], height)
        lines, self._page = preview.lines(width), height - 1
        top = preview.top = max(0, min(preview.top, len(lines) - self._page))
        end = min(top + self._page, len(lines))
        if end - top > 1 and is_label(lines[end - 1]):  # it goes to the next page, with its text
            end -= 1
        scrolling = f"PgUp/PgDn {top + 1}-{end} of {len(lines)}" if len(lines) > self._page else ""
        return filled([_rule(row.session_id, scrolling, width), *lines[top:end]], height)

    def _keys(self) -> _Keys:
        picker = self._picker
        if isinstance(picker.view, AgentMenu):
            return [("↑↓", "choose"), ("Enter", "start it with the brief"), ("Esc", "back")]
        accept = ("Enter", "print id" if picker.is_captured else "resume")
        more = [] if picker.is_captured else [("^O", "hand off"), ("^X", "print id")]
        if picker.view:
            moving = [("↑↓ PgUp PgDn", "scroll"), ("←→", "turn"), ("Home End", "first and last turn")]
            return [*moving, ("Esc", "back to search"), accept, *more]
        scope = "all projects" if picker.finder.found and picker.finder.found.is_here else "this project"
        return [accept, ("Tab", scope), ("^R", "read"), *more, ("Esc", "quit")]


def _row(head: str, title: str, width: int, is_selected: bool) -> Line:
    title = fitted(title, width - 2 - cells(head))
    if is_selected:
        return [(LOOKS["selected"], f"> {head}{title}")]
    return [(LOOKS["dim"], f"  {head}"), ("", title)]


def _agents(menu: AgentMenu, width: int, height: int) -> list[Line]:
    lines = []
    for number, agent in enumerate(menu.agents):
        is_selected = number == menu.position
        if agent.name in menu.installed:
            lines.append(_row("", agent.title, width, is_selected))
        else:
            lines.append(_row(f"{agent.title} (not installed)", "", width, is_selected))
    return lines[max(0, menu.position - height + 1) :]


def _rule(left: str, right: str, width: int) -> Line:
    """The left text gives way if both do not fit."""
    left, right = f"── {left} ", f" {right} ──" if right else ""
    if cells(left + right) > width:
        left = fitted(left, width - cells(right))
    return [(LOOKS["dim"], left + "─" * (width - cells(left + right)) + right)]


def _notice_lines(texts: list[str], width: int, most: int) -> list[Line]:
    lines = [line for text in texts if text for line in paragraph(text, width, "notice")]
    if len(lines) > most > 0:
        lines[most - 1].append((LOOKS["notice"], "…"))
    return lines[: max(0, most)]


def _key_lines(keys: _Keys, width: int) -> list[Line]:
    lines: list[Line] = []
    used = width
    for key, meaning in keys:
        size = len(f"{key} {meaning}")
        if used + size > width:
            lines.append([])
            used = 0
        lines[-1] += [(LOOKS["bold"], key), ("", f" {meaning}  ")]
        used += size + 2
    return lines
