"""Who may read the pages, and what a browser may do with them. Every request passes here first."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
_HTTP_PORT = 80  # which a browser leaves out of `Host`
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}
_NO_TOKEN = """<!doctype html><html lang="en"><meta charset="utf-8"><meta name="color-scheme" content="light dark">
<meta name="viewport" content="width=device-width"><title>This page needs its token</title>
<h1>This page needs its token</h1>
<p>Open the address that <code>agent-history web</code> printed. It is a new one each time that the command starts.
<p>If you have done so in this browser, <a href="">try again</a>."""


class Guard:
    """Owns this run's token. It lets through only reads that name this machine and bring the token or its cookie."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        self._token, self._cookie = secrets.token_urlsafe(32), secrets.token_urlsafe(32)
        self._cookie_name = f"agent-history-{port}"  # a browser shares its cookies among a host's ports
        endings = [f":{port}", ""] if port == _HTTP_PORT else [f":{port}"]
        self._hosts = {name + ending for name in (LOOPBACK, "localhost") for ending in endings}
        self.address = f"http://{LOOPBACK}:{port}/?token={self._token}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        has_token = _is_same(request.query_params.get("token", ""), self._token)
        refusal = self._refusal(request, has_token)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-store")
                if has_token and not refusal:
                    headers["Set-Cookie"] = f"{self._cookie_name}={self._cookie}; HttpOnly; SameSite=Strict; Path=/"
            await send(message)

        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request, has_token: bool) -> Response | None:
        if request.headers.get("host", "").lower() not in self._hosts:
            return PlainTextResponse("This server answers only to 127.0.0.1 and localhost, on its own port.", 403)
        if not has_token and not _is_same(request.cookies.get(self._cookie_name, ""), self._cookie):
            return HTMLResponse(_NO_TOKEN, 403)
        if not has_token and _is_from_another_origin(request):
            return HTMLResponse(_NO_TOKEN, 403)
        if request.method not in ("GET", "HEAD"):
            return PlainTextResponse("These pages only read.", 405, {"Allow": "GET, HEAD"})
        return None


def _is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _is_from_another_origin(request: Request) -> bool:
    """A page on another port of this machine counts as the same site, so its requests bring the cookie."""
    return request.headers.get("sec-fetch-site") == "same-site"
