"""Refusing requests that the explorer's own page did not make.

Any page that a browser has open can address a loopback port. The Host header gives away one that
has pointed its own name there, and the Origin and Sec-Fetch-Site headers give away the rest.
"""

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK = "127.0.0.1"


class OwnPagesOnly:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if refusal := self._refusal(Headers(scope=scope)):
            is_socket = scope["type"] == "websocket"
            app = WebSocketClose(1008) if is_socket else PlainTextResponse(refusal, 403)
        await app(scope, receive, send)

    def _refusal(self, headers: Headers) -> str:
        host = headers.get("host", "").lower()
        if host not in self._hosts:
            return f"The explorer answers only at http://{min(self._hosts)}/."
        is_own = headers.get("origin", f"http://{host}") == f"http://{host}"
        if not is_own or headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            return (
                "The explorer takes no requests from other sites' pages. "
                "If you followed a link here, copy the address into a new tab."
            )
        return ""
