"""The web application."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated

from fastapi import Body, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from redis import RedisError

from counting.errors import InputError
from crowdgauge.console.access import COOKIE, Access
from crowdgauge.console.interfaces import ConsoleParts
from crowdgauge.console.labelling import labelling_routes
from crowdgauge.console.setup import setup_routes
from crowdgauge.console.watching import watching_routes

MAX_BODY_BYTES = 2**20
SESSION_S = 400 * 86400  # a wall display must not be signed out in the night
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; frame-ancestors 'none'; form-action 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # which also keeps live pictures off the viewer's disk
}


def build_app(parts: ConsoleParts) -> FastAPI:
    app = FastAPI(openapi_url=None)
    access = Access(parts.config.site)

    @app.middleware("http")
    async def guard(request: Request, handle: Callable[[Request], Awaitable[Response]]) -> Response:
        if "transfer-encoding" in request.headers or int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return _refusal(413, "A request must state its length, and may have 1 MB.")
        response = await handle(request)
        response.headers.update(HEADERS)
        return response

    @app.get("/metrics")
    def metrics() -> Response:
        return Response(generate_latest(parts.metrics), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @app.get("/targets")
    def targets() -> list[dict[str, list[str]]]:
        """Prometheus's HTTP service discovery. While this fails, it keeps the targets that it has."""
        return [{"targets": parts.scrape_targets()}]

    @app.get("/healthz")
    @app.get("/readyz")
    def health() -> Response:
        """Dead cameras or a dead Redis fail neither: a restart would not help, and metrics must stay in reach."""
        problems = parts.problems()
        return PlainTextResponse("\n".join(problems), 503) if problems else PlainTextResponse("ok")

    @app.post("/api/login", status_code=204, dependencies=[Depends(access.refuse_other_pages)])
    def login(token: Annotated[str, Body(embed=True)], response: Response) -> None:
        cookie, secure = (
            access.cookie_for(access.role_of(token.strip())),
            parts.config.site.console_url.startswith("https"),
        )
        response.set_cookie(COOKIE, cookie, SESSION_S, httponly=True, samesite="strict", secure=secure)

    app.include_router(watching_routes(parts, access), prefix="/api")
    app.include_router(setup_routes(parts.config, parts.cameras, access), prefix="/api")
    app.include_router(labelling_routes(parts.config, parts.model, parts.retraining, access), prefix="/api")
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    app.add_exception_handler(InputError, lambda _, error: _refusal(400, str(error)))
    app.add_exception_handler(RedisError, lambda *_: _refusal(503, "Redis is down."))
    app.add_exception_handler(RequestValidationError, _invalid)
    return app


def _invalid(_: Request, error: Exception) -> Response:
    """FastAPI's own answer repeats the request, which may hold a password."""
    assert isinstance(error, RequestValidationError)
    first = error.errors()[0]
    return _refusal(400, ": ".join([*map(str, first["loc"][1:]), first["msg"].removeprefix("Value error, ")]))


def _refusal(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)
