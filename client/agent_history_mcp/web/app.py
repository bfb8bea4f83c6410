"""The addresses, and turning a view or its failure into a response."""

from collections.abc import Callable
from contextlib import suppress

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from agent_history_core.errors import HistoryError, UsageError, unexpected
from agent_history_mcp.cli.reader import Reader
from agent_history_mcp.web import markup, templating
from agent_history_mcp.web.assets import ASSETS, Asset
from agent_history_mcp.web.views import finding, home, project, session, status
from agent_history_mcp.web.visit import Page, Visit

View = Callable[[Visit], Page]
VIEWS: dict[str, View] = {
    "/": home.home,
    "/recent": home.recent,
    "/sessions": home.sessions,
    "/search": finding.search,
    "/fixes": finding.fixes,
    "/session/{session_id:path}": session.session,
    "/outline/{session_id:path}": session.outline,
    "/message/{session_id:path}": session.message,
    "/changes/{session_id:path}": session.changes,
    "/handoff/{session_id:path}": session.handoff,
    "/projects": project.projects,
    "/project": project.project,
    "/lessons": project.lessons,
    "/skills": project.skills,
    "/file": project.file,
    "/status": status.status,
}
# A plain HistoryError says that what was named is not there. Its other kinds say that the index cannot answer.
_STATUS_CODES = {UsageError: 400, HistoryError: 404}


def build(reader: Reader) -> Starlette:
    def endpoint(view: View) -> Callable[[Request], Response]:
        return lambda request: _respond(view, _visit(reader, request))

    def nowhere(request: Request, error: Exception) -> Response:
        return _failure(_visit(reader, request), HistoryError("there is no page at this address"), 404)

    routes = [Route(path, endpoint(view)) for path, view in VIEWS.items()]
    routes += map(_route_to, ASSETS.values())
    return Starlette(routes=routes, exception_handlers={HTTPException: nowhere})


def warm_up(reader: Reader) -> None:
    """Begin to index, and load what the first pages would otherwise wait for."""
    with suppress(Exception):  # the page that meets the same fault reports it
        home.home(Visit(reader, {}, is_part=False))
        templating.compile_all()
        finding.search(Visit(reader, {"q": "error"}, is_part=False))
    markup.load_usual_languages()


def _route_to(asset: Asset) -> Route:
    headers = {"Cache-Control": "private, max-age=86400, immutable"}
    return Route(asset.address, lambda request: Response(asset.content, 200, headers, asset.media_type))


def _visit(reader: Reader, request: Request) -> Visit:
    return Visit(reader, {**request.query_params, **request.path_params}, is_part="x-part" in request.headers)


def _respond(view: View, visit: Visit) -> Response:
    try:
        return HTMLResponse(templating.render(view(visit), visit))
    except HistoryError as error:
        return _failure(visit, error, _STATUS_CODES.get(type(error), 503))
    except Exception as error:
        return _failure(visit, unexpected(error), 500)


def _failure(visit: Visit, error: HistoryError, code: int) -> Response:
    return HTMLResponse(templating.render(Page("failure.html", {"message": str(error), "code": code}), visit), code)
