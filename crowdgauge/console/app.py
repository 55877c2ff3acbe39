"""The web application."""

import base64
import hashlib
import re
from collections.abc import Awaitable, Callable
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import PlainTextResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from crowdgauge.console.access import Access, needs
from crowdgauge.console.activity import ActivityLog
from crowdgauge.console.config_editor import ConfigEditor
from crowdgauge.console.file_changes import FileChanges
from crowdgauge.console.interfaces import ConsoleParts
from crowdgauge.console.responses import add_refusals, refusal
from crowdgauge.console.routes.administration import administration_routes
from crowdgauge.console.routes.cameras import camera_routes
from crowdgauge.console.routes.history import history_routes
from crowdgauge.console.routes.labels import label_routes
from crowdgauge.console.routes.models import model_routes
from crowdgauge.console.routes.movement import movement_routes
from crowdgauge.console.routes.plans import plan_routes
from crowdgauge.console.routes.public_api import public_routes
from crowdgauge.console.routes.settings import settings_routes
from crowdgauge.console.routes.sign_in import sign_in_routes
from crowdgauge.console.routes.site_map import site_map_routes
from crowdgauge.console.routes.trust import trust_routes
from crowdgauge.console.routes.watching import watching_routes

MAX_BODY_BYTES = 2**20
STATIC = Path(__file__).with_name("static")


def build_app(parts: ConsoleParts) -> FastAPI:
    app = FastAPI(openapi_url=None)
    access = app.state.access = Access(lambda: parts.config.site)
    headers = _security_headers()
    app.add_middleware(GZipMiddleware, compresslevel=5)

    @app.middleware("http")
    async def guard(request: Request, handle: Callable[[Request], Awaitable[Response]]) -> Response:
        if "transfer-encoding" in request.headers or int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return refusal(413, "A request must state its length, and may have 1 MB.")
        response = await handle(request)
        response.headers.update(headers)
        # Live pictures stay off the viewer's disk. The console's own files are kept, and checked at each load.
        response.headers["Cache-Control"] = "no-cache" if "etag" in response.headers else "no-store"
        access.renew_cookie(request, response)
        return response

    @app.get("/metrics", dependencies=[Depends(access.scraper)])
    def metrics() -> Response:
        return Response(generate_latest(parts.metrics), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @app.get("/targets", dependencies=[Depends(access.scraper)])
    def targets() -> list[dict[str, list[str]]]:
        """Prometheus's HTTP service discovery. While this fails, it keeps the targets that it has."""
        return [{"targets": parts.scrape_targets()}]

    @app.get("/healthz")
    @app.get("/readyz")
    def health() -> Response:
        """Dead cameras or a dead Redis fail neither: a restart would not help, and metrics must stay in reach."""
        problems = parts.problems()
        return PlainTextResponse("\n".join(problems), 503) if problems else PlainTextResponse("ok")

    app.include_router(_api(parts, access), prefix="/api")
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    add_refusals(app)
    return app


def _api(parts: ConsoleParts, access: Access) -> APIRouter:
    """Who may use each group of routes is settled here, so that no new route is open by oversight."""
    api, config = APIRouter(), parts.config
    editor, activity = ConfigEditor(config), ActivityLog(config.site.data_dir)
    api.include_router(sign_in_routes(config, access, activity), dependencies=[Depends(access.refuse_other_pages)])
    for_everyone = [
        watching_routes(parts, activity),
        site_map_routes(parts),
        movement_routes(parts),
        history_routes(config, activity),
        public_routes(config, parts.statuses, parts.areas.areas),
    ]
    for_admins = [
        plan_routes(editor, activity),
        camera_routes(editor, parts.model, activity),
        settings_routes(editor, activity),
        trust_routes(parts.cameras, activity),
        administration_routes(editor, activity),
    ]
    if parts.retraining:  # beside the coordinator, and so once for the site
        config.on_change(FileChanges(editor, activity).record)
        for_admins.append(label_routes(editor, parts.model, parts.retraining, activity))
        for_admins.append(model_routes(config, parts.model, parts.retraining, activity))
    for routes in for_everyone:
        api.include_router(routes, dependencies=[Depends(needs("viewer"))])
    for routes in for_admins:
        api.include_router(routes, dependencies=[Depends(needs("admin"))])
    return api


def _security_headers() -> dict[str, str]:
    """The import map is the one inline script that may run."""
    [import_map] = re.findall(
        r'<script type="importmap">(.*?)</script>', (STATIC / "index.html").read_text(), re.DOTALL
    )
    digest = base64.b64encode(hashlib.sha256(import_map.encode()).digest()).decode()
    policy = f"default-src 'self'; script-src 'self' 'sha256-{digest}'; img-src 'self' blob: data:"
    return {
        "Content-Security-Policy": f"{policy}; base-uri 'none'; frame-ancestors 'none'; form-action 'self'",
        "Cross-Origin-Resource-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
    }
