"""The web application: one page, its socket, and two downloads."""

import asyncio
import contextlib
import functools
from importlib import resources
from typing import Any

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from simsocial.errors import InputError
from simsocial.explorer import work
from simsocial.explorer.jobs import Jobs
from simsocial.explorer.opening import Opening
from simsocial.explorer.origins import OwnPagesOnly
from simsocial.explorer.plans import Plan
from simsocial.explorer.state import read_address
from simsocial.explorer.tab import Message, Tab
from simsocial.results.folders import slug

_FILES = {
    "/": ("index.html", "text/html"),
    "/explorer.css": ("explorer.css", "text/css"),
    "/explorer.js": ("explorer.js", "text/javascript"),
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def make_app(openings: dict[str, Opening], jobs: Jobs, setup: work.Setup, port: int) -> Starlette:
    """The application for some sites, of which the first is a new tab's."""

    async def file(name: str, kind: str, request: Request) -> Response:
        content = resources.files("simsocial.explorer").joinpath("static", name).read_bytes()
        return Response(content, headers=_HEADERS, media_type=kind)

    async def live(socket: WebSocket) -> None:
        async def send(news: dict[str, Any]) -> None:
            with contextlib.suppress(WebSocketDisconnect, RuntimeError):  # the tab has closed
                await socket.send_json(news)

        await socket.accept()
        with contextlib.closing(Tab(openings, jobs, setup, send)) as tab:
            while (event := await socket.receive())["type"] == "websocket.receive":
                try:
                    message = Message.model_validate_json(event.get("text") or "")
                except ValidationError:
                    return await socket.close(1003)
                await tab.receive(message)
        return None

    def plan_of(request: Request) -> Plan:
        state, _ = read_address(request.url.query, openings)
        if not state.plan.compares:
            raise InputError("Change the design first: there is nothing to compare yet.")
        return state.plan

    async def experiment(request: Request) -> Response:
        plan = plan_of(request)
        return _download(plan.to_yaml(), plan, "yaml", "application/yaml")

    async def report(request: Request) -> Response:
        async def written(plan: Plan) -> str:
            job = functools.partial(work.write_report, setup, plan)
            async with contextlib.aclosing(jobs.run(job)) as news:
                return [told async for told in news][-1]

        writing = asyncio.create_task(written(plan := plan_of(request)))
        while not (await asyncio.wait([writing], timeout=0.2))[0]:
            if await request.is_disconnected():
                writing.cancel()
                return Response()
        return _download(writing.result(), plan, "html", "text/html")

    async def refusal(request: Request, error: Exception) -> Response:
        return Response(str(error), 400, _HEADERS, "text/plain")

    return Starlette(
        routes=[
            *(Route(path, functools.partial(file, *each)) for path, each in _FILES.items()),
            Route("/experiment.yaml", experiment),
            Route("/report.html", report),
            WebSocketRoute("/live", live),
        ],
        middleware=[Middleware(OwnPagesOnly, port=port)],
        exception_handlers={InputError: refusal},
    )


def _download(text: str, plan: Plan, suffix: str, kind: str) -> Response:
    name = slug(plan.name).encode("ascii", "ignore").decode()
    disposition = {"Content-Disposition": f'attachment; filename="{name}-what-if.{suffix}"'}
    return Response(text, headers=_HEADERS | disposition, media_type=kind)
