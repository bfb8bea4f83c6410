"""The templates, which escape all that they are given, and the functions that they may call."""

from datetime import datetime
from pathlib import Path

import jinja2

from agent_history_core import __version__
from agent_history_core.extract import paths
from agent_history_core.extract.text import gist, one_line
from agent_history_core.queries.common.rows import project_name
from agent_history_core.queries.common.style import clip, count
from agent_history_core.sources import SPECS
from agent_history_mcp.web import addresses, diffs, drawing, markup
from agent_history_mcp.web.assets import ASSETS
from agent_history_mcp.web.visit import Page, Visit


def render(page: Page, visit: Visit) -> str:
    layout = "layout/part.html" if visit.is_part else "layout/page.html"
    return _TEMPLATES.get_template(page.template).render(page.values, visit=visit, layout=layout)


def compile_all() -> None:
    for name in _TEMPLATES.list_templates():
        _TEMPLATES.get_template(name)


def _when(iso: str | None, with_time: bool = True) -> str:
    """In this machine's zone, which is the reader's too."""
    if not iso:
        return "undated"
    try:
        moment = datetime.fromisoformat(iso).astimezone()
    except (OverflowError, OSError, ValueError):
        return iso
    return f"{moment.day} {moment:%b %Y}" + (f", {moment:%H:%M}" if with_time else "")


def _as_sentence(message: str) -> str:
    return message[:1].upper() + message[1:].removesuffix(".") + "."


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals |= {
    "url": addresses.url,
    "session_url": addresses.session_url,
    "project_url": addresses.project_url,
    "place_url": addresses.place_url,
    "assets": ASSETS,
    "version": __version__,
    "all_agents": sorted(SPECS),
}
_TEMPLATES.filters |= {
    "when": _when,
    "as_sentence": _as_sentence,
    "counted": count,
    "clip": clip,
    "gist": gist,
    "one_line": one_line,
    "file_name": paths.file_name,
    "project_name": project_name,
    "relative": paths.relative,
    "markdown": markup.markdown,
    "typed": markup.typed,
    "diff": markup.diff,
    "diff_lines": diffs.lines,
    "sentences": markup.sentences,
    "sentences_with_link": markup.sentences_with_link,
    "without_its_place": drawing.without_its_place,
    "marked": markup.marked,
}
